define i32 @main() !dbg !4 {
  %slot = alloca i32
    #dbg_declare(ptr %slot, !9, !DIExpression(), !11)
  %result = call i32 @read(ptr %slot), !dbg !12
  ret i32 %result, !dbg !12
}

define i32 @read(ptr %p) !dbg !5 {
  %next = getelementptr i32, ptr %p, i64 1, !dbg !7
  %value = load i32, ptr %next, !dbg !7
  ret i32 %value, !dbg !8
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "slot.c", directory: "", source: "inline int second(int *p) { return p[1]; }\0Aint read(int *p) { return second(p); }\0Aint main(void) { int slot; return read(&slot); }\0A")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{})
!4 = distinct !DISubprogram(name: "main", file: !1, line: 3, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!5 = distinct !DISubprogram(name: "read", file: !1, line: 2, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!6 = distinct !DISubprogram(name: "second", file: !1, line: 1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!7 = !DILocation(line: 1, column: 36, scope: !6, inlinedAt: !8)
!8 = !DILocation(line: 2, column: 27, scope: !5)
!9 = !DILocalVariable(name: "slot", scope: !4, file: !1, line: 3, type: !10)
!10 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!11 = !DILocation(line: 3, column: 22, scope: !4)
!12 = !DILocation(line: 3, column: 35, scope: !4)
