//! Facts about a body that several passes need.

pub mod alias;
mod behavior;
mod channel;
mod effects;
mod flow;
mod intrinsic;
mod library;
mod load_constant;
mod memory_effects;
pub mod pointer;
pub(crate) mod simplify;
mod summary;
mod transfer;
mod values;

pub use behavior::{ArgumentSet, Behavior, Facts};
pub use channel::Channel;
pub use effects::{effects, is_duplicable, is_removable_if_unused, is_safe_to_speculate};
pub use flow::{BlockOrder, chosen_way, constant_of, edges_agree, has_opaque_edges, has_plain_arguments, only_op};
pub use intrinsic::Intrinsic;
pub use library::LibraryFunction;
pub use load_constant::load_constant;
pub use memory_effects::MemoryEffects;
pub use simplify::simplify;
pub use summary::Summary;
pub use transfer::Transfer;
pub use values::{Bits, Comparison, KnownBits, Range, is_non_null, is_poison_only_with, is_well_defined, sign_bits};
