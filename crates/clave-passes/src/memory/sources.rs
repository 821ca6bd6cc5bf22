//! Looks backwards for the operation that last gave a location its content.

use std::iter::successors;

use clave_ir::{Editor, Effects, Op, Opcode};

use crate::Environment;
use crate::analysis::alias::{AliasAnalysis, Footprint, Location};
use crate::analysis::pointer::Base;
use crate::analysis::{Intrinsic, Transfer};

/// An operation after which the content of a location is known.
#[derive(Clone, Copy)]
pub(super) enum Source {
    /// This load or store holds it, at this offset into its value.
    Access(Op, u64),
    /// This transfer writes it, at this offset into its destination.
    Transfer(Transfer, u64),
    /// This select picks its address, and these loads or stores hold what is at its two arms.
    Chosen(Op, [Op; 2]),
    /// Its slot has just come to life.
    Undefined,
}

/// What one operation tells about a location.
pub(super) enum Finding {
    Source(Source),
    /// It may change the content in an unknown way, or it computes the address.
    Barrier,
    Nothing,
}

/// What a backward search needs to know about one operation.
#[derive(Clone, Copy)]
pub(super) enum Event {
    Load(Location),
    Write(Footprint),
    None,
}

impl Event {
    /// Whether `op` can be any event but `None`.
    #[inline]
    pub fn is_possible(editor: &Editor, op: Op) -> bool {
        editor.opcode(op).info().effects.intersects(Effects::READ | Effects::WRITE)
            || !editor.regions(op).is_empty()
    }

    pub fn of(
        editor: &Editor,
        op: Op,
        alias: &AliasAnalysis<'_>,
        environment: &dyn Environment,
    ) -> Self {
        match editor.as_access(op) {
            Some(access) if access.plain && access.stored.is_none() => {
                Location::of(editor, op, environment).map_or(Self::None, Self::Load)
            }
            _ => alias.writes(editor, op).map_or(Self::None, Self::Write),
        }
    }

    /// What the event of `op` tells about `location`.
    #[inline]
    pub fn inspect(
        &self,
        editor: &Editor,
        op: Op,
        location: &Location,
        alias: &mut AliasAnalysis<'_>,
    ) -> Finding {
        match self {
            Self::Load(loaded) if let Some(offset) = loaded.position_of(location) => {
                Finding::Source(Source::Access(op, offset))
            }
            Self::Write(footprint) if alias.touches(editor, footprint, location) => {
                let source = footprint
                    .location()
                    .and_then(|written| written_by(editor, op, written, location));
                source.map_or(Finding::Barrier, Finding::Source)
            }
            _ if !defines_address(editor, op, location) => Finding::Nothing,
            _ if editor.opcode(op) == Opcode::Alloca => Finding::Source(Source::Undefined),
            _ => Finding::Barrier,
        }
    }
}

/// Whether `op` computes a value that the address of `location` is made of.
#[inline]
pub(super) fn defines_address(editor: &Editor, op: Op, location: &Location) -> bool {
    let results = editor.results(op);
    location.address.values().any(|value| results.position(value).is_some())
}

fn written_by(editor: &Editor, op: Op, written: &Location, location: &Location) -> Option<Source> {
    if let Some(access) = editor.as_access(op) {
        if !access.plain {
            return None;
        }
        return Some(Source::Access(op, written.position_of(location)?));
    }
    if let Some(transfer) = Transfer::of(editor, op) {
        return Some(Source::Transfer(transfer, written.position_of(location)?));
    }
    let starts = Intrinsic::of(editor, op) == Some(Intrinsic::LifetimeStart);
    let slot = *editor.operands(op).last()?;
    let is_slot = editor.defining_op(slot).is_some_and(|op| editor.opcode(op) == Opcode::Alloca);
    (starts && is_slot && location.address.base == Base::Value(slot)).then_some(Source::Undefined)
}

/// The operations that certainly run before `op`, from the nearest, up to where paths join. In
/// unreachable code there may be no end to them.
pub(super) fn ops_before(editor: &Editor, op: Op) -> impl Iterator<Item = Op> {
    let previous = |&op: &Op| {
        editor
            .previous_op(op)
            .or_else(|| Some(editor.edge_source(editor.single_incoming(editor.block_of(op)?)?)))
    };
    successors(previous(&op), previous)
}

/// The sources of `location` among `ops`, up to the first that may write it.
pub(super) fn sources_among<'a>(
    editor: &'a Editor,
    ops: impl Iterator<Item = Op>,
    location: &'a Location,
    alias: &'a mut AliasAnalysis<'_>,
    environment: &'a dyn Environment,
) -> impl Iterator<Item = Source> {
    let mut ended = false;
    let findings = ops.map_while(move |op| {
        let event = if ended { return None } else { Event::of(editor, op, alias, environment) };
        let finding = event.inspect(editor, op, location, alias);
        ended = !matches!(
            (&finding, event),
            (Finding::Nothing, _) | (Finding::Source(_), Event::Load(_))
        );
        Some(finding)
    });
    findings.filter_map(
        |finding| if let Finding::Source(source) = finding { Some(source) } else { None },
    )
}
