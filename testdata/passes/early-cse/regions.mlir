// clave: build --passes cse

func.func @structured(%a: i32, %c: i1, %m: memref<4xi32>, %i: index) -> (i32, i32, i32) {
  %x = arith.muli %a, %a : i32
  %before = memref.load %m[%i] : memref<4xi32>
  %r = scf.if %c -> i32 {
    %y = arith.muli %a, %a : i32
    %same = memref.load %m[%i] : memref<4xi32>
    %z = arith.addi %y, %same : i32
    scf.yield %z : i32
  } else {
    scf.yield %x : i32
  }
  %not_from_the_region = arith.addi %x, %before : i32
  scf.for %j = %i to %i step %i {
    %changing = memref.load %m[%i] : memref<4xi32>
    %next = arith.addi %changing, %x : i32
    memref.store %next, %m[%j] : memref<4xi32>
  }
  %after = memref.load %m[%i] : memref<4xi32>
  return %r, %not_from_the_region, %after : i32, i32, i32
}

func.func @unknown_region(%a: i32) -> i32 {
  %x = arith.muli %a, %a : i32
  "other.launch"() ({
    %y = arith.muli %a, %a : i32
    "other.finish"(%y) : (i32) -> ()
  }) : () -> ()
  return %x : i32
}
