; clave: build --passes indvars --target x86_64-unknown-linux-gnu
declare void @fail(i64) noreturn

define void @known_length(ptr %a, i64 %n, i64 %length) {
entry:
  %some = icmp ne i64 %n, 0
  %fits = icmp ule i64 %n, %length
  %any = select i1 %some, i1 %fits, i1 false
  br i1 %any, label %loop, label %none
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %inside = icmp ult i64 %i, %length
  br i1 %inside, label %latch, label %fail
latch:
  %to = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 1, ptr %to
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
none:
  ret void
fail:
  call void @fail(i64 %i)
  unreachable
}

define void @downwards(ptr %a, i64 %n) {
entry:
  %any = icmp ne i64 %n, 0
  br i1 %any, label %loop, label %none
loop:
  %i = phi i64 [ %n, %entry ], [ %next, %latch ]
  %index = add i64 %i, -1
  %inside = icmp ult i64 %index, %n
  br i1 %inside, label %latch, label %fail
latch:
  %to = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 1, ptr %to
  %next = add i64 %i, -1
  %more = icmp ne i64 %next, 0
  br i1 %more, label %loop, label %exit
exit:
  ret void
none:
  ret void
fail:
  call void @fail(i64 %i)
  unreachable
}

; The last round fails the check.
define void @one_too_far(ptr %a, i64 %n) {
entry:
  %any = icmp ne i64 %n, 0
  br i1 %any, label %loop, label %none
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %index = add i64 %i, 1
  %inside = icmp ult i64 %index, %n
  br i1 %inside, label %latch, label %fail
latch:
  %to = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 1, ptr %to
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
none:
  ret void
fail:
  call void @fail(i64 %i)
  unreachable
}

; The first round may fail the check.
define void @unguarded(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %inside = icmp ult i64 %i, %n
  br i1 %inside, label %latch, label %fail
latch:
  %to = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 1, ptr %to
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
fail:
  call void @fail(i64 %i)
  unreachable
}
