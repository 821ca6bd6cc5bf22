// clave: check

!borrowed = !own.guaranteed<!own.ref>

func.func private @both(!own.ref, !borrowed)

func.func @straight(%object: !own.ref) {
  %scope = own.begin_borrow %object : !own.ref
  own.destroy %object : !own.ref
  own.end_borrow %scope : !borrowed
  return
}

func.func @straight_repaired(%object: !own.ref) {
  %scope = own.begin_borrow %object : !own.ref
  own.end_borrow %scope : !borrowed
  own.destroy %object : !own.ref
  return
}

func.func @by_the_same_call(%object: !own.ref) -> !own.ref {
  %copy = own.copy %object : !own.ref
  %scope = own.begin_borrow %copy : !own.ref
  call @both(%copy, %scope) : (!own.ref, !borrowed) -> ()
  own.end_borrow %scope : !borrowed
  return %object : !own.ref
}

func.func @by_the_same_call_repaired(%object: !own.ref) -> !own.ref {
  %copy = own.copy %object : !own.ref
  %scope = own.begin_borrow %object : !own.ref
  call @both(%copy, %scope) : (!own.ref, !borrowed) -> ()
  own.end_borrow %scope : !borrowed
  return %object : !own.ref
}

func.func @after_reborrow(%object: !own.ref) {
  %scope = own.begin_borrow %object : !own.ref
  cf.br ^next(%object, %scope : !own.ref, !borrowed)
^next(%owner: !own.ref, %reborrow: !borrowed):
  own.destroy %owner : !own.ref
  own.end_borrow %reborrow : !borrowed
  return
}

func.func @after_reborrow_repaired(%object: !own.ref) {
  %scope = own.begin_borrow %object : !own.ref
  cf.br ^next(%object, %scope : !own.ref, !borrowed)
^next(%owner: !own.ref, %reborrow: !borrowed):
  own.end_borrow %reborrow : !borrowed
  own.destroy %owner : !own.ref
  return
}
