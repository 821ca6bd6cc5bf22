//! The dialects and passes that come with clave.
//!
//! This list is all that ties them to a build. They take part through the same interfaces as a
//! dialect from any other crate.

use clave_ir::{Dialect, Dialects};
use clave_passes::{DialectPasses, Pass, table};

static STANDARD: &[&Dialect] = &[
    &clave_lower::BUILT_IN_TYPES,
    &clave_decorations::DIALECT,
    &clave_generics::DIALECT,
    &clave_ownership::DIALECT,
    &clave_tensors::AFFINE,
    &clave_tensors::BUFFERIZATION,
    &clave_tensors::LINALG,
    &clave_tensors::TENSOR,
    &clave_tensors::VECTOR,
];

/// The standard dialects, followed by those of `added` that are not among them.
pub fn with_standard(added: &Dialects) -> Dialects {
    STANDARD.iter().chain(added.all()).copied().fold(Dialects::default(), Dialects::with)
}

/// Every pass that can be asked for by name: the built-in ones, and those of the standard dialects
/// and of `added`.
pub fn named_passes(added: &Dialects) -> Vec<&'static Pass> {
    let mut passes = [table::ALL, clave_lower::passes::ALL].concat();
    for brought in with_standard(added).interfaces::<DialectPasses>() {
        passes.extend(brought.named);
    }
    passes
}
