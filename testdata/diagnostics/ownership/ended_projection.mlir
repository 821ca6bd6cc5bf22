// clave: check

!borrowed = !own.guaranteed<!own.ref>
!pair = !own.tuple<!own.ref, i64>

func.func @ended(%pair: !pair) -> !pair {
  %scope = own.begin_borrow %pair : !pair
  %part = own.extract %scope[0] : !own.guaranteed<!pair>
  own.end_borrow %part : !borrowed
  return %pair : !pair
}

func.func @ended_repaired(%pair: !pair) -> !pair {
  %scope = own.begin_borrow %pair : !pair
  %part = own.extract %scope[0] : !own.guaranteed<!pair>
  own.end_borrow %scope : !own.guaranteed<!pair>
  return %pair : !pair
}
