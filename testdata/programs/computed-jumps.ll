; The addresses of blocks work from a table, as differences, and as operands.
@format = constant [4 x i8] c"%d\0A\00"
@table = internal constant [2 x ptr] [ptr blockaddress(@run, %add), ptr blockaddress(@run, %double)]
@distance = internal global i32 trunc (i64 sub (i64 ptrtoint (ptr blockaddress(@run, %stop) to i64), i64 ptrtoint (ptr blockaddress(@run, %add) to i64)) to i32)
@code = global [5 x i8] [i8 0, i8 1, i8 0, i8 1, i8 2]

declare i32 @printf(ptr, ...)

define i32 @run() noinline {
entry:
  br label %dispatch
dispatch:
  %at = phi ptr [ @code, %entry ], [ %next, %add ], [ %next, %double ]
  %value = phi i32 [ 0, %entry ], [ %sum, %add ], [ %twice, %double ]
  %opcode = load volatile i8, ptr %at
  %next = getelementptr i8, ptr %at, i64 1
  %index = and i8 %opcode, 1
  %entry.address = getelementptr ptr, ptr @table, i8 %index
  %listed = load ptr, ptr %entry.address
  %distance = load volatile i32, ptr @distance
  %computed = getelementptr i8, ptr blockaddress(@run, %add), i32 %distance
  %stops = icmp eq i8 %opcode, 2
  %target = select i1 %stops, ptr %computed, ptr %listed
  indirectbr ptr %target, [label %add, label %double, label %stop]
add:
  %sum = add i32 %value, 7
  br label %dispatch
double:
  %twice = shl i32 %value, 1
  br label %dispatch
stop:
  ret i32 %value
}

define i32 @main() {
  %value = call i32 @run()
  call i32 (ptr, ...) @printf(ptr @format, i32 %value)
  ret i32 0
}
