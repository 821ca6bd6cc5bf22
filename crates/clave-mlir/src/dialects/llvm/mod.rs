//! The `llvm` dialect. Its constants and branches stand with those of the other dialects.

/// These properties, and those that are only carried along.
macro_rules! properties {
    ($($property:expr),*; $($name:literal)*) => { &[$($property,)* $(kept($name)),*] };
}

mod arithmetic;
mod calls;
mod intrinsics;
mod memory;
mod module;
mod symbols;
mod vectors;

pub(super) use arithmetic::ROWS as ARITHMETIC_ROWS;
pub(super) use calls::ROWS as CALL_ROWS;
pub(super) use intrinsics::ROWS as INTRINSIC_ROWS;
pub(super) use memory::ROWS as MEMORY_ROWS;
pub(super) use module::ROWS as MODULE_ROWS;
pub(crate) use module::SELECTIONS;
pub(super) use symbols::ROWS as SYMBOL_ROWS;
pub(super) use vectors::ROWS as VECTOR_ROWS;

use crate::syntax::{Home, Property, Takes};

const FAST_MATH: Property = super::arith::fast_math("fastmathFlags", "#llvm.fastmath<");

/// A property that is carried along, and that the passes may ignore.
const fn kept(name: &'static str) -> Property {
    Property::optional(name, Takes::Any)
}

/// A property that a built-in opcode cannot have.
const fn fragile(name: &'static str) -> Property {
    kept(name).kept_in(Home::Veto)
}
