//! What an operation needs to [lower](crate::OpDefinition::lower) itself.
//!
//! Operations are lowered first and types last. So a hook finds its operands with the types that
//! the user wrote, and may use each as if it had its [lowered type](lowered_type) already: a value
//! whose type lowers to `ptr` can be loaded from. An `index` is as wide as the target's
//! [offsets](index_type). What a hook creates is lowered in turn, so it may use any operation,
//! structured ones too, and so is an item that it [adds](crate::Editor::add_item). A hook that has
//! to leave its operation [says why](Emitter::refuse).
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
mod calls;
mod control;
mod description;
mod emitter;
mod refusal;
mod types;

pub use bridge::remove_bridges;
pub use buffer::{Buffer, Descriptor, Parts};
pub use control::Nest;
pub use description::{DebugRequest, Described, SourcePosition};
pub use emitter::Emitter;
pub use refusal::refusal;
pub use types::{TypeLowering, index_type, lowered_constant, lowered_signature, lowered_type};

/// The [interface](crate::Dialect::interfaces) by which a dialect changes each item as a whole
/// before any operation is lowered, as bufferization does. Dialects take turns in their order.
pub struct Preparation(pub fn(&mut crate::Editor, &dyn crate::Declarations));
