// clave: check

!borrowed = !own.guaranteed<!own.ref>

func.func private @look(!borrowed)

func.func @never(%object: !borrowed) {
  %scope = own.begin_borrow %object : !borrowed
  call @look(%scope) : (!borrowed) -> ()
  return
}

func.func @never_repaired(%object: !borrowed) {
  %scope = own.begin_borrow %object : !borrowed
  call @look(%scope) : (!borrowed) -> ()
  own.end_borrow %scope : !borrowed
  return
}

func.func @reborrowed(%object: !borrowed, %flag: i1) {
  %scope = own.begin_borrow %object : !borrowed
  cf.br ^next(%scope : !borrowed)
^next(%reborrow: !borrowed):
  cf.cond_br %flag, ^early, ^late
^early:
  return
^late:
  own.end_borrow %reborrow : !borrowed
  return
}

func.func @reborrowed_repaired(%object: !borrowed, %flag: i1) {
  %scope = own.begin_borrow %object : !borrowed
  cf.br ^next(%scope : !borrowed)
^next(%reborrow: !borrowed):
  cf.cond_br %flag, ^early, ^late
^early:
  own.end_borrow %reborrow : !borrowed
  return
^late:
  own.end_borrow %reborrow : !borrowed
  return
}
