//! Passes on whole modules. Each is a [plan](crate::plan) and a rewrite.

mod global_dce;

pub use global_dce::{GLOBAL_DCE, needed_items};
