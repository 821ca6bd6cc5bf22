// clave: opt --split-input-file --verify-diagnostics

// expected-error@+1 {{never happens}}
func.func private @fine()

// -----

func.func @unexpected() -> i32 {
  return %missing : i32
}
