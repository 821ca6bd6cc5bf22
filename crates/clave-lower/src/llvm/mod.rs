//! Lowers what the `llvm` dialect holds in another form than LLVM IR.

pub(crate) mod initializers;
pub(crate) mod intrinsics;
