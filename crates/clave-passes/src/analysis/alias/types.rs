//! Type-based alias analysis on struct-path tags.
//!
//! A tag is `(base type, access type, offset)`. A type is its name, then pairs of a member's type
//! and offset; a scalar has its parent as its one member. Tags compare by content, so those of
//! different files agree. Any other form of tag proves nothing.

use std::iter::successors;

use clave_ir::{Attr, AttrKind};

/// How many types are followed from one tag.
const DEPTH: usize = 64;

/// Whether the accesses with these tags may touch the same memory.
pub(super) fn tags_may_alias(first: Attr, second: Attr) -> bool {
    let (Some(first), Some(second)) = (Tag::parse(first), Tag::parse(second)) else { return true };
    let Some(common) =
        lineage(first.access).find(|&ty| lineage(second.access).any(|other| other == ty))
    else {
        return true;
    };
    first.reaches(second, common).or_else(|| second.reaches(first, common)).unwrap_or(false)
}

#[derive(Clone, Copy)]
struct Tag {
    base: Attr,
    access: Attr,
    offset: i64,
}

impl Tag {
    fn parse(tag: Attr) -> Option<Self> {
        let &[base, access, offset, ..] = tag.items() else { return None };
        (is_type(base) && is_type(access)).then_some(Self {
            base,
            access,
            offset: offset.as_int()?,
        })
    }

    /// If `inner` may describe a part of what this tag describes, whether the two accesses may
    /// overlap.
    fn reaches(self, inner: Self, common: Attr) -> Option<bool> {
        if self.base == self.access && self.access == common {
            return Some(true);
        }
        let mut ty = self.base;
        let mut offset = self.offset;
        for _ in 0..DEPTH {
            if ty == inner.base {
                return Some(
                    offset == inner.offset || ty == self.access || inner.base == inner.access,
                );
            }
            if !is_type(ty) {
                return Some(true);
            }
            let members = ty.items()[1..]
                .chunks(2)
                .map(|pair| (pair[0], pair.get(1).and_then(|at| at.as_int())));
            let (member, start) =
                members.take_while(|member| member.1.unwrap_or(0) <= offset).last()?;
            (ty, offset) = (member, offset.wrapping_sub(start.unwrap_or(0)));
        }
        Some(true)
    }
}

fn is_type(node: Attr) -> bool {
    node.items().first().is_some_and(|name| matches!(name.kind(), AttrKind::String(_)))
}

/// A scalar type, its parent, and so on up to the root.
fn lineage(ty: Attr) -> impl Iterator<Item = Attr> {
    successors(Some(ty), |ty| ty.items().get(1).copied()).take(DEPTH).take_while(|&ty| is_type(ty))
}
