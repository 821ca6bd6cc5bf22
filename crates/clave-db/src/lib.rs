//! Incremental optimization of LLVM IR and MLIR as salsa queries.
