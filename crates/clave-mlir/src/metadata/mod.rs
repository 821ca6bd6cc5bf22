//! The attributes of the `llvm` dialect, and locations, as LLVM's metadata.
//!
//! The attributes are kept as text for printing. Here they are read as [records](record) and given
//! the [form](clave_ir::node) that the passes and the LLVM writers know.

mod annotations;
mod debug;
mod locations;
mod locator;
mod record;

pub use annotations::attachment;
pub(crate) use annotations::{holds_per_call, is_attachment};
pub use debug::debug_node;
pub use locations::with_lines;
pub(crate) use locations::{debug_locations, source_position};
pub(crate) use locator::ItemLocator;
pub(crate) use record::{Record, Term};
