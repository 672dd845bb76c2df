; passes: lower-cmpxchg
define i32 @increment(ptr addrspace(1) %far, ptr %odd) {
entry:
  %packed = cmpxchg ptr %odd, i32 0, i32 1 monotonic monotonic, align 2
  br label %again

again:
  %guess = phi i32 [ 0, %entry ], [ %seen, %again ]
  %next = add i32 %guess, 1
  %pair = cmpxchg weak ptr addrspace(1) %far, i32 %guess, i32 %next acq_rel monotonic
  %seen = extractvalue { i32, i1 } %pair, 0
  %won = extractvalue { i32, i1 } %pair, 1
  br i1 %won, label %done, label %again

done:
  ret i32 %seen
}
