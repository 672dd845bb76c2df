; Habits from other languages. Each is reported once, and hides no other.
@counter = global i32 0
@bare = i32 0 ; expect: syntax, fixed
@empty = global i32 ; expect: syntax, fixed
@list = global [3 x i32] [1, 2, 3] ; expect: missing-type, fixed
@text = constant [2 x i8] "hi" ; expect: syntax, fixed

declare int @first(int) ; expect: unknown-type, fixed
declare void @printf(ptr, ptr)
declare void @nothing(void) ; expect: syntax, fixed
declare void @pointer(void*) ; expect: unknown-type, fixed

define i32 @types(i32 %a, i32 %b) {
  %c = add %a, %b ; expect: missing-type, fixed
  %d = add i32 %c, i32 %b ; expect: syntax, fixed
  %e = add i32 d, 1 ; expect: syntax, fixed
  %f = div i32 %e, 2 ; expect: unknown-instruction, fixed
  %g = icmp lt i32 %f, 2 ; expect: syntax, fixed
  %h = 5 ; expect: unknown-instruction
  %i = add i32 %h, @counter ; expect: invalid-constant, fixed
  %j = call @first(i32 %i) ; expect: missing-type, fixed
  %k = call i32 first(i32 %j) ; expect: syntax, fixed
  %l add i32 %k, 1 ; expect: syntax, fixed
  m = mul i32 %l, 1 ; expect: syntax, fixed
  %n = sub i32 %m 1 ; expect: syntax, fixed
  %o = sub i32 %n, 1, ; expect: syntax, fixed
  %p = add i32 %o, ; expect: syntax
  %q = fadd double 1, 2 ; expect: invalid-constant, fixed
  store i32 %p, ptr %counter ; expect: undefined-value, fixed
  store i32 %p, ptr @cuonter ; expect: undefined-name, fixed
  ret 0 ; expect: missing-type, fixed
}

define void @labels(i1 %c) {
entry:
  br i1 %c, %left, %right ; expect: missing-type, fixed
%left: ; expect: syntax, fixed
  jmp label %right ; expect: unknown-instruction, fixed
right ; expect: syntax, fixed
  br label end ; expect: syntax, fixed
end:
  ret ; expect: missing-type, fixed
}

define i32 @names(%n) { ; expect: missing-type
  %größe = add i32 %n, 1 ; expect: stray-text, fixed
  %2nd = add i32 %größe, add i32 1, 2 ; expect: syntax
  @inside = global i32 0 ; expect: syntax, fixed
  call void @printf(ptr @inside, ptr "hi") ; expect: invalid-constant
  switch i32 %2nd, label %é [ i32 1, label %é, i32 2, label %é ] ; expect: syntax, fixed
é:
  ret i32 %größe
}

declare i32 @with_body() { ; expect: syntax, fixed
  ret i32 0
}

define i32 @without_body() ; expect: syntax, fixed

define i32 @unclosed() {
  ret i32 0 ; expect: syntax, fixed

define i32 @misspelt_header(i32 %x) nounwnd { ; expect: syntax, fixed
  ret i32 %y ; expect: undefined-value
}

defin void @misspelt_keyword() { ; expect: syntax, fixed
  call void @misspelt_keyword()
  ret void
}

define i32 @store_after_return(ptr %p) {
  ret i32 0
  store i32 1, ptr %p ; expect: missing-terminator, fixed
}
