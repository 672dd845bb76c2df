; Recursion, phis that swap, function pointers, aggregates, atomics and computed jumps, on a big-endian 32-bit target.
; > 55 2 1 7 9 18 5 1 3 0
target datalayout = "E-p:32:32"

%empty = type { {}, [0 x i32] }
%pair = type { %empty, i8, i32 }

@format = constant [31 x i8] c"%d %d %d %d %d %d %d %d %d %d\0A\00"
@callee = global ptr @fib
@word = global i32 305419896
@pairs = global [2 x %pair] [%pair zeroinitializer, %pair { %empty zeroinitializer, i8 1, i32 7 }]

declare i32 @printf(ptr, ...)

define i32 @fib(i32 %n) {
entry:
  %slot = alloca i32
  store i32 %n, ptr %slot
  %small = icmp slt i32 %n, 2
  br i1 %small, label %done, label %more
more:
  %a = sub i32 %n, 1
  %x = call i32 @fib(i32 %a)
  %again = load i32, ptr %slot
  %b = sub i32 %again, 2
  %y = call i32 @fib(i32 %b)
  %sum = add i32 %x, %y
  ret i32 %sum
done:
  ret i32 %n
}

define %pair @changed(ptr byval(%pair) %p) {
  %field = getelementptr %pair, ptr %p, i32 0, i32 2
  store i32 9, ptr %field
  %all = load %pair, ptr %p
  ret %pair %all
}

define i32 @main() {
entry:
  %f = load ptr, ptr @callee
  %fib = call i32 %f(i32 10)
  br label %swap
swap:
  %a = phi i32 [ 1, %entry ], [ %b, %swap ]
  %b = phi i32 [ 2, %entry ], [ %a, %swap ]
  %target = phi ptr [ blockaddress(@main, %swap), %entry ], [ blockaddress(@main, %rest), %swap ]
  indirectbr ptr %target, [label %swap, label %rest]
rest:
  %copy = call %pair @changed(ptr byval(%pair) getelementptr (%pair, ptr @pairs, i32 1))
  %kept = load i32, ptr getelementptr ([2 x %pair], ptr @pairs, i32 0, i32 1, i32 2)
  %new = extractvalue %pair %copy, 2
  %byte = load i8, ptr @word
  %high = zext i8 %byte to i32
  store i32 2, ptr @word
  atomicrmw add ptr @word, i32 3 seq_cst
  %tried = cmpxchg ptr @word, i32 5, i32 3 seq_cst seq_cst
  %old = extractvalue { i32, i1 } %tried, 0
  %won = extractvalue { i32, i1 } %tried, 1
  %flag = zext i1 %won to i32
  %now = load i32, ptr @word
  %nothing = load %empty, ptr @word
  store %empty %nothing, ptr null
  call i32 (ptr, ...) @printf(ptr @format, i32 %fib, i32 %a, i32 %b, i32 %kept, i32 %new, i32 %high, i32 %old, i32 %flag, i32 %now, i32 0)
  ret i32 0
}
