//! The four kinds of value.

use std::fmt;

use clave_ir::{Body, Type, Value};

use crate::types::is_managed;
use crate::{OwnOp, OwnType};

/// What the holder of a value must do with it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kind {
    /// It holds no reference, and may be used freely.
    Trivial,
    /// It must be consumed exactly once on every path.
    Owned,
    /// It is valid within a borrow scope, or for the whole call. An address is of this kind.
    Guaranteed,
    /// It must be copied before any other use.
    Unowned,
}

impl Kind {
    /// The convention that a parameter, result or block argument of type `ty` states.
    pub fn of_type(ty: Type) -> Self {
        match OwnType::of(ty) {
            Some(OwnType::Address(_)) => Self::Guaranteed,
            _ if !is_managed(ty) => Self::Trivial,
            Some(OwnType::Guaranteed(_)) => Self::Guaranteed,
            Some(OwnType::Unowned(_)) => Self::Unowned,
            _ => Self::Owned,
        }
    }

    /// The kind of `value`. It is that of its type, but for constants and `own.none`, which hold no
    /// reference.
    pub fn of(body: &Body, value: Value) -> Self {
        let is_empty = || {
            body.as_constant(value).is_some() || OwnOp::defining(body, value, OwnOp::None).is_some()
        };
        match Self::of_type(body.type_of(value)) {
            kind if kind == Self::Trivial || !is_empty() => kind,
            _ => Self::Trivial,
        }
    }

    /// The kind of a merge of both, if they may meet.
    pub fn merge(self, other: Self) -> Option<Self> {
        match (self, other) {
            (Self::Trivial, kind) | (kind, Self::Trivial) => Some(kind),
            _ => (self == other).then_some(self),
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Trivial => "trivial",
            Self::Owned => "owned",
            Self::Guaranteed => "guaranteed",
            Self::Unowned => "unowned",
        })
    }
}
