; With a NaN, "less" and "greater or equal" are both false.
; So the opposite of olt is not oge but uge: unordered, greater or equal.
define double @at_most(double %x, double %limit) {
entry:
  %within = fcmp olt double %x, %limit
  br i1 %within, label %keep, label %cut, !prof !0

keep:
  ret double %x

cut:
  ret double %limit
}

!0 = !{!"branch_weights", i32 99, i32 1}
