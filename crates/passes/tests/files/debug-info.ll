; passes: promote-i1,invert-branches

define i32 @f(ptr %p, i1 %b) !dbg !2 {
entry:
  %a = load i1, ptr %p, !dbg !5
  %less = icmp ult i1 %a, %b, !dbg !6
    #dbg_value(i1 %less, !4, !DIExpression(), !6)
  br i1 %less, label %yes, label %no, !dbg !7, !prof !8
yes:
  ret i32 1
no:
  ret i32 0
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!9}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.c", directory: "")
!2 = distinct !DISubprogram(name: "f", file: !1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!3 = !DISubroutineType(types: !{})
!4 = !DILocalVariable(name: "less", scope: !2)
!5 = !DILocation(line: 1, scope: !2)
!6 = !DILocation(line: 2, scope: !2)
!7 = !DILocation(line: 3, scope: !2)
!8 = !{!"branch_weights", i32 9, i32 1}
!9 = !{i32 2, !"Debug Info Version", i32 3}
