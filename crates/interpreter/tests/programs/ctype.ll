; The table behind the macros of `ctype.h` agrees with the functions: 0x400 is the bit of `isalpha`.
; > 1024 0 1 81
@format = constant [13 x i8] c"%d %d %d %d\0A\00"

declare i32 @printf(ptr, ...)
declare ptr @__ctype_b_loc()
declare i32 @ispunct(i32)
declare i32 @toupper(i32)

define i32 @is_letter(i32 %character) {
  %place = call ptr @__ctype_b_loc()
  %table = load ptr, ptr %place
  %entry = getelementptr inbounds i16, ptr %table, i32 %character
  %classes = load i16, ptr %entry
  %wide = zext i16 %classes to i32
  %bit = and i32 %wide, 1024
  ret i32 %bit
}

define i32 @main() {
  %q = call i32 @is_letter(i32 113)
  %eof = call i32 @is_letter(i32 -1)
  %mark = call i32 @ispunct(i32 33)
  %upper = call i32 @toupper(i32 113)
  call i32 (ptr, ...) @printf(ptr @format, i32 %q, i32 %eof, i32 %mark, i32 %upper)
  ret i32 0
}
