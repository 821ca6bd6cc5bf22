// clave: build --passes mem2reg

func.func @if_without_else(%which: i1, %first: i32, %second: i32) -> i32 {
  %x = memref.alloca() : memref<i32>
  memref.store %first, %x[] : memref<i32>
  scf.if %which {
    memref.store %second, %x[] : memref<i32>
  }
  %result = memref.load %x[] : memref<i32>
  return %result : i32
}

func.func @sum(%low: index, %high: index, %step: index, %item: i32) -> i32 {
  %zero = arith.constant 0 : index
  %total = memref.alloca() : memref<1xi32>
  memref.store %item, %total[%zero] : memref<1xi32>
  scf.for %i = %low to %high step %step {
    %old = memref.load %total[%zero] : memref<1xi32>
    %new = arith.addi %old, %item : i32
    memref.store %new, %total[%zero] : memref<1xi32>
  }
  %result = memref.load %total[%zero] : memref<1xi32>
  return %result : i32
}

func.func @double_until(%start: i32, %limit: i32) -> i32 {
  %x = memref.alloca() : memref<i32>
  memref.store %start, %x[] : memref<i32>
  scf.while : () -> () {
    %now = memref.load %x[] : memref<i32>
    %more = arith.cmpi slt, %now, %limit : i32
    scf.condition(%more)
  } do {
    %old = memref.load %x[] : memref<i32>
    %new = arith.addi %old, %old : i32
    memref.store %new, %x[] : memref<i32>
    scf.yield
  }
  %result = memref.load %x[] : memref<i32>
  return %result : i32
}

func.func @region_sees_only_earlier_stores(%which: i1, %first: i32, %second: i32) -> i32 {
  %x = memref.alloca() : memref<i32>
  memref.store %first, %x[] : memref<i32>
  %result = scf.if %which -> i32 {
    %seen = memref.load %x[] : memref<i32>
    scf.yield %seen : i32
  } else {
    scf.yield %second : i32
  }
  memref.store %second, %x[] : memref<i32>
  return %result : i32
}

func.func @unknown_region_keeps_the_slot(%value: i32) -> i32 {
  %x = memref.alloca() : memref<i32>
  "other.later"() ({
    memref.store %value, %x[] : memref<i32>
    "other.end"() : () -> ()
  }) : () -> ()
  %result = memref.load %x[] : memref<i32>
  return %result : i32
}

llvm.func @llvm_slot(%value: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %x = llvm.alloca %one x i32 : (i64) -> !llvm.ptr
  llvm.store %value, %x : i32, !llvm.ptr
  %result = llvm.load %x : !llvm.ptr -> i32
  llvm.return %result : i32
}
