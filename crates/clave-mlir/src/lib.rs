//! Reads and writes MLIR's textual IR.
