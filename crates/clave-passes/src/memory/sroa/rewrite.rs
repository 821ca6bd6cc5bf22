//! Moves the users of a slot onto the slots of its pieces.

use clave_ir::{
    Align, Attr, Attributes, Constant, DataLayout, Editor, Op, Opcode, Operator, Position, Type,
    Value, key, name,
};
use smallvec::SmallVec;

use super::debug::declare_fragments;
use super::pieces::{Piece, touched_by};
use super::slices::{Role, Slice, Users};
use crate::analysis::{Intrinsic, Transfer};
use crate::memory::bits::integer_of;
use crate::memory::bytewise;
use crate::memory::emit::{Emitter, Place};

/// Replaces the slot `alloca` of `size` bytes. Returns the new slot of each piece that needs one.
pub(super) fn replace_slot(
    editor: &mut Editor,
    alloca: Op,
    size: u64,
    users: &Users,
    pieces: &[Piece],
    layout: DataLayout,
) -> Vec<Option<Place>> {
    let places: Vec<_> = pieces
        .iter()
        .map(|piece| piece.is_needed().then(|| allocate(editor, alloca, piece)))
        .collect();
    let kept = || pieces.iter().zip(&places).filter_map(|(piece, place)| Some((piece, (*place)?)));
    declare_fragments(
        editor,
        alloca,
        size,
        kept().map(|(piece, place)| (piece.start..piece.end, place.pointer)),
    );
    for slice in &users.slices {
        let touched = touched_by(pieces, slice);
        let parts = pieces[touched.clone()].iter().zip(&places[touched]);
        let parts = parts.filter_map(|(piece, place)| Some(Part::new(slice, piece, (*place)?)));
        let mut emitter = Emitter { editor, model: slice.op, layout };
        match slice.role {
            Role::Load(ty) => rewrite_load(&mut emitter, ty, slice, parts),
            Role::Store(_) => rewrite_store(&mut emitter, slice, parts),
            _ => rewrite_transfer(&mut emitter, slice, parts),
        }
    }
    let slot = editor.result(alloca);
    let marks_whole =
        users.markers.iter().all(|&marker| editor.operands(marker).last() == Some(&slot));
    if marks_whole && users.markers.len() * pieces.len() <= MARKER_BUDGET {
        for &marker in &users.markers {
            for (piece, place) in kept() {
                mark(&mut Emitter { editor, model: marker, layout }, piece, place);
            }
        }
    }
    for &op in users.markers.iter().chain(users.leftovers.iter().rev()).chain([&alloca]) {
        editor.discard(op);
    }
    places
}

/// How many lifetime markers the pieces of one slot may get together. Beyond it they get none.
const MARKER_BUDGET: usize = 1024;

fn allocate(editor: &mut Editor, alloca: Op, piece: &Piece) -> Place {
    let original = *editor.operator(alloca);
    let slot = editor.result(alloca);
    let align = original.align.unwrap_or(Align::ONE).at_offset(piece.start);
    let subject = piece.ty.unwrap_or_else(|| Type::array(Type::I8, piece.size()));
    let operator = Operator {
        spelling: original.spelling,
        subject,
        ..Operator::new(Opcode::Alloca).with_align(align)
    };
    let count = editor.integer(Type::I32, 1);
    let pointer =
        editor.compute(Position::Before(alloca), operator, &[count], editor.type_of(slot));
    editor.name_like(pointer, slot);
    Place::new(pointer, align)
}

/// Repeats a lifetime marker for a piece. For a promoted one, a start says that no old value need
/// be carried there.
fn mark(emitter: &mut Emitter<'_>, piece: &Piece, place: Place) {
    let editor = &mut *emitter.editor;
    let marker = emitter.model;
    match piece.ty {
        Some(ty) if Intrinsic::of(editor, marker) == Some(Intrinsic::LifetimeStart) => {
            if editor.block_of(marker) != editor.defining_block(place.pointer) {
                let undefined = editor.undef(ty);
                emitter.store(place, undefined);
            }
        }
        Some(_) => {}
        None => {
            let mut operands: SmallVec<[Value; 3]> = editor.operands(marker).into();
            if let [_, size, _] = &mut operands[..] {
                *size = editor.integer(editor.type_of(*size), piece.size() as i64);
            }
            *operands.last_mut().expect("a marker names its slot") = place.pointer;
            let operator = Operator { attributes: Attributes::EMPTY, ..*editor.operator(marker) };
            editor.create(Position::Before(marker), operator, &operands, &[]);
        }
    }
}

/// The bytes that a slice and a piece have in common.
struct Part<'a> {
    piece: &'a Piece,
    /// The start of the piece's slot.
    place: Place,
    in_piece: u64,
    in_slice: u64,
    size: u64,
}

impl<'a> Part<'a> {
    fn new(slice: &Slice, piece: &'a Piece, place: Place) -> Self {
        let start = slice.start.max(piece.start);
        let size = slice.end.min(piece.end) - start;
        Self { piece, place, in_piece: start - piece.start, in_slice: start - slice.start, size }
    }

    fn is_all_of(&self, slice: &Slice) -> bool {
        self.size == slice.end - slice.start
    }

    /// The type in which these bytes move most easily.
    fn natural_type(&self) -> Type {
        match self.piece.ty {
            Some(ty) if self.size == self.piece.size() => ty,
            _ => integer_of(self.size),
        }
    }

    /// The bytes as a value of type `ty`, for a load or for a part of a copy.
    fn read(&self, emitter: &mut Emitter<'_>, ty: Type, is_copied: bool) -> Value {
        let Some(whole) = self.piece.ty else {
            return emitter.load(Place { is_copied, ..self.place.plus(self.in_piece) }, ty);
        };
        let whole = emitter.load(self.place, whole);
        emitter.bits().extract(whole, self.in_piece, ty)
    }

    fn write(&self, emitter: &mut Emitter<'_>, value: Value) {
        let (place, value) = match self.piece.ty {
            None => (self.place.plus(self.in_piece), value),
            Some(whole) if self.size == self.piece.size() => {
                (self.place, emitter.bits().extract(value, 0, whole))
            }
            Some(whole) => {
                let old = emitter.load(self.place, whole);
                (self.place, emitter.bits().insert(old, self.in_piece, value))
            }
        };
        emitter.store(place, value);
    }
}

fn rewrite_load<'a>(
    emitter: &mut Emitter<'_>,
    ty: Type,
    slice: &Slice,
    parts: impl Iterator<Item = Part<'a>>,
) {
    let is_copied = bytewise::is_copied(emitter.editor, slice.op);
    let mut value = None;
    for part in parts {
        if part.is_all_of(slice) && part.piece.ty == Some(ty) {
            return emitter.editor.set_operand(slice.op, 0, part.place.pointer);
        }
        value = Some(if part.is_all_of(slice) {
            part.read(emitter, ty, is_copied)
        } else {
            let whole = value.unwrap_or_else(|| emitter.editor.constant(Constant::zero(ty)));
            let mut bytes = part.read(emitter, integer_of(part.size), is_copied);
            if is_copied {
                bytes = emitter.bits().freeze(bytes);
            }
            emitter.bits().fill_in(whole, part.in_slice, bytes)
        });
    }
    emitter.editor.replace_with_value(slice.op, value.expect("a load touches a piece"));
}

fn rewrite_store<'a>(
    emitter: &mut Emitter<'_>,
    slice: &Slice,
    parts: impl Iterator<Item = Part<'a>>,
) {
    let stored = emitter.editor.operands(slice.op)[0];
    for part in parts {
        if part.is_all_of(slice) && part.piece.ty == slice.role.ty() {
            return emitter.editor.set_operand(slice.op, 1, part.place.pointer);
        }
        let value = if part.is_all_of(slice) {
            stored
        } else {
            emitter.bits().extract(stored, part.in_slice, integer_of(part.size))
        };
        part.write(emitter, value);
    }
    emitter.editor.discard(slice.op);
}

fn rewrite_transfer<'a>(
    emitter: &mut Emitter<'_>,
    slice: &Slice,
    parts: impl Iterator<Item = Part<'a>>,
) {
    let transfer = Transfer::of(emitter.editor, slice.op).expect("the slice is that of a transfer");
    let outside = match slice.role {
        Role::CopyOut => {
            Place::new(transfer.destination, transfer.align(emitter.editor, Transfer::DESTINATION))
        }
        _ => Place::new(transfer.source, transfer.align(emitter.editor, Transfer::SOURCE)),
    };
    // Copying bytes that were never written, or that nothing reads, has no effect that counts.
    for part in
        parts.filter(|part| if slice.role.reads() { part.piece.written } else { part.piece.read })
    {
        let inside = part.place.plus(part.in_piece);
        let outside = Place {
            tag: field_tag(emitter.editor, slice.op, &part),
            ..outside.plus(part.in_slice)
        };
        match (slice.role, part.piece.ty) {
            (Role::CopyOut, None) => drop(emitter.transfer(&transfer, outside, inside, part.size)),
            (_, None) => drop(emitter.transfer(&transfer, inside, outside, part.size)),
            (Role::CopyOut, Some(_)) => {
                let value = part.read(emitter, part.natural_type(), true);
                emitter.store(outside, value);
            }
            (Role::CopyIn, Some(_)) => {
                let value = emitter.load(Place { is_copied: true, ..outside }, part.natural_type());
                part.write(emitter, value);
            }
            (_, Some(_)) => {
                let value = emitter.bits().splat(transfer.source, part.natural_type());
                part.write(emitter, value);
            }
        }
    }
    emitter.editor.discard(slice.op);
}

/// The type tag that the copy `op` gives to exactly the bytes of `part`.
fn field_tag(editor: &Editor, op: Op, part: &Part<'_>) -> Option<Attr> {
    let attributes = editor.operator(op).attributes;
    let Some(fields) = attributes.get(name!("!tbaa.struct")) else {
        return attributes.get(key::TBAA).filter(|tag| !tag.is_opaque());
    };
    let is = |number: Attr, expected: u64| number.as_int() == Some(expected as i64);
    let field = fields
        .items()
        .chunks_exact(3)
        .find(|field| is(field[0], part.in_slice) && is(field[1], part.size))?;
    Some(field[2])
}
