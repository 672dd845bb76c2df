; Each mistake gets one message. Many come with a fix.
@greeting = constant [5 x i8] c"hello\00"

define i64 @total(ptr %items, i32 %count) {
entry:
  br label %loop

loop:
  %index = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i64 [ 0, %entry ], [ %more, %loop ]
  %slot = getelementptr i64, ptr %items, i64 %index
  %item = load i64, ptr %slot
  %more = add i64 %sum, %itme
  %next = add i64 %index, 1
  %again = icmp ult i64 %next, %count
  br i1 %again, label %loop, label %done

done:
  ret i64 %more
}
