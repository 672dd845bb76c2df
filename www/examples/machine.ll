; Counts the words of a C string. A backslash escapes the next character.
define i32 @count_words(ptr %text) {
entry:
  br label %read

read:
  %at = phi ptr [ %text, %entry ], [ %next, %blank ], [ %next, %letter ], [ %past, %skip ]
  %words = phi i32 [ 0, %entry ], [ %words, %blank ], [ %more, %letter ], [ %words, %skip ]
  %gap = phi i32 [ 1, %entry ], [ 1, %blank ], [ 0, %letter ], [ %gap, %skip ]
  %char = load i8, ptr %at
  %next = getelementptr i8, ptr %at, i64 1
  switch i8 %char, label %letter [
    i8 0, label %end
    i8 9, label %blank
    i8 10, label %blank
    i8 32, label %blank
    i8 92, label %escape
  ]

letter:
  %more = add i32 %words, %gap
  br label %read

blank:
  br label %read

escape:
  %escaped = load i8, ptr %next
  %whole = icmp ne i8 %escaped, 0
  br i1 %whole, label %skip, label %end

skip:
  %past = getelementptr i8, ptr %at, i64 2
  br label %read

end:
  ret i32 %words
}
