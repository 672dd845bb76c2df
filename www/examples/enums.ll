; Thorin built the constant [[A, B]], an array of arrays of enum values, in memory. It put each part at the start
; of the entry block, so an inner value came to lie below the store that needs it.
; Moving up only the load would please the verifier, and read memory that is not written yet.
%enum = type { {}, i8 }

define [1 x [2 x %enum]] @table() {
entry:
  %outer = alloca [1 x [2 x %enum]]
  %inner = alloca [2 x %enum]
  store [2 x %enum] %row, ptr %outer
  %all = load [1 x [2 x %enum]], ptr %outer
  store %enum { {} zeroinitializer, i8 0 }, ptr %inner
  %second = getelementptr [2 x %enum], ptr %inner, i32 0, i32 1
  store %enum { {} zeroinitializer, i8 1 }, ptr %second
  %row = load [2 x %enum], ptr %inner
  ret [1 x [2 x %enum]] %all
}
