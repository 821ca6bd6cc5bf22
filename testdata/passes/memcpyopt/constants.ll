; clave: build --passes memcpyopt
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"

@table = private constant [8 x i32] [i32 2, i32 3, i32 5, i32 7, i32 11, i32 13, i32 17, i32 19], align 4
@variable = global [8 x i32] zeroinitializer, align 4

declare i1 @is_the_table(ptr readonly)

define i32 @read_in_place(i64 %index) {
  %slot = alloca [8 x i32], align 4
  call void @llvm.lifetime.start.p0(ptr %slot)
  call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr @table, i64 32, i1 false)
  %address = getelementptr inbounds i32, ptr %slot, i64 %index
  %prime = load i32, ptr %address, align 4
  call void @llvm.lifetime.end.p0(ptr %slot)
  ret i32 %prime
}

define i32 @stays_when_written(i64 %index) {
  %slot = alloca [8 x i32], align 4
  call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr @table, i64 32, i1 false)
  store i32 1, ptr %slot, align 4
  %address = getelementptr inbounds i32, ptr %slot, i64 %index
  %prime = load i32, ptr %address, align 4
  ret i32 %prime
}

define i32 @stays_when_more_aligned(i64 %index) {
  %slot = alloca [8 x i32], align 16
  call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr @table, i64 32, i1 false)
  %address = getelementptr inbounds i32, ptr %slot, i64 %index
  %prime = load i32, ptr %address, align 4
  ret i32 %prime
}

define i32 @stays_for_a_variable(i64 %index) {
  %slot = alloca [8 x i32], align 4
  call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr @variable, i64 32, i1 false)
  store i32 1, ptr @variable, align 4
  %address = getelementptr inbounds i32, ptr %slot, i64 %index
  %number = load i32, ptr %address, align 4
  ret i32 %number
}

define i1 @stays_when_its_address_counts() {
  %slot = alloca [8 x i32], align 4
  call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr @table, i64 32, i1 false)
  %answer = call i1 @is_the_table(ptr %slot)
  ret i1 %answer
}
