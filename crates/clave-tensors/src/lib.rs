//! MLIR's `linalg`, `vector`, `affine`, `tensor` and `bufferization` dialects.
//!
//! Each has a folder, whose `mod.rs` is the table of its operations. Beside it stand the custom
//! forms that no format describes (`syntax.rs`), the verifier's `rules.rs`, the `folds.rs` and the
//! lowering. `docs/tensors.md` says what is supported.

mod affine;
mod bufferization;
mod combining;
mod emit;
mod inspect;
mod linalg;
mod operation;
mod passes;
mod tensor;
mod vector;

pub use affine::DIALECT as AFFINE;
pub use bufferization::DIALECT as BUFFERIZATION;
pub use linalg::DIALECT as LINALG;
pub use tensor::DIALECT as TENSOR;
pub use vector::DIALECT as VECTOR;
