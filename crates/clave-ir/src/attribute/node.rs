//! LLVM's metadata by content, for a format that has no numbered nodes.
//!
//! A tuple is a `List`. These constructors add nodes with fields, nodes with an identity, and
//! cycles. An output has one node for each attribute.

use crate::{Attr, AttrKind, Attributes, Name, name};

/// The node `!KIND(fields)`, such as a `DIFile`. A field is a node, a `String`, an `Int`, a
/// `Constant`, or `Text` with keywords that `|` separates.
pub fn specialized(kind: Name, fields: Attributes) -> Attr {
    Attr::new(AttrKind::Tagged(name!("$specialized"), &[Attr::text(kind.bytes()), fields.into()]))
}

/// `node` as one that is `distinct` from those with another `identity`.
pub fn distinct(identity: Attr, node: Attr) -> Attr {
    Attr::new(AttrKind::Tagged(name!("$distinct"), &[identity, node]))
}

/// The first of `nodes`, which may have each other as operands through [`sibling`].
pub fn cycle(nodes: &[Attr]) -> Attr {
    member(Attr::list(nodes), 0)
}

/// In a node of a [`cycle`], the node that stands `offset` places further on.
pub fn sibling(offset: i64) -> Attr {
    Attr::new(AttrKind::Tagged(name!("$sibling"), &[Attr::int(offset)]))
}

fn member(nodes: Attr, index: i64) -> Attr {
    Attr::new(AttrKind::Tagged(name!("$member"), &[nodes, Attr::int(index)]))
}

fn parts(attr: Attr, tag: Name) -> Option<&'static [Attr]> {
    match attr.kind() {
        AttrKind::Tagged(found, parts) if found == tag => Some(parts),
        _ => None,
    }
}

/// Whether `attr` was made by [`specialized`], [`distinct`] or [`cycle`].
pub fn is_constructed(attr: Attr) -> bool {
    let tags = [name!("$specialized"), name!("$distinct"), name!("$member")];
    matches!(attr.kind(), AttrKind::Tagged(tag, _) if tags.contains(&tag))
}

/// The distinct subprogram that a local scope, variable, label or location is in.
pub fn subprogram_of(mut node: Attr) -> Option<Attr> {
    // Scopes could form a cycle.
    for _ in 0..4 * crate::limits::NESTING {
        let opened = Opened::new(node);
        if opened.kind()? == name!("DISubprogram") {
            return opened.is_distinct.then_some(node);
        }
        node = opened.field(name!("scope"))?;
    }
    None
}

/// A node by content, taken apart.
#[derive(Clone, Copy, Debug)]
pub struct Opened {
    /// Whether it has an identity.
    pub is_distinct: bool,
    /// A `List`, or a specialized node.
    bare: Attr,
    /// The nodes of its cycle, and its place among them.
    place: Option<(Attr, i64)>,
}

impl Opened {
    /// The parts of a tuple, or of a node that is [constructed](is_constructed).
    pub fn new(mut node: Attr) -> Self {
        let mut place = None;
        if let Some(&[nodes, index]) = parts(node, name!("$member")) {
            let index = index.as_int().unwrap_or(0);
            node = nodes.items().get(index as usize).copied().unwrap_or(Attr::UNIT);
            place = Some((nodes, index));
        }
        match parts(node, name!("$distinct")) {
            Some(&[_, bare]) => Self { is_distinct: true, bare, place },
            _ => Self { is_distinct: false, bare: node, place },
        }
    }

    /// Its kind, unless it is a tuple.
    pub fn kind(self) -> Option<Name> {
        parts(self.bare, name!("$specialized"))?.first()?.as_name()
    }

    /// The operands of a tuple.
    pub fn operands(self) -> impl Iterator<Item = Attr> {
        self.bare.items().iter().map(move |&operand| self.resolve(operand))
    }

    /// The fields of a specialized node.
    pub fn fields(self) -> impl Iterator<Item = (Name, Attr)> {
        let fields = self.bare.items().get(1).map_or(Attributes::EMPTY, |fields| fields.entries());
        fields.entries().iter().map(move |&(name, value)| (name, self.resolve(value)))
    }

    /// The field called `name`.
    pub fn field(self, name: Name) -> Option<Attr> {
        Some(self.resolve(self.bare.items().get(1)?.entries().get(name)?))
    }

    fn resolve(self, operand: Attr) -> Attr {
        match (parts(operand, name!("$sibling")), self.place) {
            (Some([offset]), Some((nodes, index))) => {
                member(nodes, index.wrapping_add(offset.as_int().unwrap_or(0)))
            }
            _ => operand,
        }
    }
}
