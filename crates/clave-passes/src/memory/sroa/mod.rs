//! Splits stack slots into their fields and promotes those to SSA values (scalar replacement of
//! aggregates).
//!
//! Each user of a slot touches a slice of it. The slices decide where the slot is cut, and every
//! piece gets a slot of its own. A copy becomes a load and a store per piece, which may in turn
//! show how to cut the slot at its other end, so slots go through a queue. Promotion can free an
//! address that was held in a slot, so the whole repeats.
//!
//! A slot stays whole if its address escapes or is indexed by a variable, or if an access is
//! volatile or atomic.

mod debug;
mod pieces;
mod rewrite;
mod slices;
mod unfold;

use std::collections::VecDeque;

use clave_ir::{Block, DataLayout, Editor, Op, Opcode, Value};
use cranelift_entity::SecondaryMap;
use pieces::{Piece, declared_pointer, partition, touched_by};
use slices::{Obstacle, Role, Users};

use super::bits::{integer_of, is_plain_data};
use super::bytewise;
use crate::Environment;
use crate::analysis::Transfer;
use crate::analysis::pointer::{Address, Base, slot_size};
use crate::mem2reg::promote_slots;
use crate::rewrite::remove_trivial_arguments;

/// How often slots are split and promoted. Each round sees through one more slot that holds
/// another's address.
const ROUNDS: usize = 8;
/// How many uses may be visited in all, for each operation of the body.
const VISITS_PER_OP: usize = 32;
/// The largest piece that is promoted although it is only copied, in bytes.
const LARGEST_COPIED: u64 = 8;

/// Runs the pass.
pub fn sroa(editor: &mut Editor, environment: &dyn Environment) {
    let mut slots = Vec::new();
    let mut copied = Vec::new();
    for op in editor.all_ops() {
        match editor.opcode(op) {
            Opcode::Alloca | Opcode::MemRefAlloca => slots.push(editor.result(op)),
            Opcode::Load if bytewise::is_copied(editor, op) => copied.push(op),
            _ => {}
        }
    }
    if slots.is_empty() {
        return;
    }
    for &load in &copied {
        bytewise::unguard(editor, load);
    }
    let first_new = editor.op_count() as u32;
    split_and_promote(editor, slots, environment);
    for op in copied.into_iter().chain((first_new..editor.op_count() as u32).map(Op::from_u32)) {
        if editor.opcode(op) == Opcode::Load
            && !editor.is_erased(op)
            && bytewise::is_copied(editor, op)
        {
            bytewise::guard(editor, op, environment.layout());
        }
    }
}

fn split_and_promote(editor: &mut Editor, slots: Vec<Value>, environment: &dyn Environment) {
    promote_slots(editor, &slots);
    let mut splitter = Splitter::new(editor, environment);
    splitter.waiting = slots;
    for _ in 0..ROUNDS {
        let promotable = splitter.split_waiting(editor);
        if promotable.is_empty() {
            break;
        }
        promote_slots(editor, &promotable);
    }
}

struct Splitter<'a> {
    environment: &'a dyn Environment,
    layout: DataLayout,
    users: Users,
    budget: usize,
    queue: VecDeque<Op>,
    queued: SecondaryMap<Op, bool>,
    /// Slots with small pieces that are only copied. They come last, when their neighbours have
    /// shown all they can.
    untyped: Vec<Op>,
    /// Slots for the next round.
    waiting: Vec<Value>,
    promotable: Vec<Value>,
    /// Blocks with arguments that have been unfolded.
    unfolded: Vec<Block>,
}

impl<'a> Splitter<'a> {
    fn new(editor: &Editor, environment: &'a dyn Environment) -> Self {
        Self {
            environment,
            layout: environment.layout(),
            users: Users::default(),
            budget: VISITS_PER_OP * (editor.op_count() + 64),
            queue: VecDeque::new(),
            queued: SecondaryMap::new(),
            untyped: Vec::new(),
            waiting: Vec::new(),
            promotable: Vec::new(),
            unfolded: Vec::new(),
        }
    }

    /// Splits the waiting slots, and those that this affects. Returns the pieces to promote.
    fn split_waiting(&mut self, editor: &mut Editor) -> Vec<Value> {
        for slot in std::mem::take(&mut self.waiting) {
            self.enqueue(editor, slot);
        }
        while self.users.visited < self.budget {
            if let Some(alloca) = self.queue.pop_front() {
                self.queued[alloca] = false;
                self.split(editor, alloca, false);
            } else if let Some(alloca) = self.untyped.pop() {
                self.split(editor, alloca, true);
            } else {
                break;
            }
        }
        self.unfolded.sort_unstable();
        self.unfolded.dedup();
        for block in self.unfolded.drain(..) {
            remove_trivial_arguments(editor, block);
        }
        std::mem::take(&mut self.promotable)
    }

    fn enqueue(&mut self, editor: &Editor, pointer: Value) {
        if let Some(alloca) =
            self.slot_behind(editor, pointer).filter(|&alloca| !self.queued[alloca])
        {
            self.queued[alloca] = true;
            self.queue.push_back(alloca);
        }
    }

    /// The slot that `pointer` points into, if it is allocated once and in the ordinary way.
    fn slot_behind(&self, editor: &Editor, pointer: Value) -> Option<Op> {
        let Base::Value(base) = Address::of(editor, pointer, self.layout).base else { return None };
        let alloca = editor.defining_op(base).filter(|&op| editor.opcode(op) == Opcode::Alloca)?;
        (editor.is_entry(editor.block_of(alloca)?) && editor.operator(alloca).flags.is_empty())
            .then_some(alloca)
    }

    fn split(&mut self, editor: &mut Editor, alloca: Op, is_last_chance: bool) -> Option<()> {
        let size = slot_size(editor, alloca, self.layout)?;
        self.expose_slices(editor, alloca, size)?;
        let mut pieces = partition(&self.users.slices, self.layout)?;
        if self.copy_pointers_as_pointers(editor, &pieces) {
            pieces = partition(&self.users.slices, self.layout)?;
        }
        for piece in pieces.iter_mut().filter(|piece| is_small_and_untyped(piece)) {
            let declared = declared_pointer(editor.operator(alloca).subject, piece, self.layout);
            piece.ty = declared
                .filter(|&ty| is_plain_data(ty, self.layout))
                .or(is_last_chance.then(|| integer_of(piece.size())));
        }
        if let [only] = &pieces[..]
            && only.ty.is_none()
            && only.is_needed()
            && only.size() == size
        {
            self.untyped.extend(is_small_and_untyped(only).then_some(alloca));
            return None;
        }
        for index in 0..self.users.slices.len() {
            let slice = self.users.slices[index];
            if let (Role::CopyIn | Role::CopyOut, Some(copy)) =
                (slice.role, Transfer::of(editor, slice.op))
            {
                self.enqueue(
                    editor,
                    if slice.role == Role::CopyIn { copy.source } else { copy.destination },
                );
            }
        }
        let places = rewrite::replace_slot(editor, alloca, size, &self.users, &pieces, self.layout);
        for (piece, slot) in
            pieces.iter().zip(places).filter_map(|(piece, place)| Some((piece, place?.pointer)))
        {
            if piece.ty.is_some() {
                self.promotable.push(slot);
            } else if is_small_and_untyped(piece) {
                self.untyped.extend(editor.defining_op(slot));
            }
        }
        Some(())
    }

    /// Where an integer is loaded only to be stored, into or out of a piece that is a pointer,
    /// moves a pointer instead. Returns whether any slice has changed its type.
    fn copy_pointers_as_pointers(&mut self, editor: &mut Editor, pieces: &[Piece]) -> bool {
        let mut retyped = false;
        for index in 0..self.users.slices.len() {
            let slice = self.users.slices[index];
            let [piece] = &pieces[touched_by(pieces, &slice)] else { continue };
            let pointer = piece
                .ty
                .filter(|ty| ty.is_pointer() && slice.role.ty() == Some(integer_of(piece.size())));
            if let Some(pointer) = pointer
                && let Some(ends) = unfold::retype_copy(editor, slice.op, pointer)
            {
                for end in ends {
                    self.enqueue(editor, end);
                }
                retyped = true;
            }
        }
        if !retyped {
            return false;
        }
        for slice in &mut self.users.slices {
            if let (Role::Load(ty) | Role::Store(ty), Some(access)) =
                (&mut slice.role, editor.as_access(slice.op))
            {
                *ty = access.ty;
            }
        }
        true
    }

    /// Collects the users of `alloca`, and rewrites those that are not slices yet.
    fn expose_slices(&mut self, editor: &mut Editor, alloca: Op, size: u64) -> Option<()> {
        self.collect(editor, alloca, size)?;
        if self.users.merges.is_empty() && self.users.aggregates.is_empty() {
            return Some(());
        }
        if !self
            .users
            .merges
            .iter()
            .all(|&merge| unfold::can_unfold_merge(editor, merge, self.environment))
        {
            return None;
        }
        for &merge in &self.users.merges {
            if editor.defining_op(merge).is_none() {
                self.unfolded.extend(editor.defining_block(merge));
            }
            unfold::unfold_merge(editor, merge, self.layout);
        }
        if !self.users.merges.is_empty() {
            self.collect(editor, alloca, size)?;
        }
        for &op in &self.users.aggregates {
            unfold::unfold_aggregate(editor, op, self.layout)?;
        }
        self.collect(editor, alloca, size)?;
        self.users.merges.is_empty().then_some(())
    }

    fn collect(&mut self, editor: &Editor, alloca: Op, size: u64) -> Option<()> {
        let obstacle = self.users.collect(editor, editor.result(alloca), size, self.layout).err();
        if let Some(Obstacle::StoredTo(holder)) = obstacle
            && self.slot_behind(editor, holder).is_some()
        {
            self.waiting.push(editor.result(alloca));
        }
        obstacle.is_none().then_some(())
    }
}

fn is_small_and_untyped(piece: &Piece) -> bool {
    piece.ty.is_none()
        && !piece.accessed
        && piece.size() <= LARGEST_COPIED
        && piece.size().is_power_of_two()
}
