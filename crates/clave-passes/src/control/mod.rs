//! The passes on control flow and dead code.

mod adce;
mod correlated;
mod dce;
mod jump_threading;
mod sccp;
mod simplifycfg;

pub use adce::adce;
pub use correlated::propagate_conditions;
pub use dce::dce;
pub use jump_threading::thread_jumps;
pub use sccp::sccp;
pub use simplifycfg::simplify_cfg;
