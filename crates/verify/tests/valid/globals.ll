; Globals of every kind, constant expressions, and debug information.
source_filename = "caf\C3\A9.c"
target datalayout = "e-m:e-p270:32:32-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

module asm ".globl \22mark\22"

%node = type <{ i8, ptr }>
%hidden = type opaque

$shared = comdat any

@0 = private unnamed_addr constant [4 x i8] c"a\0A\5C\00", align 1
@shared = linkonce_odr dso_local thread_local(initialexec) global %node <{ i8 1, ptr @0 }>, section "data", comdat
@elsewhere = external addrspace(3) global %hidden
@table = constant [2 x ptr] [ptr getelementptr inbounds inrange(-8, 8) (i8, ptr @0, i64 1), ptr inttoptr (i64 8 to ptr)]
@distance = global i32 trunc (i64 sub (i64 ptrtoint (ptr @table to i64), i64 ptrtoint (ptr @0 to i64)) to i32)
@llvm.used = appending global [1 x ptr] [ptr @table], section "llvm.metadata"
@other = weak hidden alias i32, ptr @distance
@chosen = ifunc void (), ptr @choose

define internal ptr @choose() {
  ret ptr null
}

define range(i32 0, 10) i32 @described(ptr byval(%node) align 8 %p, i32 %n) unnamed_addr align 16 !dbg !3 {
    #dbg_value(i32 %n, !5, !DIExpression(), !6)
    #dbg_value(!DIArgList(i32 %n, i32 1), !5, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_stack_value), !6)
  %x = load i32, ptr %p, !tbaa !8, !range !{i32 0, i32 10}
  ret i32 %x, !dbg !6
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "described", type: !4, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!4 = !DISubroutineType(types: !{null})
!5 = !DILocalVariable(name: "n", scope: !3, type: !7)
!6 = !DILocation(line: 2, column: 3, scope: !3)
!7 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!8 = !{!9, !9, i64 0}
!9 = !{!"int", !{!"root"}, i64 0}
