//! What callers may know about a function without reading its body.

use clave_ir::{Body, Frame};

use super::{Behavior, Inference, InlineCost};
use crate::Environment;

/// The facts about a function that its callers use. It is coarse on purpose: most edits leave it
/// equal, and then no caller is optimized again.
///
/// Its hash keys the disk cache, so it holds no interned handle.
#[derive(Clone, PartialEq, Eq, Hash, Debug, Default)]
pub struct Summary {
    /// What the body shows a call to do. It says nothing unless the definition is exact.
    pub behavior: Behavior,
    /// What inlining the function costs, unless that is impossible or out of the question.
    pub inlining: Option<InlineCost>,
}

impl Summary {
    /// Summarizes a function's body, into which `frames` were inlined by the last stage.
    pub fn of(body: &Body, frames: &[Frame], environment: &dyn Environment) -> Self {
        Self {
            behavior: Inference::of(body, environment)
                .map_or(Behavior::UNKNOWN, |inference| inference.behavior),
            inlining: InlineCost::of(body, frames, environment),
        }
    }
}
