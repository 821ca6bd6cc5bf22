//! What callers may know about a function without reading its body.

use clave_ir::Body;

use super::Behavior;
use crate::Environment;

/// The facts about a function that its callers use. It is coarse on purpose: most edits leave it equal, and then no
/// caller is optimized again.
#[derive(Clone, PartialEq, Eq, Hash, Debug, Default)]
pub struct Summary {
    /// What a call of the function does.
    pub behavior: Behavior,
}

impl Summary {
    /// Summarizes a function's body.
    pub fn of(body: &Body, _environment: &dyn Environment) -> Self {
        Self { behavior: Behavior::of_attributes(body.operator(body.root()).attributes) }
    }
}
