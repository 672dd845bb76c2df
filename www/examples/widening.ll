; As a signed number, the one-bit value true is -1. zext makes it 1.
; Change both to sext, and the rewrite is proved.
define i1 @src(i1 %a, i1 %b) {
  %less = icmp slt i1 %a, %b
  ret i1 %less
}

define i1 @tgt(i1 %a, i1 %b) {
  %wide.a = zext i1 %a to i32
  %wide.b = zext i1 %b to i32
  %less = icmp slt i32 %wide.a, %wide.b
  ret i1 %less
}
