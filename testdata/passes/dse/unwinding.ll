; clave: build --passes dse
@state = global i32 0
@caught_type = external constant ptr

declare void @throws() memory(inaccessiblemem: readwrite)
declare i32 @personality(...)

; An exception of another type skips the pad, and the caller sees the first store.
define void @an_exception_may_pass_the_pad_by() personality ptr @personality {
entry:
  store i32 1, ptr @state
  invoke void @throws() to label %returned unwind label %caught
returned:
  store i32 2, ptr @state
  ret void
caught:
  %exception = landingpad { ptr, i32 } catch ptr @caught_type
  store i32 3, ptr @state
  ret void
}
