; What `clang -O0 -Xclang -disable-O0-optnone -fno-discard-value-names -S -emit-llvm` makes of this C.
; Step through the passes above, and read under "Remarks" why each phi is there.
;
;   int sum_scaled(int *values, int count, int scale) {
;     int debug = 0, sum = 0;
;     for (int i = 0; i < count; i++) {
;       int value = values[i];
;       if (value < 0)
;         value = -value;
;       if (debug)
;         return -1;
;       sum += value * (scale + 1);
;     }
;     return sum;
;   }
define i32 @sum_scaled(ptr noundef %values, i32 noundef %count, i32 noundef %scale) {
entry:
  %retval = alloca i32, align 4
  %values.addr = alloca ptr, align 8
  %count.addr = alloca i32, align 4
  %scale.addr = alloca i32, align 4
  %debug = alloca i32, align 4
  %sum = alloca i32, align 4
  %i = alloca i32, align 4
  %value = alloca i32, align 4
  store ptr %values, ptr %values.addr, align 8
  store i32 %count, ptr %count.addr, align 4
  store i32 %scale, ptr %scale.addr, align 4
  store i32 0, ptr %debug, align 4
  store i32 0, ptr %sum, align 4
  store i32 0, ptr %i, align 4
  br label %for.cond

for.cond:
  %0 = load i32, ptr %i, align 4
  %1 = load i32, ptr %count.addr, align 4
  %cmp = icmp slt i32 %0, %1
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %2 = load ptr, ptr %values.addr, align 8
  %3 = load i32, ptr %i, align 4
  %idxprom = sext i32 %3 to i64
  %arrayidx = getelementptr inbounds i32, ptr %2, i64 %idxprom
  %4 = load i32, ptr %arrayidx, align 4
  store i32 %4, ptr %value, align 4
  %5 = load i32, ptr %value, align 4
  %cmp1 = icmp slt i32 %5, 0
  br i1 %cmp1, label %if.then, label %if.end

if.then:
  %6 = load i32, ptr %value, align 4
  %sub = sub nsw i32 0, %6
  store i32 %sub, ptr %value, align 4
  br label %if.end

if.end:
  %7 = load i32, ptr %debug, align 4
  %tobool = icmp ne i32 %7, 0
  br i1 %tobool, label %if.then2, label %if.end3

if.then2:
  store i32 -1, ptr %retval, align 4
  br label %return

if.end3:
  %8 = load i32, ptr %value, align 4
  %9 = load i32, ptr %scale.addr, align 4
  %add = add nsw i32 %9, 1
  %mul = mul nsw i32 %8, %add
  %10 = load i32, ptr %sum, align 4
  %add4 = add nsw i32 %10, %mul
  store i32 %add4, ptr %sum, align 4
  br label %for.inc

for.inc:
  %11 = load i32, ptr %i, align 4
  %inc = add nsw i32 %11, 1
  store i32 %inc, ptr %i, align 4
  br label %for.cond

for.end:
  %12 = load i32, ptr %sum, align 4
  store i32 %12, ptr %retval, align 4
  br label %return

return:
  %13 = load i32, ptr %retval, align 4
  ret i32 %13
}
