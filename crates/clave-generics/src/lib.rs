//! The `gen` dialect: generic functions and types, interfaces and witness tables.
//! `docs/generics.md` describes it.
//!
//! A generic's body is ordinary IR in which some types, constants and callees are terms.
//! [`specialize`] replaces the terms and nothing else, so its result has the handles, and thus the
//! names and lines, of the generic.

mod definition;
mod ops;
mod specialize;
mod syntax;
mod term;

pub use definition::Definition;
pub use ops::{DIALECT, is_resolved_cast};
pub use specialize::{has_terms, specialize};
pub use syntax::{print_term, read_term};
pub use term::is_term;
