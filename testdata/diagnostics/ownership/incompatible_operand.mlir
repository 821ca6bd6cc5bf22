// clave: check

!borrowed = !own.guaranteed<!own.ref>

func.func private @keep(!own.ref)
func.func private @look(!borrowed)

func.func @unowned_used(%object: !own.unowned<!own.ref>) {
  %moved = own.move %object : !own.unowned<!own.ref>
  call @keep(%moved) : (!own.ref) -> ()
  return
}

func.func @unowned_used_repaired(%object: !own.unowned<!own.ref>) {
  %moved = own.copy %object : !own.unowned<!own.ref>
  call @keep(%moved) : (!own.ref) -> ()
  return
}

func.func @scope_destroyed(%object: !own.ref) -> !own.ref {
  %scope = own.begin_borrow %object : !own.ref
  own.destroy %scope : !borrowed
  return %object : !own.ref
}

func.func @scope_destroyed_repaired(%object: !own.ref) -> !own.ref {
  %scope = own.begin_borrow %object : !own.ref
  own.end_borrow %scope : !borrowed
  return %object : !own.ref
}

func.func @owned_lent(%object: !own.ref) -> !own.ref {
  call @look(%object) : (!own.ref) -> ()
  return %object : !own.ref
}

func.func @owned_lent_repaired(%object: !own.ref) -> !own.ref {
  %scope = own.begin_borrow %object : !own.ref
  call @look(%scope) : (!borrowed) -> ()
  own.end_borrow %scope : !borrowed
  return %object : !own.ref
}

func.func @selected(%object: !own.ref, %flag: i1) -> !own.ref {
  %chosen = arith.select %flag, %object, %object : !own.ref
  return %chosen : !own.ref
}

func.func @selected_repaired(%object: !own.ref, %flag: i1) -> !own.ref {
  %chosen = own.move %object : !own.ref
  return %chosen : !own.ref
}

func.func @captured(%object: !own.ref) {
  "test.later"() ({
    own.destroy %object : !own.ref
    "test.done"() : () -> ()
  }) : () -> ()
  return
}

func.func @captured_repaired(%object: !own.ref) {
  "scf.execute_region"() ({
    own.destroy %object : !own.ref
    scf.yield
  }) : () -> ()
  return
}
