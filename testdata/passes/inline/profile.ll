; clave: build --passes inline,globaldce
declare void @observe(i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32)

define internal void @large() {
  call void @observe(i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11)
  call void @observe(i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11)
  call void @observe(i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11)
  call void @observe(i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11)
  call void @observe(i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11)
  ret void
}

define void @profiled(i1 %c) !prof !{!"function_entry_count", i64 50000} {
entry:
  br i1 %c, label %often, label %sometimes, !prof !{!"branch_weights", i32 45000, i32 5000}
often:
  call void @large()
  ret void
sometimes:
  call void @large()
  ret void
}
