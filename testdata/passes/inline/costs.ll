; clave: build --passes inline
declare void @observe(i32)

define i32 @small(i32 %x) {
  %doubled = shl i32 %x, 1
  ret i32 %doubled
}

define void @large_unless_quiet(i1 %quiet) {
entry:
  br i1 %quiet, label %done, label %report
report:
  call void @observe(i32 0)
  call void @observe(i32 1)
  call void @observe(i32 2)
  call void @observe(i32 3)
  call void @observe(i32 4)
  call void @observe(i32 5)
  call void @observe(i32 6)
  call void @observe(i32 7)
  call void @observe(i32 8)
  call void @observe(i32 9)
  call void @observe(i32 10)
  call void @observe(i32 11)
  br label %done
done:
  ret void
}

define internal void @large_with_one_call() {
  call void @observe(i32 0)
  call void @observe(i32 1)
  call void @observe(i32 2)
  call void @observe(i32 3)
  call void @observe(i32 4)
  call void @observe(i32 5)
  call void @observe(i32 6)
  call void @observe(i32 7)
  call void @observe(i32 8)
  call void @observe(i32 9)
  call void @observe(i32 10)
  call void @observe(i32 11)
  ret void
}

define void @medium() {
  call void @observe(i32 0)
  call void @observe(i32 1)
  call void @observe(i32 2)
  ret void
}

define i32 @apply(ptr %function, i32 %x) {
  %result = call i32 %function(i32 %x)
  ret i32 %result
}

define i32 @an_uncovered_call_is_inlined_too(i32 %x) {
  %result = call i32 @apply(ptr @small, i32 %x)
  ret i32 %result
}

define void @only_the_constant_makes_it_small(i1 %quiet) {
  call void @large_unless_quiet(i1 %quiet)
  call void @large_unless_quiet(i1 false)
  call void @large_unless_quiet(i1 true)
  ret void
}

define void @the_only_call_is_inlined() {
  call void @large_with_one_call()
  ret void
}

define void @a_dying_path_stays_small() {
  call void @medium()
  unreachable
}

define void @an_unlikely_path_stays_small(i1 %rare) {
entry:
  br i1 %rare, label %slow, label %fast, !prof !0
slow:
  call void @medium()
  ret void
fast:
  call void @medium()
  ret void
}

!0 = !{!"branch_weights", i32 1, i32 2000}
