define i32 @f() {
  ret i32 1
}
define i32 @main() {
  %v = call i32 @f()
  ret i32 %v
}
; A verdict that rests on a changed callee names it.
; RUN: phiddle check %s %s.after --function main
; EXIT: 0 1 3
; MATCH: `@f`
