; Step through the passes, and watch the violations of the PNaCl ABI go. This is clang -O0 for wasm32, on:
;   struct point { char tag; short x; int y; };
;   static struct point points[2] = {{'a', 3, 4}, {'b', -5, 6}};
;   static int area(struct point p) { return p.x * p.y; }
;   int _start(void) {
;     int sum = 0;
;     for (int i = 0; i < 2; i++) sum += area(points[i]);
;     return sum;
;   }
target datalayout = "e-m:e-p:32:32-p10:8:8-p20:8:8-i64:64-i128:128-n32:64-S128-ni:1:10:20"
target triple = "wasm32"

%struct.point = type { i8, i16, i32 }

@points = internal global [2 x { i8, i8, i16, i32 }] [{ i8, i8, i16, i32 } { i8 97, i8 0, i16 3, i32 4 }, { i8, i8, i16, i32 } { i8 98, i8 0, i16 -5, i32 6 }], align 16

define hidden i32 @_start() #0 {
entry:
  %sum = alloca i32, align 4
  %i = alloca i32, align 4
  store i32 0, ptr %sum, align 4
  store i32 0, ptr %i, align 4
  br label %for.cond

for.cond:
  %0 = load i32, ptr %i, align 4
  %cmp = icmp slt i32 %0, 2
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %1 = load i32, ptr %i, align 4
  %arrayidx = getelementptr inbounds [2 x %struct.point], ptr @points, i32 0, i32 %1
  %call = call i32 @area(ptr noundef byval(%struct.point) align 4 %arrayidx)
  %2 = load i32, ptr %sum, align 4
  %add = add nsw i32 %2, %call
  store i32 %add, ptr %sum, align 4
  br label %for.inc

for.inc:
  %3 = load i32, ptr %i, align 4
  %inc = add nsw i32 %3, 1
  store i32 %inc, ptr %i, align 4
  br label %for.cond, !llvm.loop !0

for.end:
  %4 = load i32, ptr %sum, align 4
  ret i32 %4
}

define internal i32 @area(ptr noundef byval(%struct.point) align 4 %p) #0 {
entry:
  %x = getelementptr inbounds nuw %struct.point, ptr %p, i32 0, i32 1
  %0 = load i16, ptr %x, align 2
  %conv = sext i16 %0 to i32
  %y = getelementptr inbounds nuw %struct.point, ptr %p, i32 0, i32 2
  %1 = load i32, ptr %y, align 4
  %mul = mul nsw i32 %conv, %1
  ret i32 %mul
}

attributes #0 = { noinline nounwind }

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
