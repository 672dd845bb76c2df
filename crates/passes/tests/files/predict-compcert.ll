; passes: predict-branches<compcert>
declare void @log()

define void @f(i32 %n, i1 %c) {
opcode:
  %negative = icmp slt i32 %n, 0
  br i1 %negative, label %unsigned, label %end
unsigned:
  %some = icmp ugt i32 %n, 0
  br i1 %some, label %return, label %call
return:
  br i1 %c, label %end, label %call
call:
  br i1 %c, label %logs, label %enter
logs:
  call void @log()
  br label %enter
enter:
  br i1 %c, label %loop, label %last
last:
  br i1 %c, label %end, label %end
loop:
  br i1 %c, label %last, label %loop
end:
  ret void
}
