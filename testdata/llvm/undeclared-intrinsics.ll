; clave: build --passes mem2reg

; One name under two types has no declaration that suits both.
define double @two_types(float %single, double %double) {
  %slot = alloca float
  %first = call float @llvm.atan(float %single)
  %second = call double @llvm.atan(double %double)
  ret double %second
}

define float @one_type(float %single) {
  %slot = alloca float
  %sine = call float @llvm.sin.f32(float %single)
  %cosine = call float @llvm.cos(float %sine)
  ret float %cosine
}

; No pass touches this function, and its call counts all the same.
define double @untouched(double %double) noinline optnone {
  %cosine = call double @llvm.cos(double %double)
  ret double %cosine
}
