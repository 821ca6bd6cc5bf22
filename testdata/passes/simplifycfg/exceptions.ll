; clave: build --passes simplifycfg

declare i32 @personality(...)
declare i32 @safe() nounwind
declare i32 @risky()

define i32 @invoke_that_cannot_unwind() personality ptr @personality {
entry:
  %result = invoke i32 @safe() to label %done unwind label %pad
done:
  ret i32 %result
pad:
  %caught = landingpad { ptr, i32 } catch ptr null
  ret i32 0
}

define i32 @cleanup_that_does_nothing() personality ptr @personality {
entry:
  %result = invoke i32 @risky() to label %done unwind label %pad
done:
  ret i32 %result
pad:
  %caught = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %caught
}

define i32 @handler_stays() personality ptr @personality {
entry:
  %value = invoke i32 @risky() to label %normal unwind label %pad
normal:
  br label %done
pad:
  %caught = landingpad { ptr, i32 } catch ptr null
  br label %done
done:
  %result = phi i32 [ %value, %normal ], [ 0, %pad ]
  ret i32 %result
}
