; clave: build --passes loop-peel,instsimplify,simplifycfg --target x86_64-unknown-linux-gnu
define void @separators(ptr %a, i64 %n) {
entry:
  %any = icmp ne i64 %n, 0
  br i1 %any, label %loop, label %none
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %first = icmp eq i64 %i, 0
  %byte = select i1 %first, i8 91, i8 44
  %to = getelementptr inbounds i8, ptr %a, i64 %i
  store i8 %byte, ptr %to
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
none:
  ret void
}
