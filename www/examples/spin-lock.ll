; The lock makes the increment safe. Delete the store that releases it, or branch to %inside either way.
@lock = global i32 0
@count = global i32 0

define ptr @increment(ptr %unused) {
entry:
  br label %spin
spin:
  %pair = cmpxchg weak ptr @lock, i32 0, i32 1 acquire monotonic
  %won = extractvalue { i32, i1 } %pair, 1
  br i1 %won, label %inside, label %spin
inside:
  %old = load i32, ptr @count
  %new = add i32 %old, 1
  store i32 %new, ptr @count
  store atomic i32 0, ptr @lock release, align 4
  ret ptr null
}

define i32 @main() {
entry:
  %first = alloca i64
  %second = alloca i64
  call i32 @pthread_create(ptr %first, ptr null, ptr @increment, ptr null)
  call i32 @pthread_create(ptr %second, ptr null, ptr @increment, ptr null)
  %one = load i64, ptr %first
  %two = load i64, ptr %second
  call i32 @pthread_join(i64 %one, ptr null)
  call i32 @pthread_join(i64 %two, ptr null)
  %total = load i32, ptr @count
  %counted = icmp eq i32 %total, 2
  call void @__VERIFIER_assert(i1 %counted)
  ret i32 0
}

declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_join(i64, ptr)
declare void @__VERIFIER_assert(i1)
