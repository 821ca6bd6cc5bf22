// clave: check
func.func @public_declaration(i32)

func.func private @callee(i32)

func.func @wrong_call(%x: f32) {
  call @callee(%x) : (f32) -> ()
  call @absent() : () -> ()
  return
}

func.func @wrong_type(%x: i64) {
  %0 = arith.addi %x, %x : i32
  return
}

func.func @wrong_class(%x: f32) {
  %0 = arith.addi %x, %x : f32
  return
}

func.func @wrong_property(%x: i32) {
  %0 = "arith.cmpi"(%x, %x) <{predicate = 10}> : (i32, i32) -> i1
  return
}

func.func @wrong_view(%m: memref<8xf32>) {
  %0 = memref.subview %m[6] [4] [1] : memref<8xf32> to memref<4xf32, strided<[1], offset: 6>>
  return
}

func.func @may_be_undefined(%c: i1) -> i32 {
  cf.cond_br %c, ^then, ^join
^then:
  %x = arith.constant 1 : i32
  cf.br ^join
^join:
  return %x : i32
}
