; returns i32 168430110
; Legal vectors stay whole; other types, shuffles, variable lanes and literals do not.
@bytes = global [20 x i8] c"\00\01\00\00\00\02\00\00\00\03\00\00\00\04\00\00\00\05\00\00"
@mask = global i8 5

define i32 @_start() {
  %loaded = load <4 x i32>, ptr getelementptr (i8, ptr @bytes, i32 1), align 1
  %turned = shufflevector <4 x i32> %loaded, <4 x i32> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  %fives = add <4 x i32> %loaded, %turned
  %tens = mul <4 x i32> %fives, splat (i32 2)
  %narrow = trunc <4 x i32> %tens to <4 x i8>
  %packed = bitcast <4 x i8> %narrow to i32
  %bits = load <8 x i1>, ptr @mask
  %chosen = select <8 x i1> %bits, <8 x i16> splat (i16 5), <8 x i16> zeroinitializer
  %lane = extractelement <4 x i32> %loaded, i32 0
  %more = insertelement <8 x i16> %chosen, i16 9, i32 %lane
  %total = call i16 @llvm.vector.reduce.add.v8i16(<8 x i16> %more)
  %wide = zext i16 %total to i32
  %places = getelementptr i32, ptr @bytes, <2 x i32> <i32 0, i32 1>
  %place = extractelement <2 x ptr> %places, i32 %lane
  %next = getelementptr i8, ptr %place, i32 -3
  %byte = load i8, ptr %next
  %one = zext i8 %byte to i32
  %sum = add i32 %packed, %wide
  %result = add i32 %sum, %one
  ret i32 %result
}
