;; right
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

define i8 @tag(i1 %second) {
entry:
  %all = call [1 x [2 x %enum]] @table()
  %a = extractvalue [1 x [2 x %enum]] %all, 0, 0, 1
  %b = extractvalue [1 x [2 x %enum]] %all, 0, 1, 1
  %tag = select i1 %second, i8 %b, i8 %a
  ret i8 %tag
}

;; wrong: it returns
%enum = type { {}, i8 }

define [1 x [2 x %enum]] @table() {
entry:
  %outer = alloca [1 x [2 x %enum]]
  %inner = alloca [2 x %enum]
  %row = load [2 x %enum], ptr %inner
  store [2 x %enum] %row, ptr %outer
  %all = load [1 x [2 x %enum]], ptr %outer
  store %enum { {} zeroinitializer, i8 0 }, ptr %inner
  %second = getelementptr [2 x %enum], ptr %inner, i32 0, i32 1
  store %enum { {} zeroinitializer, i8 1 }, ptr %second
  ret [1 x [2 x %enum]] %all
}

define i8 @tag(i1 %second) {
entry:
  %all = call [1 x [2 x %enum]] @table()
  %a = extractvalue [1 x [2 x %enum]] %all, 0, 0, 1
  %b = extractvalue [1 x [2 x %enum]] %all, 0, 1, 1
  %tag = select i1 %second, i8 %b, i8 %a
  ret i8 %tag
}

;; wrong: it returns
%enum = type { {}, i8 }

define [1 x [2 x %enum]] @table() {
entry:
  %outer = alloca [1 x [2 x %enum]]
  %inner = alloca [2 x %enum]
  store %enum { {} zeroinitializer, i8 1 }, ptr %inner
  %second = getelementptr [2 x %enum], ptr %inner, i32 0, i32 1
  store %enum { {} zeroinitializer, i8 0 }, ptr %second
  %row = load [2 x %enum], ptr %inner
  store [2 x %enum] %row, ptr %outer
  %all = load [1 x [2 x %enum]], ptr %outer
  ret [1 x [2 x %enum]] %all
}

define i8 @tag(i1 %second) {
entry:
  %all = call [1 x [2 x %enum]] @table()
  %a = extractvalue [1 x [2 x %enum]] %all, 0, 0, 1
  %b = extractvalue [1 x [2 x %enum]] %all, 0, 1, 1
  %tag = select i1 %second, i8 %a, i8 %b
  ret i8 %tag
}
