//! Whether code elsewhere can come to hold a pointer to a local object.

use clave_ir::{Editor, Flags, Op, Opcode, Traits, User, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::argument_escape;
use crate::Environment;
use crate::analysis::Components;
use crate::analysis::pointer::is_derivation;

/// How many selects and block arguments one object is followed through. Other derived pointers
/// belong to one object alone, so the searches of all objects together take linear time.
const MERGE_BUDGET: usize = 32;
/// How many uses are visited behind those.
const SHARED_USE_BUDGET: usize = 512;

/// What can be done to an object through the pointers that have left the function's hands.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Escape {
    /// Nothing: there are none. The address may still be compared.
    None,
    /// It can be read.
    ReadOnly,
    /// Anything.
    Full,
}

/// Where the pointers to one object go, at any time in the function.
#[derive(Clone, Copy)]
pub(super) struct Spread {
    pub escape: Escape,
    /// Whether one reaches a select or block argument, or is derived in many steps.
    pub obscured: bool,
    /// The number of the first [component](Components) in which one escapes. It is 0 if that is not
    /// known.
    pub first_escape: u32,
}

impl Spread {
    const ANYWHERE: Self = Self { escape: Escape::Full, obscured: true, first_escape: 0 };
}

/// The spread of each object that has been asked about.
#[derive(Default)]
pub(super) struct Escapes {
    known: FxHashMap<Value, Spread>,
    merges: FxHashSet<Value>,
    pending: Vec<(Value, usize)>,
    /// Where to tell early code from late, if the graph stays as it is.
    pub components: Option<Components>,
}

impl Escapes {
    /// Past this many derivations, the search for a pointer's object may give up.
    const PLAIN_DEPTH: usize = 8;
    /// The depth of whatever lies behind a merge.
    const MERGED: usize = usize::MAX;

    pub fn of(&mut self, editor: &Editor, object: Value, environment: &dyn Environment) -> Spread {
        if let Some(&spread) = self.known.get(&object) {
            return spread;
        }
        let spread = self.search(editor, object, environment).unwrap_or(Spread::ANYWHERE);
        self.known.insert(object, spread);
        spread
    }

    /// Takes note that the uses of `absorbed` are about to become uses of `object`.
    pub fn merge(
        &mut self,
        editor: &Editor,
        object: Value,
        absorbed: Value,
        environment: &dyn Environment,
    ) {
        let first = self.of(editor, object, environment);
        let second = self.of(editor, absorbed, environment);
        let spread = Spread { escape: first.escape.max(second.escape), ..Spread::ANYWHERE };
        self.known.insert(object, spread);
    }

    fn search(
        &mut self,
        editor: &Editor,
        object: Value,
        environment: &dyn Environment,
    ) -> Option<Spread> {
        let mut spread = Spread { escape: Escape::None, obscured: false, first_escape: u32::MAX };
        let mut budget = SHARED_USE_BUDGET;
        self.merges.clear();
        self.pending.clear();
        self.pending.push((object, 0));
        while let Some((pointer, depth)) = self.pending.pop() {
            spread.obscured |= depth > Self::PLAIN_DEPTH;
            for slot in editor.uses(pointer) {
                budget = budget.checked_sub(usize::from(depth == Self::MERGED))?;
                let (op, index) = match editor.user(slot) {
                    User::Operand(op, index) => (op, index),
                    User::Argument(edge, index)
                        if !editor.opcode(editor.edge_source(edge)).is(Traits::UNKNOWN) =>
                    {
                        self.follow_merge(*editor.arguments(editor.edge_target(edge)).get(index)?)?;
                        continue;
                    }
                    User::Argument(..) => return None,
                };
                match (editor.opcode(op), index) {
                    (
                        Opcode::Load
                        | Opcode::MemRefLoad
                        | Opcode::AtomicRmw
                        | Opcode::CompareExchange,
                        0,
                    )
                    | (Opcode::Store | Opcode::MemRefStore, 1)
                        if !editor.operator(op).flags.contains(Flags::VOLATILE) => {}
                    (Opcode::IntCompare | Opcode::PointerToAddress | Opcode::MemRefDealloc, _) => {}
                    (opcode, 0) if is_derivation(opcode) => {
                        self.pending.push((editor.result(op), depth.saturating_add(1)));
                    }
                    (Opcode::Select, _) => self.follow_merge(editor.result(op))?,
                    (opcode, 1..) if opcode.is(Traits::CALL) => {
                        self.note(
                            editor,
                            op,
                            argument_escape(editor, op, index - 1, environment),
                            &mut spread,
                        )?;
                    }
                    (Opcode::Store, 0) | (Opcode::PointerToInt, _) => {
                        self.note(editor, op, Escape::Full, &mut spread)?
                    }
                    _ => return None,
                }
            }
        }
        Some(spread)
    }

    /// Adds that `op` lets a pointer escape. Fails once there is nothing more to learn.
    fn note(&self, editor: &Editor, op: Op, escape: Escape, spread: &mut Spread) -> Option<()> {
        if escape == Escape::None {
            return Some(());
        }
        let place =
            self.components.as_ref().and_then(|components| components.number(editor.block_of(op)?));
        spread.escape = spread.escape.max(escape);
        spread.first_escape = spread.first_escape.min(place.unwrap_or(0));
        (spread.escape != Escape::Full || spread.first_escape != 0).then_some(())
    }

    fn follow_merge(&mut self, merge: Value) -> Option<()> {
        if self.merges.insert(merge) {
            self.pending.push((merge, Self::MERGED));
        }
        (self.merges.len() <= MERGE_BUDGET).then_some(())
    }
}
