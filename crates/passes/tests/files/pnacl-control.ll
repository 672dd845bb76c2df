; passes: lower-invoke,expand-indirectbr
declare void @may_throw()
declare i32 @personality(...)

define i32 @f() personality ptr @personality {
entry:
  invoke void @may_throw() to label %jump unwind label %handler

handler:
  %caught = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %caught

jump:
  indirectbr ptr blockaddress(@f, %done), [label %done]

done:
  ret i32 0
}
