; Branches, calls and both models of exceptions, and the corners of dominance.
declare i32 @printf(ptr noundef captures(none), ...) #0

declare i32 @handler(...)

declare void @thrower()

define i32 @branches(i32 %0, ptr %1) {
  switch i32 %0, label %5 [
    i32 1, label %3
    i32 2, label %3
  ]

3:
  %4 = phi i32 [ 0, %2 ], [ 0, %2 ], [ %4, %3 ]
  indirectbr ptr blockaddress(@branches, %5), [label %3, label %5]

5:
  %6 = phi i32 [ 1, %2 ], [ %4, %3 ], [ %early, %dead ]
  %7 = tail call i32 (ptr, ...) @printf(ptr nonnull %1, i32 %6) #0 [ "deopt"(i32 1) ]
  %8 = call i32 @llvm.smax.i32(i32 %7, i32 0)
  callbr void asm sideeffect "jmp ${0:l}", "!i"()
          to label %out [label %out]

out:
  ret i32 %8

dead:
  %early = add i32 %late, %early
  %late = add i32 %0, 1
  br label %5
}

define i32 @forwards(ptr %p, ...) {
  %r = musttail call i32 (ptr, ...) @printf(ptr %p, ...)
  ret i32 %r
}

define i32 @itanium(ptr %f) personality ptr @handler {
entry:
  %r = invoke fastcc i32 %f()
          to label %done unwind label %pad

pad:
  %e = landingpad { ptr, i32 }
          cleanup
          catch ptr null
          filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %e

done:
  %s = phi i32 [ %r, %entry ]
  ret i32 %s
}

define void @windows() personality ptr @handler {
entry:
  invoke void @thrower()
          to label %done unwind label %dispatch

dispatch:
  %choice = catchswitch within none [label %caught] unwind label %tidy

caught:
  %catch = catchpad within %choice [ptr null, i32 64]
  call void @thrower() [ "funclet"(token %catch) ]
  catchret from %catch to label %done

tidy:
  %cleanup = cleanuppad within none []
  cleanupret from %cleanup unwind to caller

done:
  unreachable
}

attributes #0 = { nounwind memory(read, argmem: readwrite) alignstack=16 "frame-pointer"="all" }
