; clave: build --passes adce

declare void @work()

define void @dead_cycle_goes_and_loop_stays(i1 %again) {
entry:
  br label %loop
loop:
  %count = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %count, 1
  br i1 %again, label %loop, label %done
done:
  ret void
}

define void @branch_that_decides_nothing_goes(i32 %x, ptr %address) {
entry:
  %zero = icmp eq i32 %x, 0
  br i1 %zero, label %read, label %join
read:
  %value = load i32, ptr %address
  br label %join
join:
  %unused = phi i32 [ %value, %read ], [ 0, %entry ]
  ret void
}

define i32 @branch_that_picks_a_value_stays(i1 %which) {
entry:
  br i1 %which, label %hop, label %join
hop:
  br label %join
join:
  %result = phi i32 [ 1, %hop ], [ 2, %entry ]
  ret i32 %result
}

define void @branches_to_an_effect_stay(i1 %outer, i1 %inner) {
entry:
  br i1 %outer, label %test, label %done
test:
  br i1 %inner, label %busy, label %done
busy:
  call void @work()
  br label %done
done:
  ret void
}

define void @branch_to_an_endless_loop_stays(i1 %hang) {
entry:
  br i1 %hang, label %forever, label %done
forever:
  br label %forever
done:
  ret void
}
