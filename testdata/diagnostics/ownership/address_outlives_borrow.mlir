// clave: check

!borrowed = !own.guaranteed<!own.ref>
!pair = !own.tuple<!own.ref, i64>
!slot = !own.address<!own.ref>

func.func @used_late(%object: !own.ref) -> (!own.ref, i64) {
  %scope = own.begin_borrow %object : !own.ref
  %address = own.field %scope[1] of !pair : !borrowed
  own.end_borrow %scope : !borrowed
  %number = own.load %address : !own.address<i64>
  return %object, %number : !own.ref, i64
}

func.func @used_late_repaired(%object: !own.ref) -> (!own.ref, i64) {
  %scope = own.begin_borrow %object : !own.ref
  %address = own.field %scope[1] of !pair : !borrowed
  %number = own.load %address : !own.address<i64>
  own.end_borrow %scope : !borrowed
  return %object, %number : !own.ref, i64
}

func.func @returned(%object: !borrowed) -> !slot {
  %address = own.field %object[0] of !pair : !borrowed
  return %address : !slot
}

func.func @returned_repaired(%object: !borrowed) -> !own.ref {
  %address = own.field %object[0] of !pair : !borrowed
  %part = own.load_copy %address : !slot
  return %part : !own.ref
}
