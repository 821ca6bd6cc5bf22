; clave: build --passes globalopt,instcombine
; Only @fixed and @table become constants.

@fixed = internal global i32 7
@table = internal global [2 x i32] [i32 1, i32 2]
@written = internal global i32 1
@written_through_a_step = internal global [2 x i32] zeroinitializer
@passed = internal global i32 2
@listed = internal global i32 3
@list = global ptr @listed
@polled = internal global i32 4
@placed = internal global i32 5, section "patched"
@visible = global i32 6

declare void @observe(ptr)

define i32 @read(i64 %index) {
  %a = load i32, ptr @fixed
  %entry = getelementptr i32, ptr @table, i64 %index
  %b = load i32, ptr %entry
  %c = load volatile i32, ptr @polled
  %d = load i32, ptr @placed
  %ab = add i32 %a, %b
  %cd = add i32 %c, %d
  %sum = add i32 %ab, %cd
  ret i32 %sum
}

define void @write(i64 %index) {
  store i32 0, ptr @written
  %entry = getelementptr i32, ptr @written_through_a_step, i64 %index
  store i32 1, ptr %entry
  call void @observe(ptr @passed)
  ret void
}
