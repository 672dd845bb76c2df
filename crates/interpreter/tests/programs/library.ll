; The C library, variadic functions, constructors and destructors.
; > first
; > [   42|42   |+0042|ffffffff|0x1f|017|-128|18446744073709551615|abc|    x|ab|%|(nil)]
; > [3.141593|3.14e+00|3.14159|1e-05|100000|1e+06|  2.5|-0|inf|1.41421]
; > [1, 2.5, lo 5]
; > [llo|1|0|5|105|-1|abc]
; > last

@integers = constant [65 x i8] c"[%5d|%-5d|%+05d|%x|%#x|%#o|%hhd|%llu|%s|%*c|%.2s|%%|%p]\0A\00\00\00\00\00\00\00\00\00"
@floats = constant [40 x i8] c"[%f|%.2e|%g|%g|%g|%g|%5.1f|%.0f|%f|%g]\0A\00"
@strings = constant [26 x i8] c"[%s|%d|%d|%ld|%d|%d|%s]\0A\00\00"
@mixed = constant [17 x i8] c"[%d, %g, %s %d]\0A\00"
@abc = constant [4 x i8] c"abc\00"
@hello = constant [6 x i8] c"hello\00"
@first = constant [6 x i8] c"first\00"
@last = constant [5 x i8] c"last\00"
@table = constant [1 x i32] [i32 trunc (i64 sub (i64 ptrtoint (ptr @abc to i64), i64 ptrtoint (ptr @table to i64)) to i32)]
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @before, ptr null }]
@llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @after, ptr null }]

declare i32 @printf(ptr, ...)
declare i32 @vprintf(ptr, ptr)
declare i32 @snprintf(ptr, i64, ptr, ...)
declare i32 @puts(ptr)
declare i32 @getchar()
declare ptr @strdup(ptr)
declare ptr @realloc(ptr, i64)
declare ptr @strchr(ptr, i32)
declare ptr @strrchr(ptr, i32)
declare i32 @strcmp(ptr, ptr)
declare i32 @memcmp(ptr, ptr, i64)
declare i64 @strlen(ptr)
declare double @sqrt(double)
declare void @exit(i32)

define void @before() {
  call i32 @puts(ptr @first)
  ret void
}

define void @after() {
  call i32 @puts(ptr @last)
  ret void
}

define void @say(i32 %unused, ...) {
  %list = alloca [3 x ptr], align 16
  call void @llvm.va_start.p0(ptr %list)
  %format = va_arg ptr %list, ptr
  call i32 @vprintf(ptr %format, ptr %list)
  call void @llvm.va_end.p0(ptr %list)
  ret void
}

define i32 @main() {
  call i32 (ptr, ...) @printf(ptr @integers, i32 42, i32 42, i32 42, i32 -1, i32 31, i32 15, i32 128, i64 -1, ptr @abc, i32 5, i32 120, ptr @abc, ptr null)
  %root = call double @sqrt(double 2.0)
  call i32 (ptr, ...) @printf(ptr @floats, double 3.14159265, double 3.14159265, double 3.14159265, double 0.00001, double 100000.0, double 1000000.0, double 2.5, double -0.4, double 0x7FF0000000000000, double %root)
  %copy = call ptr @strdup(ptr @hello)
  %grown = call ptr @realloc(ptr %copy, i64 100)
  %end = call ptr @strrchr(ptr %grown, i32 108)
  %small = alloca [3 x i8]
  %wanted = call i32 (ptr, i64, ptr, ...) @snprintf(ptr %small, i64 3, ptr @hello)
  call void (i32, ...) @say(i32 0, ptr @mixed, i32 1, double 2.5, ptr %end, i32 %wanted)
  %tail = call ptr @strchr(ptr %grown, i32 108)
  %order = call i32 @strcmp(ptr %grown, ptr %small)
  %is_after = icmp sgt i32 %order, 0
  %after = zext i1 %is_after to i32
  %same = call i32 @memcmp(ptr %grown, ptr %small, i64 2)
  %length = call i64 @strlen(ptr %grown)
  %letter = call i32 @getchar()
  call i32 @getchar()
  call i32 @getchar()
  %over = call i32 @getchar()
  %entry = call ptr @llvm.load.relative.i32(ptr @table, i32 0)
  call i32 (ptr, ...) @printf(ptr @strings, ptr %tail, i32 %after, i32 %same, i64 %length, i32 %letter, i32 %over, ptr %entry)
  call void @exit(i32 0)
  unreachable
}
