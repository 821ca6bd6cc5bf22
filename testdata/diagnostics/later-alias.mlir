// clave: check
// A faulty alias does not keep the ones after it from being suggested.
#first = [#nowhere]
#identity = affine_map<(d0) -> (d0)>

func.func private @f(memref<4xf32, #identiy>)
