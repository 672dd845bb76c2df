; passes: promote-i1

define i32 @default_edge_survives(i1 %c) {
entry:
  switch i1 %c, label %end [ i1 false, label %other ], !prof !{!"branch_weights", i32 7, i32 3}
other:
  br label %end
end:
  %r = phi i32 [ 1, %entry ], [ 2, %other ]
  ret i32 %r
}

define i32 @one_of_two_edges_goes(i1 %c) {
entry:
  switch i1 %c, label %end [ i1 false, label %end  i1 true, label %other ], !prof !{!"branch_weights", i32 0, i32 3, i32 7}
other:
  br label %end
end:
  %r = phi i32 [ 1, %entry ], [ 1, %entry ], [ 2, %other ]
  ret i32 %r
}

define i32 @no_cases(i1 %c) {
entry:
  switch i1 %c, label %end [], !prof !{!"branch_weights", i32 7}
end:
  %r = phi i32 [ 1, %entry ]
  ret i32 %r
}
