; clave: build --passes simplifycfg

declare void @work(i32)
declare void @stop() noreturn

define void @constant_branch_and_dead_cycle() {
entry:
  br i1 true, label %live, label %dead
live:
  call void @work(i32 1)
  br label %done
dead:
  call void @work(i32 2)
  br label %dead
done:
  ret void
}

define void @nothing_follows_noreturn() {
  call void @stop()
  call void @work(i32 1)
  ret void
}

define void @empty_blocks_are_bypassed(i1 %which) {
entry:
  br i1 %which, label %busy, label %first
busy:
  call void @work(i32 1)
  br label %second
first:
  br label %second
second:
  br label %done
done:
  ret void
}

define i32 @block_that_tells_inputs_apart_stays(i32 %key) {
entry:
  switch i32 %key, label %join [ i32 1, label %hop
                                 i32 2, label %busy ]
hop:
  br label %join
busy:
  call void @work(i32 1)
  br label %join
join:
  %result = phi i32 [ 0, %entry ], [ 1, %hop ], [ 2, %busy ]
  ret i32 %result
}

define void @branch_to_unreachable_goes(i1 %which) {
entry:
  br i1 %which, label %never, label %done
never:
  unreachable
done:
  ret void
}

define void @empty_endless_loop_stays() {
entry:
  br label %first
first:
  br label %second
second:
  br label %first
}

define ptr @block_with_an_address_stays() {
entry:
  ret ptr blockaddress(@block_with_an_address_stays, %taken)
taken:
  call void @work(i32 1)
  ret ptr null
}
