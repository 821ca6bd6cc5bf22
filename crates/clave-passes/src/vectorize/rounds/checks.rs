//! The checks at run time that let a vector loop start.
//!
//! Two accesses that move at one pace keep their distance, which only must not fall in a short
//! window. Any others must lie apart in all rounds. Accesses that differ by constants share one
//! check.

use clave_ir::{Constant, Opcode, Predicate, Type, Value};

use super::memory::Memory;
use crate::loops::evolution::{Assumption, Linear, Progression};
use crate::loops::{Access, Emitter};

/// Bytes from `low` up to `high`, counted from some address.
#[derive(Clone, Copy)]
struct Window {
    low: i64,
    high: i64,
}

impl Window {
    fn of(access: &Access) -> Self {
        let low = access.address.start.constant;
        Self { low, high: low.saturating_add(access.size) }
    }

    fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }
}

/// One check, between all accesses that lie at constant distances from two addresses.
struct Check {
    origins: [Progression; 2],
    /// The bytes that each side touches in the first round.
    extents: [Window; 2],
    /// The distances from the first origin to the second that would be wrong, if they keep theirs.
    forbidden: Window,
    /// Whether the loop is certain to use both addresses, so that neither is poison.
    is_certain: bool,
}

/// The number of comparisons that [`emit_checks`] makes.
pub(super) fn count_checks(memory: &Memory) -> usize {
    gather(memory, 2).len() + memory.assumptions.len()
}

/// Whether `rounds`, of which there are some, may be taken `lanes` at a time.
pub(super) fn emit_checks(
    emitter: &mut Emitter<'_>,
    memory: &Memory,
    rounds: Value,
    lanes: u32,
) -> Value {
    let last = emitter.with_constant(Opcode::Add, rounds, -1);
    let mut is_safe = emitter.editor.constant(Constant::bool(true));
    for assumption in &memory.assumptions {
        let holds = verify(emitter, assumption, last);
        let holds = emitter.freeze(holds);
        is_safe = emitter.binary(Opcode::And, holds, is_safe);
    }
    for check in gather(memory, lanes) {
        let mut passes = if check.origins[0].step == check.origins[1].step {
            keeps_distance(emitter, &check)
        } else {
            lies_apart(emitter, &check, last)
        };
        // An address that rests on a false assumption may be anything.
        if !check.is_certain || !memory.assumptions.is_empty() {
            passes = emitter.freeze(passes);
        }
        is_safe = emitter.binary(Opcode::And, passes, is_safe);
    }
    is_safe
}

fn gather(memory: &Memory, lanes: u32) -> Vec<Check> {
    let mut checks: Vec<Check> = Vec::new();
    for &pair in &memory.doubts {
        let [first, second] = pair.map(|index| &memory.accesses[index]);
        let mut origins = [first, second].map(|access| Progression {
            start: access.address.start.without_constant(),
            step: access.address.step,
        });
        let mut extents = [first, second].map(Window::of);
        let mut forbidden = forbidden_distances(first, second, pair[0] > pair[1], lanes);
        if checks.iter().any(|old| old.origins[0] == origins[1] && old.origins[1] == origins[0]) {
            origins.reverse();
            extents.reverse();
            let mirrored = |distance: i64| 1_i64.saturating_sub(distance);
            forbidden = Window { low: mirrored(forbidden.high), high: mirrored(forbidden.low) };
        }
        let is_certain = first.is_certain && second.is_certain;
        match checks.iter_mut().find(|old| old.origins == origins) {
            Some(old) => {
                old.extents = [0, 1].map(|side| old.extents[side].hull(extents[side]));
                old.forbidden = old.forbidden.hull(forbidden);
                old.is_certain |= is_certain;
            }
            None => checks.push(Check { origins, extents, forbidden, is_certain }),
        }
    }
    checks
}

/// The distances between the origins at which `second` would overlap `first` of a later lane, or of
/// its own if they are swapped.
fn forbidden_distances(first: &Access, second: &Access, is_swapped: bool, lanes: u32) -> Window {
    let step = first.address.step;
    let nearest = if is_swapped { 0 } else { step };
    let farthest = step * i64::from(lanes - 1);
    let shift = first.address.start.constant.wrapping_sub(second.address.start.constant);
    Window {
        low: shift.saturating_add(nearest.min(farthest) - second.size + 1),
        high: shift.saturating_add(nearest.max(farthest) + first.size),
    }
}

fn keeps_distance(emitter: &mut Emitter<'_>, check: &Check) -> Value {
    let [first, second] = &check.origins;
    let Window { low, high } = check.forbidden;
    let into_window = emitter.integer(&second.start.minus(&first.start).offset(low.wrapping_neg()));
    let length = emitter.editor.integer(emitter.index_type(), high.wrapping_sub(low));
    emitter.compare(into_window, Predicate::Uge, length)
}

fn lies_apart(emitter: &mut Emitter<'_>, check: &Check, last: Value) -> Value {
    let [first, second] = [0, 1].map(|side| {
        let origin = &check.origins[side];
        let Window { low, high } = check.extents[side];
        let ty = emitter.index_type();
        let mut bound = |offset, is_in_last_round| {
            if is_in_last_round {
                emitter.in_round(&origin.offset(offset), ty, last)
            } else {
                emitter.integer(&origin.start.offset(offset))
            }
        };
        bound(low, origin.step < 0)..bound(high, origin.step > 0)
    });
    let is_before = emitter.compare(first.end, Predicate::Ule, second.start);
    let is_after = emitter.compare(second.end, Predicate::Ule, first.start);
    emitter.binary(Opcode::Or, is_before, is_after)
}

fn verify(emitter: &mut Emitter<'_>, assumption: &Assumption, last: Value) -> Value {
    let (wide, narrow_width, reading) = match assumption {
        Assumption::InRange { wide, narrow_width, reading } => (wide, narrow_width, reading),
        Assumption::IsOne(stride) => {
            let stride = emitter.integer(stride);
            let one = emitter.editor.integer(emitter.editor.type_of(stride), 1);
            return emitter.compare(stride, Predicate::Eq, one);
        }
    };
    // Both ends must lie in the range, with too short a way between them to leave it and return.
    let ty = Type::int(wide.start.width);
    let span = 1_i64 << narrow_width;
    let least = Linear::constant(wide.start.width, reading.all(*narrow_width).least as i64);
    let shifted = Progression { start: wide.start.minus(&least), step: wide.step };
    let most_rounds = span / wide.step.saturating_abs().max(1);
    let most_rounds = emitter.editor.integer(emitter.index_type(), most_rounds);
    let mut holds = emitter.compare(last, Predicate::Ule, most_rounds);
    let span = emitter.editor.integer(ty, span);
    for end in [emitter.integer(&shifted.start), emitter.in_round(&shifted, ty, last)] {
        let is_inside = emitter.compare(end, Predicate::Ult, span);
        holds = emitter.binary(Opcode::And, holds, is_inside);
    }
    holds
}
