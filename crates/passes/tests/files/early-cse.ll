; passes: early-cse
declare void @use(...) memory(inaccessiblemem: readwrite)
declare i32 @length(ptr) memory(read)

define i32 @expressions(i32 %a, i32 %b) {
entry:
  %sum = add nsw i32 %a, %b
  %less = icmp slt i32 %a, %b
  br i1 %less, label %left, label %right

left:
  %mirror = add i32 %b, %a
  %here = mul i32 %mirror, %a
  br label %join

right:
  %there = mul i32 %sum, %a
  br label %further

further:
  %greater = icmp sgt i32 %b, %a
  call void (...) @use(i1 %greater)
  br label %join

join:
  %result = phi i32 [ %here, %left ], [ %there, %further ]
  ret i32 %result
}

define void @memory(ptr %p, ptr %q, i32 %x) {
  %first = load i32, ptr %p, !range !{i32 0, i32 10}
  %second = load i32, ptr %p
  store i32 %second, ptr %p
  %n = call i32 @length(ptr %p)
  %m = call i32 @length(ptr %p)
  store i32 0, ptr %q
  store i32 %x, ptr %q
  %stored = load i32, ptr %q
  %overwritten = load i32, ptr %p
  %device = load volatile i32, ptr %p
  fence acquire
  %shared = load i32, ptr %p
  call void (...) @use(i32 %second, i32 %m, i32 %stored, i32 %overwritten, i32 %device, i32 %shared)
  ret void
}
