; Nobody competes, and yet a weak exchange may fail. Delete "weak", or branch back to try again.
@cell = global i32 0

define i32 @main() {
entry:
  br label %try
try:
  %pair = cmpxchg weak ptr @cell, i32 0, i32 1 seq_cst seq_cst
  %won = extractvalue { i32, i1 } %pair, 1
  br i1 %won, label %claimed, label %taken
claimed:
  ret i32 0
taken:
  %old = extractvalue { i32, i1 } %pair, 0
  %by_another = icmp ne i32 %old, 0
  call void @__VERIFIER_assert(i1 %by_another)
  ret i32 1
}

declare void @__VERIFIER_assert(i1)
