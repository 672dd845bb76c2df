; returns i32 1111
; Variadic, by-value, aggregate, small and very wide arguments.
target triple = "wasm32"

%pair = type { i8, i64 }

define i32 @total(i32 %count, ...) {
  %list = alloca ptr
  %again = alloca ptr
  call void @llvm.va_start.p0(ptr %list)
  %small = va_arg ptr %list, i32
  call void @llvm.va_copy.p0(ptr %again, ptr %list)
  %real = va_arg ptr %again, double
  %copy = va_arg ptr %again, ptr
  %byte = load i8, ptr %copy
  call void @llvm.va_end.p0(ptr %list)
  %whole = fptosi double %real to i32
  %one = zext i8 %byte to i32
  %sum = add i32 %small, %whole
  %all = add i32 %sum, %one
  ret i32 %all
}

define void @spoil(ptr sret(i64) %out, ptr byval(%pair) align 8 %own) {
  %field = getelementptr inbounds %pair, ptr %own, i32 0, i32 1
  %old = load i64, ptr %field
  store i64 0, ptr %field
  store i64 %old, ptr %out
  ret void
}

define { [2 x i16], {}, i1 } @swap([2 x i16] %both, i1 %twice) {
entry:
  br label %loop

loop:
  %now = phi [2 x i16] [ %both, %entry ], [ %next, %loop ]
  %more = phi i1 [ %twice, %entry ], [ false, %loop ]
  %a = extractvalue [2 x i16] %now, 0
  %b = extractvalue [2 x i16] %now, 1
  %half = insertvalue [2 x i16] poison, i16 %b, 0
  %next = insertvalue [2 x i16] %half, i16 %a, 1
  br i1 %more, label %loop, label %done

done:
  %result = insertvalue { [2 x i16], {}, i1 } zeroinitializer, [2 x i16] %next, 0
  ret { [2 x i16], {}, i1 } %result
}

define signext i8 @negate(i8 signext %x, i128 %wide, <2 x double> %reals) {
  %high = lshr i128 %wide, 120
  %top = trunc i128 %high to i8
  %real = extractelement <2 x double> %reals, i32 1
  %minus = fneg double %real
  %factor = fptosi double %minus to i8
  %sum = add i8 %x, %top
  %frozen = freeze i8 %sum
  %result = mul i8 %frozen, %factor
  ret i8 %result
}

define i32 @_start() {
  %pair = alloca %pair
  %out = alloca i64
  %flag = alloca i1
  store %pair { i8 1, i64 50 }, ptr %pair
  store i1 false, ptr %flag
  %a = call i32 (i32, ...) @total(i32 3, i32 400, double 600.0, ptr byval(%pair) %pair)
  call void @spoil(ptr sret(i64) %out, ptr byval(%pair) align 8 %pair)
  %kept = load %pair, ptr %pair
  %fifty = extractvalue %pair %kept, 1
  %copied = load i64, ptr %out
  %hundred = add i64 %fifty, %copied
  %b = trunc i64 %hundred to i32
  %twice = load i1, ptr %flag
  %callee = select i1 %twice, ptr null, ptr @swap
  %swapped = call { [2 x i16], {}, i1 } %callee([2 x i16] [i16 1, i16 7], i1 %twice)
  %seven = extractvalue { [2 x i16], {}, i1 } %swapped, 0, 0
  %c = zext i16 %seven to i32
  %three = call signext i8 @negate(i8 signext -2, i128 -1, <2 x double> splat (double 1.0))
  %d = sext i8 %three to i32
  %ab = add i32 %a, %b
  %cd = add i32 %c, %d
  %result = add i32 %ab, %cd
  ret i32 %result
}
