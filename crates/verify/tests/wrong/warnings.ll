; Valid, but surely unintended.
@format = constant [2 x i8] c"%d"
@line = constant [2 x i8] c"\n" ; expect: string-escape, fixed
@fixed = constant i32 1

declare i32 @printf(ptr, ...)

define ptr @suspect(ptr %p, i32 %n) {
  %a = call i32 @printf(ptr %p, i32 %n) ; expect: call-signature, fixed
  %b = call i32 (ptr, ...) @printf(ptr @format, i32 %n) ; expect: unterminated-string, fixed
  %c = add i8 256, 255 ; expect: literal-overflow, fixed
  %d = udiv i32 %n, 0 ; expect: undefined-result
  store i32 2, ptr @fixed ; expect: bad-access
  %small = alloca i8
  %e = load i32, ptr %small ; expect: bad-access
  ret ptr %small ; expect: dangling-pointer
  ret ptr null ; expect: hidden-block, fixed
}
