; passes: mem2reg
define i32 @sum(i32 %n, i1 %c) {
entry:
  %i = alloca i32
  %sum = alloca i32
  %inner = alloca i32
  %maybe = alloca i32
  %same = alloca i32
  %pointer = alloca ptr
  store i32 0, ptr %i
  store i32 0, ptr %sum
  store i32 7, ptr %same
  store ptr %sum, ptr %pointer
  br label %test
test:
  %now = load i32, ptr %i
  %more = icmp slt i32 %now, %n
  br i1 %more, label %body, label %end
body:
  call void @llvm.lifetime.start.p0(ptr %inner)
  store i32 %now, ptr %inner
  br i1 %c, label %add, label %step
add:
  %address = load ptr, ptr %pointer
  %old = load i32, ptr %address
  %term = load i32, ptr %inner
  %new = add i32 %old, %term
  store i32 %new, ptr %address
  store i32 1, ptr %maybe
  store i32 7, ptr %same
  br label %step
lost:
  %never = load i32, ptr %i
  store i32 %never, ptr %sum
  br label %step
step:
  call void @llvm.lifetime.end.p0(ptr %inner)
  %next = add i32 %now, 1
  store atomic i32 %next, ptr %i seq_cst, align 4
  br label %test
end:
  %total = load i32, ptr %sum
  %extra = load i32, ptr %maybe
  %result = select i1 %c, i32 %extra, i32 %total
  ret i32 %result
}
