; Thorin's repair: each part of a constant comes after the parts that it needs, with its stores before its load.
; Run it to get [[A, B]]. Hover over %enum to see that its empty payload takes no bytes.
%enum = type { {}, i8 }

define [1 x [2 x %enum]] @table() {
entry:
  %outer = alloca [1 x [2 x %enum]]
  %inner = alloca [2 x %enum]
  store %enum { {} zeroinitializer, i8 0 }, ptr %inner
  %second = getelementptr [2 x %enum], ptr %inner, i32 0, i32 1
  store %enum { {} zeroinitializer, i8 1 }, ptr %second
  %row = load [2 x %enum], ptr %inner
  store [2 x %enum] %row, ptr %outer
  %all = load [1 x [2 x %enum]], ptr %outer
  ret [1 x [2 x %enum]] %all
}
