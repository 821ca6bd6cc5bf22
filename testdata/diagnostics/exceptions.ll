; clave: check
declare void @may_throw()
declare i32 @personality(...)

define void @no_personality(i32 %exception) {
  resume i32 %exception
}

define void @no_pad() personality ptr @personality {
entry:
  invoke void @may_throw() to label %done unwind label %plain
plain:
  ret void
done:
  ret void
}

define void @branch_to_a_pad() personality ptr @personality {
entry:
  br label %pad
pad:
  %exception = landingpad i32 cleanup
  resume i64 0
}

define void @empty_pad() personality ptr @personality {
entry:
  invoke void @may_throw() to label %done unwind label %pad
pad:
  %exception = landingpad i32
  ret void
done:
  ret void
}

define void @wrong_parent() personality ptr @personality {
entry:
  invoke void @may_throw() to label %done unwind label %pad
pad:
  %cleanup = cleanuppad within none []
  catchret from %cleanup to label %done
done:
  ret void
}

define void @two_ways_out() personality ptr @personality {
entry:
  invoke void @may_throw() to label %done unwind label %first
first:
  %cleanup = cleanuppad within none []
  invoke void @may_throw() [ "funclet"(token %cleanup) ] to label %leave unwind label %second
leave:
  cleanupret from %cleanup unwind to caller
second:
  %other = cleanuppad within none []
  unreachable
done:
  ret void
}

define void @round_in_circles() personality ptr @personality {
entry:
  invoke void @may_throw() to label %done unwind label %first
first:
  %one = cleanuppad within none []
  cleanupret from %one unwind label %second
second:
  %two = cleanuppad within none []
  cleanupret from %two unwind label %first
done:
  ret void
}
