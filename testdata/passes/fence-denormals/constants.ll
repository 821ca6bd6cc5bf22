; clave: build --passes instcombine,fence-denormals
define i1 @flushed(float %x) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %tiny = fcmp oeq float 0x37A16C2000000000, 0.0
  %unknown = fcmp oeq float %x, 0x37A16C2000000000
  %both = xor i1 %tiny, %unknown
  ret i1 %both
}

define i1 @exact() {
  %tiny = fcmp oeq float 0x37A16C2000000000, 0.0
  ret i1 %tiny
}
