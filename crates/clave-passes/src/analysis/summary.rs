//! What callers may know about a function without reading its body.

use clave_ir::Body;

use crate::Environment;

/// The facts about a function that its callers use. It is coarse on purpose: most edits leave it equal, and then no
/// caller is optimized again.
#[derive(Clone, PartialEq, Eq, Hash, Debug, Default)]
pub struct Summary {}

impl Summary {
    /// Summarizes a function's body.
    pub fn of(_body: &Body, _environment: &dyn Environment) -> Self {
        Self {}
    }
}
