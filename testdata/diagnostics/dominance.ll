; clave: check
declare i32 @may_throw()
declare i32 @personality(...)

define i32 @one_arm(i1 %c, i32 %a, i32 %b) {
entry:
  br i1 %c, label %then, label %join
then:
  %sum = add i32 %a, %b
  br label %join
join:
  ret i32 %sum
}

define i32 @into_a_phi(i1 %c, i32 %a) {
entry:
  br i1 %c, label %then, label %else
then:
  %double = add i32 %a, %a
  br label %join
else:
  br label %more
more:
  br label %join
join:
  %merged = phi i32 [ 0, %then ], [ %double, %more ]
  ret i32 %merged
}

define i32 @too_early(i32 %a) {
  %first = add i32 %second, 1
  %second = add i32 %a, 1
  ret i32 %first
}

define i32 @itself() {
  %x = add i32 %x, 1
  ret i32 %x
}

define i32 @after_unwinding() personality ptr @personality {
entry:
  %result = invoke i32 @may_throw() to label %done unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } cleanup
  br label %done
done:
  ret i32 %result
}

define i32 @fine_where_unreachable() {
entry:
  ret i32 0
dead:
  %x = add i32 %x, 1
  ret i32 %x
}

define i32 @fine_on_the_normal_edge(i1 %c) personality ptr @personality {
entry:
  %result = invoke i32 @may_throw() to label %done unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } cleanup
  br label %done
done:
  %merged = phi i32 [ %result, %entry ], [ 0, %pad ]
  ret i32 %merged
}
