define void @stride(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %index = phi i8 [ 0, %entry ], [ %further, %loop ]
  %slot = getelementptr i8, ptr %a, i8 %index
  store i8 1, ptr %slot
  %further = add i8 %index, 32
  %next = add nuw nsw i32 %i, 1
  %again = icmp ult i32 %next, 9
  br i1 %again, label %loop, label %done
done:
  ret void
}
; Eight steps of 32 bring an i8 back to 0. Change the 9 to 8, and then to 4.
