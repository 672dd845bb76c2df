; A stack without a lock: @top points to @a, and that to @b. While one pop is between its loads and its
; exchange, another thread takes both nodes and puts @a back. The exchange sees @a, and cannot tell.
@top = global ptr @a
@a = global ptr @b
@b = global ptr null

define ptr @pop(ptr %unused) {
entry:
  br label %try
try:
  %node = load atomic ptr, ptr @top seq_cst, align 8
  %empty = icmp eq ptr %node, null
  br i1 %empty, label %done, label %swap
swap:
  %next = load atomic ptr, ptr %node seq_cst, align 8
  %pair = cmpxchg ptr @top, ptr %node, ptr %next seq_cst seq_cst
  %won = extractvalue { ptr, i1 } %pair, 1
  br i1 %won, label %done, label %try
done:
  ret ptr %node
}

define void @push(ptr %node) {
entry:
  br label %try
try:
  %next = load atomic ptr, ptr @top seq_cst, align 8
  store atomic ptr %next, ptr %node seq_cst, align 8
  %pair = cmpxchg ptr @top, ptr %next, ptr %node seq_cst seq_cst
  %won = extractvalue { ptr, i1 } %pair, 1
  br i1 %won, label %done, label %try
done:
  ret void
}

define i32 @main() {
entry:
  %other = alloca i64
  call i32 @pthread_create(ptr %other, ptr null, ptr @pop, ptr null)
  %returned = call ptr @pop(ptr null)
  %kept = call ptr @pop(ptr null)
  call void @push(ptr %returned)
  %thread = load i64, ptr %other
  call i32 @pthread_join(i64 %thread, ptr null)
  ; A node that this thread has kept cannot be on the stack.
  %first = load ptr, ptr @top
  %differs = icmp ne ptr %first, %kept
  %none = icmp eq ptr %kept, null
  %sound = or i1 %differs, %none
  call void @__VERIFIER_assert(i1 %sound)
  ret i32 0
}

declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_join(i64, ptr)
declare void @__VERIFIER_assert(i1)
