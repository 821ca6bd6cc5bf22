; clave: build --passes sroa
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"

declare void @use(ptr)

define i32 @fields(i32 %a, i32 %b) {
  %pair = alloca { i32, i32 }
  %second = getelementptr { i32, i32 }, ptr %pair, i32 0, i32 1
  store i32 %a, ptr %pair
  store i32 %b, ptr %second
  %x = load i32, ptr %second
  ret i32 %x
}

define ptr @pointer_through_copies(ptr %p, i64 %n) {
  %last = alloca [16 x i8], align 8
  %middle = alloca [16 x i8], align 8
  %first = alloca [16 x i8], align 8
  store ptr %p, ptr %first
  %length = getelementptr i8, ptr %first, i64 8
  store i64 %n, ptr %length
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %middle, ptr align 8 %first, i64 16, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %last, ptr align 8 %middle, i64 16, i1 false)
  %x = load ptr, ptr %last
  ret ptr %x
}

define i32 @rest_stays_in_memory(ptr %from, ptr %to) {
  %slot = alloca [40 x i8], align 8
  call void @llvm.lifetime.start.p0(ptr %slot)
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %slot, ptr align 8 %from, i64 40, i1 false)
  %x = load i32, ptr %slot
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %to, ptr align 8 %slot, i64 40, i1 false)
  call void @llvm.lifetime.end.p0(ptr %slot)
  ret i32 %x
}

define float @filled(i8 %byte) {
  %slot = alloca [4 x float]
  call void @llvm.memset.p0.i64(ptr %slot, i8 %byte, i64 16, i1 false)
  %third = getelementptr float, ptr %slot, i64 2
  %x = load float, ptr %third
  ret float %x
}

define i16 @narrow_load(double %d) {
  %slot = alloca double
  store double %d, ptr %slot
  %top = getelementptr i8, ptr %slot, i64 6
  %x = load i16, ptr %top
  ret i16 %x
}

define <2 x float> @lanes(<2 x float> %v, float %f) {
  %slot = alloca <2 x float>
  store <2 x float> %v, ptr %slot
  %lane = getelementptr float, ptr %slot, i64 1
  store float %f, ptr %lane
  %x = load <2 x float>, ptr %slot
  ret <2 x float> %x
}

define i64 @aggregate({ i8, i64 } %pair) {
  %slot = alloca [16 x i8], align 8
  store { i8, i64 } %pair, ptr %slot
  %second = getelementptr i8, ptr %slot, i64 8
  %x = load i64, ptr %second
  ret i64 %x
}

define i32 @selected(i1 %c, i32 %a, i32 %b) {
  %left = alloca i32
  %right = alloca i32
  store i32 %a, ptr %left
  store i32 %b, ptr %right
  %chosen = select i1 %c, ptr %left, ptr %right
  %x = load i32, ptr %chosen
  ret i32 %x
}

define i32 @merged(i1 %c, i32 %a, ptr %other) {
entry:
  %slot = alloca i32
  store i32 %a, ptr %slot
  br i1 %c, label %join, label %else
else:
  br label %join
join:
  %chosen = phi ptr [ %slot, %entry ], [ %other, %else ]
  %x = load i32, ptr %chosen
  ret i32 %x
}

define i32 @address_held_in_a_slot(i32 %a) {
  %slot = alloca i32
  %closure = alloca { i64, ptr }
  %capture = getelementptr { i64, ptr }, ptr %closure, i32 0, i32 1
  store i32 %a, ptr %slot
  store ptr %slot, ptr %capture
  %address = load ptr, ptr %capture
  %x = load i32, ptr %address
  ret i32 %x
}

define i32 @refused(i64 %i, i1 %c, ptr %unknown) {
  %escapes = alloca [2 x i32]
  %indexed = alloca [2 x i32]
  %volatile = alloca [2 x i32]
  %selected = alloca i32
  call void @use(ptr %escapes)
  %element = getelementptr i32, ptr %indexed, i64 %i
  store i32 1, ptr %element
  store volatile i32 2, ptr %volatile
  %chosen = select i1 %c, ptr %selected, ptr %unknown
  %x = load i32, ptr %chosen
  ret i32 %x
}

define void @declared_pointer_is_copied_as_one(ptr %from, ptr %to) {
  %iterator = alloca { ptr }
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %iterator, ptr align 8 %from, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %to, ptr align 8 %iterator, i64 8, i1 false)
  ret void
}

define ptr @pointer_copied_as_an_integer(ptr %p) {
  %copy = alloca { ptr }
  %original = alloca { ptr }
  store ptr %p, ptr %original
  %bits = load i64, ptr %original
  store i64 %bits, ptr %copy
  %x = load ptr, ptr %copy
  ret ptr %x
}

define i32 @pointer_copied_over_two_fields(ptr %p) {
  %slot = alloca [16 x i8], align 8
  %low = getelementptr i8, ptr %slot, i64 8
  store ptr %p, ptr %slot
  store i32 1, ptr %low
  %bits = load i64, ptr %slot
  store i64 %bits, ptr %low
  %x = load i32, ptr %low
  ret i32 %x
}
