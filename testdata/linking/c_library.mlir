// clave: build --emit llvm -O0 --target wasm32-unknown-unknown
// The C library's `malloc` takes the target's size type, and a private function yields its name.

func.func private @malloc(%number: i32) -> !own.ref {
  %box = own.alloc(%number) : i32
  return %box : !own.ref
}

func.func @buffer(%length: index) -> memref<?xi8> {
  %buffer = memref.alloc(%length) : memref<?xi8>
  return %buffer : memref<?xi8>
}
