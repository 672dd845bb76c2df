; passes: tail-duplicate<4>
define i32 @merged(i1 %c, i1 %d, i32 %n) {
entry:
  br i1 %c, label %join, label %side, !prof !0
side:
  br label %join
join:
  %a = phi i32 [ 1, %entry ], [ 2, %side ]
  %sum = add i32 %a, %n
  br i1 %d, label %left, label %right, !prof !1
left:
  ret i32 %sum
right:
  ret i32 0
}

define i32 @over_budget(i1 %c, i32 %n) {
entry:
  br i1 %c, label %join, label %side, !prof !0
side:
  br label %join
join:
  %a = add i32 %n, 1
  %b = add i32 %a, 1
  %d = add i32 %b, 1
  ret i32 %d
}

!0 = !{!"branch_weights", i32 9, i32 1}
!1 = !{!"branch_weights", i32 1, i32 1}
