define i32 @hopeful(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %x = phi i32 [ 1, %entry ], [ %y, %latch ]
  %same = icmp eq i32 %x, 1
  br i1 %same, label %latch, label %never
never:
  %more = add i32 %x, 1
  br label %latch
latch:
  %y = phi i32 [ %x, %loop ], [ %more, %never ]
  %next = add i32 %i, 1
  %again = icmp ne i32 %next, 3
  br i1 %again, label %loop, label %done
done:
  %sum = add i32 %y, %n
  ret i32 %sum
}
; %x changes only if it has changed. Step through the rounds beneath the graph to see sccp find that out.
