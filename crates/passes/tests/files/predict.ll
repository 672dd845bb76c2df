; passes: predict-branches
declare void @log()

define i32 @length(ptr %list, i32 %limit, i1 %c) {
entry:
  %bad = icmp slt i32 %limit, 0
  br i1 %bad, label %refuse, label %loop
refuse:
  call void @log()
  ret i32 -1
loop:
  %node = phi ptr [ %list, %entry ], [ %next, %step ]
  %last = icmp eq ptr %node, null
  br i1 %last, label %profiled, label %step
step:
  %next = load ptr, ptr %node
  br label %loop
profiled:
  br i1 %c, label %unknown, label %one, !prof !{!"branch_weights", i32 1, i32 2}
unknown:
  br i1 %c, label %one, label %two, !unpredictable !{}
one:
  ret i32 1
two:
  ret i32 2
}
