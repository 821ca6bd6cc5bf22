// clave: build -O0
func.func @integers(%a: i32, %b: i32, %v: vector<4xi32>, %t: tensor<?xi32>) {
  %0 = arith.addi %a, %b overflow<nuw, nsw> : i32
  %1 = arith.subi %v, %v overflow<none> : vector<4xi32>
  %2 = arith.muli %t, %t {my.note} : tensor<?xi32>
  %3 = arith.divsi %a, %b exact : i32
  %4 = arith.ceildivui %a, %b : i32
  %sum, %carry = arith.addui_extended %a, %b : i32, i1
  %wide:2 = arith.mulsi_extended %v, %v : vector<4xi32>
  %5 = arith.cmpi ult, %wide#0, %wide#1 : vector<4xi32>
  %6 = arith.select %5, %v, %1 : vector<4xi1>, vector<4xi32>
  %7 = arith.select %carry, %t, %2 : tensor<?xi32>
  %8 = arith.trunci %a overflow<nsw> : i32 to i8
  %9 = arith.index_castui %t : tensor<?xi32> to tensor<?xindex>
  %10 = math.ctlz %a : i32
  %11 = math.ipowi %a, %b : i32
  return
}

func.func @floats(%x: f32, %n: i32, %scale: f8E8M0FNU) {
  %0 = arith.addf %x, %x fastmath<fast> : f32
  %1 = arith.negf %x fastmath<nnan, ninf> : f32
  %2 = arith.cmpf uno, %x, %x : f32
  %3 = arith.extf %x fastmath<none> : f32 to f64
  %4 = arith.truncf %x toward_zero : f32 to bf16
  %5 = arith.scaling_truncf %x, %scale upward : f32, f8E8M0FNU to f4E2M1FN
  %6 = arith.bitcast %x : f32 to i32
  %7 = math.clampf %x to [%0, %1] : f32
  %8 = math.fpowi %x, %n : f32, i32
  %sin, %cos = math.sincos %x fastmath<afn> : f32
  %9 = math.isnan %x {fastmath = #arith.fastmath<nsz>} : f32
  %10 = math.fma %x, %x, %x : f32
  return
}

func.func @indices(%i: index, %signed: si8) {
  %0 = index.constant -3
  %1 = index.bool.constant true
  %2 = index.ceildivs %i, %0
  %3 = index.cmp sge(%i, %2)
  %4 = index.casts %i : index to i16
  %5 = index.castu %signed : si8 to index
  %6 = index.sizeof
  return
}

// A hexadecimal float holds the bits of its own type.
func.func @constants() {
  %0 = arith.constant 255 : i8
  %1 = arith.constant 0xFFFFFFFFFFFFFFFFF : i128
  %2 = arith.constant false
  %3 = arith.constant 0x3F800000 : f32
  %4 = arith.constant 0x7E01 : f16
  %5 = arith.constant 0.1 : f64
  %6 = arith.constant 0.30000000000000004
  %7 = arith.constant -0.0 : bf16
  %8 = arith.constant 1.5 : f8E5M2
  %9 = arith.constant {my.note} dense<7> : vector<4xi32>
  %10 = arith.constant dense<"0x0100000002000000"> : vector<2xi32>
  %11 = arith.constant dense<[[1.0], [2.0]]> : tensor<2x1xf32>
  %12 = ub.poison : vector<2xf32>
  ub.unreachable
}
