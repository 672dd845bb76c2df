@g = internal global [16 x i8] zeroinitializer

define void @_start(i32 %x) {
  %byte = alloca i8
  %bytes = alloca i8, i32 %x, align 8
  alloca i32 ; ! replace-ptrs-with-ints: `alloca` of `i8`
  alloca i8, i64 4 ; ! replace-ptrs-with-ints: count in `i32`
  alloca inalloca i8 ; ! strip-attributes: `inalloca`

  %p = inttoptr i32 %x to ptr
  %cast = bitcast ptr %bytes to ptr
  %stack = call ptr @llvm.stacksave.p0()
  ptrtoint ptr %byte to i32
  ptrtoint ptr %stack to i32
  ptrtoint ptr @g to i32
  bitcast ptr %cast to ptr ; ! replace-ptrs-with-ints: a cast only of
  ptrtoint ptr %p to i32 ; ! replace-ptrs-with-ints: a cast only of
  ptrtoint ptr null to i32 ; ! replace-ptrs-with-ints: a cast only of
  ptrtoint ptr @g to i64 ; ! replace-ptrs-with-ints: not `i64`
  inttoptr i16 1 to ptr ; ! replace-ptrs-with-ints: not `i16`
  inttoptr i32 1 to ptr addrspace(2) ; ! -: address space 2
  addrspacecast ptr @g to ptr addrspace(2) ; ! -: `addrspacecast`
  ptrtoaddr ptr @g to i64 ; ! expand-new-instructions: `ptrtoaddr`
  %next = getelementptr i8, ptr %p, i32 1 ; ! expand-getelementptr: `getelementptr`

  load i8, ptr %byte, align 1
  load i64, ptr %cast, align 1
  load i16, ptr %stack, align 1
  store i32 %x, ptr @g, align 1
  load i8, ptr %next, align 1 ; ! replace-ptrs-with-ints: this pointer
  load i8, ptr null, align 1 ; ! replace-ptrs-with-ints: this pointer
  store i8 0, ptr undef, align 1 ; ! replace-ptrs-with-ints: this pointer
  load i8, ptr getelementptr (i8, ptr @g, i32 1), align 1 ; ! expand-constant-expr: constant expression
  store i32 poison, ptr %p, align 1 ; ! expand-new-instructions: `poison`
  load i1, ptr %p, align 1 ; ! promote-i1: `load` on `i1`
  store i1 true, ptr %p, align 1 ; ! promote-i1: `store` on `i1`
  load <8 x i1>, ptr %p, align 1 ; ! expand-vectors: in memory
  store ptr %p, ptr %p, align 1 ; ! replace-ptrs-with-ints: `ptr`

  load float, ptr %p, align 1
  load float, ptr %p, align 4
  store double 0.0, ptr %p, align 1
  store double 0.0, ptr %p, align 8
  load <16 x i8>, ptr %p, align 1
  load <8 x i16>, ptr %p, align 2
  load <4 x float>, ptr %p, align 4
  load i8, ptr %p ; ! strip-attributes: `align` on every `load`
  load i32, ptr %p, align 4 ; ! strip-attributes: `align 4`
  load float, ptr %p, align 2 ; ! strip-attributes: `align 2`
  store double 0.0, ptr %p, align 4 ; ! strip-attributes: `align 4`
  load <4 x i32>, ptr %p, align 16 ; ! strip-attributes: `align 16`
  load <4 x i32>, ptr %p, align 1 ; ! expand-vectors: `align 1`

  load volatile i8, ptr %p, align 1 ; ! rewrite-atomics: volatile `load`
  store atomic i8 0, ptr %p seq_cst, align 1 ; ! rewrite-atomics: atomic `store`
  cmpxchg ptr %p, i32 0, i32 1 seq_cst seq_cst ; ! rewrite-atomics: `cmpxchg`
  atomicrmw add ptr %p, i32 1 seq_cst ; ! rewrite-atomics: `atomicrmw`
  fence seq_cst ; ! rewrite-atomics: `fence`
  ret void
}
