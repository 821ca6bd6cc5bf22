; clave: check

define i32 @no_break_space() {
  ret i32 0
}

define i32 @zero_width_space() {
  %sum​ = add i32 1, 2
  ret i32 %sum
}

@total = global i32 0
