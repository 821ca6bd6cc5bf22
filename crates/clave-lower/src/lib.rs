//! Lowers MLIR's operations and types to LLVM's.
//!
//! This crate has the lowering [`passes`], and the lowering of every operation that `clave-mlir`
//! defines. Another dialect lowers its own in
//! [`OpDefinition::lower`](clave_ir::OpDefinition::lower) with the tools of [`clave_ir::lower`],
//! and needs nothing from here.
//!
//! | Step | Like | Leaves |
//! |---|---|---|
//! | `convert` | `mlir-opt --convert-to-llvm` | The `llvm` dialect, which can still be written as MLIR |
//! | `translate` | `mlir-translate --mlir-to-llvmir` | What LLVM IR can express |

mod adoption;
mod arith;
mod c_interface;
mod casts;
mod constants;
mod control;
mod convert;
mod functions;
mod legalize;
mod locations;
mod math;
mod memref;
mod modules;
mod narrow_index;
pub mod passes;
mod query;
mod runtime;
mod structured;
mod table;
mod translate;
mod types;
mod vectors;

pub use adoption::adopt_made_items;
pub use passes::{end_of_lowering, settled, with_lowering};
pub use types::BUILT_IN_TYPES;
