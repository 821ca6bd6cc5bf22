// clave: check

!borrowed = !own.guaranteed<!own.ref>
!pair = !own.tuple<!own.ref, i64>
!slot = !own.address<!own.ref>

func.func private @fill(!own.address<!own.ref>)

func.func @assigned(%object: !borrowed, %new: !own.ref) {
  %address = own.field %object[0] of !pair : !borrowed
  %old = own.load_borrow %address : !slot
  %same = own.field %object[0] of !pair : !borrowed
  own.store_assign %new, %same : !own.ref, !slot
  own.end_borrow %old : !borrowed
  return
}

func.func @assigned_repaired(%object: !borrowed, %new: !own.ref) {
  %address = own.field %object[0] of !pair : !borrowed
  %old = own.load_borrow %address : !slot
  %same = own.field %object[0] of !pair : !borrowed
  own.end_borrow %old : !borrowed
  own.store_assign %new, %same : !own.ref, !slot
  return
}

func.func @passed_on(%address: !slot) {
  %old = own.load_borrow %address : !slot
  call @fill(%address) : (!slot) -> ()
  own.end_borrow %old : !borrowed
  return
}

func.func @passed_on_repaired(%address: !slot) {
  %old = own.load_borrow %address : !slot
  own.end_borrow %old : !borrowed
  call @fill(%address) : (!slot) -> ()
  return
}
