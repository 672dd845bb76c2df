;; right
define i1 @rose(i1 %old, i1 %pressed, i1 %enabled) {
entry:
  %push = and i1 %pressed, %enabled
  %clear = xor i1 %old, true
  %rose = and i1 %clear, %push
  ret i1 %rose
}

;; wrong: but yours
define i1 @rose(i1 %old, i1 %pressed, i1 %enabled) {
entry:
  %push = and i1 %pressed, %enabled
  %clear = xor i1 %old, false
  %rose = and i1 %clear, %push
  ret i1 %rose
}
