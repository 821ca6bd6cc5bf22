// clave: build -O0 --emit llvm --verify-each
llvm.func @memory(%source: !llvm.ptr, %length: i64, %byte: i8, ...) {
  %stack = llvm.intr.stacksave : !llvm.ptr
  %slot = llvm.alloca %length x i8 : (i64) -> !llvm.ptr
  llvm.intr.lifetime.start %slot : !llvm.ptr
  "llvm.intr.memcpy"(%slot, %source, %length) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  "llvm.intr.memset"(%slot, %byte, %length) <{isVolatile = true}> : (!llvm.ptr, i8, i64) -> ()
  llvm.intr.vastart %source : !llvm.ptr
  llvm.intr.vacopy %source to %slot : !llvm.ptr, !llvm.ptr
  llvm.intr.vaend %source : !llvm.ptr
  llvm.intr.lifetime.end %slot : !llvm.ptr
  llvm.intr.stackrestore %stack : !llvm.ptr
  llvm.intr.trap
  llvm.unreachable
}

llvm.func @numbers(%n: i32, %x: f32, %lanes: vector<4xi32>) -> !llvm.struct<(i32, i1)> {
  %sum = "llvm.intr.vector.reduce.add"(%lanes) : (vector<4xi32>) -> i32
  %clamped = llvm.intr.usub.sat(%sum, %n) : (i32, i32) -> i32
  %power = llvm.intr.powi(%x, %clamped) : (f32, i32) -> f32
  %rounded = llvm.intr.lround(%power) : (f32) -> i32
  %likely = llvm.intr.expect %rounded, %n : i32
  %checked = "llvm.intr.sadd.with.overflow"(%likely, %n) : (i32, i32) -> !llvm.struct<(i32, i1)>
  llvm.return %checked : !llvm.struct<(i32, i1)>
}
