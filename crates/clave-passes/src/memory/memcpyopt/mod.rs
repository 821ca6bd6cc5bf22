//! Shortens and removes copies through temporaries.
//!
//! - A copy of what was copied, filled or never written reads the original, fills, or goes. So does
//!   a call's argument.
//! - A temporary that is built and then copied is built in the destination instead.
//! - Two slots with a copy between them become one, if neither is written while the other is live.
//! - A slot that only ever holds a copy of a constant gives way to the constant.
//! - A short copy of a value that is at hand becomes a store.
//! - A `memmove` whose ends cannot overlap becomes a `memcpy`.
//!
//! Copies that this leaves unread are for [`dse`](super::dse()) to remove. Volatile ones are never
//! touched. No two slots become one in a function that calls `setjmp`.
//!
//! A copy may change the type of the bytes. Where one goes, the accesses at one of its ends lose
//! their type tags. Those in a callee cannot, so then it stays, unless it is an assignment within
//! one type.

mod coalesce;
mod constant;
mod destination;
mod forward;
mod lifetime;

use clave_ir::{Editor, Op, Opcode, Operator, Position, Traits, Value, key, name};

use super::private::PrivateObject;
use crate::Environment;
use crate::analysis::alias::{AliasAnalysis, Location, Size, is_about_scopes};
use crate::analysis::pointer::slot_size;
use crate::analysis::{Behavior, Facts, Intrinsic, Transfer};

/// How many operations one search along straight code may visit.
const WINDOW: usize = 200;
/// The most uses that a temporary may have.
const USE_BUDGET: usize = 256;

/// Runs the pass.
pub fn memcpyopt(editor: &mut Editor, environment: &dyn Environment) {
    let calls: Vec<Op> =
        editor.all_ops().filter(|&op| editor.opcode(op).is(Traits::CALL)).collect();
    if editor.region_count() > 1 || !calls.iter().any(|&call| Transfer::of(editor, call).is_some())
    {
        return;
    }
    let dominators = editor.dominators();
    let is_reachable =
        |call: &Op| editor.block_of(*call).is_some_and(|block| dominators.is_reachable(block));
    let calls: Vec<Op> = calls.into_iter().filter(is_reachable).collect();
    let returns_twice = |&call: &Op| {
        Behavior::of_call(editor, call, environment).facts.contains(Facts::RETURNS_TWICE)
    };
    let may_share_slots = !calls.iter().any(returns_twice);
    let mut copies =
        Copies { environment, alias: AliasAnalysis::new(environment), may_share_slots };
    for &call in &calls {
        if let Some(copy) = Transfer::of(editor, call).filter(|transfer| !transfer.fills()) {
            copies.optimize(editor, copy);
        }
    }
    for call in calls {
        if !editor.is_erased(call) && Intrinsic::of(editor, call).is_none() {
            copies.forward_arguments(editor, call);
        }
    }
}

struct Copies<'a> {
    environment: &'a dyn Environment,
    alias: AliasAnalysis<'a>,
    /// Whether edges show all the ways to a read. A `longjmp` finds a slot live where they say that
    /// it is dead.
    may_share_slots: bool,
}

impl Copies<'_> {
    fn optimize(&mut self, editor: &mut Editor, mut copy: Transfer) {
        // Each step may bring the source one temporary closer to the original.
        for _ in 0..4 {
            let source = self.source(editor, &copy);
            let destination = self.destination(editor, &copy);
            if copy.size == Some(0) {
                return editor.discard(copy.op);
            }
            if source.address == destination.address {
                // A move onto itself is how a program gives bytes a new type.
                if copy.intrinsic == Intrinsic::MemCopy || keeps_type(editor, &copy) {
                    editor.discard(copy.op);
                }
                return;
            }
            if self.store_known_value(editor, &copy).is_some()
                || self.read_constant_in_place(editor, &copy).is_some()
            {
                return;
            }
            if copy.intrinsic == Intrinsic::MemMove
                && !self.alias.may_alias(editor, &source, &destination)
            {
                forward::rename(editor, copy.op, "memcpy");
                copy.intrinsic = Intrinsic::MemCopy;
            }
            if self.may_share_slots
                && self
                    .build_in_place(editor, &copy)
                    .or_else(|| self.coalesce(editor, &copy))
                    .is_some()
            {
                return;
            }
            match self.forward_source(editor, &copy).and_then(|op| Transfer::of(editor, op)) {
                Some(shorter) if !shorter.fills() => copy = shorter,
                _ => return,
            }
        }
    }

    fn source(&self, editor: &Editor, copy: &Transfer) -> Location {
        Location::at(editor, copy.source, Size::of(copy.size), self.environment)
    }

    fn destination(&self, editor: &Editor, copy: &Transfer) -> Location {
        Location::at(editor, copy.destination, Size::of(copy.size), self.environment)
    }

    /// The `alloca` in the entry block that `pointer` is, with its size.
    fn slot(&self, editor: &Editor, pointer: Value) -> Option<(Op, u64)> {
        let alloca =
            editor.defining_op(pointer).filter(|&op| editor.opcode(op) == Opcode::Alloca)?;
        if editor.block_of(alloca) != editor.entry() || !editor.operator(alloca).flags.is_empty() {
            return None;
        }
        Some((alloca, slot_size(editor, alloca, self.environment.layout())?))
    }

    /// The uses of `pointer`, if it is a private slot of exactly `size` bytes.
    fn temporary(
        &self,
        editor: &Editor,
        pointer: Value,
        size: Option<u64>,
    ) -> Option<(Op, PrivateObject)> {
        let (alloca, _) = self.slot(editor, pointer).filter(|slot| Some(slot.1) == size)?;
        Some((alloca, PrivateObject::of(editor, pointer, USE_BUDGET, self.environment)?))
    }

    /// Removes `copy`, and lets the users of the slot `alloca` use `pointer` into `object` instead.
    fn replace_slot(
        &mut self,
        editor: &mut Editor,
        copy: &Transfer,
        (alloca, uses): (Op, PrivateObject),
        object: Value,
        pointer: Value,
    ) {
        forget_distinctions(editor, &uses);
        for op in uses.markers.into_iter().chain([copy.op]) {
            editor.discard(op);
        }
        self.alias.merge_objects(editor, object, editor.result(alloca));
        editor.replace_with_value(alloca, pointer);
    }
}

/// Whether both ends of `copy` have one type, as when a structure is assigned.
fn keeps_type(editor: &Editor, copy: &Transfer) -> bool {
    editor.operator(copy.op).attributes.has(name!("!tbaa.struct"))
}

/// Drops what sets the accesses in `uses` apart from those of another object.
fn forget_distinctions(editor: &mut Editor, uses: &PrivateObject) {
    let sets_apart =
        [key::TBAA, name!("!tbaa.struct"), name!("!invariant.load"), name!("!invariant.group")];
    for &(access, _) in &uses.accesses {
        let operator = *editor.operator(access);
        let attributes = operator
            .attributes
            .filter(|key, _| !sets_apart.contains(&key) && !is_about_scopes(key));
        editor.set_operator(access, Operator { attributes, ..operator });
    }
}

/// Moves the slot `alloca` ahead of all others, and aligns it at least as `other` is.
fn stand_in_for(editor: &mut Editor, alloca: Op, other: Op) {
    let operator = *editor.operator(alloca);
    editor.set_operator(
        alloca,
        Operator { align: operator.align.max(editor.operator(other).align), ..operator },
    );
    let entry = editor.block_of(alloca).expect("a slot stands in the entry block");
    if editor.first_op(entry) != Some(alloca) {
        editor.place(alloca, Position::Start(entry));
    }
}
