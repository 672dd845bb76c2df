; The functions of numbers that have two results.

@with_int = constant [7 x i8] c"%g %d\0A\00"
@with_double = constant [7 x i8] c"%g %g\0A\00"

declare double @frexp(double, ptr)
declare double @modf(double, ptr)
declare i32 @printf(ptr, ...)

define i32 @main() {
  %second = alloca double
  %fraction = call double @frexp(double 0.046875, ptr %second)
  %exponent = load i32, ptr %second
  call i32 (ptr, ...) @printf(ptr @with_int, double %fraction, i32 %exponent)
; > 0.75 -4
  %rest = call double @modf(double -2.5, ptr %second)
  %whole = load double, ptr %second
  call i32 (ptr, ...) @printf(ptr @with_double, double %rest, double %whole)
; > -0.5 -2
  %both = call { <2 x double>, <2 x i32> } @llvm.frexp.v2f64.v2i32(<2 x double> <double 1.0, double 0.125>)
  %fractions = extractvalue { <2 x double>, <2 x i32> } %both, 0
  %exponents = extractvalue { <2 x double>, <2 x i32> } %both, 1
  %f = extractelement <2 x double> %fractions, i32 1
  %e = extractelement <2 x i32> %exponents, i32 1
  call i32 (ptr, ...) @printf(ptr @with_int, double %f, i32 %e)
; > 0.5 -2
  %parts = call { double, double } @llvm.modf.f64(double 7.25)
  %low = extractvalue { double, double } %parts, 0
  %high = extractvalue { double, double } %parts, 1
  call i32 (ptr, ...) @printf(ptr @with_double, double %low, double %high)
; > 0.25 7
  %turn = call { double, double } @llvm.sincos.f64(double 0.0)
  %sine = extractvalue { double, double } %turn, 0
  %cosine = extractvalue { double, double } %turn, 1
  call i32 (ptr, ...) @printf(ptr @with_double, double %sine, double %cosine)
; > 0 1
  ret i32 0
}
