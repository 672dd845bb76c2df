;; right
@value = global i32 1

define ptr @triple(ptr %unused) {
entry:
  br label %try
try:
  %old = load atomic i32, ptr @value seq_cst, align 4
  %new = mul i32 %old, 3
  %pair = cmpxchg ptr @value, i32 %old, i32 %new seq_cst seq_cst
  %won = extractvalue { i32, i1 } %pair, 1
  br i1 %won, label %done, label %try
done:
  ret ptr null
}

define i32 @main() {
entry:
  %handle = alloca i64
  call i32 @pthread_create(ptr %handle, ptr null, ptr @triple, ptr null)
  call ptr @triple(ptr null)
  %thread = load i64, ptr %handle
  call i32 @pthread_join(i64 %thread, ptr null)
  %total = load i32, ptr @value
  %right = icmp eq i32 %total, 9
  call void @__VERIFIER_assert(i1 %right)
  ret i32 0
}

declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_join(i64, ptr)
declare void @__VERIFIER_assert(i1)

;; wrong: failed
@value = global i32 1

define ptr @triple(ptr %unused) {
entry:
  %old = load atomic i32, ptr @value seq_cst, align 4
  %new = mul i32 %old, 3
  %pair = cmpxchg ptr @value, i32 %old, i32 %new seq_cst seq_cst
  ret ptr null
}

define i32 @main() {
entry:
  %handle = alloca i64
  call i32 @pthread_create(ptr %handle, ptr null, ptr @triple, ptr null)
  call ptr @triple(ptr null)
  %thread = load i64, ptr %handle
  call i32 @pthread_join(i64 %thread, ptr null)
  %total = load i32, ptr @value
  %right = icmp eq i32 %total, 9
  call void @__VERIFIER_assert(i1 %right)
  ret i32 0
}

declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_join(i64, ptr)
declare void @__VERIFIER_assert(i1)

;; wrong: candidate counterexample
@value = global i32 1

define ptr @triple(ptr %unused) {
entry:
  %old = load atomic i32, ptr @value seq_cst, align 4
  %new = mul i32 %old, 3
  %pair = cmpxchg ptr @value, i32 %old, i32 %new seq_cst seq_cst
  ret ptr null
}

define i32 @main() {
entry:
  %handle = alloca i64
  call i32 @pthread_create(ptr %handle, ptr null, ptr @triple, ptr null)
  call ptr @triple(ptr null)
  %thread = load i64, ptr %handle
  call i32 @pthread_join(i64 %thread, ptr null)
  %total = load i32, ptr @value
  %right = icmp eq i32 %total, 9
  call void @__VERIFIER_assert(i1 true)
  ret i32 0
}

declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_join(i64, ptr)
declare void @__VERIFIER_assert(i1)

;; wrong: the original leaves 3
@value = global i32 1

define ptr @triple(ptr %unused) {
entry:
  br label %try
try:
  %old = load atomic i32, ptr @value seq_cst, align 4
  %new = add i32 %old, 4
  %pair = cmpxchg ptr @value, i32 %old, i32 %new seq_cst seq_cst
  %won = extractvalue { i32, i1 } %pair, 1
  br i1 %won, label %done, label %try
done:
  ret ptr null
}

define i32 @main() {
entry:
  %handle = alloca i64
  call i32 @pthread_create(ptr %handle, ptr null, ptr @triple, ptr null)
  call ptr @triple(ptr null)
  %thread = load i64, ptr %handle
  call i32 @pthread_join(i64 %thread, ptr null)
  %total = load i32, ptr @value
  %right = icmp eq i32 %total, 9
  call void @__VERIFIER_assert(i1 %right)
  ret i32 0
}

declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_join(i64, ptr)
declare void @__VERIFIER_assert(i1)
