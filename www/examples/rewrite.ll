; A module with @src and @tgt is a pair: may @tgt take the place of @src?
; Edit either, and the verdict follows. Try adding nsw to the shl.
define i16 @src(i16 %x, i16 %y) {
  %both = and i16 %x, %y
  %either = or i16 %x, %y
  %sum = add i16 %both, %either
  %scaled = mul i16 %sum, 8
  ret i16 %scaled
}

define i16 @tgt(i16 %x, i16 %y) {
  %sum = add i16 %x, %y
  %scaled = shl i16 %sum, 3
  ret i16 %scaled
}
