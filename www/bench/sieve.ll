; Counts the primes below a million, for the interpreter. The exit status is the count's lowest bit, which is 0.
@crossed = global [1000000 x i8] zeroinitializer

define i32 @main() {
entry:
  br label %next
next:
  %n = phi i64 [ 2, %entry ], [ %n.next, %done ]
  %count = phi i32 [ 0, %entry ], [ %count.next, %done ]
  %place = getelementptr inbounds i8, ptr @crossed, i64 %n
  %mark = load i8, ptr %place
  %is_prime = icmp eq i8 %mark, 0
  br i1 %is_prime, label %cross, label %done
cross:
  %multiple = phi i64 [ %n, %next ], [ %multiple.next, %cross ]
  %slot = getelementptr inbounds i8, ptr @crossed, i64 %multiple
  store i8 1, ptr %slot
  %multiple.next = add i64 %multiple, %n
  %fits = icmp ult i64 %multiple.next, 1000000
  br i1 %fits, label %cross, label %done
done:
  %found = zext i1 %is_prime to i32
  %count.next = add i32 %count, %found
  %n.next = add i64 %n, 1
  %more = icmp ult i64 %n.next, 1000000
  br i1 %more, label %next, label %end
end:
  %odd = and i32 %count.next, 1
  ret i32 %odd
}
