// clave: check

!borrowed = !own.guaranteed<!own.ref>

func.func @destroyed(%object: !borrowed) {
  own.destroy %object : !borrowed
  return
}

func.func @destroyed_repaired(%object: !borrowed) {
  return
}

func.func @ended(%object: !borrowed) {
  own.end_borrow %object : !borrowed
  return
}

func.func @ended_repaired(%object: !borrowed) {
  return
}

func.func @returned(%object: !borrowed) -> !own.ref {
  return %object : !borrowed
}

func.func @returned_repaired(%object: !borrowed) -> !own.ref {
  %copy = own.copy %object : !borrowed
  return %copy : !own.ref
}
