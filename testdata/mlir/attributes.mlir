// clave: build -O0
#map = affine_map<(i, j)[n] -> (i * 2 + n, -j floordiv 4)>
#inner = #my.attr<"a > b", [1, 2]>
#outer = #my.attr<of = #inner, calls = @"odd name">
!handle = !my.handle<(i32) -> !my.other>
#list = [1, 2.5, unit]

func.func private @"odd name"()

"my.types"() {
  scalars = [i0, si7, ui64, i9000000, tf32, f80, none, index, complex<f16>, tuple<>, tuple<i1, tuple<f32>>],
  shaped = [vector<f32>, vector<2x[4]xi1>, vector<[8]xf16>, tensor<*xi8>, tensor<0x?xf32, "encoding">],
  memrefs = [memref<*xf32, 2>, memref<2x2xf32, #map, "shared">, memref<?xmemref<i8>, strided<[-1], offset: 3>>],
  others = [() -> (() -> i1), !handle, !my<"quoted">, !llvm.func<void (ptr)>, !llvm.target<"a", i32, 1>]
} : () -> ()

"my.attributes"() <{"$quoted name" = "tab\t\"quote\" é", nested = {b, a = #list}}> {
  "$linkage" = 3 : ui2,
  arrays = [array<i1: true, false>, array<i8: -1, 255>, array<f32: 1.5>, array<i64>],
  dense = [dense<[(1,2),
                  (3,4)]> : tensor<2xcomplex<i8>>, dense<> : tensor<0xf32>, dense<"text"> : tensor<2x!handle>],
  sparse = sparse<[[0]], [1.0]> : tensor<4xf32>,
  blob = dense_resource<weights> : tensor<1xi32>,
  set = affine_set<(d)[s] : (d - s >= 0, d == 1)>,
  symbols = [@"odd name", @outside::@inside],
  others = [#outer, distinct[7]<1 : i8>, "typed" : !handle, #my.number<1> : i32, loc("file":1:2)]
} : () -> ()

{-#
  dialect_resources: { builtin: { weights: "0x0400000001000000" } },
  external_resources: { tool: { enabled: true, note: "text" } }
#-}
