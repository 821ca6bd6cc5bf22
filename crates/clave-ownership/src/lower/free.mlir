// The count, the destructor or null, and the offset of the list of references.
!header = !llvm.struct<(i64, ptr, i32)>

// Frees an object whose count has dropped to zero, and then all that only it kept alive. The dead
// objects that wait their turn form a stack, linked through their counts.
llvm.func linkonce_odr hidden @clave.own.free(%first: !llvm.ptr) {
  %null = llvm.mlir.zero : !llvm.ptr
  %zero = llvm.mlir.constant(0 : i64) : i64
  %one = llvm.mlir.constant(1 : i64) : i64
  %end = llvm.mlir.constant(0 : i32) : i32
  llvm.br ^dead(%first, %null : !llvm.ptr, !llvm.ptr)

^dead(%object: !llvm.ptr, %waiting: !llvm.ptr):
  %destructor_address = llvm.getelementptr inbounds %object[0, 1] : (!llvm.ptr) -> !llvm.ptr, !header
  %destructor = llvm.load %destructor_address : !llvm.ptr -> !llvm.ptr
  %is_plain = llvm.icmp "eq" %destructor, %null : !llvm.ptr
  llvm.cond_br %is_plain, ^fields, ^finalize

// The destructor runs with a count of one, so that it can copy the object, and is cleared, so that
// it runs once even if such a copy survives.
^finalize:
  llvm.store %null, %destructor_address : !llvm.ptr, !llvm.ptr
  llvm.store %one, %object : i64, !llvm.ptr
  llvm.call %destructor(%object) : !llvm.ptr, (!llvm.ptr) -> ()
  %owners_with_ours = llvm.load %object : !llvm.ptr -> i64
  %owners = llvm.sub %owners_with_ours, %one : i64
  llvm.store %owners, %object : i64, !llvm.ptr
  %is_revived = llvm.icmp "ne" %owners, %zero : i64
  llvm.cond_br %is_revived, ^next(%waiting : !llvm.ptr), ^fields

^fields:
  %list_address = llvm.getelementptr inbounds %object[0, 2] : (!llvm.ptr) -> !llvm.ptr, !header
  %list_offset = llvm.load %list_address : !llvm.ptr -> i32
  %list = llvm.getelementptr inbounds %object[%list_offset] : (!llvm.ptr, i32) -> !llvm.ptr, i8
  llvm.br ^field(%list, %waiting : !llvm.ptr, !llvm.ptr)

^field(%cursor: !llvm.ptr, %stack: !llvm.ptr):
  %offset = llvm.load %cursor : !llvm.ptr -> i32
  %rest = llvm.getelementptr inbounds %cursor[1] : (!llvm.ptr) -> !llvm.ptr, i32
  %is_done = llvm.icmp "eq" %offset, %end : i32
  llvm.cond_br %is_done, ^deallocate, ^child

^child:
  %address = llvm.getelementptr inbounds %object[%offset] : (!llvm.ptr, i32) -> !llvm.ptr, i8
  %referent = llvm.load %address : !llvm.ptr -> !llvm.ptr
  %is_empty = llvm.icmp "eq" %referent, %null : !llvm.ptr
  llvm.cond_br %is_empty, ^field(%rest, %stack : !llvm.ptr, !llvm.ptr), ^release

^release:
  %old_count = llvm.load %referent : !llvm.ptr -> i64
  %count = llvm.sub %old_count, %one : i64
  llvm.store %count, %referent : i64, !llvm.ptr
  %was_last = llvm.icmp "eq" %count, %zero : i64
  llvm.cond_br %was_last, ^push, ^field(%rest, %stack : !llvm.ptr, !llvm.ptr)

^push:
  llvm.store %stack, %referent : !llvm.ptr, !llvm.ptr
  llvm.br ^field(%rest, %referent : !llvm.ptr, !llvm.ptr)

^deallocate:
  llvm.call @free(%object) : (!llvm.ptr) -> ()
  llvm.br ^next(%stack : !llvm.ptr)

^next(%top: !llvm.ptr):
  %is_last = llvm.icmp "eq" %top, %null : !llvm.ptr
  llvm.cond_br %is_last, ^exit, ^pop

^pop:
  %below = llvm.load %top : !llvm.ptr -> !llvm.ptr
  llvm.br ^dead(%top, %below : !llvm.ptr, !llvm.ptr)

^exit:
  llvm.return
}
