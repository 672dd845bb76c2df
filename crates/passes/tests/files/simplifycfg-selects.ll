; passes: simplifycfg
declare void @use(i32)
declare i1 @test()

define i32 @diamond(i1 %c, i32 %n) {
entry:
  br i1 %c, label %up, label %down, !prof !0
up:
  %more = add nsw i32 %n, 1
  br label %end
down:
  %less = sub nsw i32 %n, 1
  br label %end
end:
  %r = phi i32 [ %more, %up ], [ %less, %down ]
  ret i32 %r
}

define i32 @may_trap(i1 %c, ptr %p) {
entry:
  br i1 %c, label %read, label %end
read:
  %loaded = load i32, ptr %p
  br label %end
end:
  %r = phi i32 [ %loaded, %read ], [ 0, %entry ]
  ret i32 %r
}

define void @either(i1 %a, i32 %n) {
entry:
  br i1 %a, label %then, label %second, !prof !0
second:
  %b = icmp slt i32 %n, 0
  br i1 %b, label %then, label %end, !prof !0
then:
  call void @use(i32 1)
  br label %end
end:
  ret void
}

define void @both(i1 %a) {
entry:
  br label %loop
loop:
  br i1 %a, label %second, label %join
second:
  %b = call i1 @test()
  br label %join
join:
  %go = phi i1 [ false, %loop ], [ %b, %second ]
  br i1 %go, label %body, label %end, !prof !0
body:
  %again = call i1 @test()
  br i1 %again, label %latch, label %end
latch:
  br label %loop, !llvm.loop !1
end:
  ret void
}

!0 = !{!"branch_weights", i32 1, i32 3}
!1 = distinct !{!1}
