; passes: sccp
define i32 @optimist(i32 %n) {
entry:
  br label %loop

loop:
  %x = phi i32 [ 1, %entry ], [ %x.next, %latch ]
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  %odd = icmp ne i32 %x, 1
  br i1 %odd, label %never, label %latch

never:
  %two = add i32 %x, 1
  br label %latch

latch:
  %x.next = phi i32 [ %x, %loop ], [ %two, %never ]
  %i.next = add i32 %i, %x.next
  %more = icmp slt i32 %i.next, %n
  br i1 %more, label %loop, label %done

done:
  %zero = sub i32 %x, 1
  %nothing = mul i32 %zero, %n
  switch i32 %nothing, label %other [ i32 0, label %end ]

other:
  br label %end

end:
  %result = phi i32 [ 7, %done ], [ %n, %other ]
  ret i32 %result
}
