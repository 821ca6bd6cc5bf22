; clave: build --passes simplify-libcalls
define double @powers(double %x) {
  %cube = call double @llvm.powi.f64.i32(double %x, i32 3)
  %inverse = call double @llvm.powi.f64.i32(double %cube, i32 -2)
  %stays = call double @llvm.powi.f64.i32(double %inverse, i32 7)
  ret double %stays
}

declare double @llvm.powi.f64.i32(double, i32)
