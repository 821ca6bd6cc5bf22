; clave: build --passes gvn
declare void @grow(ptr captures(none))
declare void @keep(ptr)

; The slot escapes only after the loop, and only the slow path can change it.
define void @reload_after_the_call(ptr %out, ptr %source) {
entry:
  %limit = alloca i64
  store i64 0, ptr %limit
  %buffer = load ptr, ptr %source
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %now = load i64, ptr %limit
  %is_full = icmp eq i64 %i, %now
  br i1 %is_full, label %slow, label %latch
slow:
  call void @grow(ptr %limit)
  br label %latch
latch:
  store i64 %i, ptr %buffer
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 100
  br i1 %more, label %loop, label %done
done:
  call void @keep(ptr %limit)
  ret void
}

define i32 @load_through_a_select(ptr %p, ptr %q) {
  %a = load i32, ptr %p
  %b = load i32, ptr %q
  %less = icmp slt i32 %a, %b
  %smaller = select i1 %less, ptr %p, ptr %q
  %minimum = load i32, ptr %smaller
  ret i32 %minimum
}

define i32 @equal_round_a_loop(i1 %c, i1 %d) {
entry:
  br label %loop
loop:
  %a = phi i32 [ 0, %entry ], [ %a2, %latch ]
  %b = phi i32 [ 0, %entry ], [ %b2, %latch ]
  br i1 %c, label %change, label %latch
change:
  br label %latch
latch:
  %a2 = phi i32 [ %a, %loop ], [ 7, %change ]
  %b2 = phi i32 [ %b, %loop ], [ 7, %change ]
  br i1 %d, label %loop, label %done
done:
  %sum = add i32 %a2, %b2
  ret i32 %sum
}
