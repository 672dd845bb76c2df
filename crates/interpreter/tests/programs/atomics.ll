; Declared functions that stand for atomic operations.
@cell = global i32 0
@__tls_template = constant [2 x i32] [i32 7, i32 8]
@format = constant [10 x i8] c"%d %d %d\0A\00"

declare i32 @printf(ptr, ...)
declare i32 @llvm.nacl.atomic.load.i32(ptr, i32)
declare void @llvm.nacl.atomic.store.i32(i32, ptr, i32)
declare i32 @llvm.nacl.atomic.rmw.i32(i32, ptr, i32, i32)
declare i32 @llvm.nacl.atomic.cmpxchg.i32(ptr, i32, i32, i32, i32)
declare void @llvm.nacl.atomic.fence(i32)
declare void @llvm.nacl.atomic.fence.all()
declare i1 @llvm.nacl.atomic.is.lock.free(i32, ptr)
declare ptr @llvm.nacl.read.tp()
declare i32 @phiddle.load.exclusive.i32(ptr, i32)
declare i1 @phiddle.store.conditional.i32(ptr, i32, i32, i1)
declare void @phiddle.fence.lwsync()

define void @show(i32 %a, i32 %b) {
  %now = call i32 @llvm.nacl.atomic.load.i32(ptr @cell, i32 6)
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %now)
  ret void
}

define i32 @main() {
  call void @llvm.nacl.atomic.store.i32(i32 12, ptr @cell, i32 6)
  %or = call i32 @llvm.nacl.atomic.rmw.i32(i32 3, ptr @cell, i32 6, i32 6)
  %sub = call i32 @llvm.nacl.atomic.rmw.i32(i32 2, ptr @cell, i32 4, i32 6)
  call void @show(i32 %or, i32 %sub)
; > 12 14 10
  call void @llvm.nacl.atomic.fence(i32 6)
  call void @llvm.nacl.atomic.fence.all()
  %missed = call i32 @llvm.nacl.atomic.cmpxchg.i32(ptr @cell, i32 9, i32 1, i32 6, i32 6)
  %hit = call i32 @llvm.nacl.atomic.cmpxchg.i32(ptr @cell, i32 10, i32 2, i32 6, i32 6)
  call void @show(i32 %missed, i32 %hit)
; > 10 10 2
  %old = call i32 @phiddle.load.exclusive.i32(ptr @cell, i32 2)
  call void @phiddle.fence.lwsync()
  %first = call i1 @phiddle.store.conditional.i32(ptr @cell, i32 3, i32 3, i1 true)
  %second = call i1 @phiddle.store.conditional.i32(ptr @cell, i32 4, i32 3, i1 false)
  %stored = zext i1 %first to i32
  %unreserved = zext i1 %second to i32
  call void @show(i32 %stored, i32 %unreserved)
; > 1 0 3
  %own = call ptr @llvm.nacl.read.tp()
  %copied = atomicrmw add ptr %own, i32 1 seq_cst
  %again = call ptr @llvm.nacl.read.tp()
  %kept = load i32, ptr %again
  %is_free = call i1 @llvm.nacl.atomic.is.lock.free(i32 4, ptr @cell)
  call void @llvm.assume(i1 %is_free)
  call void @show(i32 %copied, i32 %kept)
; > 7 8 3
  ret i32 0
}
