//! What the `noalias` parameters of inlined calls say about their accesses.
//!
//! Each such parameter of each inlined call is a scope, and has a bit of its own in the function.
//! Only a call that runs at most once in its caller gets any. So the scopes hold between any two
//! executions of two accesses, and copies of an access can share them.

use clave_ir::{Attr, Body, Name, Op, Operator, name};

/// The scopes of one access.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct AccessScopes {
    /// The parameters that its address is certainly based on.
    pub within: u32,
    /// Those that it is certainly not based on.
    pub apart: u32,
}

impl AccessScopes {
    /// The attribute that holds them.
    pub fn key() -> Name {
        name!("$scopes")
    }

    /// The scopes of `op`.
    #[inline]
    pub fn of(body: &Body, op: Op) -> Self {
        let attributes = body.operator(op).attributes;
        if attributes.is_empty() {
            return Self::default();
        }
        let bits = attributes.get(Self::key()).and_then(Attr::as_int).unwrap_or(0);
        Self { within: bits as u32, apart: (bits >> 32) as u32 }
    }

    /// `operator` with these scopes and no others.
    pub fn put_on(self, operator: Operator) -> Operator {
        if self == Self::default() {
            return Operator { attributes: operator.attributes.without(Self::key()), ..operator };
        }
        operator.with_attribute(
            Self::key(),
            Attr::int(i64::from(self.within) | i64::from(self.apart) << 32),
        )
    }

    /// The number of bits up to the last that it uses.
    pub fn width(self) -> u32 {
        u32::BITS - (self.within | self.apart).leading_zeros()
    }

    /// Whether two accesses cannot overlap, if either writes.
    #[inline]
    pub(super) fn exclude(self, other: Self) -> bool {
        self.within & other.apart | self.apart & other.within != 0
    }
}
