; passes: instsimplify
@table = constant { i8, [2 x i32] } { i8 1, [2 x i32] [i32 10, i32 20] }
@replaceable = weak constant i32 3
declare void @use(...)

define void @folds() {
  %sum = add i8 100, 100
  %wrapped = add nsw i8 100, 100
  %lanes = mul <2 x i8> <i8 2, i8 poison>, splat (i8 3)
  %pair = call { i8, i1 } @llvm.uadd.with.overflow(i8 200, i8 100)
  %wide = shl i128 1, 100
  %half = fdiv double 1.0, 2.0
  %even = mul i8 undef, 2
  %at = getelementptr { i8, [2 x i32] }, ptr @table, i32 0, i32 1, i32 1
  %entry = load i32, ptr %at
  %unsure = load i32, ptr @replaceable
  %trap = udiv i8 1, 0
  call void (...) @use(i8 %sum, i8 %wrapped, <2 x i8> %lanes, { i8, i1 } %pair, i128 %wide, double %half, i8 %even)
  call void (...) @use(i32 %entry, i32 %unsure, i8 %trap)
  ret void
}

define void @identities(i32 %x, i32 %y, i8 %byte, i1 %c, double %d) {
entry:
  %sum = add i32 %x, %y
  %back = sub i32 %sum, %y
  %wide = zext i8 %byte to i32
  %masked = and i32 %wide, 255
  %small = icmp slt i32 %masked, 256
  %int = zext i1 %c to i32
  %again = icmp ne i32 %int, 0
  %same = fadd double %d, -0.0
  call void (...) @use(i32 %back, i32 %masked, i1 %small, i1 %again, double %same)
  %less = icmp slt i32 %x, %y
  br i1 %less, label %loop, label %done

loop:
  %still = phi i32 [ %x, %entry ], [ %next, %loop ]
  %next = or i32 %still, 0
  br i1 %c, label %loop, label %done

done:
  %last = phi i32 [ %x, %entry ], [ %next, %loop ]
  call void (...) @use(i32 %last)
  ret void
}

; Each of these looks like an identity, and is none.
define void @traps(i32 %x, i32 %y, double %d, i1 %c, ptr %p, ptr %q) {
  %product = mul i32 %x, %y
  %may.wrap = udiv i32 %product, %y
  %negative.zero = fadd double %d, 0.0
  %nan = fsub double %d, %d
  %may.be.poison = select i1 %c, i32 %x, i32 undef
  %equal = icmp eq ptr %p, %q
  %provenance = select i1 %equal, ptr %p, ptr %q
  call void (...) @use(i32 %may.wrap, double %negative.zero, double %nan, i32 %may.be.poison, ptr %provenance)
  ret void
}
