%pair = type { i32, i64 }

@scale = global i64 3

define internal i64 @"times scale"(i64 %0) {
  %2 = load i64, ptr @scale
  %3 = mul i64 %0, %2
  ret i64 %3
}

define i64 @sum(ptr %0, i64 %1) nounwind {
  %3 = alloca i64
  store i64 0, ptr %3
  br label %4
4:
  %5 = phi i64 [ 0, %2 ], [ %13, %7 ]
  %6 = icmp slt i64 %5, %1
  br i1 %6, label %7, label %14
7:
  %8 = getelementptr %pair, ptr %0, i64 %5, i32 1
  %9 = load i64, ptr %8, !noundef !{}
  %10 = call i64 @"times scale"(i64 %9)
  %11 = load i64, ptr %3
  %12 = add i64 %11, %10
  store i64 %12, ptr %3
  %13 = add i64 %5, 1
  br label %4
14:
  %15 = load i64, ptr %3
  ret i64 %15
}
