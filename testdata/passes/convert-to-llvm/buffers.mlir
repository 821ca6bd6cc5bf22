// clave: build -O0 --emit llvm --verify-each
memref.global "private" constant @primes : memref<2x2xi32> = dense<[[2, 3], [5, 7]]>

func.func private @written_in_c(memref<i32>) -> memref<i32> attributes {llvm.emit_c_interface}

func.func @called_from_c(%buffer: memref<?xi32>, %i: index) -> i32 attributes {llvm.emit_c_interface} {
  %element = memref.load %buffer[%i] : memref<?xi32>
  return %element : i32
}

func.func @column(%n: index, %i: index) -> i32 {
  %primes = memref.get_global @primes : memref<2x2xi32>
  %column = memref.subview %primes[0, %i] [2, 1] [1, 1] : memref<2x2xi32> to memref<2xi32, strided<[2], offset: ?>>
  %heap = memref.alloc() {alignment = 64} : memref<2xi32>
  memref.copy %column, %heap : memref<2xi32, strided<[2], offset: ?>> to memref<2xi32>
  %any = memref.cast %heap : memref<2xi32> to memref<?xi32>
  %element = call @called_from_c(%any, %i) : (memref<?xi32>, index) -> i32
  memref.dealloc %heap : memref<2xi32>
  return %element : i32
}

func.func @unranked(%buffer: memref<i32>) -> memref<*xi32> {
  %any = memref.cast %buffer : memref<i32> to memref<*xi32>
  return %any : memref<*xi32>
}
