//! A value's kind, with guaranteed values told apart by what guarantees them.

use clave_ir::{Body, Definition, Value};

use super::links::is_transparent;
use crate::{Kind, OwnOp};

/// The part that a value plays in lifetimes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Role {
    /// It is trivial or unowned, and has no lifetime.
    Untracked,
    /// It is owned.
    Owner,
    /// It opens a borrow scope, or reborrows one.
    Scope,
    /// The caller guarantees it.
    Parameter,
    /// It is valid for as long as the operands that it was made from.
    Projection,
}

impl Role {
    pub(crate) fn of(body: &Body, value: Value) -> Self {
        let is_structured = |op| is_transparent(body, op);
        match (Kind::of(body, value), body.definition(value)) {
            (Kind::Owned, _) => Self::Owner,
            (Kind::Guaranteed, Definition::Result(op)) => {
                let opens_scope =
                    is_structured(op) || OwnOp::of(body, op).is_some_and(OwnOp::opens_scope);
                if opens_scope { Self::Scope } else { Self::Projection }
            }
            (Kind::Guaranteed, Definition::Argument(block, _)) => {
                let owner = body.region_of(block).map(|region| body.region_parent(region));
                if body.is_entry(block) && !owner.is_some_and(is_structured) {
                    Self::Parameter
                } else {
                    Self::Scope
                }
            }
            _ => Self::Untracked,
        }
    }

    /// Whether the value must be ended exactly once.
    pub(crate) fn is_lifetime(self) -> bool {
        matches!(self, Self::Owner | Self::Scope)
    }
}
