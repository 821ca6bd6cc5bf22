//! Turns the stores of a loop that fill or copy a stretch of memory into one call before it.
//!
//! Each round must run to its end, and their number must be known. The stores of one round must
//! cover one step without a gap, and nothing else in the loop may see the difference.

use clave_ir::{
    Align, Attr, Attributes, Constant, ConstantKind, Editor, Flags, Name, Op, Opcode, Symbol, Type,
    Value, key, name,
};

use super::accesses::in_any_round;
use super::{Access, Emitter, Evolution, Progression};
use crate::Environment;
use crate::analysis::alias::{AliasAnalysis, Location, Size};
use crate::analysis::{Behavior, Facts, Intrinsic, Transfer};
use crate::rewrite::erase_with_operands;

/// The most operations of a loop that is examined.
const LARGEST_LOOP: usize = 100;

/// Some bytes that each round writes.
struct Piece {
    /// The stores or transfers, and the loads that feed them.
    writers: Vec<Op>,
    readers: Vec<Op>,
    size: i64,
    destination: Stretch,
    source: Source,
}

/// Where the bytes of a [`Piece`] lie.
struct Stretch {
    address: Progression,
    align: Align,
    locations: Vec<Location>,
}

enum Source {
    /// An invariant byte.
    Fill(Value),
    Copy(Stretch),
}

pub(super) fn replace_idioms(
    editor: &mut Editor,
    evolution: &mut Evolution<'_>,
    environment: &dyn Environment,
) {
    let subject = evolution.subject;
    if !environment.writes_llvm()
        || !subject.leaves_at_latch(editor)
        || subject.ops(editor).nth(LARGEST_LOOP).is_some()
    {
        return;
    }
    let mut pieces = Vec::new();
    for op in subject.ops(editor).collect::<Vec<_>>() {
        pieces.extend(Piece::of(editor, op, evolution, environment));
    }
    let mut pieces = join_neighbours(pieces);
    pieces
        .retain(|piece| piece.size.unsigned_abs() == piece.destination.address.step.unsigned_abs());
    if pieces.is_empty() || subject.may_stop(editor, environment) {
        return;
    }
    let Some(rounds) = evolution.rounds(editor).filter(|rounds| rounds.is_exact) else { return };
    let mut aliases = AliasAnalysis::new(environment);
    let mut calls = Vec::new();
    for piece in pieces {
        if let Some(function) = piece.function(editor, &mut aliases)
            && may_call(editor, function, None, environment)
            && piece.is_undisturbed(editor, evolution, &mut aliases)
        {
            calls.push((function, piece));
        }
    }
    let mut emitter = Emitter::before(editor, environment, subject.preheader_end(editor));
    for (function, piece) in &calls {
        let count = emitter.whole_rounds(&rounds);
        piece.emit(&mut emitter, *function, count);
    }
    for writer in calls.into_iter().flat_map(|(_, piece)| piece.writers) {
        erase_with_operands(editor, writer, environment);
    }
}

/// Whether a loop may become a call of the library's `function`. It must not be that very function.
/// With a `signature`, the module must not have it as anything else.
pub(super) fn may_call(
    editor: &Editor,
    function: Name,
    signature: Option<Type>,
    environment: &dyn Environment,
) -> bool {
    let own_name = environment.current().external_name();
    let is_library = matches!(own_name, Some(b"memset" | b"memcpy" | b"memmove" | b"strlen"));
    if is_library || Behavior::facts_of(editor).contains(Facts::NO_BUILTIN) {
        return false;
    }
    // The module's own version may be written with the very function that holds this loop.
    environment.declaration(Symbol::external(function)).is_none_or(|declared| {
        !declared.defined && signature.is_none_or(|ty| declared.operator.subject == ty)
    })
}

impl Piece {
    fn of(
        editor: &mut Editor,
        op: Op,
        evolution: &mut Evolution<'_>,
        environment: &dyn Environment,
    ) -> Option<Self> {
        let piece = match Transfer::of(editor, op) {
            Some(transfer) => Self::of_transfer(editor, &transfer, evolution, environment)?,
            None if editor.opcode(op) == Opcode::Store => {
                Self::of_store(editor, op, evolution, environment)?
            }
            None => return None,
        };
        let step = piece.destination.address.step;
        let keeps_pace = match &piece.source {
            Source::Fill(byte) => evolution.subject.is_invariant(editor, *byte),
            Source::Copy(source) => source.address.step == step,
        };
        let is_certain = evolution.subject.always_passes(editor, editor.block_of(op)?);
        (step != 0 && keeps_pace && is_certain).then_some(piece)
    }

    fn of_store(
        editor: &mut Editor,
        op: Op,
        evolution: &mut Evolution<'_>,
        environment: &dyn Environment,
    ) -> Option<Self> {
        let value = editor.operands(op)[0];
        let stretch = |access: Access| Stretch {
            address: access.address,
            align: access.align,
            locations: vec![access.location],
        };
        let mut readers = Vec::new();
        let source = if evolution.subject.is_invariant(editor, value) {
            Source::Fill(repeated_byte(editor, value)?)
        } else {
            readers.push(editor.defining_op(value)?);
            Source::Copy(stretch(Access::of(editor, readers[0], evolution, None, environment)?))
        };
        let store = Access::of(editor, op, evolution, None, environment)?;
        Some(Self {
            writers: vec![op],
            readers,
            size: store.size,
            destination: stretch(store),
            source,
        })
    }

    fn of_transfer(
        editor: &Editor,
        transfer: &Transfer,
        evolution: &mut Evolution<'_>,
        environment: &dyn Environment,
    ) -> Option<Self> {
        let size = i64::try_from(transfer.size?).ok()?;
        let mut stretch = |pointer, index| {
            let address = evolution.of(editor, pointer)?;
            let locations = vec![Location::at(editor, pointer, Size::Anywhere, environment)];
            Some(Stretch { address, align: transfer.align(editor, index), locations })
        };
        let destination = stretch(transfer.destination, Transfer::DESTINATION)?;
        let source = match transfer.intrinsic {
            Intrinsic::MemSet => Source::Fill(transfer.source),
            _ => Source::Copy(stretch(transfer.source, Transfer::SOURCE)?),
        };
        Some(Self { writers: vec![transfer.op], readers: Vec::new(), size, destination, source })
    }

    /// Whether `other` goes on where this piece ends.
    fn is_followed_by(&self, other: &Self) -> bool {
        let follows = |first: &Stretch, second: &Stretch| {
            second.address.distance_from(&first.address) == Some(self.size)
        };
        follows(&self.destination, &other.destination)
            && match (&self.source, &other.source) {
                (Source::Fill(first), Source::Fill(second)) => first == second,
                (Source::Copy(first), Source::Copy(second)) => follows(first, second),
                _ => false,
            }
    }

    /// The function that does the same for all rounds at once.
    fn function(&self, editor: &Editor, aliases: &mut AliasAnalysis<'_>) -> Option<Name> {
        let Source::Copy(source) = &self.source else { return Some(name!("memset")) };
        let destination = &self.destination;
        let Some(distance) = source.address.distance_from(&destination.address) else {
            let overlaps = |read| {
                destination.locations.iter().any(|written| aliases.may_alias(editor, written, read))
            };
            return (!source.locations.iter().any(overlaps)).then_some(name!("memcpy"));
        };
        // Each byte must be read before it is overwritten, and by nothing but the copy.
        let reads_ahead = distance.signum() == destination.address.step.signum();
        let is_private = |&load: &Op| editor.single_use(editor.result(load)).is_some();
        let is_move = reads_ahead && self.writers.len() == 1 && self.readers.iter().all(is_private);
        is_move.then_some(name!("memmove"))
    }

    /// Whether the loop's other operations leave its destination alone, and do not write its
    /// source.
    fn is_undisturbed(
        &self,
        editor: &Editor,
        evolution: &Evolution<'_>,
        aliases: &mut AliasAnalysis<'_>,
    ) -> bool {
        let written = &self.destination.locations[..];
        let read =
            if let Source::Copy(source) = &self.source { &source.locations[..] } else { &[] };
        for op in evolution.subject.ops(editor) {
            if self.writers.contains(&op) || self.readers.contains(&op) {
                continue;
            }
            let mut writes = written.iter().chain(read);
            if writes.any(|&location| aliases.may_write(editor, op, &in_any_round(location)))
                || written.iter().any(|location| aliases.may_read(editor, op, location))
            {
                return false;
            }
        }
        true
    }

    fn emit(&self, emitter: &mut Emitter<'_>, function: Name, rounds: Value) {
        emitter.model = self.writers[0];
        let mut alignments = Vec::new();
        let mut lowest = |emitter: &mut Emitter<'_>, stretch: &Stretch| {
            let align = [(name!("align"), Attr::int(stretch.align.bytes() as i64))];
            alignments.push(Attr::from(Attributes::new(&align)));
            if stretch.address.step > 0 {
                return emitter.pointer(&stretch.address.start);
            }
            let last = emitter.with_constant(Opcode::Add, rounds, -1);
            emitter.in_round(&stretch.address, Type::PTR, last)
        };
        let destination = lowest(emitter, &self.destination);
        let (source, pointers) = match &self.source {
            Source::Fill(byte) => (*byte, "p0"),
            Source::Copy(source) => (lowest(emitter, source), "p0.p0"),
        };
        let length = emitter.scale(rounds, self.size);
        let is_volatile = emitter.editor.constant(Constant::bool(false));
        let width = self.destination.address.start.width;
        let name = format!("llvm.{function}.{pointers}.i{width}");
        let arguments = [destination, source, length, is_volatile];
        let call = emitter.call(&name, Flags::empty(), &arguments, &[]);
        let operator = emitter.editor.operator(call);
        let aligned = operator.with_attribute(key::ARGUMENT_ATTRIBUTES, Attr::list(&alignments));
        emitter.editor.set_operator(call, aligned);
    }
}

/// Joins the pieces that follow each other, as the fields of a structure do.
fn join_neighbours(mut pieces: Vec<Piece>) -> Vec<Piece> {
    pieces.sort_by_key(|piece| piece.destination.address.start.constant);
    let mut joined: Vec<Piece> = Vec::new();
    for piece in pieces {
        let Some(first) = joined.iter_mut().find(|first| first.is_followed_by(&piece)) else {
            joined.push(piece);
            continue;
        };
        first.size += piece.size;
        first.writers.extend(piece.writers);
        first.readers.extend(piece.readers);
        first.destination.locations.extend(piece.destination.locations);
        if let (Source::Copy(source), Source::Copy(more)) = (&mut first.source, piece.source) {
            source.locations.extend(more.locations);
        }
    }
    joined
}

/// The byte that `value` consists of.
fn repeated_byte(editor: &mut Editor, value: Value) -> Option<Value> {
    if editor.type_of(value) == Type::I8 {
        return Some(value);
    }
    let byte = match &editor.as_constant(value)?.kind {
        ConstantKind::Zero => 0,
        ConstantKind::Int(bits) | ConstantKind::Float(bits) => {
            let byte_at = |index: u32| bits.shift_right_unsigned(8 * index).resize_unsigned(8);
            if !(1..bits.width() / 8).all(|index| byte_at(index) == byte_at(0)) {
                return None;
            }
            byte_at(0).to_i64()?
        }
        _ => return None,
    };
    Some(editor.integer(Type::I8, byte))
}
