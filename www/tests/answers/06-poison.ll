;; right
define i1 @both(i1 %a, i1 %b) {
entry:
  %safe = freeze i1 %b
  %both = and i1 %a, %safe
  ret i1 %both
}

;; wrong: poison
define i1 @both(i1 %a, i1 %b) {
entry:
  %safe = freeze i1 %a
  %both = and i1 %safe, %b
  ret i1 %both
}
