; passes: invert-branches

define i1 @conditions(double %x, i32 %n, i1 %flag) {
entry:
  %small = fcmp ninf olt double %x, 1.0
  br i1 %small, label %shared, label %end, !prof !0
shared:
  %low = icmp ult i32 %n, 10
  br i1 %low, label %first, label %end, !prof !0
first:
  %high = icmp ugt i32 %n, 3
  br i1 %high, label %second, label %end, !prof !0
second:
  br i1 %high, label %opaque, label %end, !prof !1
opaque:
  br i1 %flag, label %negated, label %end, !prof !0
negated:
  %clear = xor i1 %flag, true
  br i1 %clear, label %already, label %end, !prof !0
already:
  br i1 %flag, label %end, label %same, !prof !2
same:
  br i1 %flag, label %last, label %last, !prof !0
dead:
  br i1 %flag, label %last, label %end, !prof !0
last:
  ret i1 %low
end:
  ret i1 false
}

!0 = !{!"branch_weights", i32 9, i32 1}
!1 = !{!"branch_weights", !"expected", i32 2000, i32 1}
!2 = !{!"branch_weights", i32 1, i32 9}
