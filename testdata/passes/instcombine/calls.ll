; clave: build --passes instcombine
target datalayout = "e-i64:64-n8:16:32:64"

@word = private constant [4 x i8] c"abc\00"
@later = private constant [4 x i8] c"ab\FF\00"

declare void @use(...)
declare i64 @strlen(ptr)
declare i32 @strcmp(ptr, ptr)
declare i32 @memcmp(ptr, ptr, i64)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare { i8, i1 } @llvm.uadd.with.overflow.i8(i8, i8)
declare { i8, i1 } @llvm.smul.with.overflow.i8(i8, i8)
declare i8 @llvm.ssub.sat.i8(i8, i8)
declare i8 @llvm.ucmp.i8.i32(i32, i32)
declare i32 @llvm.ctlz.i32(i32, i1)
declare i1 @llvm.is.constant.i32(i32)
declare i64 @llvm.objectsize.i64.p0(ptr, i1, i1, i1)

define void @strings() {
  %length = call i64 @strlen(ptr getelementptr (i8, ptr @word, i64 1))
  %order = call i32 @strcmp(ptr @word, ptr @later)
  %prefix = call i32 @memcmp(ptr @word, ptr @later, i64 2)
  %not_the_library = call i64 @strlen(ptr @word) nobuiltin
  call void (...) @use(i64 %length, i32 %order, i32 %prefix, i64 %not_the_library)
  ret void
}

define void @transfers(ptr %to, ptr %from) {
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %to, ptr %from, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 0, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 4, i1 true)
  call void @llvm.memset.p0.i64(ptr %to, i8 1, i64 2, i1 false)
  ret void
}

define void @overflow(i8 %x) {
  %half = lshr i8 %x, 1
  %safe = call { i8, i1 } @llvm.uadd.with.overflow.i8(i8 %half, i8 128)
  %sum = extractvalue { i8, i1 } %safe, 0
  %never = extractvalue { i8, i1 } %safe, 1
  %tested = call { i8, i1 } @llvm.uadd.with.overflow.i8(i8 %x, i8 6)
  %carry = extractvalue { i8, i1 } %tested, 1
  %known = call { i8, i1 } @llvm.smul.with.overflow.i8(i8 64, i8 2)
  %clamped = call i8 @llvm.ssub.sat.i8(i8 -100, i8 100)
  call void (...) @use(i8 %sum, i1 %never, i1 %carry, { i8, i1 } %known, i8 %clamped)
  ret void
}

define void @questions(i32 %x, i32 %y) {
  %slot = alloca [10 x i8]
  %inside = getelementptr i8, ptr %slot, i64 4
  %left = call i64 @llvm.objectsize.i64.p0(ptr %inside, i1 false, i1 true, i1 false)
  %zeros = call i32 @llvm.ctlz.i32(i32 255, i1 true)
  %constant = call i1 @llvm.is.constant.i32(i32 %zeros)
  %not_yet = call i1 @llvm.is.constant.i32(i32 %x)
  %order = call i8 @llvm.ucmp.i8.i32(i32 %x, i32 %y)
  %at_most = icmp sle i8 %order, 0
  call void (...) @use(i64 %left, i32 %zeros, i1 %constant, i1 %not_yet, i1 %at_most)
  ret void
}
