; passes: simplifycfg
declare i32 @safe() nounwind
declare void @risky()
declare void @exit(i32) noreturn
declare i32 @personality(...)

define i32 @f(i1 %c) personality ptr @personality {
entry:
  %n = invoke i32 @safe() to label %second unwind label %catch
second:
  invoke void @risky() to label %third unwind label %rethrow
third:
  invoke void @risky() to label %fourth unwind label %catch
fourth:
  br i1 %c, label %quit, label %end
quit:
  call void @exit(i32 1)
  %late = call i32 @safe()
  br label %end
rethrow:
  %passing = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %passing
catch:
  %caught = landingpad { ptr, i32 } catch ptr null
  br label %end
end:
  %r = phi i32 [ %n, %fourth ], [ %late, %quit ], [ 0, %catch ]
  ret i32 %r
}
