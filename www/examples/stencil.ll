define void @stencil(ptr %a, i64 %rows) {
entry:
  br label %row
row:
  %i = phi i64 [ 1, %entry ], [ %i.next, %row.end ]
  %above = add nsw i64 %i, -1
  br label %cell
cell:
  %j = phi i64 [ 1, %row ], [ %j.next, %cell ]
  %j.next = add nuw nsw i64 %j, 1
  %left = add nsw i64 %j, -1
  %p = getelementptr inbounds [32 x i32], ptr %a, i64 %above, i64 %j.next
  %x = load i32, ptr %p
  %q = getelementptr inbounds [32 x i32], ptr %a, i64 %i, i64 %left
  %y = load i32, ptr %q
  %sum = add i32 %x, %y
  %r = getelementptr inbounds [32 x i32], ptr %a, i64 %i, i64 %j
  store i32 %sum, ptr %r
  %more = icmp slt i64 %j.next, 15
  br i1 %more, label %cell, label %row.end
row.end:
  %i.next = add nuw nsw i64 %i, 1
  %again = icmp slt i64 %i.next, %rows
  br i1 %again, label %row, label %done
done:
  ret void
}
; a[i][j] = a[i - 1][j + 1] + a[i][j - 1]. Set %rows to 2, and one dependence goes.
