// clave: check

func.func private @keep(!own.ref)

func.func @copied_late(%object: !own.ref) -> !own.ref {
  call @keep(%object) : (!own.ref) -> ()
  %copy = own.copy %object : !own.ref
  return %copy : !own.ref
}

func.func @copied_late_repaired(%object: !own.ref) -> !own.ref {
  %copy = own.copy %object : !own.ref
  call @keep(%object) : (!own.ref) -> ()
  return %copy : !own.ref
}
