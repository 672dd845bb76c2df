;; right
define i32 @factorial(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %n, %entry ], [ %next, %body ]
  %product = phi i32 [ 1, %entry ], [ %more, %body ]
  %go = icmp sgt i32 %i, 0
  br i1 %go, label %body, label %done
body:
  %more = mul i32 %product, %i
  %next = sub i32 %i, 1
  br label %loop
done:
  ret i32 %product
}

;; wrong: it returns
define i32 @factorial(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %n, %entry ], [ %next, %body ]
  %product = phi i32 [ 1, %entry ], [ %more, %body ]
  %go = icmp sgt i32 %i, 0
  br i1 %go, label %body, label %done
body:
  %more = mul i32 %product, %n
  %next = sub i32 %i, 1
  br label %loop
done:
  ret i32 %product
}

;; wrong: `store`
@product = global i32 1

define i32 @factorial(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %n, %entry ], [ %next, %body ]
  %product = load i32, ptr @product
  %go = icmp sgt i32 %i, 0
  br i1 %go, label %body, label %done
body:
  %more = mul i32 %product, %i
  store i32 %more, ptr @product
  %next = sub i32 %i, 1
  br label %loop
done:
  ret i32 %product
}
