//! The passes that remove loads, stores, copies and stack slots, and value numbering, on which load
//! elimination rides.

mod bits;
pub(crate) mod bytewise;
mod cache;
mod dse;
mod emit;
mod loads;
mod memcpyopt;
mod numbering;
mod private;
mod sources;
mod sroa;

pub use dse::dse;
pub use memcpyopt::memcpyopt;
pub use numbering::{early_cse, gvn};
pub use sroa::sroa;
