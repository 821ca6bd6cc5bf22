// clave: build --passes own-optimize

!borrowed = !own.guaranteed<!own.ref>
!link = !own.optional<!own.ref>

func.func private @keep(!own.ref)
func.func private @look(!borrowed)

func.func @within_the_original(%object: !own.ref) -> !own.ref {
  %copy = own.copy %object : !own.ref
  %scope = own.begin_borrow %copy : !own.ref
  call @look(%scope) : (!borrowed) -> ()
  own.end_borrow %scope : !borrowed
  own.destroy %copy : !own.ref
  return %object : !own.ref
}

func.func @through_a_switch(%optional: !own.guaranteed<!link>) {
  %copy = own.copy %optional : !own.guaranteed<!link>
  %payload = own.switch %copy, ^full, ^done : !link
^full:
  %scope = own.begin_borrow %payload : !own.ref
  call @look(%scope) : (!borrowed) -> ()
  own.end_borrow %scope : !borrowed
  own.destroy %payload : !own.ref
  cf.br ^done
^done:
  return
}

func.func @joined_on_both_paths(%object: !own.ref, %flag: i1) -> !own.ref {
  %copy = own.copy %object : !own.ref
  cf.cond_br %flag, ^left, ^right
^left:
  own.destroy %object : !own.ref
  return %copy : !own.ref
^right:
  own.destroy %object : !own.ref
  %moved = own.move %copy : !own.ref
  return %moved : !own.ref
}

func.func @joined_into_an_object(%part: !own.ref) -> !own.ref {
  %copy = own.copy %part : !own.ref
  %whole = own.alloc(%copy) : !own.ref
  own.destroy %part : !own.ref
  return %whole : !own.ref
}

// Without the copy, the destructor could run inside the callee, before the rest of its effects.
func.func @kept_across_a_call(%object: !own.ref) {
  %copy = own.copy %object : !own.ref
  call @keep(%copy) : (!own.ref) -> ()
  own.destroy %object : !own.ref
  return
}

// The copy leaks, so the destructor never runs. It must not start to.
func.func @kept_for_ever(%object: !own.ref, %other: !borrowed) {
  %copy = own.copy %object : !own.ref
  call @keep(%object) : (!own.ref) -> ()
  call @look(%other) : (!borrowed) -> ()
  ub.unreachable
}

func.func @payload_destroyed_just_after_the_original(%optional: !link) {
  %copy = own.copy %optional : !link
  %payload = own.switch %copy, ^full, ^empty : !link
^full:
  %scope = own.begin_borrow %payload : !own.ref
  call @look(%scope) : (!borrowed) -> ()
  own.end_borrow %scope : !borrowed
  own.destroy %optional : !link
  own.destroy %payload : !own.ref
  return
^empty:
  own.destroy %optional : !link
  return
}
