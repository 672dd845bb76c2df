; A question mark stands for a violation that the option for debug information admits.
define void @_start(i32 %x) !dbg !3 { ; ? strip-metadata: `!dbg`
    #dbg_value(i32 %x, !4, !DIExpression(), !5) ; ? strip-metadata: `#dbg_value`
  add i32 %x, 1, !note !{} ; ! strip-metadata: `!note`
  ret void, !dbg !5 ; ? strip-metadata: `!dbg`
}

!llvm.dbg.cu = !{!0} ; ? strip-metadata: `!llvm.dbg.cu`
!llvm.module.flags = !{!2} ; ? strip-metadata: `!llvm.module.flags`
!llvm.ident = !{} ; ! strip-metadata: `!llvm.ident`
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "_start", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocalVariable(name: "x", scope: !3)
!5 = !DILocation(line: 1, scope: !3)
