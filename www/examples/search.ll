; The weights come from a profile. Thick edges are traces: the likely paths.
; invert-branches puts each on the false side, where it can fall through.
define i64 @search(ptr %keys, i64 %count, i32 %wanted) {
entry:
  br label %loop

loop:
  %low = phi i64 [ 0, %entry ], [ %low.next, %narrow ]
  %high = phi i64 [ %count, %entry ], [ %high.next, %narrow ]
  %open = icmp ult i64 %low, %high
  br i1 %open, label %probe, label %missing, !prof !0

probe:
  %sum = add nuw i64 %low, %high
  %middle = lshr i64 %sum, 1
  %slot = getelementptr inbounds i32, ptr %keys, i64 %middle
  %key = load i32, ptr %slot, align 4
  %differs = icmp ne i32 %key, %wanted
  br i1 %differs, label %narrow, label %found, !prof !1

narrow:
  %below = icmp slt i32 %key, %wanted
  %past = add nuw i64 %middle, 1
  %low.next = select i1 %below, i64 %past, i64 %low
  %high.next = select i1 %below, i64 %high, i64 %middle
  br label %loop

found:
  ret i64 %middle

missing:
  ret i64 -1
}

!0 = !{!"branch_weights", i32 970, i32 30}
!1 = !{!"branch_weights", i32 900, i32 70}
