; returns i32 1234567
; Constructors, aliases, weak symbols, thread-locals, computed gotos, exceptions, and a `main` with no `_start`.
%node = type { i8, ptr, i16 }

@digits = global i32 0, section "data", !note !{}
@head = constant %node { i8 1, ptr getelementptr (%node, ptr @tail, i32 0, i32 2), i16 0 }
@tail = hidden global %node { i8 0, ptr null, i16 3 }
@big = global { i8, [100000 x i8], double } { i8 1, [100000 x i8] zeroinitializer, double 4.0 }
@own = thread_local global i32 5
@labels = constant [2 x ptr] [ptr blockaddress(@main, %wrong), ptr blockaddress(@main, %right)]
@llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 9, ptr @second, ptr null }, { i32, ptr, ptr } { i32 1, ptr @first, ptr null }]
@llvm.used = appending global [1 x ptr] [ptr @head], section "llvm.metadata"
@append = alias void (i32), ptr @push
@add = weak alias void (i32), ptr @append

declare extern_weak void @missing()
declare ptr @memcpy(ptr, ptr, i32)

define weak fastcc void @push(i32 %digit) nounwind {
  %old = load volatile i32, ptr @digits
  %moved = mul nsw i32 %old, 10
  %new = add i32 %moved, %digit
  store i32 %new, ptr @digits
  ret void
}

define void @first() {
  call fastcc void @add(i32 1)
  ret void
}

define void @second() {
  call fastcc void @append(i32 2)
  ret void
}

define i32 @personality() {
  unreachable
}

define i32 @main() personality ptr @personality {
entry:
  %copy = alloca ptr
  call ptr @memcpy(ptr %copy, ptr getelementptr (%node, ptr @head, i32 0, i32 1), i32 4)
  %field = load ptr, ptr %copy
  %three = load i16, ptr %field
  %wide = zext i16 %three to i32
  invoke fastcc void @push(i32 %wide) to label %next unwind label %handler

handler:
  landingpad { ptr, i32 } cleanup
  br label %wrong

next:
  %real = load double, ptr getelementptr ({ i8, [100000 x i8], double }, ptr @big, i32 0, i32 2)
  %four = fptoui double %real to i32
  call fastcc void @push(i32 %four)
  %local = call ptr @llvm.threadlocal.address.p0(ptr @own)
  %five = load i32, ptr %local
  call fastcc void @push(i32 %five)
  %absent = icmp eq ptr @missing, null
  %six = select i1 %absent, i32 6, i32 0
  call fastcc void @push(i32 %six)
  %label = load ptr, ptr getelementptr (ptr, ptr @labels, i32 1)
  indirectbr ptr %label, [label %wrong, label %right, label %right]

wrong:
  %why = phi i32 [ -1, %handler ], [ -2, %next ]
  ret i32 %why

right:
  %at = phi ptr [ getelementptr (i8, ptr @digits, i32 4), %next ], [ getelementptr (i8, ptr @digits, i32 4), %next ]
  call fastcc void @push(i32 7)
  %back = getelementptr i32, ptr %at, i32 -1
  %result = load i32, ptr %back
  ret i32 %result
}
