//! An incremental optimizer for LLVM IR and MLIR.

fn main() {}
