; passes: simplifycfg
@label = global ptr blockaddress(@constant, %taken)

declare void @use(i32)

define i32 @constant(i32 %n) {
entry:
  br i1 true, label %pick, label %spin
pick:
  switch i32 2, label %taken [ i32 1, label %spin  i32 2, label %end ]
spin:
  %i = phi i32 [ 0, %entry ], [ 0, %pick ], [ %next, %spin ]
  %next = add i32 %i, 1
  br label %spin
taken:
  call void @use(i32 1)
  br label %end
end:
  %r = phi i32 [ %n, %pick ], [ 0, %taken ]
  ret i32 %r
}

define void @needless(i32 %n, i1 %c) {
entry:
  switch i32 %n, label %end [ i32 1, label %hop  i32 2, label %never  i32 3, label %once ], !prof !0
hop:
  br label %end
once:
  call void @use(i32 1)
  br i1 %c, label %twice, label %end
twice:
  call void @use(i32 2)
  br i1 %c, label %check, label %end
check:
  %small = icmp ult i32 %n, 9
  br i1 %small, label %end, label %never
never:
  unreachable
end:
  ret void
}

define void @chain(i32 %n) {
entry:
  %is1 = icmp eq i32 %n, 1
  br i1 %is1, label %one, label %second, !prof !1
second:
  %not2 = icmp ne i32 %n, 2
  br i1 %not2, label %third, label %two, !prof !2
third:
  %again = icmp eq i32 %n, 1
  br i1 %again, label %two, label %end, !prof !3
one:
  call void @use(i32 1)
  br label %end
two:
  call void @use(i32 2)
  br label %end
end:
  ret void
}

!0 = !{!"branch_weights", i32 10, i32 20, i32 0, i32 70}
!1 = !{!"branch_weights", i32 60, i32 40}
!2 = !{!"branch_weights", i32 3, i32 1}
!3 = !{!"branch_weights", i32 0, i32 1}
