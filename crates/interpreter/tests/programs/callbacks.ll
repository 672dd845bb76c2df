; `qsort`, `setjmp` and `longjmp`, also within each other.

@numbers = global [7 x i8] c"q2a1q1\00"
@letters = global [12 x i8] c"mississippi\00"
@buffer = global [32 x i64] zeroinitializer
@format = constant [4 x i8] c"%d\0A\00"

declare void @qsort(ptr, i64, i64, ptr)
declare i32 @_setjmp(ptr) returns_twice
declare void @longjmp(ptr, i32)
declare i32 @puts(ptr)
declare i32 @printf(ptr, ...)

define i32 @by_first_byte(ptr %a, ptr %b) {
  %x = load i8, ptr %a
  %y = load i8, ptr %b
  %order = call i32 @llvm.ucmp.i32.i8(i8 %x, i8 %y)
  ret i32 %order
}

define i32 @sorts_too(ptr %a, ptr %b) {
  call void @qsort(ptr @letters, i64 11, i64 1, ptr @by_first_byte)
  %order = call i32 @by_first_byte(ptr %a, ptr %b)
  ret i32 %order
}

define i32 @leaves(ptr %a, ptr %b) {
  call void @longjmp(ptr @buffer, i32 0)
  unreachable
}

; The outermost call catches what the innermost throws, and still has its own %depth.
define i32 @descend(i32 %depth) {
  switch i32 %depth, label %deeper [ i32 0, label %throw
                                     i32 3, label %try ]
try:
  %thrown = call i32 @_setjmp(ptr @buffer)
  %is_first = icmp eq i32 %thrown, 0
  br i1 %is_first, label %deeper, label %caught
deeper:
  %less = sub i32 %depth, 1
  %never = call i32 @descend(i32 %less)
  ret i32 %never
throw:
  call void @longjmp(ptr @buffer, i32 40)
  unreachable
caught:
  %sum = add i32 %thrown, %depth
  ret i32 %sum
}

define i32 @main() {
  call void @qsort(ptr @numbers, i64 3, i64 2, ptr @sorts_too)
  call i32 @puts(ptr @numbers)
; > a1q2q1
  call i32 @puts(ptr @letters)
; > iiiimppssss
  %thrown = call i32 @_setjmp(ptr @buffer)
  call i32 (ptr, ...) @printf(ptr @format, i32 %thrown)
; > 0
; > 1
  %is_first = icmp eq i32 %thrown, 0
  br i1 %is_first, label %sort, label %on
sort:
  call void @qsort(ptr @numbers, i64 3, i64 2, ptr @leaves)
  unreachable
on:
  %sum = call i32 @descend(i32 3)
  call i32 (ptr, ...) @printf(ptr @format, i32 %sum)
; > 43
  ret i32 0
}
