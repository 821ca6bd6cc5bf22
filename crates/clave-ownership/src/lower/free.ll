define linkonce_odr hidden void @clave.own.free(ptr %first) {
entry:
  br label %dead

dead:
  %object = phi ptr [ %first, %entry ], [ %waiting.next, %pop ]
  %waiting = phi ptr [ null, %entry ], [ %waiting.rest, %pop ]
  %destructor.address = getelementptr inbounds { i64, ptr, i32 }, ptr %object, i32 0, i32 1
  %destructor = load ptr, ptr %destructor.address
  %is.plain = icmp eq ptr %destructor, null
  br i1 %is.plain, label %fields, label %finalize

finalize:
  store ptr null, ptr %destructor.address
  store i64 1, ptr %object
  call void %destructor(ptr %object)
  %owners.with.ours = load i64, ptr %object
  %owners = add i64 %owners.with.ours, -1
  store i64 %owners, ptr %object
  %is.revived = icmp ne i64 %owners, 0
  br i1 %is.revived, label %next, label %fields

fields:
  %list.address = getelementptr inbounds { i64, ptr, i32 }, ptr %object, i32 0, i32 2
  %list.offset = load i32, ptr %list.address
  %list = getelementptr inbounds i8, ptr %object, i32 %list.offset
  br label %field

field:
  %cursor = phi ptr [ %list, %fields ], [ %cursor.next, %child ], [ %cursor.next, %release ], [ %cursor.next, %push ]
  %stack = phi ptr [ %waiting, %fields ], [ %stack, %child ], [ %stack, %release ], [ %referent, %push ]
  %offset = load i32, ptr %cursor
  %cursor.next = getelementptr inbounds i32, ptr %cursor, i32 1
  %is.done = icmp eq i32 %offset, 0
  br i1 %is.done, label %deallocate, label %child

child:
  %address = getelementptr inbounds i8, ptr %object, i32 %offset
  %referent = load ptr, ptr %address
  %is.empty = icmp eq ptr %referent, null
  br i1 %is.empty, label %field, label %release

release:
  %count.old = load i64, ptr %referent
  %count = add i64 %count.old, -1
  store i64 %count, ptr %referent
  %was.last = icmp eq i64 %count, 0
  br i1 %was.last, label %push, label %field

push:
  store ptr %stack, ptr %referent
  br label %field

deallocate:
  call void @free(ptr %object)
  br label %next

next:
  %waiting.next = phi ptr [ %waiting, %finalize ], [ %stack, %deallocate ]
  %is.last = icmp eq ptr %waiting.next, null
  br i1 %is.last, label %exit, label %pop

pop:
  %waiting.rest = load ptr, ptr %waiting.next
  br label %dead

exit:
  ret void
}
