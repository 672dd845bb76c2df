; passes: mem2reg
declare void @use(ptr)

define void @f(ptr %p) {
entry:
  %passed = alloca i32
  %stored = alloca i32
  %shaky = alloca i32
  %punned = alloca i32
  %pair = alloca [2 x i32]
  %compared = alloca i32
  call void @use(ptr %passed)
  store ptr %stored, ptr %p
  store volatile i32 1, ptr %shaky
  store float 1.0, ptr %punned
  %second = getelementptr i32, ptr %pair, i64 1
  %is = icmp eq ptr %compared, %p
  br label %later
later:
  %late = alloca i32
  ret void
}

define void @unoptimised() noinline optnone {
  %x = alloca i32
  ret void
}
