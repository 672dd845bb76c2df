;; right
define i8 @count(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ %n, %entry ], [ %next, %latch ]
  %total = phi i8 [ 0, %entry ], [ %new, %latch ]
  %more = icmp eq i8 %i, 0
  br i1 %more, label %done, label %test
test:
  %low = and i8 %i, 15
  %counts = icmp eq i8 %low, 0
  br i1 %counts, label %latch, label %bump
bump:
  %bumped = add i8 %total, 1
  br label %latch
latch:
  %new = phi i8 [ %bumped, %bump ], [ %total, %test ]
  %next = sub i8 %i, 1
  br label %loop
done:
  ret i8 %total
}

;; wrong: it takes 207 jumps
define i8 @count(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ %n, %entry ], [ %next, %latch ]
  %total = phi i8 [ 0, %entry ], [ %new, %latch ]
  %more = icmp eq i8 %i, 0
  br i1 %more, label %done, label %test
done:
  ret i8 %total
test:
  %low = and i8 %i, 15
  %counts = icmp eq i8 %low, 0
  br i1 %counts, label %latch, label %bump
bump:
  %bumped = add i8 %total, 1
  br label %latch
latch:
  %new = phi i8 [ %bumped, %bump ], [ %total, %test ]
  %next = sub i8 %i, 1
  br label %loop
}
