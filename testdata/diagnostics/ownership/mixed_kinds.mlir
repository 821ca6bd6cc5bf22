// clave: check

!borrowed = !own.guaranteed<!own.ref>
!link = !own.optional<!own.ref>

func.func @at_block(%mine: !own.ref, %theirs: !borrowed, %flag: i1) -> !own.ref {
  cf.cond_br %flag, ^join(%mine : !own.ref), ^other
^other:
  own.destroy %mine : !own.ref
  cf.br ^join(%theirs : !borrowed)
^join(%merged: !own.ref):
  return %merged : !own.ref
}

func.func @at_block_repaired(%mine: !own.ref, %theirs: !borrowed, %flag: i1) -> !own.ref {
  cf.cond_br %flag, ^join(%mine : !own.ref), ^other
^other:
  own.destroy %mine : !own.ref
  %copy = own.copy %theirs : !borrowed
  cf.br ^join(%copy : !own.ref)
^join(%merged: !own.ref):
  return %merged : !own.ref
}

func.func @at_region(%mine: !link, %theirs: !own.unowned<!link>, %flag: i1) -> !link {
  %merged = scf.if %flag -> (!link) {
    scf.yield %mine : !link
  } else {
    own.destroy %mine : !link
    scf.yield %theirs : !own.unowned<!link>
  }
  return %merged : !link
}

func.func @at_region_repaired(%mine: !link, %theirs: !own.unowned<!link>, %flag: i1) -> !link {
  %merged = scf.if %flag -> (!link) {
    scf.yield %mine : !link
  } else {
    own.destroy %mine : !link
    %trivial = own.none : !link
    scf.yield %trivial : !link
  }
  return %merged : !link
}

func.func @in_tuple(%mine: !own.ref, %theirs: !borrowed) -> !own.ref {
  %both = own.tuple(%mine, %theirs) : !own.ref, !borrowed
  return %mine : !own.ref
}

func.func @in_tuple_repaired(%mine: !own.ref, %theirs: !borrowed) -> !own.ref {
  %scope = own.begin_borrow %mine : !own.ref
  %both = own.tuple(%scope, %theirs) : !borrowed, !borrowed
  own.end_borrow %scope : !borrowed
  return %mine : !own.ref
}
