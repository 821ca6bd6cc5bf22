//! Removes stores, copies and fills that nothing can observe (dead store elimination).
//!
//! A write is dead if its object is never read, if it puts there what is there already, or if every
//! path from it overwrites the bytes or ends the object's life before anything may read them. The
//! last is a forward search with a budget. Unwinding and returning show all memory but the
//! function's own to the caller.
//!
//! Volatile and atomic writes stay, and neither kill another write.

use clave_ir::{Block, Constant, Editor, Effects, Op, Opcode, Traits, Value, key, name};
use cranelift_entity::SecondaryMap;

use super::cache::OpCache;
use super::loads::held_value;
use super::private::PrivateObject;
use super::sources::{Source, defines_address, ops_before, sources_among};
use crate::Environment;
use crate::analysis::alias::{AliasAnalysis, Escape, Footprint, Location, Size};
use crate::analysis::pointer::{Address, Base, Object, parameter_index};
use crate::analysis::{Intrinsic, LibraryFunction, Transfer, effects};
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
            _ if is_removable_write(editor, op) && is_ordered(editor, op) => writes.push(op),
            _ => {}
        }
    }
    for object in objects {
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

fn is_ordered(editor: &Editor, op: Op) -> bool {
    editor
        .parent_op(op)
        .is_some_and(|parent| !editor.opcode(parent).is(Traits::GRAPH | Traits::UNKNOWN))
}

fn remove_if_unread(editor: &mut Editor, allocation: Op, environment: &dyn Environment) {
    let Some(object) =
        PrivateObject::of(editor, editor.result(allocation), usize::MAX, environment)
    else {
        return;
    };
    if object
        .accesses
        .iter()
        .all(|&(op, access)| access == Effects::WRITE && is_removable_write(editor, op))
    {
        for op in object.accesses.iter().map(|access| access.0).chain(object.markers) {
            erase_with_operands(editor, op, environment);
        }
    }
}

/// What the forward search needs to know about one operation.
struct Step {
    reads: Option<Footprint>,
    ends: Ending,
    unwinds: bool,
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
                Source::Undefined => false,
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
            if step.reads.is_some_and(|footprint| self.alias.touches(editor, &footprint, location))
                || step.unwinds && !is_lost(editor, &mut self.alias, location.object, true)
            {
                return Fate::Observed;
            }
            match &step.ends {
                Ending::Bytes(overwritten) if overwrite(location, overwritten) => {
                    return Fate::Gone;
                }
                Ending::Object(base) if *base == location.address.base => return Fate::Gone,
                _ => {}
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
                unwinds: false,
            };
        }
        if let Some(pointer) = released_pointer(editor, op, environment) {
            let address = Address::of(editor, pointer, environment.layout());
            let ends = if address.constant() == Some(0) {
                Ending::Object(address.base)
            } else {
                Ending::Nothing
            };
            return Self { reads: None, ends, unwinds: false };
        }
        // An `invoke` counts too, since an exception that its pad does not catch passes it by.
        let unwinds = effects(editor, op, environment).contains(Effects::UNWIND);
        Self { reads: alias.reads(editor, op), ends: Ending::Nothing, unwinds }
    }
}

/// The object whose content `op` discards without reading it.
fn released_pointer(editor: &Editor, op: Op, environment: &dyn Environment) -> Option<Value> {
    match editor.opcode(op) {
        Opcode::MemRefDealloc => editor.operands(op).first().copied(),
        Opcode::Call if Intrinsic::of(editor, op).is_some_and(Intrinsic::is_lifetime_marker) => {
            editor.operands(op).last().copied()
        }
        Opcode::Call => {
            LibraryFunction::of(editor, op, environment)?.frees().then(|| editor.operands(op)[1])
        }
        _ => None,
    }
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
