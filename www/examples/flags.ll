; promote-i1 widens what a code generator would rather not see on one bit.
; Set the ABI to i1, above, to have each such place reported.
define i32 @toggle(ptr %state, i1 %pressed) {
entry:
  %old = load i1, ptr %state
  %new = add i1 %old, %pressed
  store i1 %new, ptr %state
  ; As a signed number, true is -1: this asks whether the flag has risen.
  %rose = icmp slt i1 %new, %old
  switch i1 %rose, label %steady [
    i1 true, label %risen
  ]

risen:
  ret i32 1

steady:
  ; and, or and xor cannot overflow, so they stay.
  %held = and i1 %old, %new
  %code = select i1 %held, i32 2, i32 0
  ret i32 %code
}
