// clave: check

!borrowed = !own.guaranteed<!own.ref>

func.func @called(%source: () -> !borrowed) {
  %object = call_indirect %source() : () -> !borrowed
  return
}

func.func @called_repaired(%source: () -> !own.ref) {
  %object = call_indirect %source() : () -> !own.ref
  own.destroy %object : !own.ref
  return
}
