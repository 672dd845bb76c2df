; A label may start with a digit, but its uses need quotes, even once the label has been read.
define void @label_with_a_digit() {
  br label %next
2nd:
  ret void
next:
  br label %2nd ; expect: stray-text, fixed
}
