; LLVM says only "Instruction does not dominate all uses!".
; The graph shows why: one path reaches the use without passing the definition.
define i32 @magnitude(i32 %x) {
entry:
  %negative = icmp slt i32 %x, 0
  br i1 %negative, label %flip, label %keep
flip:
  %flipped = sub i32 0, %x
  br label %join
keep:
  br label %join
join:
  ret i32 %flipped
}
