//! What can be told about a value from the few operations that compute it.
//!
//! A fact holds whenever the value is not poison. Each search stops at a small depth.

mod bits;
mod comparison;
mod known_bits;
mod non_null;
mod poison;
mod range;

pub use bits::Bits;
use clave_ir::{Attr, Body, Name};
use clave_ir::{Value, key};
pub use comparison::Comparison;
pub use known_bits::{KnownBits, sign_bits};
pub use non_null::is_non_null;
pub use poison::{is_poison_only_with, is_well_defined};
pub use range::Range;

use super::pointer::parameter_index;

/// What is promised of a parameter or a call's result under `attribute`, or of any result under
/// `metadata`.
fn promise(body: &Body, value: Value, attribute: Name, metadata: Name) -> Option<Attr> {
    match body.defining_op(value) {
        Some(op) if body.results(op).len() != 1 => None,
        Some(op) => {
            let attributes = body.operator(op).attributes;
            let of_result = || {
                attributes.get(key::RESULT_ATTRIBUTES)?.items().first()?.entries().get(attribute)
            };
            attributes.get(metadata).or_else(of_result)
        }
        None => body
            .operator(body.root())
            .attributes
            .of_argument(parameter_index(body, value)?)
            .get(attribute),
    }
}
