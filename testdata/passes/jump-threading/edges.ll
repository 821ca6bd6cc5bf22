; clave: build --passes jump-threading

declare i32 @work(i32)
declare void @barrier() convergent

define i32 @compared_argument(i1 %which, i32 %x) {
entry:
  br i1 %which, label %busy, label %test
busy:
  %status = call i32 @work(i32 1)
  br label %test
test:
  %code = phi i32 [ 0, %entry ], [ %status, %busy ]
  %sum = add i32 %code, %x
  %failed = icmp ne i32 %code, 0
  br i1 %failed, label %fail, label %done
fail:
  ret i32 -1
done:
  ret i32 %sum
}

define void @implied_by_an_earlier_branch(i32 %x) {
entry:
  %large = icmp sgt i32 %x, 10
  br i1 %large, label %busy, label %test
busy:
  %first = call i32 @work(i32 1)
  br label %test
test:
  %positive = icmp sgt i32 %x, 0
  br i1 %positive, label %more, label %done
more:
  %second = call i32 @work(i32 2)
  br label %done
done:
  ret void
}

define i32 @switch_on_argument(i1 %which) {
entry:
  br i1 %which, label %busy, label %test
busy:
  %first = call i32 @work(i32 1)
  br label %test
test:
  %way = phi i32 [ 1, %entry ], [ 2, %busy ]
  %second = call i32 @work(i32 %way)
  switch i32 %way, label %other [ i32 1, label %one ]
one:
  ret i32 %second
other:
  ret i32 0
}

define void @loop_header_is_not_copied() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp ult i32 %i, 4
  br i1 %more, label %body, label %done
body:
  %next = call i32 @work(i32 %i)
  br label %loop
done:
  ret void
}

define i32 @convergent_call_is_not_copied(i1 %which) {
entry:
  br i1 %which, label %hop, label %test
hop:
  br label %test
test:
  call void @barrier()
  br i1 %which, label %one, label %other
one:
  ret i32 1
other:
  ret i32 0
}
