; passes: layout-traces
define void @f(i1 %c, i1 %d) {
entry:
  br label %head
dead:
  br label %end
head:
  br i1 %c, label %rare, label %usual, !prof !0
rare:
  br label %latch
end:
  ret void
usual:
  br label %latch
latch:
  br i1 %d, label %end, label %head, !prof !0
}

define void @in_order() {
entry:
  br label %end
end:
  ret void
}

!0 = !{!"branch_weights", i32 1, i32 9}
