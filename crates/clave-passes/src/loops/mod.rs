//! The passes that work on loops.

mod form;
mod hints;
mod induction;
mod licm;
mod rotate;
mod unroll;

pub use form::simplify_loops;
pub use induction::widen_counters;
pub use licm::licm;
pub use rotate::rotate_loops;
pub use unroll::unroll_loops;
