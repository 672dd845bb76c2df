; Each access is atomic, but the increment is not. Try: atomicrmw add ptr @count, i32 1 seq_cst
@count = global i32 0

define ptr @increment(ptr %unused) {
entry:
  %old = load atomic i32, ptr @count seq_cst, align 4
  %new = add i32 %old, 1
  store atomic i32 %new, ptr @count seq_cst, align 4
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
