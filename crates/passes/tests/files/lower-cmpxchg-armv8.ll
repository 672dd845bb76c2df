; passes: lower-cmpxchg<armv8>
define void @exchange(ptr %cell, ptr %node) {
entry:
  %strong = cmpxchg ptr %cell, i32 0, i32 1 seq_cst seq_cst
  %weak = cmpxchg weak ptr %cell, ptr null, ptr %node release monotonic
  %careful = cmpxchg weak ptr %cell, i8 0, i8 1 monotonic acquire
  ret void
}
