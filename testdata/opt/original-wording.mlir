// clave: opt --split-input-file --verify-diagnostics
func.func @undefined() -> i32 {
  // expected-error @+1 {{use of undeclared SSA value name}}
  return %missing : i32
}

// -----

func.func @too_early() {
  // expected-error @+1 {{operand #0 does not dominate this use}}
  "test.use"(%later) : (i32) -> ()
  // expected-note @+1 {{operand defined here (op in the same block)}}
  %later = "test.make"() : () -> i32
  return
}
