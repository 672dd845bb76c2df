; What young front ends emit.
define i32 @late(i32 %x) {
  %a = add i32 %b, 1 ; expect: dominance, fixed
  %b = mul i32 %x, 2
  ret i32 %a
}

define i32 @one_arm(i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  %v = add i32 1, 2
  br label %join
join:
  %w = add i32 %v, %v ; expect: dominance, fixed
  ret i32 %v
}

define i32 @stale(i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  br label %then.end
then.end:
  br label %join
join:
  %a = phi i32 [ 0, %entry ], [ 1, %then ] ; expect: phi-edges, fixed
  %b = phi i32 [ 2, %then ], [ 3, %entry ]
  %c2 = add i32 %a, %b
  %d = phi i32 [ 0, %entry ], [ 1, %then.end ] ; expect: phi-position, fixed
  ret i32 %d
}

define i32 @unwinds() personality ptr null {
entry:
  %r = invoke i32 @unwinds() to label %ok unwind label %pad
ok:
  ret i32 %r
pad:
  %e = landingpad i8 cleanup
  ret i32 %r ; expect: dominance
}

define i32 @variables(i32 %n) {
entry:
  %slot = alloca i32
  store ptr %slot, i32 %n ; expect: invalid-operand, fixed
  %sum = add i32 %slot, 1 ; expect: type-mismatch, fixed
  %wide = add i64 %n, %sum ; expect: type-mismatch, fixed
  %wide2 = sext i32 %wide to i64
  %half = fdiv i32 %n, 2 ; expect: invalid-operand, fixed
  br i32 %n, label %a, label %b ; expect: invalid-operand, fixed
a:
  ret i64 %wide2 ; expect: return-type, fixed
b:
  %t = add i32 %n, 1 ; expect: missing-terminator, fixed
c: ; expect: missing-terminator, fixed
}

define i32 @counted(i32) {
entry:
  call i32 @counted(i32 %0)
  %1 = add i32 %0, 1 ; expect: numbering, fixed
  %2 = add i32 %1, 1
  ret i32 %2
}
