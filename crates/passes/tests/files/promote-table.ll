; passes: promote-i1

define i1 @memory(ptr %from, ptr %to) {
entry:
  %bit = load volatile i1, ptr %from, align 4, !range !0, !noundef !{}, !nontemporal !1
  store volatile i1 %bit, ptr %to, align 2
  store i1 true, ptr %to
  store i1 undef, ptr %to
  ret i1 %bit
}

define i1 @arithmetic(i1 %a, i1 %b) {
entry:
  %sum = add nuw nsw i1 %a, %b
  %quotient = sdiv exact i1 %sum, true
  %less = icmp slt i1 %quotient, true
  %same = icmp samesign eq i1 %less, %less
  %both = and i1 %less, %same
  ret i1 %both
}

define i1 @numbered(i1 %0) {
  %2 = sub i1 false, %0
  %3 = mul i1 %2, %0
  ret i1 %3
}

define <8 x i1> @vectors(ptr %p) {
entry:
  %lanes = load <8 x i1>, ptr %p
  %twice = add <8 x i1> %lanes, %lanes
  ret <8 x i1> %twice
}

!0 = !{i1 false, i1 true}
!1 = !{i32 1}
