; clave: build --passes loop-rotate
declare void @observe(i32)
declare i1 @together() convergent

define i32 @counted(i32 %n) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  call void @observe(i32 %i)
  %next = add nsw i32 %i, 1
  br label %test
done:
  ret i32 %i
}

define void @a_convergent_call_is_not_copied() {
entry:
  br label %test
test:
  %more = call i1 @together()
  br i1 %more, label %body, label %done
body:
  call void @observe(i32 0)
  br label %test
done:
  ret void
}
