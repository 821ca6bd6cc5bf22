// clave: build -O2 --emit llvm --verify-each
llvm.func internal @halved(%n: i64) -> i64 attributes {always_inline} {
  %two = arith.constant 2 : i64
  %half = arith.ceildivui %n, %two : i64
  llvm.return %half : i64
}

llvm.func @unoptimized(%n: i64) -> i64 attributes {no_inline, optimize_none} {
  %half = llvm.call @halved(%n) : (i64) -> i64
  llvm.return %half : i64
}
