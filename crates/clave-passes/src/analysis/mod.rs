//! Facts about a body that several passes need.

pub mod alias;
mod behavior;
mod channel;
mod components;
mod effects;
mod evaluate;
mod facts;
mod flow;
mod inference;
mod inline_cost;
mod intrinsic;
mod library;
mod load_constant;
mod loops;
mod memory_effects;
pub mod pointer;
pub(crate) mod simplify;
pub(crate) mod sources;
mod summary;
mod transfer;
mod values;

pub use behavior::{ArgumentSet, Behavior, Facts};
pub use channel::Channel;
pub use components::Components;
pub use effects::{effects, is_duplicable, is_removable_if_unused, is_safe_to_speculate};
pub(crate) use effects::{is_allocation, must_run, own_effects};
pub use evaluate::evaluate;
pub use facts::Fact;
pub use flow::{
    BlockOrder, chosen_way, common_value, constant_of, edges_agree, has_any_opaque_edge,
    has_opaque_edges, has_plain_arguments, is_redirectable, only_op,
};
pub use inference::Inference;
pub use inline_cost::InlineCost;
pub(crate) use inline_cost::{
    CALL_COST, DEEPEST_NESTING, Known, LARGEST_CALLEE, fits_when_folded, is_inlinable,
    is_static_slot, op_cost,
};
pub use intrinsic::Intrinsic;
pub use library::LibraryFunction;
pub use load_constant::{constant_bytes, constant_string, load_constant};
pub use loops::{Loop, Loops};
pub use memory_effects::MemoryEffects;
pub use simplify::simplify;
pub use summary::Summary;
pub use transfer::Transfer;
pub use values::{
    Bits, Comparison, KnownBits, Range, is_non_null, is_poison_only_with, is_well_defined,
    sign_bits,
};
