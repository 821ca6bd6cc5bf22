//! Passes on whole modules. Each is a [plan](crate::plan) and a rewrite.

mod global_dce;
mod interprocedural;
mod merge_functions;

pub use global_dce::{GLOBAL_DCE, needed_items};
pub use interprocedural::{
    ARGUMENT_PROMOTION, CONSTANT_ARGUMENTS, DEAD_ARGUMENTS, INTERPROCEDURAL, UNWRITTEN_GLOBALS,
    apply_decisions,
};
pub use merge_functions::{MERGE_FUNCTIONS, use_representatives};
