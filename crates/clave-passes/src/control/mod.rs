//! The passes on control flow and dead code.

mod adce;
mod common_code;
mod correlated;
mod dce;
mod jump_threading;
mod lookup;
mod sccp;
mod simplifycfg;

pub use adce::adce;
pub use common_code::merge_common_code;
pub use correlated::propagate_conditions;
pub use dce::dce;
pub use jump_threading::thread_jumps;
pub use lookup::switches_to_lookups;
pub use sccp::sccp;
pub use simplifycfg::simplify_cfg;
