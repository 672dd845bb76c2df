; passes: mem2reg
declare void @g()
declare i32 @personality(...)

define i32 @f(i32 %n) personality ptr @personality !dbg !3 {
entry:
  %x = alloca i32
    #dbg_declare(ptr %x, !4, !DIExpression(), !5)
  store i32 %n, ptr %x
  invoke void @g() to label %again unwind label %caught
again:
  store i32 2, ptr %x
  invoke void @g() to label %done unwind label %caught
caught:
  %pad = landingpad { ptr, i32 } cleanup
  %last = load i32, ptr %x
  ret i32 %last
done:
    #dbg_value(ptr %x, !4, !DIExpression(DW_OP_deref), !5)
  ret i32 0
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2)
!2 = !DIFile(filename: "f.c", directory: "")
!3 = distinct !DISubprogram(name: "f", spFlags: DISPFlagDefinition, unit: !1)
!4 = !DILocalVariable(name: "x", scope: !3)
!5 = !DILocation(line: 1, scope: !3)
