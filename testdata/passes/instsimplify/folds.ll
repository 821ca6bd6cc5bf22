; clave: build --passes instsimplify
target datalayout = "e-i64:64-n8:16:32:64"

@table = constant { i8, [2 x i32], ptr } { i8 7, [2 x i32] [i32 258, i32 1065353216], ptr @variable }
@replaceable = weak constant i32 1
@variable = global i32 1
@other = global i32 1
@absent = extern_weak global i32

declare void @use(...)

define void @loads_from_constants() {
  %field = getelementptr { i8, [2 x i32], ptr }, ptr @table, i64 0, i32 1, i64 1
  %as_float = load float, ptr %field
  %byte = load i8, ptr getelementptr (i8, ptr @table, i64 5)
  %across_members = load i64, ptr getelementptr (i8, ptr @table, i64 4)
  %address = load ptr, ptr getelementptr (i8, ptr @table, i64 16)
  call void (...) @use(float %as_float, i8 %byte, i64 %across_members, ptr %address)
  ret void
}

define void @loads_that_stay() {
  %half_an_address = load i32, ptr getelementptr (i8, ptr @table, i64 16)
  %volatile = load volatile i8, ptr @table
  %weak = load i32, ptr @replaceable
  %mutable = load i32, ptr @variable
  call void (...) @use(i32 %half_an_address, i8 %volatile, i32 %weak, i32 %mutable)
  ret void
}

define void @pointers(ptr nonnull %p) {
  %promised = icmp eq ptr %p, null
  %defined = icmp ne ptr @variable, null
  %distinct = icmp eq ptr @variable, @other
  %may_be_null = icmp eq ptr @absent, null
  %may_be_next = icmp eq ptr getelementptr (i8, ptr @variable, i64 4), @other
  call void (...) @use(i1 %promised, i1 %defined, i1 %distinct, i1 %may_be_null, i1 %may_be_next)
  ret void
}

define void @floats(double %x) {
  %same = fadd double %x, -0.0
  %loses_the_sign_of_zero = fadd double %x, 0.0
  %nan = fdiv double 0.0, 0.0
  %negated = fneg double %x
  %restored = fneg double %negated
  call void (...) @use(double %same, double %loses_the_sign_of_zero, double %nan, double %restored)
  ret void
}

define { i32, i64 } @aggregates({ i32, i64 } %pair) {
  %first = extractvalue { i32, i64 } %pair, 0
  %second = extractvalue { i32, i64 } %pair, 1
  %half = insertvalue { i32, i64 } poison, i32 %first, 0
  %copy = insertvalue { i32, i64 } %half, i64 %second, 1
  ret { i32, i64 } %copy
}

define void @vectors_and_wide_integers() {
  %sum = add nsw <2 x i8> <i8 1, i8 127>, splat (i8 1)
  %bits = bitcast <2 x i8> <i8 1, i8 2> to i16
  %wide = shl i200 1, 150
  %undefined = udiv <2 x i8> splat (i8 1), <i8 1, i8 0>
  call void (...) @use(<2 x i8> %sum, i16 %bits, i200 %wide, <2 x i8> %undefined)
  ret void
}

define i32 @unreachable_cycle() {
  ret i32 0

dead:
  %x = add i32 %x, 0
  ret i32 %x
}

define void @pointers_made_of_numbers(ptr %p) {
  %dangling = icmp ne ptr inttoptr (i64 1 to ptr), null
  %tag = and i64 ptrtoint (ptr inttoptr (i64 197 to ptr) to i64), 1
  %absent = icmp eq ptr %p, null
  %same = select i1 %absent, ptr null, ptr %p
  %next = getelementptr inbounds i8, ptr %p, i64 1
  %present = icmp ne ptr %next, null
  call void (...) @use(i1 %dangling, i64 %tag, ptr %same, i1 %present)
  ret void
}
