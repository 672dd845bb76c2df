; A module for LLVM 3.4. It gets one error, whose fix mends all of it.
%pair = type { i32, i32 }

@format = constant [3 x i8] c"%d\00"

declare i32 @printf(i8*, ...)

define i32 @show(%pair* byval %p) { ; expect: old-syntax, fixed
  %field = getelementptr inbounds %pair* %p, i32 0, i32 1
  %value = load i32* %field, !note !0
  %n = call i32 (i8*, ...)* @printf(i8* getelementptr ([3 x i8]* @format, i32 0, i32 0), i32 %value)
  cmpxchg i32* %field, i32 0, i32 1 acq_rel
  ret i32 %n
}

!0 = metadata !{metadata !"old", i32 1}
