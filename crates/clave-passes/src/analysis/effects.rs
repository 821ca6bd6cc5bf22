//! What one operation may do: its opcode's row, refined by its flags, operands, callee and regions.

use clave_ir::{AtomicOrdering, Body, ConstantKind, Effects, Flags, Op, Opcode, Traits, Value};

use super::{Behavior, Facts, Intrinsic};
use crate::Environment;

/// What `op` may do besides computing its results.
///
/// An access that is volatile or orders others both reads and writes. A call that is convergent or
/// allocates has [`Effects::ALLOCATE`].
#[inline]
pub fn effects(body: &Body, op: Op, environment: &dyn Environment) -> Effects {
    let info = body.opcode(op).info();
    if info.traits.contains(Traits::STRUCTURED) {
        structured_effects(body, op, environment)
    } else if info.effects.is_empty() {
        Effects::empty()
    } else {
        own_effects(body, op, environment)
    }
}

/// Whether `op` can be erased once nothing uses its results. A terminator never can.
#[inline]
pub fn is_removable_if_unused(body: &Body, op: Op, environment: &dyn Environment) -> bool {
    !body.opcode(op).is(Traits::TERMINATOR | Traits::PAD | Traits::DECORATION)
        && !must_run(body, op, effects(body, op, environment), environment)
}

/// Whether `op`, which has these `effects`, must run even if nothing uses its results. An
/// allocation need not, whatever the allocator would have done.
#[inline]
pub(crate) fn must_run(
    body: &Body,
    op: Op,
    effects: Effects,
    environment: &dyn Environment,
) -> bool {
    effects.intersects(Effects::OBSERVABLE)
        && !(effects.contains(Effects::ALLOCATE) && is_allocation(body, op, environment))
}

/// Whether `op` is a plain call of an allocator.
pub(crate) fn is_allocation(body: &Body, op: Op, environment: &dyn Environment) -> bool {
    body.opcode(op) == Opcode::Call
        && !body.operator(op).flags.contains(Flags::MUST_TAIL)
        && Behavior::of_call(body, op, environment).facts.contains(Facts::ALLOCATOR)
}

/// Whether `op` may run where it would not have, given its operands. A load never may, as its
/// address is not examined.
#[inline]
pub fn is_safe_to_speculate(body: &Body, op: Op, environment: &dyn Environment) -> bool {
    !body.opcode(op).is(Traits::TERMINATOR | Traits::PAD | Traits::DECORATION)
        && effects(body, op, environment).is_empty()
}

/// Whether a second copy of `op` may stand on another path, as when a loop is rotated or an edge is
/// threaded.
///
/// It looks at `op` alone, and not into its regions.
pub fn is_duplicable(body: &Body, op: Op, environment: &dyn Environment) -> bool {
    let opcode = body.opcode(op);
    if body.results(op).iter().any(|result| !body.type_of(result).is_mergeable()) {
        return false;
    }
    if opcode.is(Traits::UNIQUE | Traits::UNKNOWN | Traits::ISOLATED)
        || opcode == Opcode::IndirectBranch
    {
        return opcode == Opcode::Freeze;
    }
    // A lifetime marker must name a slot itself, and not a choice between its copies.
    if opcode == Opcode::Alloca || Intrinsic::of(body, op) == Some(Intrinsic::NoAliasScope) {
        return false;
    }
    let pinned = Facts::CONVERGENT | Facts::RETURNS_TWICE;
    !opcode.is(Traits::CALL) || !Behavior::of_call(body, op, environment).facts.intersects(pinned)
}

/// The effects of `op` without those of its regions.
pub(crate) fn own_effects(body: &Body, op: Op, environment: &dyn Environment) -> Effects {
    let operator = body.operator(op);
    let declared = operator.opcode.info().effects;
    match operator.opcode {
        Opcode::Call if operator.flags.contains(Flags::MUST_TAIL) => declared,
        opcode if opcode.is(Traits::CALL | Traits::STRUCTURED) && has_linear_values(body, op) => {
            Effects::WORST
        }
        Opcode::Call if is_idle_assumption(body, op) => Effects::empty(),
        Opcode::Call | Opcode::Invoke => Behavior::of_call(body, op, environment).effects(),
        Opcode::UDiv | Opcode::URem | Opcode::CeilUDiv
            if is_safe_divisor(body, body.operands(op)[1], false) =>
        {
            Effects::empty()
        }
        Opcode::SDiv | Opcode::SRem | Opcode::CeilSDiv | Opcode::FloorSDiv
            if is_safe_divisor(body, body.operands(op)[1], true) =>
        {
            Effects::empty()
        }
        _ if operator.flags.contains(Flags::VOLATILE) => {
            declared | Effects::READ | Effects::WRITE | Effects::DIVERGE
        }
        _ if operator.ordering > AtomicOrdering::Unordered => {
            declared | Effects::READ | Effects::WRITE
        }
        opcode => opcode.definition().map_or(declared, |definition| definition.effects(body, op)),
    }
}

fn has_linear_values(body: &Body, op: Op) -> bool {
    body.operands(op)
        .iter()
        .copied()
        .chain(body.results(op))
        .any(|value| body.type_of(value).is_linear())
}

fn structured_effects(body: &Body, op: Op, environment: &dyn Environment) -> Effects {
    let mut all = own_effects(body, op, environment);
    for nested in body.nested_ops(op) {
        all |= own_effects(body, nested, environment);
        if !body.edges(nested).is_empty() {
            all |= Effects::DIVERGE;
        }
        if all == Effects::WORST {
            break;
        }
    }
    all
}

/// Whether `call` is `llvm.assume(true)`, with no bundle.
fn is_idle_assumption(body: &Body, call: Op) -> bool {
    matches!(*body.operands(call), [_, condition] if body.as_int(condition).is_some_and(|bit| bit.width() == 1 && bit.is_one()))
        && !body.operator(call).flags.contains(Flags::BUNDLES)
        && Intrinsic::of(body, call) == Some(Intrinsic::Assume)
}

/// Zero traps, and so does -1 when it divides the smallest signed integer.
fn is_safe_divisor(body: &Body, divisor: Value, signed: bool) -> bool {
    let lane = body.as_constant(divisor).and_then(|constant| match &constant.kind {
        ConstantKind::Splat(lane) => lane.as_int(),
        _ => constant.as_int(),
    });
    lane.is_some_and(|lane| !(lane.is_zero() || signed && lane.is_ones()))
}
