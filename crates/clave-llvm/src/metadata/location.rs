//! Debug locations, which are most of a file's metadata. Bitcode gives them no numbers, so a source
//! map holds them in place.

use std::convert::Infallible;

use clave_ir::{Reference, SourceMap, Span};

use super::{Kind, Node, Operand};

/// A chain of `inlinedAt` is cut here, in case it is a cycle.
pub(crate) const LONGEST_CHAIN: usize = 4096;

/// What a stored location starts with. No text does.
const MARK: u8 = 0;
const IS_IMPLICIT: u8 = 1;
const IS_INLINED: u8 = 2;

/// The fields of a `DILocation`. Its scope and its call are usually the numbers of nodes.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub(crate) struct Location<Node = u32> {
    pub line: u32,
    pub column: u16,
    pub scope: Node,
    pub inlined_at: Option<Node>,
    pub is_implicit: bool,
    pub atom_group: u64,
    pub atom_rank: u8,
}

impl<T> Location<T> {
    pub fn on_no_line(scope: T, inlined_at: Option<T>) -> Self {
        Self {
            line: 0,
            column: 0,
            scope,
            inlined_at,
            is_implicit: false,
            atom_group: 0,
            atom_rank: 0,
        }
    }

    /// Whether it says which statement its instruction is a key part of.
    pub fn has_atom(&self) -> bool {
        self.atom_group != 0 || self.atom_rank != 0
    }

    /// Like [`map`](Self::map), for a conversion that may fail.
    #[inline]
    pub fn try_map<U, E>(
        self,
        mut convert: impl FnMut(T) -> Result<U, E>,
    ) -> Result<Location<U>, E> {
        let Self { line, column, is_implicit, atom_group, atom_rank, .. } = self;
        let scope = convert(self.scope)?;
        let inlined_at = self.inlined_at.map(convert).transpose()?;
        Ok(Location { line, column, scope, inlined_at, is_implicit, atom_group, atom_rank })
    }

    /// The same location, with its scope and its call converted.
    #[inline]
    pub fn map<U>(self, mut convert: impl FnMut(T) -> U) -> Location<U> {
        let Ok(location) = self.try_map(|node| Ok::<_, Infallible>(convert(node)));
        location
    }
}

impl<'a> Location<Operand<'a>> {
    /// The fields of `node`, if it is a location.
    pub fn of(node: Node<'a>) -> Option<Self> {
        if node.kind != Kind::Location {
            return None;
        }
        let [line, column, scope, call, implicit, group, rank] = node.operands.try_into().ok()?;
        let number = |operand: Operand<'_>| operand.signed().unwrap_or(0);
        Some(Self {
            line: number(line) as u32,
            column: number(column) as u16,
            scope,
            inlined_at: (call != Operand::Null).then_some(call),
            is_implicit: number(implicit) != 0,
            atom_group: number(group) as u64,
            atom_rank: number(rank) as u8,
        })
    }
}

impl Location {
    /// Writes it into `map`.
    #[inline]
    pub fn store(self, map: &mut SourceMap) -> Reference {
        let start = map.text.len();
        let implicit = if self.is_implicit { IS_IMPLICIT } else { 0 };
        let inlined = if self.inlined_at.is_some() { IS_INLINED } else { 0 };
        map.text.extend_from_slice(&[MARK, implicit | inlined]);
        map.text.extend_from_slice(&self.column.to_le_bytes());
        map.text.extend_from_slice(&self.line.to_le_bytes());
        map.text.extend_from_slice(&self.scope.to_le_bytes());
        if let Some(call) = self.inlined_at {
            map.text.extend_from_slice(&call.to_le_bytes());
        }
        if self.has_atom() {
            map.text.extend_from_slice(&self.atom_group.to_le_bytes());
            map.text.push(self.atom_rank);
        }
        Reference::Text(Span::new(start, map.text.len()))
    }

    /// The location that was [stored](Self::store) at `span`, if one was.
    #[inline]
    pub fn stored(map: &SourceMap, span: Span) -> Option<Self> {
        let bytes = &mut map.bytes(span);
        let [MARK, flags] = take(bytes)? else { return None };
        let column = u16::from_le_bytes(take(bytes)?);
        let line = u32::from_le_bytes(take(bytes)?);
        let scope = u32::from_le_bytes(take(bytes)?);
        let inlined_at =
            if flags & IS_INLINED != 0 { Some(u32::from_le_bytes(take(bytes)?)) } else { None };
        let atom_group = take(bytes).map_or(0, u64::from_le_bytes);
        let atom_rank = take(bytes).map_or(0, u8::from_le_bytes);
        let is_implicit = flags & IS_IMPLICIT != 0;
        Some(Self { line, column, scope, inlined_at, is_implicit, atom_group, atom_rank })
    }
}

#[inline]
fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    let (taken, rest) = bytes.split_first_chunk()?;
    *bytes = rest;
    Some(*taken)
}

impl From<Location> for Node<'_> {
    fn from(location: Location) -> Self {
        location.map(Operand::Node).into()
    }
}

impl<'a> From<Location<Operand<'a>>> for Node<'a> {
    fn from(location: Location<Operand<'a>>) -> Self {
        // In the order of the schema.
        let operands = vec![
            Operand::Integer(location.line.into()),
            Operand::Integer(location.column.into()),
            location.scope,
            location.inlined_at.unwrap_or_default(),
            Operand::Integer(location.is_implicit.into()),
            Operand::Integer(location.atom_group),
            Operand::Integer(location.atom_rank.into()),
        ];
        Self { kind: Kind::Location, distinct: false, operands, span: Span::default() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_location_becomes_the_node_with_its_fields() {
        let plain = Location { line: 70_000, column: 9, scope: 4, ..Location::default() };
        let full = Location {
            inlined_at: Some(0),
            is_implicit: true,
            atom_group: 7,
            atom_rank: 2,
            ..plain
        };
        let mut map = SourceMap::default();
        for location in [plain, full] {
            let Reference::Text(span) = location.store(&mut map) else { unreachable!() };
            assert_eq!(Location::stored(&map, span), Some(location));
        }
        let node = Node::from(full);
        let numbers = ["line", "column", "isImplicitCode", "atomGroup", "atomRank"];
        assert_eq!(numbers.map(|name| node.integer(name)), [70_000, 9, 1, 7, 2].map(Some));
        assert_eq!(["scope", "inlinedAt"].map(|name| node.get(name).reference()), [4, 0].map(Some));
    }
}
