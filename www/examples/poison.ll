define i32 @isqrt(i32 %n, i32 %limit) {
entry:
  br label %search
search:
  %low = phi i32 [ 1, %entry ], [ %low, %lower ], [ %mid, %higher ]
  %high = phi i32 [ %limit, %entry ], [ %mid, %lower ], [ %high, %higher ]
  %sum = add nsw i32 %low, %high
  %mid = sdiv i32 %sum, 2
  %found = icmp eq i32 %mid, %low
  br i1 %found, label %done, label %try
try:
  %other = sdiv i32 %n, %mid
  %over = icmp sgt i32 %mid, %other
  br i1 %over, label %lower, label %higher
lower:
  br label %search
higher:
  br label %search
done:
  ret i32 %low
}

; The midpoint of two large numbers overflows, and `nsw` makes that poison.
; Nothing happens until a branch depends on it. In the Run tab, step back to
; where it came from; then try smaller arguments.
