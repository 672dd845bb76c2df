; passes: tail-duplicate
@address = global ptr blockaddress(@f, %taken)

declare void @once() noduplicate
declare void @barrier() convergent
declare token @llvm.coro.save(ptr)

define void @f(i1 %c) {
entry:
  br label %once
once:
  call void @once()
  br i1 %c, label %together, label %once, !prof !0
together:
  call void @barrier()
  br i1 %c, label %token, label %together, !prof !0
token:
  %t = call token @llvm.coro.save(ptr null)
  br i1 %c, label %stack, label %token, !prof !0
stack:
  %slot = alloca i8
  br i1 %c, label %taken, label %stack, !prof !0
taken:
  br i1 %c, label %end, label %taken, !prof !0
end:
  ret void
}

!0 = !{!"branch_weights", i32 9, i32 1}
