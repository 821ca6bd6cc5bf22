; clave: build --passes tail-recursion
; The hook must see every entry.
define void @count_down(i32 %n) "instrument-function-entry"="__cyg_profile_func_enter" {
entry:
  %is_done = icmp eq i32 %n, 0
  br i1 %is_done, label %done, label %again

again:
  %fewer = sub i32 %n, 1
  call void @count_down(i32 %fewer)
  ret void

done:
  ret void
}
