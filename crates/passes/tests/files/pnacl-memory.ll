; passes: target-pnacl,strip-metadata,internalize,expand-constant-expr,expand-tls,rewrite-atomics,expand-getelementptr,flatten-globals,replace-ptrs-with-ints,strip-attributes,check-pnacl
target datalayout = "e-p:32:32"

@table = global [2 x i32] [i32 1, i32 2]
@own = thread_local global i32 3

define void @_start() nounwind {
  %mine = load i32, ptr @own, !noundef !{}
  %old = atomicrmw add ptr getelementptr (i32, ptr @table, i32 1), i32 %mine monotonic
  ret void
}
