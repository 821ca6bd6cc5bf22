; An exception runs the cleanups on its way, passes a frame with a dynamic slot, and reaches the
; clause of its type with the caller's values intact.
@format = constant [7 x i8] c"%s %d\0A\00"
@cleanup = constant [8 x i8] c"cleanup\00"
@caught = constant [7 x i8] c"caught\00"
@number = global i32 5
@_ZTIi = external constant ptr
@_ZTIl = external constant ptr

declare i32 @printf(ptr, ...)
declare i32 @__gxx_personality_v0(...)
declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)
declare ptr @__cxa_begin_catch(ptr)
declare void @__cxa_end_catch()

define void @throw(i32 %value) noinline {
  %exception = call ptr @__cxa_allocate_exception(i64 4)
  store i32 %value, ptr %exception
  call void @__cxa_throw(ptr %exception, ptr @_ZTIi, ptr null)
  unreachable
}

define void @tidy(i32 %count) noinline personality ptr @__gxx_personality_v0 {
entry:
  %slot = alloca i32, i32 %count
  store volatile i32 %count, ptr %slot
  invoke void @throw(i32 37) to label %never unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } cleanup
  %kept = load volatile i32, ptr %slot
  call i32 (ptr, ...) @printf(ptr @format, ptr @cleanup, i32 %kept)
  resume { ptr, i32 } %exception
never:
  ret void
}

define i32 @main() personality ptr @__gxx_personality_v0 {
entry:
  %number = load volatile i32, ptr @number
  invoke void @tidy(i32 %number) to label %wrong unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } catch ptr @_ZTIl catch ptr @_ZTIi catch ptr null
  %selector = extractvalue { ptr, i32 } %exception, 1
  %wanted = call i32 @llvm.eh.typeid.for.p0(ptr @_ZTIi)
  %is.int = icmp eq i32 %selector, %wanted
  br i1 %is.int, label %handler, label %wrong
handler:
  %header = extractvalue { ptr, i32 } %exception, 0
  %object = call ptr @__cxa_begin_catch(ptr %header)
  %value = load i32, ptr %object
  call void @__cxa_end_catch()
  %sum = add i32 %value, %number
  call i32 (ptr, ...) @printf(ptr @format, ptr @caught, i32 %sum)
  ret i32 0
wrong:
  ret i32 1
}
