define internal i64 @scalars(i32 %a, i64 %b, float %c, double %d) { ret i64 0 }
define internal void @vectors(<16 x i8> %a, <8 x i16> %b, <4 x i32> %c, <4 x float> %d) { ret void }
define internal void @masks(<4 x i1> %a, <8 x i1> %b, <16 x i1> %c) { ret void }
define internal void @bit(i1 %a) { ret void } ; ! expand-small-arguments: `i1` in a signature
define internal i16 @short() { ret i16 0 } ; ! expand-small-arguments: `i16` in a signature
define internal void @odd(i33 %a) { ret void } ; ! promote-integers: `i33` in a signature
define internal void @half(half %a) { ret void } ; ! -: `half` in a signature
define internal void @pair({ i32, i32 } %a) { ret void } ; ! expand-struct-regs: in a signature
define internal void @doubles(<2 x double> %a) { ret void } ; ! expand-vectors: in a signature
define internal void @far(ptr addrspace(1) %a) { ret void } ; ! -: in a signature
define internal void @more(i32 %a, ...) { ret void } ; ! expand-varargs: variable arguments

define void @_start(i32 %x) {
  trunc i32 %x to i1
  trunc i32 %x to i8
  trunc i32 %x to i16
  trunc i32 %x to i24 ; ! promote-integers: `i24`
  zext i24 1 to i32 ; ! promote-integers: `i24`
  icmp eq i31 0, 0 ; ! promote-integers: `i31`
  sitofp i32 %x to fp128 ; ! -: `fp128`
  bitcast i32 %x to <4 x i8> ; ! expand-vectors: `<4 x i8>`
  xor <2 x i1> undef, undef ; ! expand-vectors: `<2 x i1>`
  xor <vscale x 4 x i32> undef, undef ; ! -: vscale
  fadd <8 x half> undef, undef ; ! -: `<8 x half>`
  select i1 true, [1 x i8] undef, [1 x i8] undef ; ! expand-struct-regs: `[1 x i8]`
  select i1 true, ptr @_start, ptr null ; ! replace-ptrs-with-ints: `ptr`
  ret void
}
