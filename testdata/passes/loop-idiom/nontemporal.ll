; clave: build --passes loop-idiom,loop-vectorize
target triple = "x86_64-unknown-linux-gnu"

define void @clear(ptr %words) {
entry:
  br label %round

round:
  %index = phi i64 [ 0, %entry ], [ %next, %round ]
  %word = getelementptr inbounds i32, ptr %words, i64 %index
  store i32 0, ptr %word, align 4, !nontemporal !0
  %next = add nuw i64 %index, 1
  %goes_on = icmp ult i64 %next, 1024
  br i1 %goes_on, label %round, label %done

done:
  ret void
}

!0 = !{i32 1}
