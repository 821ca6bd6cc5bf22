//! Facts about a body that several passes need.

pub mod alias;
mod behavior;
mod effects;
mod intrinsic;
mod library;
mod memory_effects;
pub mod pointer;
mod summary;
mod transfer;

pub use behavior::{ArgumentSet, Behavior, Facts};
pub use effects::{effects, is_duplicable, is_removable_if_unused, is_safe_to_speculate};
pub use intrinsic::Intrinsic;
pub use library::LibraryFunction;
pub use memory_effects::MemoryEffects;
pub use summary::Summary;
pub use transfer::Transfer;
