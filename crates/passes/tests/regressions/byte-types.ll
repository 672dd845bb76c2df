target datalayout = "e-p:32:32"
@t = global { b8, b24, [2 x b8], <2 x b16> } { b8 1, b24 131844, [2 x b8] c"ab", <2 x b16> <b16 7, b16 8> }
@k = constant b32 77
@c = global i32 5
define internal <2 x b16> @swap(<2 x b16> %v, b24 %u, { b8, b72 } %s) {
  %r = shufflevector <2 x b16> %v, <2 x b16> poison, <2 x i32> <i32 1, i32 0>
  ret <2 x b16> %r
}
define i32 @main() {
e:
  %a = alloca b32
  %w = alloca <2 x i32>, align 8
  %pb = bitcast ptr @c to b32
  store b32 %pb, ptr %a
  %l = load b32, ptr %a
  %lv = bitcast b32 %l to <4 x b8>
  %lw = bitcast <4 x b8> %lv to <2 x b16>
  %f = getelementptr { b8, b24, [2 x b8], <2 x b16> }, ptr @t, i32 0, i32 1
  %u = load b24, ptr %f
  %ui = bitcast b24 %u to i24
  %uj = add i24 %ui, 1
  %ub = bitcast i24 %uj to b24
  %big = zext i24 %uj to i72
  %bb = bitcast i72 %big to b72
  %s = insertvalue { b8, b72 } { b8 1, b72 poison }, b72 %bb, 1
  %x = call <2 x b16> @swap(<2 x b16> %lw, b24 %ub, { b8, b72 } %s)
  %y = call <2 x b16> @swap(<2 x b16> %x, b24 %ub, { b8, b72 } %s)
  %yb = bitcast <2 x b16> %y to b32
  %p = bitcast b32 %yb to ptr
  %v = load i32, ptr %p
  %hp = bitcast <4 x i8> <i8 3, i8 poison, i8 0, i8 0> to b32
  store b32 %hp, ptr %a
  %lo = load i8, ptr %a
  %lz = zext i8 %lo to i32
  %cc = icmp eq i32 %v, 5
  br i1 %cc, label %p1, label %p2
p1:
  %kk = load b32, ptr @k
  br label %p2
p2:
  %ph = phi b32 [ %kk, %p1 ], [ 0, %e ]
  %fr = freeze b32 %ph
  %pi = bitcast b32 %fr to i32
  %e2 = extractvalue { b8, b72 } %s, 1
  %e3 = bitcast b72 %e2 to i72
  %e4 = trunc i72 %e3 to i8
  %e5 = zext i8 %e4 to i32
  store <2 x i32> <i32 1, i32 2>, ptr %w
  %o = atomicrmw add ptr %w, <2 x i32> <i32 1, i32 2> monotonic, align 8
  %o2 = atomicrmw nand ptr %w, <2 x i32> <i32 -1, i32 2> monotonic, align 8
  %o3 = atomicrmw udec_wrap ptr %w, <2 x i32> <i32 9, i32 2> monotonic, align 8
  %o4 = atomicrmw elementwise uinc_wrap ptr %w, <2 x i32> <i32 20, i32 2> monotonic, align 8
  %o5 = load i32, ptr %w
  %fl = uitofp nnan i32 %o5 to float
  %fi = fptoui float %fl to i32
  %r1 = add i32 %pi, %lz
  %r2 = add i32 %r1, %e5
  %r3 = add i32 %r2, %fi
  ret i32 %r3
}
