%struct.point = type { i8, i32, ptr }
%later = type { %struct.point, [2 x [3 x %early]], { i8, { i16 } } }
%early = type <{ i8, i64 }>
%tag = type { { {} }, i8 }
%gap = type { i8, [0 x i32], i8, [0 x double] }
%nothing = type { {}, [0 x i8] }
%holds.nothing = type { %nothing, [4 x %nothing], i16 }
%handle = type opaque
%odd = type { i1, i24, i128, half, x86_fp80, fp128, <4 x float>, <3 x i32>, <8 x i1>, [2 x i24], ptr addrspace(1) }
%wide = type { i8, i64, i8, double, [2 x i64] }
%scalable = type { <vscale x 4 x i32> }
%huge = type { [9223372036854775807 x i64] }
%point = type { i8 }
%"a b" = type { i8 }
%a.b = type { i8 }
%a_b_2 = type { i8 }
%class = type { i8 }
%int8_t = type { i8 }
%f0 = type { i8 }
%0 = type { i8 }
%"*/ #error out /* ??/\0A" = type { i8 }
%"é" = type { i8 }

declare i32 @printf(ptr, ...)
declare ptr @malloc(i32)
declare zeroext i1 @narrow(i8 signext, i16 zeroext, i64, float, double)
declare void @point()
declare void @x.y()
declare void @x_y()
declare void @new()
declare void @linux()
declare void @IR_ASSERT()
declare void @__builtin_trap()
declare void @"\01exact"()
declare void @"\22); ??/ \5C\0A\FF"()
declare void @llvm.trap()
declare void @bare(i8)
declare void @only_dots(...)
declare fastcc void @fast()
declare { i32, i32 } @pair()
declare void @copied(ptr byval(%struct.point))
declare void @returned(ptr sret(%struct.point))
declare void @lanes(<4 x i32>)
define i64 @main(double %x) { ret i64 0 }
define internal void @hidden() { ret void }
