//! Removes stores, copies and fills that nothing can observe (dead store elimination).
//!
//! A write is dead if its object is never read, if it puts there what is there already, or if every
//! path from it overwrites the bytes or ends the object's life before anything may read them. The
//! last is a forward search with a budget. Unwinding and returning show all memory but the
//! function's own to the caller. So does whatever may stop the program, such as a trap or a
//! volatile access, to a signal handler or a core dump.
//!
//! Volatile and atomic writes stay, and neither kill another write.

use clave_ir::{
    Block, Constant, Editor, Effects, Op, Opcode, Predicate, Traits, Type, User, Value, key, name,
};
use cranelift_entity::SecondaryMap;

use super::cache::OpCache;
use super::loads::held_value;

use super::sources::{Source, defines_address, ops_before, sources_among};
use crate::Environment;
use crate::analysis::alias::{AliasAnalysis, Escape, Footprint, Location, Size, has_type_tag};
use crate::analysis::pointer::{Address, Base, Object, parameter_index};
use crate::analysis::{Behavior, Comparison, Facts, Intrinsic, Transfer, effects, is_allocation};
use crate::rewrite::erase_with_operands;

/// How many operations and edges the search from one write may visit.
const FORWARD_BUDGET: usize = 300;
/// How many operations are searched for the value that a store writes.
const BACKWARD_BUDGET: usize = 32;

/// Runs the pass.
pub fn dse(editor: &mut Editor, environment: &dyn Environment) {
    let mut objects = Vec::new();
    let mut writes = Vec::new();
    for op in editor.all_ops() {
        match editor.opcode(op) {
            Opcode::Alloca | Opcode::MemRefAlloca | Opcode::MemRefAlloc => objects.push(op),
            Opcode::Call if may_allocate(editor, op, environment) => objects.push(op),
            _ if is_removable_write(editor, op) && is_ordered(editor, op) => writes.push(op),
            _ => {}
        }
    }
    for object in objects {
        if editor.is_erased(object) {
            continue;
        }
        remove_if_unread(editor, object, environment);
    }
    let mut search = Search::new(environment);
    for write in writes {
        if !editor.is_erased(write) && search.is_dead(editor, write) {
            erase_with_operands(editor, write, environment);
        }
    }
}

fn is_removable_write(editor: &Editor, op: Op) -> bool {
    match editor.as_access(op) {
        Some(access) => access.plain && access.stored.is_some(),
        None => Transfer::of(editor, op).is_some(),
    }
}

fn may_allocate(editor: &Editor, call: Op, environment: &dyn Environment) -> bool {
    editor.results(call).first().is_some_and(|result| editor.type_of(result).is_pointer())
        && is_allocation(editor, call, environment)
}

fn is_ordered(editor: &Editor, op: Op) -> bool {
    editor
        .parent_op(op)
        .is_some_and(|parent| !editor.opcode(parent).is(Traits::GRAPH | Traits::UNKNOWN))
}

/// Removes an object that is only written, freed and tested for null. Such an allocation is taken
/// to succeed.
fn remove_if_unread(editor: &mut Editor, allocation: Op, environment: &dyn Environment) {
    let mut pointers = vec![editor.result(allocation)];
    let mut doomed = Vec::new();
    let mut null_tests = Vec::new();
    while let Some(pointer) = pointers.pop() {
        for slot in editor.uses(pointer) {
            let User::Operand(op, index) = editor.user(slot) else { return };
            match (editor.opcode(op), index) {
                (Opcode::GetElementPtr, 0) => pointers.push(editor.result(op)),
                (Opcode::IntCompare, 0)
                    if editor.defining_op(pointer) == Some(allocation)
                        && is_null_test(editor, op) =>
                {
                    null_tests.push(op)
                }
                // Both a store and a transfer have the address that they write second.
                (_, 1) if is_removable_write(editor, op) => doomed.push(op),
                _ if released_pointer(editor, op, environment) == Some(pointer) => doomed.push(op),
                _ => return,
            }
        }
    }
    for test in null_tests {
        let answer =
            editor.constant(Constant::bool(editor.operator(test).predicate == Some(Predicate::Ne)));
        editor.replace_with_value(test, answer);
    }
    for op in doomed {
        if !editor.is_erased(op) {
            erase_with_operands(editor, op, environment);
        }
    }
}

fn is_null_test(editor: &Editor, comparison: Op) -> bool {
    Comparison::of(editor, editor.result(comparison)).is_some_and(|test| {
        test.predicate.is_equality()
            && editor.type_of(test.left) == Type::PTR
            && editor.as_constant(test.right).is_some_and(Constant::is_zero)
    })
}

/// What the forward search needs to know about one operation.
struct Step {
    reads: Option<Footprint>,
    ends: Ending,
    /// Whether it may unwind, and whether it may never finish.
    leaves: Effects,
}

/// The content that an operation does away with.
enum Ending {
    Nothing,
    Bytes(Location),
    /// All of the object that starts here.
    Object(Base),
}

/// What the search finds in the rest of one block.
#[derive(PartialEq)]
enum Fate {
    Observed,
    Gone,
    Open,
}

struct Search<'a> {
    environment: &'a dyn Environment,
    alias: AliasAnalysis<'a>,
    steps: OpCache<Step>,
    /// The write whose search last reached each block.
    reached: SecondaryMap<Block, Option<Op>>,
    pending: Vec<Block>,
    budget: usize,
    /// Whether any access has a type tag, once that has been asked.
    has_tags: Option<bool>,
}

impl<'a> Search<'a> {
    fn new(environment: &'a dyn Environment) -> Self {
        let alias = AliasAnalysis::new(environment);
        let steps = OpCache::new();
        Self {
            environment,
            alias,
            steps,
            reached: SecondaryMap::new(),
            pending: Vec::new(),
            budget: 0,
            has_tags: None,
        }
    }

    fn is_dead(&mut self, editor: &Editor, write: Op) -> bool {
        let step = self.steps.get(write, || Step::of(editor, write, &self.alias, self.environment));
        let Ending::Bytes(location) = step.ends else { return false };
        self.changes_nothing(editor, write, &location)
            || self.is_unobserved(editor, write, location).is_some()
    }

    fn changes_nothing(&mut self, editor: &Editor, write: Op, location: &Location) -> bool {
        let Some(stored) = editor.as_access(write).and_then(|access| access.stored) else {
            return false;
        };
        let constant = editor.as_constant(stored);
        if constant.is_some_and(Constant::is_undefined) {
            return true;
        }
        let is_reloaded = |op| matches!(editor.as_access(op), Some(load) if load.address == editor.operands(write)[1]);
        if !constant.is_some_and(Constant::is_zero)
            && !editor.defining_op(stored).is_some_and(is_reloaded)
        {
            return false;
        }
        // Where accesses have tags, one without may be there to give the bytes a new type.
        if location.tag.is_none()
            && constant.is_none()
            && *self
                .has_tags
                .get_or_insert_with(|| editor.all_ops().any(|op| has_type_tag(editor, op)))
        {
            return false;
        }
        // A store of another type in between does change the bytes, whatever the tags say.
        let untagged = Location { tag: None, ..*location };
        let before = ops_before(editor, write).take(BACKWARD_BUDGET);
        sources_among(editor, before, &untagged, &mut self.alias, self.environment).any(|source| {
            match source {
                Source::Access(op, _) => {
                    held_value(editor, op) == stored
                        && editor.operator(op).attributes.get(key::TBAA) == location.tag
                }
                Source::Transfer(fill, _) => {
                    let is_zero = |value| editor.as_constant(value).is_some_and(Constant::is_zero);
                    fill.fills() && is_zero(fill.source) && is_zero(stored)
                }
                Source::Chosen(..) | Source::Undefined => false,
            }
        })
    }

    /// Succeeds if no path from `write` can observe `location`.
    fn is_unobserved(&mut self, editor: &Editor, write: Op, mut location: Location) -> Option<()> {
        self.budget = FORWARD_BUDGET;
        self.pending.clear();
        let mut block = editor.block_of(write)?;
        let mut fate = self.follow(editor, editor.next_op(write), &mut location);
        let mut ends_somewhere = false;
        loop {
            match fate {
                Fate::Observed => return None,
                Fate::Gone => ends_somewhere = true,
                Fate::Open => {
                    for successor in editor.successors(block) {
                        self.budget = self.budget.checked_sub(1)?;
                        if self.reached[successor].replace(write) != Some(write) {
                            self.pending.push(successor);
                        }
                    }
                }
            }
            let Some(next) = self.pending.pop() else { return ends_somewhere.then_some(()) };
            block = next;
            let is_new = |value| {
                editor.defining_op(value).is_none() && editor.defining_block(value) == Some(block)
            };
            if location.address.values().any(is_new) {
                return None;
            }
            fate = self.follow(editor, editor.first_op(block), &mut { location });
        }
    }

    /// Searches from `next` to the end of its block. What is overwritten at either end is taken off
    /// `location`.
    fn follow(&mut self, editor: &Editor, mut next: Option<Op>, location: &mut Location) -> Fate {
        let mut last = None;
        while let Some(op) = next {
            if self.budget == 0 || defines_address(editor, op, location) {
                return Fate::Observed;
            }
            self.budget -= 1;
            last = Some(op);
            next = editor.next_op(op);
            if editor.opcode(op).info().effects.is_empty() && editor.regions(op).is_empty() {
                continue;
            }
            let step = self.steps.get(op, || Step::of(editor, op, &self.alias, self.environment));
            if matches!(step.ends, Ending::Object(base) if base == location.address.base) {
                return Fate::Gone;
            }
            if step.reads.is_some_and(|footprint| self.alias.touches(editor, &footprint, location))
                || is_seen_after(editor, &mut self.alias, location.object, step.leaves)
            {
                return Fate::Observed;
            }
            if let Ending::Bytes(overwritten) = &step.ends
                && overwrite(location, overwritten)
            {
                return Fate::Gone;
            }
        }
        let Some(last) = last else { return Fate::Observed };
        match editor.opcode(last) {
            Opcode::Unreachable | Opcode::Resume => Fate::Gone,
            Opcode::Return if is_lost(editor, &mut self.alias, location.object, false) => {
                Fate::Gone
            }
            opcode if opcode.is(Traits::BRANCH) || opcode == Opcode::Invoke => Fate::Open,
            _ => Fate::Observed,
        }
    }
}

impl Step {
    fn of(
        editor: &Editor,
        op: Op,
        alias: &AliasAnalysis<'_>,
        environment: &dyn Environment,
    ) -> Self {
        if is_removable_write(editor, op) {
            let written =
                alias.writes(editor, op).and_then(|footprint| footprint.location().copied());
            return Self {
                reads: alias.reads(editor, op),
                ends: written.map_or(Ending::Nothing, Ending::Bytes),
                leaves: Effects::empty(),
            };
        }
        let released = released_pointer(editor, op, environment)
            .map(|pointer| Address::of(editor, pointer, environment.layout()));
        let ends = match released {
            Some(address) if address.constant() == Some(0) => Ending::Object(address.base),
            _ => Ending::Nothing,
        };
        // An `invoke` counts too, since an exception that its pad does not catch passes it by.
        let leaves = effects(editor, op, environment) & (Effects::UNWIND | Effects::DIVERGE);
        Self { reads: alias.reads(editor, op), ends, leaves }
    }
}

/// The object whose content `op` discards without reading it.
fn released_pointer(editor: &Editor, op: Op, environment: &dyn Environment) -> Option<Value> {
    match editor.opcode(op) {
        Opcode::MemRefDealloc => editor.operands(op).first().copied(),
        Opcode::Call if Intrinsic::of(editor, op).is_some_and(Intrinsic::is_lifetime_marker) => {
            editor.operands(op).last().copied()
        }
        Opcode::Call if Behavior::of_call(editor, op, environment).facts.contains(Facts::FREES) => {
            editor.operands(op).get(1).copied()
        }
        _ => None,
    }
}

/// Whether `object` may be read after an operation has unwound or stopped, as far as `leaves`
/// allows those.
fn is_seen_after(
    editor: &Editor,
    alias: &mut AliasAnalysis<'_>,
    object: Object,
    leaves: Effects,
) -> bool {
    !leaves.is_empty() && !is_lost(editor, alias, object, true)
        || leaves.contains(Effects::DIVERGE) && alias.escape(editor, object) != Escape::None
}

/// Whether nobody can read `object` once the function has been left.
fn is_lost(
    editor: &Editor,
    alias: &mut AliasAnalysis<'_>,
    object: Object,
    by_unwinding: bool,
) -> bool {
    match object {
        Object::Slot(_) => true,
        Object::Allocation(_) => alias.escape(editor, object) == Escape::None,
        Object::Exclusive(parameter) => parameter_index(editor, parameter).is_some_and(|index| {
            let attributes = editor.operator(editor.root()).attributes.of_argument(index);
            attributes.has(name!("byval"))
                || attributes.has(if by_unwinding {
                    name!("dead_on_unwind")
                } else {
                    name!("dead_on_return")
                })
        }),
        _ => false,
    }
}

/// Takes what `overwritten` covers off either end of `location`. Returns whether nothing is left.
fn overwrite(location: &mut Location, overwritten: &Location) -> bool {
    let (Some(start), Some(length), Some(size)) = (
        overwritten.address.distance_from(&location.address),
        overwritten.size.exact(),
        location.size.exact(),
    ) else {
        return false;
    };
    let end = start.saturating_add(length);
    if start <= 0 && end >= size {
        return true;
    }
    if start <= 0 && end > 0 {
        location.address.offset += end;
        location.size = Size::Exact((size - end) as u32);
    } else if 0 < start && start < size && end >= size {
        location.size = Size::Exact(start as u32);
    }
    false
}
