;; wrong mem2reg: blocks

;; right mem2reg,instsimplify,simplifycfg,early-cse

;; wrong: it has 1 block
define i32 @scale(i32 %x, i32 %y) {
  %first = mul i32 %x, %y
  %result = add i32 %first, %first
  ret i32 %result
}
