//! The `deco` dialect: the built-in kinds of decoration. `docs/decorations.md` describes them.
//!
//! A kind is one row of the table in `kinds.rs`. Cloning, erasing, printing and storing need no
//! code for it.

mod hints;
mod kind;
mod kinds;
mod targets;

pub use kinds::DIALECT;
pub use targets::{Fit, Target, depends_on_target, target_patterns};
