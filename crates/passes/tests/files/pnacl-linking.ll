; passes: internalize,expand-ctors,resolve-aliases,global-cleanup,rewrite-library-calls,strip-dead-prototypes
target datalayout = "e-p:32:32"

@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @setup, ptr null }]
@other = alias void (), ptr @setup

declare extern_weak void @hook()
declare ptr @memset(ptr, i32, i32)

define void @setup() {
  ret void
}

define i32 @main() {
  %slot = alloca ptr
  call void @other()
  %same = call ptr @memset(ptr %slot, i32 0, i32 4)
  store ptr @hook, ptr %same
  ret i32 0
}
