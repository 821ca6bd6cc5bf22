//! Analyses and optimization passes for clave's IR.
//!
//! A pass is a plain function on an [`Editor`](clave_ir::Editor). It knows no text format, and sees
//! the rest of its module only through an [`Environment`]. [`table`] lists the passes and the
//! levels that they make up.

mod alone;
pub mod analysis;
pub mod calls;
pub mod combine;
pub mod control;
mod environment;
pub mod loops;
pub mod mem2reg;
pub mod memory;
mod pipeline;
pub mod plan;
pub mod program;
pub mod rewrite;
pub mod rules;
pub mod table;
mod vectorize;

pub use alone::Alone;
pub use environment::Environment;
pub use pipeline::{Anchor, DialectPasses, Level, Order, Pass, Pipeline, Reach, Run};
pub use plan::{Note, Plan, Planner};
