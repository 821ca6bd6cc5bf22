; clave: build --passes always-inline,globaldce
declare void @use(i1)

define internal i32 @ordinary(double %x) alwaysinline {
  %sum = fadd double %x, 1.0
  %less = fcmp olt double %sum, 2.0
  call void @use(i1 %less)
  %whole = fptosi double %sum to i32
  ret i32 %whole
}

define i32 @strict(double %x) strictfp sanitize_address {
  %result = call i32 @ordinary(double %x) strictfp
  ret i32 %result
}
