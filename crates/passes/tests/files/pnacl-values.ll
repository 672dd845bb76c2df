; passes: expand-intrinsics,expand-struct-regs,expand-vectors,promote-integers,expand-new-instructions
target datalayout = "e-p:32:32"

define void @f(i32 %x, float %y, ptr %out) {
  %most = call i32 @llvm.smax.i32(i32 %x, i32 0)
  %pair = insertvalue { i32, i32 } zeroinitializer, i32 %most, 1
  store { i32, i32 } %pair, ptr %out
  %lanes = load <2 x i32>, ptr %out
  %lane = extractelement <2 x i32> %lanes, i32 1
  %odd = trunc i32 %lane to i24
  %back = zext i24 %odd to i32
  store i32 %back, ptr %out
  %minus = fneg float %y
  store float %minus, ptr %out
  ret void
}
