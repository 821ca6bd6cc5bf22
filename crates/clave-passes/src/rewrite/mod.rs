//! Changes that several passes make, each of which leaves the body valid.

mod arguments;
mod branches;
mod calls;
mod dead;
mod debug;
mod promises;
mod ssa;
mod table;

pub use arguments::{remove_trivial_arguments, simplify_arguments};
pub use branches::{
    fold_constant_terminator, fold_to_jump, invoke_to_call, make_unreachable,
    merge_into_predecessor, order_reachable_blocks, remove_unreachable_blocks, replace_with_jump,
};
pub use calls::{create_call, mangled};
pub use dead::{erase_if_dead, erase_if_unused, erase_with_operands, is_trivially_dead};
pub use debug::salvage_debug_values;
pub use promises::without_promises;
pub use ssa::SsaUpdater;
pub use table::add_table;
