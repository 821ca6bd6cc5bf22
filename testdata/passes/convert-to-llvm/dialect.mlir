// clave: build --passes convert-to-llvm,reconcile-unrealized-casts --verify-each
memref.global "private" constant @steps : memref<2xindex> = dense<[1, 2]>

func.func @around_what_stays(%n: index) -> index {
  %steps = memref.get_global @steps : memref<2xindex>
  %step = memref.load %steps[%n] : memref<2xindex>
  %first = "test.mystery"(%step) : (index) -> index
  %second = "test.mystery"(%first) : (index) -> index
  %sum = arith.addi %second, %n : index
  return %sum : index
}

func.func @casts_that_cancel(%n: i32) -> i32 {
  %there = builtin.unrealized_conversion_cast %n : i32 to f64
  %back = builtin.unrealized_conversion_cast %there : f64 to i32
  return %back : i32
}

func.func @atomic(%cell: memref<i32>, %mask: i32) -> i32 {
  %old = memref.atomic_rmw andi %mask, %cell[] : (i32, memref<i32>) -> i32
  return %old : i32
}

func.func @release(%cell: memref<i32>) attributes {llvm.emit_c_interface} {
  memref.dealloc %cell : memref<i32>
  return
}
