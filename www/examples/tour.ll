define i32 @gcd(i32 %x, i32 %y, ptr %coprime) {
entry:
  br label %loop
loop:
  %a = phi i32 [ %x, %entry ], [ %b, %step ]
  %b = phi i32 [ %y, %entry ], [ %rest, %step ]
  %more = icmp ne i32 %b, 0
  br i1 %more, label %step, label %done
step:
  %rest = urem i32 %a, %b
  br label %loop
done:
  %one = icmp eq i32 %a, 1
  store i1 %one, ptr %coprime
  ret i32 %a
}
