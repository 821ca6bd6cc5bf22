// clave: check

!borrowed = !own.guaranteed<!own.ref>

func.func @straight(%object: !borrowed) {
  %scope = own.begin_borrow %object : !borrowed
  own.end_borrow %scope : !borrowed
  own.end_borrow %scope : !borrowed
  return
}

func.func @straight_repaired(%object: !borrowed) {
  %scope = own.begin_borrow %object : !borrowed
  own.end_borrow %scope : !borrowed
  return
}
