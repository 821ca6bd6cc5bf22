//! What an operation needs to [lower](crate::OpDefinition::lower) itself.
//!
//! Operations are lowered first and types last. So a hook finds its operands with the types that
//! the user wrote, and may use each as if it had its [lowered type](lowered_type) already: a value
//! whose type lowers to `ptr` can be loaded from, and an `index` can stand where an `i64` is
//! needed. What a hook creates is lowered in turn, so it may use any operation, structured ones
//! too.
//!
//! ```
//! use clave_ir::lower::Emitter;
//! use clave_ir::{Declarations, Editor, Op, Opcode};
//!
//! fn lower_square(editor: &mut Editor, op: Op, declarations: &dyn Declarations) {
//!     let mut emitter = Emitter::new(editor, op, declarations);
//!     let value = emitter.operands(op)[0];
//!     let square = emitter.binary(Opcode::Mul, value, value);
//!     emitter.replace(&[square]);
//! }
//! ```

mod bridge;
mod buffer;
mod emitter;
mod interface;
mod support;
mod types;

pub use bridge::remove_bridges;
pub use buffer::{Buffer, Descriptor, Parts};
pub use emitter::Emitter;
pub use interface::{c_interface_key, c_signature, c_symbol, c_wrapper};
pub use support::SupportFunction;
pub use types::{TypeLowering, lowered_constant, lowered_signature, lowered_type};
