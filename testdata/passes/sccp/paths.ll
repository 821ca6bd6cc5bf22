; clave: build --passes sccp

@table = constant [2 x i32] [i32 10, i32 20]
@variable = global i32 5

define i32 @constant_only_if_optimistic(i1 %again) {
entry:
  br label %loop
loop:
  %x = phi i32 [ 1, %entry ], [ %next, %latch ]
  %one = icmp eq i32 %x, 1
  br i1 %one, label %latch, label %never
never:
  br label %latch
latch:
  %next = phi i32 [ %x, %loop ], [ 2, %never ]
  br i1 %again, label %loop, label %done
done:
  ret i32 %next
}

define i32 @counter_is_not_constant() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %loop, label %done
done:
  ret i32 %i
}

define i32 @switch_on_absorbed_operand(i32 %any) {
entry:
  %zero = and i32 %any, 0
  switch i32 %zero, label %other [ i32 0, label %chosen ]
chosen:
  ret i32 1
other:
  ret i32 2
}

define i32 @only_constant_globals_are_read() {
  %second = getelementptr i32, ptr @table, i64 1
  %twenty = load i32, ptr %second
  %unknown = load i32, ptr @variable
  %sum = add i32 %twenty, %unknown
  ret i32 %sum
}

define i32 @division_by_zero_stays() {
  %quotient = udiv i32 1, 0
  ret i32 %quotient
}

define i1 @pointer_that_is_never_null(ptr nonnull %known, ptr %unknown) {
  %certain = icmp ne ptr %known, null
  %open = icmp ne ptr %unknown, null
  %both = select i1 %certain, i1 %open, i1 false
  ret i1 %both
}
