;; right
define i32 @smaller(i32 %a, i32 %b) {
entry:
  %x = alloca i32
  %y = alloca i32
  store i32 %a, ptr %x
  store i32 %b, ptr %y
  %less = icmp slt i32 %a, %b
  %p = load i32, ptr %x
  %q = load i32, ptr %y
  %result = select i1 %less, i32 %p, i32 %q
  ret i32 %result
}

;; wrong: but yours
define i32 @smaller(i32 %a, i32 %b) {
entry:
  %x = alloca i32
  %y = alloca i32
  store i32 %a, ptr %x
  store i32 %b, ptr %y
  %less = icmp ult i32 %a, %b
  %p = load i32, ptr %x
  %q = load i32, ptr %y
  %result = select i1 %less, i32 %p, i32 %q
  ret i32 %result
}
