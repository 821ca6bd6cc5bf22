; A lane that is masked off touches no memory, not even at a null address.
@format = constant [13 x i8] c"%d %d %d %d\0A\00"
@numbers = global [4 x i32] [i32 1, i32 2, i32 3, i32 4]
@mask = global <4 x i1> <i1 true, i1 false, i1 true, i1 false>

declare i32 @printf(ptr, ...)

define void @show(<4 x i32> %lanes) noinline {
  %a = extractelement <4 x i32> %lanes, i32 0
  %b = extractelement <4 x i32> %lanes, i32 1
  %c = extractelement <4 x i32> %lanes, i32 2
  %d = extractelement <4 x i32> %lanes, i32 3
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c, i32 %d)
  ret void
}

define i32 @main() {
  %mask = load volatile <4 x i1>, ptr @mask
  %loaded = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr align 4 @numbers, <4 x i1> %mask, <4 x i32> splat (i32 9))
  call void @show(<4 x i32> %loaded)
  %expanded = call <4 x i32> @llvm.masked.expandload.v4i32(ptr @numbers, <4 x i1> %mask, <4 x i32> zeroinitializer)
  call void @show(<4 x i32> %expanded)
  %gathered = call <4 x i32> @llvm.masked.gather.v4i32.v4p0(<4 x ptr> align 4 <ptr getelementptr (i32, ptr @numbers, i64 3), ptr null, ptr @numbers, ptr null>, <4 x i1> %mask, <4 x i32> zeroinitializer)
  call void @show(<4 x i32> %gathered)
  call void @llvm.masked.store.v4i32.p0(<4 x i32> splat (i32 8), ptr align 4 @numbers, <4 x i1> %mask)
  %stored = load volatile <4 x i32>, ptr @numbers, align 4
  call void @show(<4 x i32> %stored)
  ret i32 0
}
