; clave: build --passes sroa
; The lanes that are read are defined, and the others are poison.
define <2 x i32> @low_half(i32 %x) {
  %slot = alloca <4 x i32>
  %one = insertelement <4 x i32> poison, i32 %x, i32 0
  %two = insertelement <4 x i32> %one, i32 %x, i32 1
  store <4 x i32> %two, ptr %slot
  %half = load <2 x i32>, ptr %slot
  ret <2 x i32> %half
}
