// clave: check

!borrowed = !own.guaranteed<!own.ref>
!pair = !own.tuple<!own.ref, i64>

func.func private @look(!borrowed)

func.func @scope(%object: !own.ref) -> !own.ref {
  %scope = own.begin_borrow %object : !own.ref
  own.end_borrow %scope : !borrowed
  call @look(%scope) : (!borrowed) -> ()
  return %object : !own.ref
}

func.func @scope_repaired(%object: !own.ref) -> !own.ref {
  %scope = own.begin_borrow %object : !own.ref
  call @look(%scope) : (!borrowed) -> ()
  own.end_borrow %scope : !borrowed
  return %object : !own.ref
}

func.func @projection(%pair: !pair) -> (!pair, i64) {
  %scope = own.begin_borrow %pair : !pair
  %part = own.extract %scope[0] : !own.guaranteed<!pair>
  %trivial = own.extract %scope[1] : !own.guaranteed<!pair>
  own.end_borrow %scope : !own.guaranteed<!pair>
  call @look(%part) : (!borrowed) -> ()
  return %pair, %trivial : !pair, i64
}

func.func @projection_repaired(%pair: !pair) -> (!pair, i64) {
  %scope = own.begin_borrow %pair : !pair
  %part = own.extract %scope[0] : !own.guaranteed<!pair>
  %trivial = own.extract %scope[1] : !own.guaranteed<!pair>
  call @look(%part) : (!borrowed) -> ()
  own.end_borrow %scope : !own.guaranteed<!pair>
  return %pair, %trivial : !pair, i64
}

func.func @forwarded(%pair: !pair, %other: !borrowed, %which: i1) -> !pair {
  %scope = own.begin_borrow %pair : !pair
  %part = own.extract %scope[0] : !own.guaranteed<!pair>
  cf.cond_br %which, ^join(%part : !borrowed), ^join(%other : !borrowed)
^join(%either: !borrowed):
  own.end_borrow %scope : !own.guaranteed<!pair>
  call @look(%either) : (!borrowed) -> ()
  return %pair : !pair
}

func.func @forwarded_repaired(%pair: !pair, %other: !borrowed, %which: i1) -> !pair {
  %scope = own.begin_borrow %pair : !pair
  %part = own.extract %scope[0] : !own.guaranteed<!pair>
  %either = scf.if %which -> !borrowed {
    scf.yield %part : !borrowed
  } else {
    scf.yield %other : !borrowed
  }
  call @look(%either) : (!borrowed) -> ()
  own.end_borrow %scope : !own.guaranteed<!pair>
  return %pair : !pair
}

func.func @forwarded_with_its_scope(%pair: !pair) -> !pair {
  %scope = own.begin_borrow %pair : !pair
  %part = own.extract %scope[0] : !own.guaranteed<!pair>
  cf.br ^next(%scope, %part : !own.guaranteed<!pair>, !borrowed)
^next(%reborrow: !own.guaranteed<!pair>, %forwarded: !borrowed):
  call @look(%forwarded) : (!borrowed) -> ()
  own.end_borrow %reborrow : !own.guaranteed<!pair>
  call @look(%forwarded) : (!borrowed) -> ()
  return %pair : !pair
}
