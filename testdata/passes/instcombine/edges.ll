; clave: build --passes instcombine,lower-constant-intrinsics
declare void @use(...)

define void @tested_on_each_edge(i64 %n) {
entry:
  %is_empty = icmp eq i64 %n, 0
  br i1 %is_empty, label %done, label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %in_bounds = icmp ult i64 %i, %n
  %is_known = call i1 @llvm.is.constant.i64(i64 %i)
  call void (...) @use(i1 %in_bounds, i1 %is_known)
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @reciprocals(double %x) {
  %quarter = fdiv double %x, 4.0
  %third = fdiv double %x, 3.0
  %fifth = fdiv arcp double %x, 5.0
  call void (...) @use(double %quarter, double %third, double %fifth)
  ret void
}

define i32 @load_through_a_select(ptr %p) {
  %bound = alloca i32
  store i32 9, ptr %bound
  %value = load i32, ptr %p
  %less = icmp slt i32 %value, 9
  %smaller = select i1 %less, ptr %p, ptr %bound
  %minimum = load i32, ptr %smaller
  ret i32 %minimum
}
