// clave: check
func.func @escapes(%c: i1) -> i32 {
  cf.cond_br %c, ^then, ^join
^then:
  %one = arith.constant 1 : i32
  cf.br ^join
^join:
  return %one : i32
}

func.func @edge_arguments(%n: i32) {
  cf.br ^next(%n, %n : i32, i32)
^next(%only: i32):
  return
}

func.func @unterminated(%n: i32) {
  %sum = arith.addi %n, %n : i32
}

func.func @after_the_end() {
  return
  return
}

func.func @wrong_yield(%c: i1, %n: i64) {
  %chosen = scf.if %c -> i32 {
    scf.yield %n : i64
  } else {
    scf.yield
  }
  return
}

func.func @return_in_a_region() {
  scf.execute_region {
    func.return
  }
  return
}

func.func @subscripts(%buffer: memref<4x4xf32>, %i: index) {
  %element = memref.load %buffer[%i] : memref<4x4xf32>
  %sized = memref.alloc() : memref<?xf32>
  return
}

func.func @isolated(%n: i32) {
  "builtin.module"() ({
    "test.use"(%n) : (i32) -> ()
  }) : () -> ()
  return
}

func.func @fine_in_a_graph() {
  "test.graph"() ({
    "test.use"(%later) : (i32) -> ()
    %later = "test.make"() : () -> i32
  }) : () -> ()
  return
}
