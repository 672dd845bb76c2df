; passes: tail-duplicate
define void @f(i1 %c, i32 %n) !dbg !3 {
entry:
  br label %loop
loop:
  %sum = add i32 %n, 1, !dbg !5
    #dbg_value(i32 %sum, !4, !DIExpression(), !5)
  br i1 %c, label %loop, label %end
end:
    #dbg_value(i32 %sum, !4, !DIExpression(), !5)
  ret void
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2)
!2 = !DIFile(filename: "f.c", directory: "")
!3 = distinct !DISubprogram(name: "f", spFlags: DISPFlagDefinition, unit: !1)
!4 = !DILocalVariable(name: "sum", scope: !3)
!5 = !DILocation(line: 1, scope: !3)
