// clave: opt

// Expressions are simplified as far as MLIR simplifies them, so these two types are one.
func.func @same(%m: memref<4x4xf32, affine_map<(d0, d1) -> (d0 + d1)>>) -> memref<4x4xf32, affine_map<(d0, d1) -> (d1 + d0)>> {
  return %m : memref<4x4xf32, affine_map<(d0, d1) -> (d1 + d0)>>
}

func.func private @rules() attributes {maps = [
  affine_map<(d0, d1, d2)[s0, s1] -> (d1 + d0, s1 + s0, s0 + d0, s0 * d0)>,
  affine_map<(d0, d1, d2)[s0, s1] -> (s1 * s0, d1 * 2 + d0, d1 + d0 * 2, d1 + d2 + d0)>,
  affine_map<(d0, d1, d2)[s0, s1] -> (d2 + (d1 + d0), d0 + (d1 + d2), s0 + d0 * 2, s0 * 2 + d0)>,
  affine_map<(d0, d1, d2)[s0, s1] -> (s0 * 2 + s1, s1 + s0 * 2, s0 + (d0 + d1), s0 * (d0 + d1))>,
  affine_map<(d0, d1, d2)[s0, s1] -> ((s0 + 1) * d0, (s0 + 1) * (d0 + 1), (s0 + 1) + (d0 + 1), (s1 + 1) * s0)>,
  affine_map<(d0, d1, d2)[s0, s1] -> (s1 * (s0 + 1), d0 + d0, d0 * 2 + d0 * 3, d0 - d0)>,
  affine_map<(d0, d1, d2)[s0, s1] -> (d0 + 2 + d1, d1 + 2 + d0, d0 + (d1 + 2), d0 * 2 * s0)>,
  affine_map<(d0, d1, d2)[s0, s1] -> (d0 * 2 + d1 + d0, d0 - (d0 floordiv 4) * 4, d0 - (d0 floordiv s0) * s0, d0 + ((d0 floordiv s0) * s0) * -1)>,
  affine_map<(d0, d1, d2)[s0, s1] -> (d0 + d1 - ((d0 + d1) floordiv 4) * 4, d1 + d0 - (d0 floordiv 4) * 4, (d0 * 8) floordiv 4, (d0 * 8) ceildiv 4)>,
  affine_map<(d0, d1, d2)[s0, s1] -> ((d0 * 8) mod 4, (d0 * 8 + d1) floordiv 4, (d0 * 8 + d1) ceildiv 4, (d0 * 8 + d1) mod 4)>,
  affine_map<(d0, d1, d2)[s0, s1] -> ((d1 + 8) mod 4, (d1 + 8) floordiv 4, (d0 mod 8) mod 4, (d0 mod 4) mod 8)>,
  affine_map<(d0, d1, d2)[s0, s1] -> ((d0 floordiv 2) floordiv 4, (d0 * 8) floordiv -4, d0 floordiv -1, 7 floordiv -2)>,
  affine_map<(d0, d1, d2)[s0, s1] -> (7 ceildiv -2, 7 mod -2, (d0 * 8 * s0) mod 4, ((d0 * 8 + d1 * 4) mod 12) mod 2)>,
  affine_map<(d0, d1, d2)[s0, s1] -> (((d0 * 8 * s0) floordiv 2) mod 4, ((d0 * 8 * s0) ceildiv 2) mod 4, d0 floordiv 2 + d1, -d1 + d0)>,
  affine_map<(d0, d1, d2)[s0, s1] -> (d1 - d0, s0 - d0, d0 * s0 + d0, d0 mod 0)>
]}
