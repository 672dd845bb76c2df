@p = internal global [8 x i8] zeroinitializer

declare i32 @llvm.ctpop.i32(i32) nounwind
declare ptr @llvm.stacksave()
declare ptr @llvm.nacl.read.tp()
declare i32 @llvm.nacl.setjmp(ptr)
declare void @llvm.nacl.longjmp(ptr, i32)
declare i8 @llvm.nacl.atomic.load.i8(ptr, i32)
declare void @llvm.nacl.atomic.store.i16(i16, ptr, i32)
declare i32 @llvm.nacl.atomic.rmw.i32(i32, ptr, i32, i32)
declare i64 @llvm.nacl.atomic.cmpxchg.i64(ptr, i64, i64, i32, i32)
declare void @llvm.nacl.atomic.fence(i32)
declare void @llvm.nacl.atomic.fence.all()
declare i1 @llvm.nacl.atomic.is.lock.free(i32, ptr)
declare float @llvm.nacl.atomic.load.f32(ptr, i32) ; ! -: no intrinsic
declare i16 @llvm.ctpop.i16(i16) ; ! expand-intrinsics: no intrinsic
declare i32 @llvm.smax.i32(i32, i32) ; ! strip-dead-prototypes: no intrinsic
declare void @llvm.memset.foo(ptr, i8, i32, i1) ; ! strip-dead-prototypes: no intrinsic
declare i32 @llvm.bswap.i64(i32) ; ! strip-dead-prototypes: no intrinsic
declare i32 @llvm.nacl.read.tp.i32() ; ! strip-dead-prototypes: no intrinsic

define void @_start(i32 %x) {
  call i16 @llvm.bswap.i16(i16 1)
  call i64 @llvm.ctlz.i64(i64 1, i1 false)
  call i32 @llvm.cttz.i32(i32 1, i1 true)
  call i32 @llvm.ctpop.i32(i32 1)
  call float @llvm.sqrt.f32(float 1.0)
  call double @llvm.sqrt.f64(double 1.0)
  call void @llvm.memcpy.p0.p0.i32(ptr align 1 @p, ptr align 1 @p, i32 %x, i1 false)
  call void @llvm.memmove.p0.p0.i32(ptr @p, ptr @p, i32 %x, i1 false)
  call void @llvm.memset.p0.i32(ptr @p, i8 0, i32 %x, i1 false)
  call void @llvm.memcpy.p0i8.p0i8.i32(ptr @p, ptr @p, i32 %x, i32 1, i1 false)
  %stack = call ptr @llvm.stacksave()
  call void @llvm.stackrestore.p0(ptr %stack)
  call void @llvm.trap()
  call ptr @llvm.nacl.read.tp()
  call i32 @llvm.nacl.setjmp(ptr @p)
  call void @llvm.nacl.longjmp(ptr @p, i32 1)
  call i8 @llvm.nacl.atomic.load.i8(ptr @p, i32 6)
  call void @llvm.nacl.atomic.store.i16(i16 0, ptr @p, i32 6)
  call i32 @llvm.nacl.atomic.rmw.i32(i32 6, ptr @p, i32 %x, i32 6)
  call i64 @llvm.nacl.atomic.cmpxchg.i64(ptr @p, i64 0, i64 1, i32 6, i32 6)
  call void @llvm.nacl.atomic.fence(i32 6)
  call void @llvm.nacl.atomic.fence.all()
  call i1 @llvm.nacl.atomic.is.lock.free(i32 8, ptr @p)

  call i16 @llvm.ctpop.i16(i16 1) ; ! expand-intrinsics: no intrinsic
  call i8 @llvm.ctlz.i8(i8 1, i1 false) ; ! expand-intrinsics: no intrinsic
  call i48 @llvm.bswap.i48(i48 1) ; ! expand-intrinsics: no intrinsic
  call half @llvm.sqrt.f16(half 1.0) ; ! expand-intrinsics: no intrinsic
  call void @llvm.memset.p0.i64(ptr @p, i8 0, i64 1, i1 false) ; ! expand-intrinsics: no intrinsic
  call void @llvm.va_end.p0(ptr @p) ; ! expand-varargs: no intrinsic
  call float @llvm.nacl.atomic.load.f32(ptr @p, i32 6) ; ! -: no intrinsic
  call void @llvm.memset.p0.i32(ptr align 4 @p, i8 0, i32 1, i1 false) ; ! strip-attributes: `align 4`
  call void @llvm.memset.p0.i32(ptr nonnull @p, i8 0, i32 1, i1 false) ; ! strip-attributes: `nonnull`
  call void @llvm.memcpy.p0i8.p0i8.i32(ptr @p, ptr @p, i32 1, i32 4, i1 false) ; ! strip-attributes: alignment 1
  call void @llvm.stackrestore.p0(ptr null) ; ! replace-ptrs-with-ints: this pointer
  call i8 @llvm.nacl.atomic.load.i8(ptr @p, i32 3) ; ! -: memory order
  call i64 @llvm.nacl.atomic.cmpxchg.i64(ptr @p, i64 0, i64 1, i32 6, i32 %x) ; ! -: memory order
  call void @llvm.nacl.atomic.fence(i32 5) ; ! -: memory order
  call i32 @llvm.nacl.atomic.rmw.i32(i32 7, ptr @p, i32 1, i32 6) ; ! -: operation
  call i1 @llvm.nacl.atomic.is.lock.free(i32 3, ptr @p) ; ! -: size
  ret void
}
