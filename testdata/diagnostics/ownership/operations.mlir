// clave: check

!borrowed = !own.guaranteed<!own.ref>
!link = !own.optional<!own.ref>
!pair = !own.tuple<!own.ref, i64>
!slot = !own.address<!own.ref>

func.func private @keep(!own.ref)
func.func private @look(!borrowed)

func.func @payload_of_nothing(%optional: !own.optional<i64>) -> i64 {
  %number = own.switch %optional, ^full, ^empty : !own.optional<i64>
^full:
  return %number : i64
^empty:
  return %number : i64
}

func.func @payload_of_nothing_repaired(%optional: !own.optional<i64>) -> i64 {
  %number = own.switch %optional, ^full, ^empty : !own.optional<i64>
^full:
  return %number : i64
^empty:
  ub.unreachable
}

func.func @immutable(%object: !borrowed, %number: i64) {
  %address = own.field immutable %object[1] of !pair : !borrowed
  own.store %number, %address : i64, !own.address<i64>
  return
}

func.func @immutable_repaired(%object: !borrowed, %number: i64) {
  %address = own.field %object[1] of !pair : !borrowed
  own.store %number, %address : i64, !own.address<i64>
  return
}

func.func @destructor() -> !own.ref {
  %object = own.alloc() destructor @keep
  return %object : !own.ref
}

func.func @destructor_repaired() -> !own.ref {
  %object = own.alloc() destructor @look
  return %object : !own.ref
}

func.func @index(%object: !borrowed) {
  %address = own.field %object[2] of !pair : !borrowed
  call @look(%object) : (!borrowed) -> ()
  return
}

func.func @index_repaired(%object: !borrowed) {
  %address = own.field %object[1] of !pair : !borrowed
  call @look(%object) : (!borrowed) -> ()
  return
}

func.func @plain_load(%address: !slot) {
  %object = own.load %address : !slot
  call @keep(%object) : (!own.ref) -> ()
  return
}

func.func @plain_load_repaired(%address: !slot) {
  %object = own.load_copy %address : !slot
  call @keep(%object) : (!own.ref) -> ()
  return
}

func.func @result_kind(%object: !borrowed) -> !link {
  %result = own.some %object : !borrowed -> !link
  return %result : !link
}

func.func @result_kind_repaired(%object: !borrowed) -> !link {
  %optional = own.some %object : !borrowed
  %result = own.copy %optional : !own.guaranteed<!link>
  return %result : !link
}
