define void @toggle(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %parity = urem i64 %i, 2
  %slot = getelementptr inbounds i8, ptr %a, i64 %parity
  store i8 7, ptr %slot
  %next = add nuw nsw i64 %i, 1
  %again = icmp ult i64 %next, 6
  br i1 %again, label %loop, label %done
done:
  ret void
}
; a[i % 2] = 7 writes each byte three times. A test that ignores wrapping finds no dependence.
