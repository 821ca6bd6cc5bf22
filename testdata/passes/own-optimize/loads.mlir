// clave: build --passes own-optimize

!borrowed = !own.guaranteed<!own.ref>
!pair = !own.tuple<!own.ref, i64>
!slot = !own.address<!own.ref>

func.func private @look(!borrowed)

func.func @undisturbed(%object: !own.ref, %number: i64) -> !own.ref {
  %scope = own.begin_borrow %object : !own.ref
  %address = own.field %scope[0] of !pair : !borrowed
  %part = own.load_copy %address : !slot
  own.end_borrow %scope : !borrowed
  %view = own.begin_borrow %part : !own.ref
  %count = own.field %view[1] of !pair : !borrowed
  own.store %number, %count : i64, !own.address<i64>
  own.end_borrow %view : !borrowed
  own.destroy %part : !own.ref
  return %object : !own.ref
}

func.func @immutable_across_a_call(%object: !own.ref) -> !own.ref {
  %scope = own.begin_borrow %object : !own.ref
  %address = own.field immutable %scope[0] of !pair : !borrowed
  %part = own.load_copy %address : !slot
  own.end_borrow %scope : !borrowed
  %view = own.begin_borrow %part : !own.ref
  call @look(%view) : (!borrowed) -> ()
  own.end_borrow %view : !borrowed
  own.destroy %part : !own.ref
  return %object : !own.ref
}

func.func @kept_across_a_call(%object: !own.ref) -> !own.ref {
  %scope = own.begin_borrow %object : !own.ref
  %address = own.field %scope[0] of !pair : !borrowed
  %part = own.load_copy %address : !slot
  own.end_borrow %scope : !borrowed
  %view = own.begin_borrow %part : !own.ref
  call @look(%view) : (!borrowed) -> ()
  own.end_borrow %view : !borrowed
  own.destroy %part : !own.ref
  return %object : !own.ref
}

func.func @kept_across_a_destructor(%object: !own.ref, %number: i64, %other: !own.ref) -> !own.ref {
  %scope = own.begin_borrow %object : !own.ref
  %address = own.field %scope[0] of !pair : !borrowed
  %part = own.load_copy %address : !slot
  own.destroy %other : !own.ref
  own.end_borrow %scope : !borrowed
  %view = own.begin_borrow %part : !own.ref
  %count = own.field %view[1] of !pair : !borrowed
  own.store %number, %count : i64, !own.address<i64>
  own.end_borrow %view : !borrowed
  own.destroy %part : !own.ref
  return %object : !own.ref
}

func.func @kept_across_a_store(%object: !own.ref, %number: i64, %new: !own.ref) -> !own.ref {
  %scope = own.begin_borrow %object : !own.ref
  %address = own.field %scope[0] of !pair : !borrowed
  %part = own.load_copy %address : !slot
  own.store_assign %new, %address : !own.ref, !slot
  own.end_borrow %scope : !borrowed
  %view = own.begin_borrow %part : !own.ref
  %count = own.field %view[1] of !pair : !borrowed
  own.store %number, %count : i64, !own.address<i64>
  own.end_borrow %view : !borrowed
  own.destroy %part : !own.ref
  return %object : !own.ref
}
