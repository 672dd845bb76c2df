; passes: licm
@scale = global i32 3
@out = global [8 x i32] zeroinitializer

define void @f(i32 %a, i32 %b, ptr %p, ptr noalias %own, i1 %c) {
entry:
  br i1 %c, label %outer, label %other

other:
  br label %outer

outer:
  %i = phi i32 [ 0, %entry ], [ 1, %other ], [ %i.next, %latch ]
  %sure = sdiv i32 %a, %b
  br label %inner

inner:
  %j = phi i32 [ 0, %outer ], [ %j.next, %body ]
  %more = icmp slt i32 %j, %a
  br i1 %more, label %body, label %latch

body:
  %both = mul nsw i32 %a, %b
  %row = add i32 %both, %i
  %risky = sdiv i32 %b, %a
  %global = load i32, ptr @scale, !noundef !{}
  %aliased = load i32, ptr %p
  %unsure = load i32, ptr %own
  %at = getelementptr i32, ptr @out, i32 %j
  store i32 %row, ptr %at
  %j.next = add i32 %j, 1
  br label %inner

latch:
  %i.next = add i32 %i, 1
  %again = icmp slt i32 %i.next, %b
  br i1 %again, label %outer, label %done

done:
  ret void
}

define void @spin(ptr %flag) {
entry:
  br label %loop

loop:
  %set = load atomic i8, ptr %flag monotonic, align 1
  %is.set = trunc i8 %set to i1
  br i1 %is.set, label %done, label %loop

done:
  ret void
}
