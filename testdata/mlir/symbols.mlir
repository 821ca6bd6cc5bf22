// clave: build --passes inline,symbol-dce
// Only `@unused` goes, and no call is given the outer `@f` where the name may mean another function.
func.func private @unused() { return }
func.func private @in_attribute() { return }
func.func private @in_type() { return }
func.func private @f() { return }

"my.op"() {callee = #my.attr<[@in_attribute]>, type = !my.type<@in_type>} : () -> ()

module @nested {
  func.func private @f()
  func.func @g() {
    call @f() : () -> ()
    return
  }
}

"gpu.module"() <{sym_name = "foreign"}> ({
  func.func private @f()
  func.func @g() {
    call @f() : () -> ()
    return
  }
}) : () -> ()
