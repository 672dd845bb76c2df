; One case for each family of LLVM's rules.
@zero = common global i32 1 ; expect: linkage
@loop = alias i32, ptr @loop ; expect: global
@into = alias i32, ptr @round ; expect: global
@round = alias i32, ptr @again
@again = alias i32, ptr @round
@llvm.global_ctors = appending global [1 x { i32, ptr }] zeroinitializer ; expect: global
@address = global ptr @llvm.trap ; expect: intrinsic
@short = global [3 x i32] [i32 1, i32 2] ; expect: invalid-constant, fixed

declare void @llvm.trap()
declare i32 @llvm.ctpop.i32(i64) ; expect: intrinsic
declare void @rivals(i32 zeroext signext) ; expect: attribute
declare i32 @through(ptr sret(i32)) ; expect: attribute
declare void @tokens(token) ; expect: invalid-type
declare amdgpu_kernel i32 @kernel() ; expect: calling-convention

define void @instructions(ptr %p, i32 %n, <2 x i32> %v) {
  %a = load atomic i32, ptr %p acquire ; expect: atomic, fixed
  %b = atomicrmw add ptr %p, i3 1 seq_cst ; expect: atomic
  %c = cmpxchg ptr %p, i32 0, i32 1 seq_cst release ; expect: atomic
  %d = getelementptr { i32, i32 }, ptr %p, i32 0, i32 %n ; expect: invalid-index
  %e = shufflevector <2 x i32> %v, <2 x i32> %v, <2 x i32> <i32 0, i32 4> ; expect: invalid-index
  %f = extractvalue { i32 } poison, 1 ; expect: invalid-index
  %g = add i32 %f, 1
  %h = trunc i32 %n to i64 ; expect: invalid-cast, fixed
  %own = trunc i64 %own to i32 ; expect: type-mismatch
  %i = select nnan i1 true, i32 1, i32 2 ; expect: invalid-flag
  %j = call i32 @llvm.ctpop.i32(i64 1)
  %k = call i32 @llvm.ctpop.i32(i64 2)
  %l = call i8 @llvm.bswap.i8(i8 1) ; expect: intrinsic
  call void @llvm.lifetime.start.p0(ptr %p) ; expect: intrinsic
  call void @llvm.prefetch.p0(ptr %p, i32 %n, i32 0, i32 0) ; expect: intrinsic
  call void asm "", "=r"(i32 %n) ; expect: inline-asm
  call void %p() [ "deopt"(), "deopt"() ] ; expect: operand-bundle
  %m = load i32, ptr %p, !nonnull !{} ; expect: metadata
  %o = load i32, ptr %p, !tbaa !1
  %q = load i32, ptr %p, !tbaa !1
  %r = add i32 %n, mul (i32 2, i32 ptrtoint (ptr @zero to i32)) ; expect: removed-expression, fixed
  ret void
}

define void @pads() personality ptr null {
  invoke void @pads() to label %next unwind label %plain ; expect: exceptions
plain:
  ret void
next:
  br label %pad
pad:
  %e = landingpad i8 cleanup ; expect: exceptions
  ret void
}

define void @grouped() #0 {
  ret void
}

attributes #0 = { noinline alwaysinline } ; expect: attribute

!llvm.module.flags = !{!0}
!0 = !{i32 9, !"level", i32 1} ; expect: metadata
!1 = !{!2, !2, i64 4} ; expect: metadata
!2 = !{!"int", !{!"root"}}
!3 = !DILocation(lien: 1, scope: !0) ; expect: debug-info, fixed

declare i32 addrspace(1)* @far(i64)

define void @typed_result_in_another_address_space() {
  %p = call i32 addrspace(1)* @far(i64 %late) ; expect: dominance
  %late = add i64 1, 1
  ret void
}
