; Every instruction that computes or touches memory, with its flags.
%pair = type { i32, [2 x ptr] }

define i32 @integers(i32 noundef %a, i32 %b, i1 %c) {
  %1 = add nuw nsw i32 %a, -1
  %2 = sdiv exact i32 %1, %b
  %5 = or disjoint i32 %2, 4
  %wide = zext nneg i32 %5 to i128
  %huge = xor i128 %wide, 170141183460469231731687303715884105727
  %narrow = trunc nuw i128 %huge to i32
  %"odd name" = icmp samesign ult i32 %narrow, %b
  %both = and i1 %"odd name", true
  %picked = select i1 %both, i32 %a, i32 poison
  %frozen = freeze i32 %picked
  ret i32 %frozen
}

define double @floats(float %x, half %h, fp128 %q, x86_fp80 %e) {
  %a = fadd fast float %x, 0x3FB99999A0000000
  %b = fneg nnan nsz float %a
  %c = fmul half %h, 0xH3C00
  %d = fcmp uno fp128 %q, 0xL00000000000000003FFF000000000000
  %f = fsub x86_fp80 %e, 0xK3FFF8000000000000000
  %g = fpext float %b to double
  %i = fdiv double %g, -2.500000e-01
  %signalling = fadd float %x, 0x7FF0000020000000
  ret double %i
}

define void @memory(ptr %p, i64 %n, ptr addrspace(1) %far) {
entry:
  %slot = alloca %pair, i64 %n, align 16
  %field = getelementptr inbounds nuw %pair, ptr %slot, i64 0, i32 1, i64 %n
  %old = load atomic volatile i32, ptr %p syncscope("singlethread") acquire, align 4
  store i32 %old, ptr %field, align 4, !nontemporal !0
  %tried = cmpxchg weak volatile ptr %p, i32 %old, i32 1 acq_rel monotonic, align 4
  %won = extractvalue { i32, i1 } %tried, 1
  %again = insertvalue { i32, i1 } %tried, i1 %won, 1
  %most = atomicrmw fmax ptr %p, float 1.000000e+00 seq_cst
  fence release
  %near = addrspacecast ptr addrspace(1) %far to ptr
  %next = va_arg ptr %near, i32
  ret void
}

define <4 x i32> @vectors(<2 x i32> %v, <vscale x 2 x i64> %s, ptr %p) {
  %lane = extractelement <2 x i32> %v, i64 1
  %put = insertelement <2 x i32> splat (i32 7), i32 %lane, i32 0
  %each = getelementptr i8, ptr %p, <2 x i32> %put
  %twice = add <vscale x 2 x i64> %s, zeroinitializer
  %all = shufflevector <2 x i32> %v, <2 x i32> %put, <4 x i32> <i32 0, i32 3, i32 poison, i32 1>
  ret <4 x i32> %all
}

!0 = !{i32 1}
