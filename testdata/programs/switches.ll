; Tables, ranges and single cases of one switch all lead to their blocks, at both ends of the type.
@format = constant [4 x i8] c"%d\0A\00"
@inputs = global [12 x i64] [i64 0, i64 1, i64 2, i64 3, i64 4, i64 6, i64 4294967297, i64 1000, i64 1001, i64 1002, i64 -1, i64 -9223372036854775808]

declare i32 @printf(ptr, ...)

define i32 @classify(i64 %value) noinline {
entry:
  switch i64 %value, label %done [
    i64 1, label %one
    i64 2, label %two
    i64 4, label %one
    i64 5, label %two
    i64 6, label %three
    i64 1000, label %three
    i64 1001, label %three
    i64 77777, label %one
    i64 -1, label %two
    i64 -9223372036854775808, label %one
  ]
one:
  br label %done
two:
  br label %done
three:
  br label %done
done:
  %class = phi i32 [ 0, %entry ], [ 1, %one ], [ 2, %two ], [ 3, %three ]
  ret i32 %class
}

define i32 @main() {
entry:
  br label %loop
loop:
  %index = phi i64 [ 0, %entry ], [ %next, %loop ]
  %address = getelementptr i64, ptr @inputs, i64 %index
  %value = load volatile i64, ptr %address
  %class = call i32 @classify(i64 %value)
  call i32 (ptr, ...) @printf(ptr @format, i32 %class)
  %next = add i64 %index, 1
  %done = icmp eq i64 %next, 12
  br i1 %done, label %exit, label %loop
exit:
  ret i32 0
}
