;; right
define void @mark(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %index = phi i32 [ 0, %entry ], [ %further, %loop ]
  %slot = getelementptr i8, ptr %a, i32 %index
  store i8 1, ptr %slot
  %further = add i32 %index, 32
  %next = add nuw nsw i32 %i, 1
  %again = icmp ult i32 %next, 9
  br i1 %again, label %loop, label %done
done:
  ret void
}

@bytes = global [300 x i8] zeroinitializer

define i8 @marked(i32 %offset) {
entry:
  call void @mark(ptr @bytes)
  %place = getelementptr i8, ptr @bytes, i32 %offset
  %byte = load i8, ptr %place
  ret i8 %byte
}

;; wrong: it returns
define void @mark(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %index = phi i8 [ 0, %entry ], [ %further, %loop ]
  %slot = getelementptr i8, ptr %a, i8 %index
  store i8 1, ptr %slot
  %further = add i8 %index, 32
  %next = add nuw nsw i32 %i, 1
  %again = icmp ult i32 %next, 4
  br i1 %again, label %loop, label %done
done:
  ret void
}

@bytes = global [300 x i8] zeroinitializer

define i8 @marked(i32 %offset) {
entry:
  call void @mark(ptr @bytes)
  %place = getelementptr i8, ptr @bytes, i32 %offset
  %byte = load i8, ptr %place
  ret i8 %byte
}

;; wrong: it returns `i8 1`
define void @mark(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %index = phi i32 [ 0, %entry ], [ %further, %loop ]
  %slot = getelementptr i8, ptr %a, i32 %index
  store i8 1, ptr %slot
  %further = add i32 %index, 32
  %next = add nuw nsw i32 %i, 1
  %again = icmp ult i32 %next, 10
  br i1 %again, label %loop, label %done
done:
  ret void
}

@bytes = global [300 x i8] zeroinitializer

define i8 @marked(i32 %offset) {
entry:
  call void @mark(ptr @bytes)
  %place = getelementptr i8, ptr @bytes, i32 %offset
  %byte = load i8, ptr %place
  ret i8 %byte
}

;; wrong: it returns `i8 0`
define void @mark(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %index = phi i32 [ 0, %entry ], [ %further, %loop ]
  %slot = getelementptr i8, ptr %a, i32 %index
  store i8 1, ptr %slot
  %further = add i32 %index, 64
  %next = add nuw nsw i32 %i, 1
  %again = icmp ult i32 %next, 5
  br i1 %again, label %loop, label %done
done:
  ret void
}

@bytes = global [300 x i8] zeroinitializer

define i8 @marked(i32 %offset) {
entry:
  call void @mark(ptr @bytes)
  %place = getelementptr i8, ptr @bytes, i32 %offset
  %byte = load i8, ptr %place
  ret i8 %byte
}

;; wrong: it returns `i8 1`
define void @mark(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %index = phi i32 [ 0, %entry ], [ %further, %loop ]
  %slot = getelementptr i8, ptr %a, i32 %index
  store i8 1, ptr %slot
  %further = add i32 %index, 16
  %next = add nuw nsw i32 %i, 1
  %again = icmp ult i32 %next, 17
  br i1 %again, label %loop, label %done
done:
  ret void
}

@bytes = global [300 x i8] zeroinitializer

define i8 @marked(i32 %offset) {
entry:
  call void @mark(ptr @bytes)
  %place = getelementptr i8, ptr @bytes, i32 %offset
  %byte = load i8, ptr %place
  ret i8 %byte
}
