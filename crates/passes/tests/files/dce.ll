; passes: dce
declare i32 @pure(i32) memory(none) nounwind willreturn
declare i32 @may_loop(i32) memory(none) nounwind
declare i32 @anything()

define i32 @f(i32 %x, ptr %p) {
entry:
  %slot = alloca i32
  call void @llvm.lifetime.start.p0(ptr %slot)
  call void @llvm.assume(i1 true)
  %a = add i32 %x, 1
  %b = sdiv i32 7, %a
  %c = call i32 @pure(i32 %x)
  %d = call i32 @may_loop(i32 %x)
  %e = call i32 @anything()
  %plain = load i32, ptr %p
  %device = load volatile i32, ptr %p
  %shared = load atomic i32, ptr %p acquire, align 4
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %unread = phi i32 [ 0, %entry ], [ %unread.next, %loop ]
  %unread.next = add i32 %unread, %i
  %i.next = add i32 %i, 1
  %more = icmp slt i32 %i.next, %x
  br i1 %more, label %loop, label %done

done:
  ret i32 %i
}
