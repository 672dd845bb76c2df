; passes: expand-varargs,expand-byval,expand-small-arguments
target datalayout = "e-p:32:32"

declare void @log(i32, ...)

define i8 @first(ptr byval([2 x i8]) %bytes) {
  %byte = load i8, ptr %bytes
  ret i8 %byte
}

define void @f(ptr %bytes) {
  %byte = call i8 @first(ptr byval([2 x i8]) %bytes)
  call void (i32, ...) @log(i32 1, double 2.0)
  ret void
}
