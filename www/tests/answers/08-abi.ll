;; right
target datalayout = "e-p:32:32-i64:64"

define internal i32 @advance(i32 %counter, i32 %step) {
entry:
  %sum = add i32 %counter, %step
  %low = and i32 %sum, 16777215
  %result = lshr i32 %low, 1
  ret i32 %result
}

define void @_start(i32 %info) {
entry:
  ret void
}

;; wrong: but yours
target datalayout = "e-p:32:32-i64:64"

define internal i32 @advance(i32 %counter, i32 %step) {
entry:
  %sum = add i32 %counter, %step
  %half = lshr i32 %sum, 1
  %result = and i32 %half, 16777215
  ret i32 %result
}

define void @_start(i32 %info) {
entry:
  ret void
}
