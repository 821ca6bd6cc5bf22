; clave: build --passes simple-loop-unswitch,simplifycfg --target x86_64-unknown-linux-gnu
define i64 @mode(ptr %a, i64 %n, i1 %mode) {
entry:
  %any = icmp ne i64 %n, 0
  br i1 %any, label %loop, label %none
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %to = getelementptr inbounds i32, ptr %a, i64 %i
  br i1 %mode, label %write, label %latch
write:
  store volatile i32 1, ptr %to
  br label %latch
latch:
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i64 %next
none:
  ret i64 zeroinitializer
}
