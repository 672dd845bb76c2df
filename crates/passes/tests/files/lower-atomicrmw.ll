; passes: lower-atomicrmw
define i32 @count(ptr %counter, ptr %peak, ptr %sum) {
entry:
  %old = atomicrmw add ptr %counter, i32 1 acq_rel
  %high = atomicrmw volatile umax ptr %peak, i32 %old release
  %total = atomicrmw fadd ptr %sum, float 1.0 syncscope("singlethread") seq_cst
  ret i32 %high
}
