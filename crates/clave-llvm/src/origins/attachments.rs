//! Attachments other than the location. Those with identity mostly do not survive inlining.

use clave_ir::format::Hole;
use clave_ir::node::is_constructed;
use clave_ir::{Attr, AttrKind, Attributes, Name, Reference, key};

use super::{Link, Original, Origins, Provenance};
use crate::metadata::{Kind, Node, Operand};
use crate::version::Feature;

/// The attachments among `attributes`.
#[inline]
pub(crate) fn attached(attributes: Attributes) -> impl Iterator<Item = (Name, Attr)> {
    // Telling the commonest keys by their identity spares looking at their text.
    let is_structural = |key| {
        matches!(key, key::ARGUMENT_ATTRIBUTES | key::FUNCTION_ATTRIBUTES | key::RESULT_ATTRIBUTES)
    };
    let entries = attributes.entries().iter().copied();
    entries.filter(move |entry| !is_structural(entry.0) && key::is_metadata(entry.0))
}

impl<'a> Origins<'a> {
    /// What an attachment is in the output, unless it is dropped.
    #[inline]
    pub fn attachment(&mut self, key: Name, value: Attr, at: Provenance<'_>) -> Option<Link> {
        match self.sources.reference(at, value) {
            Some(reference) if at.frame == 0 => Some(self.link(0, reference)),
            Some(reference) if key == key::LOOP => {
                self.inlined_loop(at.frame, reference).map(Link::Hole)
            }
            _ if value.is_opaque() || at.frame > 0 && holds_per_call(key) => None,
            _ if value == Attr::UNIT => Some(Link::Hole(Hole::Attr(self.sources.description()?))),
            _ if is_constructed(value) => Some(Link::Hole(Hole::Attr(value))),
            _ if key == key::LOOP && matches!(value.kind(), AttrKind::Tagged(..)) => {
                let hints = value.items().iter().copied().map(Operand::Content).collect();
                Some(Link::Hole(self.define_loop(0, hints)))
            }
            _ if key == key::PROFILE && !self.version.has(Feature::ExpectedWeights) => {
                Some(Link::Hole(Hole::Attr(without_origin(value))))
            }
            _ => Some(Link::Hole(Hole::Attr(value))),
        }
    }

    /// A loop of an inlined function, with an identity of its own.
    fn inlined_loop(&mut self, frame: usize, reference: Reference) -> Option<Hole> {
        let node = self.sources.node(frame, reference).filter(|node| node.kind == Kind::Tuple)?;
        let copy = self.once(Original::Loop(frame, reference), |origins| {
            let mut operands = Vec::new();
            for operand in node.operands {
                if operand.reference().map(Reference::Node) == Some(reference) {
                    continue;
                }
                if origins.sources.kind_of(frame, &operand) != Some(Kind::Location) {
                    operands.push(operand);
                } else if let Some(Hole::Fresh(copy)) = origins.inlined_operand(frame, operand) {
                    operands.push(Operand::Fresh(copy));
                }
            }
            origins.define_loop(frame, operands)
        });
        Some(copy)
    }

    /// A distinct node that refers to itself, and then has `operands`.
    fn define_loop(&mut self, frame: usize, mut operands: Vec<Operand<'a>>) -> Hole {
        operands.insert(0, Operand::Fresh(self.fresh.len() as u32));
        self.define_in(frame, Node { distinct: true, ..Node::tuple(operands) })
    }
}

/// A profile without the word that says that its weights come from a hint.
fn without_origin(profile: Attr) -> Attr {
    match profile.items() {
        [kind, origin, weights @ ..] if *origin == Attr::string("expected") => {
            Attr::list(&[&[*kind], weights].concat())
        }
        _ => profile,
    }
}

/// Whether an attachment speaks of one execution of its function, and so would be wrong between two
/// inlined copies.
fn holds_per_call(key: Name) -> bool {
    matches!(
        key.bytes(),
        b"!alias.scope" | b"!noalias" | b"!llvm.access.group" | b"!llvm.mem.parallel_loop_access"
    )
}
