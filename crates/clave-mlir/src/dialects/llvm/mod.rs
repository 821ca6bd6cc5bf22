//! The core of the `llvm` dialect. Its constants and branches stand with those of the other
//! dialects.

mod arithmetic;
mod intrinsics;
mod memory;
mod symbols;

pub(super) use arithmetic::ROWS as ARITHMETIC_ROWS;
pub(super) use intrinsics::ROWS as INTRINSIC_ROWS;
pub(super) use memory::ROWS as MEMORY_ROWS;
pub(super) use symbols::ROWS as SYMBOL_ROWS;

use crate::syntax::{Home, Property, Takes};

const FAST_MATH: Property = super::arith::fast_math("fastmathFlags", "#llvm.fastmath<");

/// A property that is carried along, and that the passes may ignore.
const fn kept(name: &'static str) -> Property {
    Property::optional(name, Takes::Any)
}

/// A promise that would not survive copying or moving the operation.
const fn fragile(name: &'static str) -> Property {
    kept(name).kept_in(Home::Veto)
}
