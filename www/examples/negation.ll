; "Not less" is not "greater or equal" when one side is a NaN.
; Change oge to uge, and the rewrite is proved.
define i1 @src(double %x, double %y) {
  %less = fcmp olt double %x, %y
  %result = xor i1 %less, true
  ret i1 %result
}

define i1 @tgt(double %x, double %y) {
  %result = fcmp oge double %x, %y
  ret i1 %result
}
