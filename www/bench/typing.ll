; Fifty lines to type into. Each keystroke changes the constant in `%seed`.
define i32 @count_words(ptr %text, i64 %length, ptr %ends_in_word) {
start:
  %seed = add i32 0, 1
  %is_empty = icmp eq i64 %length, 0
  br i1 %is_empty, label %finish, label %scan

scan:
  %at = phi i64 [ 0, %start ], [ %following, %advance ]
  %words = phi i32 [ %seed, %start ], [ %words.now, %advance ]
  %in_word = phi i1 [ false, %start ], [ %in_word.now, %advance ]
  %place = getelementptr inbounds i8, ptr %text, i64 %at
  %byte = load i8, ptr %place, align 1
  %is_text = icmp ne i8 %byte, 0
  br i1 %is_text, label %classify, label %finish

classify:
  %lower = or i8 %byte, 32
  %offset = sub i8 %lower, 97
  %is_letter = icmp ult i8 %offset, 26
  br i1 %is_letter, label %letter, label %other

letter:
  %is_first = xor i1 %in_word, true
  br i1 %is_first, label %count, label %advance

count:
  %more = add nsw i32 %words, 1
  br label %advance

other:
  %is_hyphen = icmp eq i8 %byte, 45
  %is_apostrophe = icmp eq i8 %byte, 39
  %joins = add i1 %is_hyphen, %is_apostrophe
  %stays = and i1 %joins, %in_word
  br label %advance

advance:
  %words.now = phi i32 [ %words, %letter ], [ %more, %count ], [ %words, %other ]
  %in_word.now = phi i1 [ true, %letter ], [ true, %count ], [ %stays, %other ]
  %following = add nuw i64 %at, 1
  %goes_on = icmp ult i64 %following, %length
  br i1 %goes_on, label %scan, label %finish

finish:
  %total = phi i32 [ 0, %start ], [ %words, %scan ], [ %words.now, %advance ]
  %last = phi i1 [ false, %start ], [ %in_word, %scan ], [ %in_word.now, %advance ]
  store i1 %last, ptr %ends_in_word, align 1
  %doubled = shl i32 %total, 1
  ret i32 %doubled
}
