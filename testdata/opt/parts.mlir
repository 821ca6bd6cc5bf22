// clave: opt --split-input-file --verify-diagnostics --pass-pipeline=builtin.module(func.func(canonicalize{top-down=true},cse))

func.func @folds() -> i32 {
  %one = arith.constant 1 : i32 loc("source":1:2)
  %two = arith.addi %one, %one : i32
  return %two : i32
}

// -----

func.func @expected(%x: i32) -> i64 { // expected-note {{defined as}}
  // expected-error-re@below {{`%x` has the type {{.*}}i32}}
  return %x : i64
}
