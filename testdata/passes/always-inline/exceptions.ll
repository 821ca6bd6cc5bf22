; clave: build --passes always-inline
@kind = external constant ptr

declare i32 @personality(...)
declare i32 @work()
declare void @safe() nounwind

define internal i32 @cleans_up() alwaysinline personality ptr @personality {
entry:
  %first = call i32 @work()
  call void @safe()
  %second = invoke i32 @work() to label %done unwind label %pad
done:
  ret i32 %second
pad:
  %exception = landingpad { ptr, i32 } cleanup
  call void @safe()
  resume { ptr, i32 } %exception
}

define i32 @catches(i32 %fallback) personality ptr @personality {
entry:
  %result = invoke i32 @cleans_up() to label %join unwind label %handler
handler:
  %kept = phi i32 [ %fallback, %entry ]
  %caught = landingpad { ptr, i32 } catch ptr @kind
  %selector = extractvalue { ptr, i32 } %caught, 1
  %sum = add i32 %kept, %selector
  br label %join
join:
  %value = phi i32 [ %result, %entry ], [ %sum, %handler ]
  ret i32 %value
}

define i32 @gains_the_personality() {
  %result = call i32 @cleans_up()
  ret i32 %result
}
