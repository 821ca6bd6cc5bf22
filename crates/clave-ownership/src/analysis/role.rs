//! A value's kind, with guaranteed values told apart by what guarantees them.

use clave_ir::{Body, Definition, Value};
use rustc_hash::FxHashMap;

use super::links::{is_transparent, links};
use crate::types::is_address;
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
    /// It is valid for as long as the values that it was made or forwarded from.
    Projection,
}

impl Role {
    /// The role of `value`, unless it is one of the [`forwarding_receivers`].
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

/// The guaranteed block arguments and results of regions that open no scope: nothing ends them, and
/// they receive only parameters, projections and one another.
pub(super) fn forwarding_receivers(body: &Body) -> impl Iterator<Item = Value> {
    let mut pairs = Vec::new();
    let mut scopes = Vec::new();
    for op in body.all_ops() {
        if OwnOp::of(body, op) == Some(OwnOp::EndBorrow) {
            scopes.extend(body.operands(op));
        }
        for link in links(body, op) {
            let handed = link.arguments.iter().copied().zip(link.target.receivers(body));
            pairs.extend(handed.filter(|&(_, receiver)| Role::of(body, receiver) == Role::Scope));
        }
    }
    // Each receiver that may yet forward, with the receivers that it is passed to.
    let mut candidates: FxHashMap<Value, Vec<Value>> =
        pairs.iter().map(|&(_, receiver)| (receiver, Vec::new())).collect();
    for (argument, receiver) in pairs {
        match candidates.get_mut(&argument) {
            Some(heirs) => heirs.push(receiver),
            None if Role::of(body, argument) == Role::Scope => scopes.push(receiver),
            None => {}
        }
    }
    while let Some(scope) = scopes.pop() {
        scopes.extend(candidates.remove(&scope).unwrap_or_default());
    }
    candidates.into_keys().filter(|&receiver| !is_address(body.type_of(receiver)))
}
