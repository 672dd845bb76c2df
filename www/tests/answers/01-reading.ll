;; right
define i32 @perimeter(i32 %w, i32 %h) {
entry:
  %half = add i32 %h, %w
  %all = shl i32 %half, 1
  ret i32 %all
}

;; wrong: but yours
define i32 @perimeter(i32 %w, i32 %h) {
entry:
  ret i32 14
}
