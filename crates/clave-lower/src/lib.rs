//! Lowers MLIR's operations and types to LLVM's.
//!
//! This crate has the lowering passes, and the lowering of every operation that `clave-mlir`
//! defines. Another dialect lowers its own in
//! [`OpDefinition::lower`](clave_ir::OpDefinition::lower) with the tools of [`clave_ir::lower`],
//! and needs nothing from here.

mod arith;
mod casts;
mod control;
mod convert;
mod functions;
mod legalize;
mod llvm;
mod math;
mod memref;
pub mod passes;
mod structured;
mod table;

pub use passes::{lowers, settled, with_lowering};
pub use table::BUILT_IN_TYPES;
