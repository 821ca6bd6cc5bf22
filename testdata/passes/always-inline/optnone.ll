; clave: build --passes always-inline
define available_externally i32 @answer() alwaysinline {
  ret i32 42
}

define i32 @unoptimized_callers_get_it_too() noinline optnone {
  %result = call i32 @answer()
  ret i32 %result
}
