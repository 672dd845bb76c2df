; --- The name that the expansion needs is taken by another type.
declare i3 @llvm.ctpop.i32(i3)
define i3 @f(i3 %x) {
  %r = call i3 @llvm.ctpop.i32(i3 %x)
  ret i3 %r
}

; --- A length is a vector.
declare void @llvm.memset.p0.v3i24(ptr, i8, <3 x i24>, i1)
define void @f(ptr %p, <3 x i24> %n) {
  call void @llvm.memset.p0.v3i24(ptr %p, i8 0, <3 x i24> %n, i1 false)
  ret void
}

; --- Nothing may come between these calls and their `ret`.
target datalayout = "e-p:32:32"
@llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @g, ptr null }]
define i8 @narrow(i8 %x) {
  %r = musttail call i8 @llvm.ctpop.i8(i8 %x)
  ret i8 %r
}
define ptr @pointer() {
  %r = musttail call ptr @llvm.stacksave.p0()
  ret ptr %r
}
define void @g() {
  ret void
}
define void @_start() {
  musttail call void @g()
  ret void
}

; --- Nor between this one and its own.
declare i8 @llvm.experimental.deoptimize.i8(...)
define i8 @f() {
  %r = call i8 (...) @llvm.experimental.deoptimize.i8() [ "deopt"() ]
  ret i8 %r
}

; --- Assembly has the types that its constraints say.
define i65 @f(i65 %x) {
  %r = call i65 asm "bswap $0", "=r,r"(i65 %x)
  ret i65 %r
}

; --- An intrinsic needs its attributes.
define void @f(ptr %p) {
  call void @llvm.memset.element.unordered.atomic.p0.i32(ptr align 4 %p, i8 0, i32 8, i32 4)
  ret void
}

; --- So does an interrupt handler.
define x86_intrcc void @f(ptr byval(i32) %p) {
  ret void
}

; --- No parameter may follow this one.
define { i32 } @f(ptr inalloca(i32) %p) {
  ret { i32 } zeroinitializer
}

; --- A resolver must return a pointer.
target datalayout = "e-p:32:32"
@f = ifunc void (), ptr @resolver
define ptr @resolver() {
  ret ptr null
}

; --- One intrinsic cannot take pointers into two address spaces.
define void @f(ptr %p, ptr addrspace(1) %q) {
  store atomic i32 0, ptr %p seq_cst, align 4
  store atomic i32 0, ptr addrspace(1) %q seq_cst, align 4
  ret void
}

; --- No integer is as wide as this vector.
define void @f(ptr %p) {
  %v = load volatile <256 x i65536>, ptr %p
  ret void
}

; --- This one has too many lanes to spell out.
@g = global i8 0
define void @f(ptr %p) {
  store <4294967295 x i8> splat (i8 ptrtoint (ptr @g to i8)), ptr %p, align 1
  ret void
}

; --- Nothing can stand before a landing pad.
target datalayout = "e-p:32:32"
@t = thread_local global i8 0
declare void @g()
define void @f() personality ptr @g {
  invoke void @g() to label %done unwind label %pad
pad:
  %caught = landingpad { ptr, i32 } catch ptr null catch ptr @t
  br label %done
done:
  ret void
}

; --- Nor on the edge out of a `catchswitch`.
target datalayout = "e-p:32:32"
@t = thread_local global i8 0
declare void @g()
define void @f() personality ptr @g {
  invoke void @g() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %pad] unwind to caller
pad:
  %p = phi ptr [ @t, %dispatch ]
  %caught = catchpad within %switch [ptr null]
  catchret from %caught to label %done
done:
  ret void
}

; --- A cast may stand between a `musttail` call and its `ret`, but not one for each lane.
define <3 x i24> @f() {
  %r = musttail call <3 x i24> @f()
  %same = bitcast <3 x i24> %r to <3 x i24>
  ret <3 x i24> %same
}

; --- With no data layout an address has 64 bits, here in an instruction...
define i64 @f(ptr %p) {
  %r = ptrtoaddr ptr %p to i64
  ret i64 %r
}

; --- ... and here in a constant.
@g = global i64 ptrtoaddr (ptr @g to i64)
define void @f() {
  ret void
}
