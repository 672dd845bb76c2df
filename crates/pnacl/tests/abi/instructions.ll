define i32 @_start(i32 %x, float %f, <4 x i32> %v, <4 x i1> %m) {
entry:
  %b = icmp slt i32 %x, 0
  and i1 %b, true
  xor <4 x i1> %m, undef
  select i1 %b, i1 %b, i1 false
  uitofp i1 %b to double
  fcmp olt float %f, 1.0
  frem fast float %f, undef
  sdiv <4 x i32> %v, %v
  extractelement <4 x i32> %v, i32 3
  insertelement <4 x i32> undef, i32 1, i32 0
  tail call i32 @_start(i32 1, float %f, <4 x i32> %v, <4 x i1> %m)
  %callee = inttoptr i32 %x to ptr
  call void %callee(i64 1)

  add i1 %b, %b ; ! promote-i1: `add` on `i1`
  icmp eq i1 %b, %b ; ! promote-i1: `icmp` on `i1`
  shl <4 x i1> %m, %m ; ! expand-vectors: `shl` on `i1`
  icmp eq ptr %callee, %callee ; ! replace-ptrs-with-ints: `ptr`
  add nuw i32 %x, 1 ; ! strip-attributes: `nuw`
  mul nsw i32 %x, 1 ; ! strip-attributes: `nsw`
  lshr exact i32 %x, 1 ; ! strip-attributes: `exact`
  or disjoint i32 %x, 1 ; ! strip-attributes: `disjoint`
  zext nneg i32 %x to i64 ; ! strip-attributes: `nneg`
  icmp samesign ult i32 %x, 1 ; ! strip-attributes: `samesign`
  add nsw i1 %b, poison, !a !{}, !b !{} ; ! promote-i1: on `i1` ; ! strip-metadata: `!a` ; ! strip-metadata: `!b`
  fneg float %f ; ! expand-new-instructions: `fneg`
  freeze i32 %x ; ! expand-new-instructions: `freeze`
  add i32 %x, poison ; ! expand-new-instructions: `poison`
  add i32 %x, ptrtoint (ptr @_start to i32) ; ! expand-constant-expr: constant expression
  and <4 x i32> %v, zeroinitializer ; ! expand-vectors: vector literal
  and <4 x i32> %v, splat (i32 1) ; ! expand-vectors: vector literal
  extractelement <4 x i32> %v, i32 4 ; ! expand-vectors: constant index
  insertelement <4 x i32> %v, i32 0, i32 %x ; ! expand-vectors: constant index
  shufflevector <4 x i32> %v, <4 x i32> %v, <4 x i32> undef ; ! expand-vectors: `shufflevector`
  extractvalue { i32 } undef, 0 ; ! expand-struct-regs: `extractvalue`
  insertvalue { i32 } undef, i32 0, 0 ; ! expand-struct-regs: `insertvalue`
  va_arg ptr %callee, i32 ; ! expand-varargs: `va_arg`

  call void asm "nop", ""() ; ! -: inline assembly
  call void %callee() nounwind ; ! strip-attributes: `nounwind`
  call void %callee(i32 inreg 1) ; ! strip-attributes: `inreg`
  call fastcc void %callee() ; ! strip-attributes: calling convention
  notail call void %callee() ; ! strip-attributes: `notail`
  call void %callee() [ "tag"() ] ; ! strip-attributes: operand bundle
  call void %callee(i8 1) ; ! expand-small-arguments: `i8` in a signature
  call void %callee(ptr %callee) ; ! replace-ptrs-with-ints: `ptr` in a signature
  call void (...) %callee() ; ! expand-varargs: variable arguments
  call void null() ; ! replace-ptrs-with-ints: this pointer
  call void %callee(i32 poison) ; ! expand-new-instructions: `poison`
  switch i8 1, label %bit [ i8 0, label %bit ]
bit:
  switch i1 %b, label %odd [] ; ! promote-i1: `switch` on `i1`
odd:
  switch i7 0, label %jump [] ; ! promote-integers: `i7`
jump:
  ptrtoint ptr blockaddress(@_start, %end) to i32 ; ! expand-indirectbr: `blockaddress`
  indirectbr ptr %callee, [label %end] ; ! expand-indirectbr: `indirectbr`
end:
  %joined = phi i1 [ %b, %jump ], [ false, %end ]
  br i1 %joined, label %end, label %out
out:
  ret i32 0
}

define internal void @throws() personality ptr @_start { ; ! lower-invoke: `personality`
  invoke void @throws() to label %fine unwind label %pad ; ! lower-invoke: `invoke`
fine:
  callbr void asm "", ""() to label %end [] ; ! -: `callbr`
end:
  unreachable
pad:
  %caught = landingpad i32 cleanup ; ! lower-invoke: `landingpad`
  resume i32 %caught ; ! lower-invoke: `resume`
}
