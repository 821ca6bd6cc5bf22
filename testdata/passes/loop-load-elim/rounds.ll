; clave: build --passes loop-load-elim --target x86_64-unknown-linux-gnu
define void @powers(ptr %a, i64 %n) {
entry:
  %any = icmp ne i64 %n, 0
  br i1 %any, label %loop, label %none
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %behind = add i64 %i, -1
  %from = getelementptr inbounds i32, ptr %a, i64 %behind
  %old = load i32, ptr %from
  %new = mul i32 %old, 3
  %to = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %new, ptr %to
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
none:
  ret void
}

define void @disturbed(ptr %a, ptr %other, i64 %n) {
entry:
  %any = icmp ne i64 %n, 0
  br i1 %any, label %loop, label %none
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %behind = add i64 %i, -1
  %from = getelementptr inbounds i32, ptr %a, i64 %behind
  %old = load i32, ptr %from
  %new = mul i32 %old, 3
  %to = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %new, ptr %to
  store i32 0, ptr %other
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
none:
  ret void
}
