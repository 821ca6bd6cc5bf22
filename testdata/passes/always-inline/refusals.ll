; clave: build --passes always-inline
declare i32 @setjmp(ptr) returns_twice
declare void @llvm.va_start.p0(ptr)
declare void @other()

define weak void @replaceable() alwaysinline {
  ret void
}

define void @wide() alwaysinline "target-features"="+avx2" {
  ret void
}

define void @collected() alwaysinline gc "shadow-stack" {
  ret void
}

define void @plain() alwaysinline {
  ret void
}

define void @jumps_back(ptr %context) alwaysinline {
  %again = call i32 @setjmp(ptr %context)
  ret void
}

define void @variadic(ptr %list, ...) alwaysinline {
  call void @llvm.va_start.p0(ptr %list)
  ret void
}

define void @must_tail() alwaysinline {
  musttail call void @other()
  ret void
}

define ptr @addressed() alwaysinline {
entry:
  br label %here
here:
  ret ptr blockaddress(@addressed, %here)
}

define void @all_calls_stay(ptr %memory) {
  call void @replaceable()
  call void @wide()
  call void @collected()
  call void @plain(i32 1)
  call fastcc void @plain()
  call void @plain() [ "tag"() ]
  call void @plain() noinline
  call void @jumps_back(ptr %memory)
  call void (ptr, ...) @variadic(ptr %memory, i32 1)
  call void @must_tail()
  %address = call ptr @addressed()
  ret void
}
