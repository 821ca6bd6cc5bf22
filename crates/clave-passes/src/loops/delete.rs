//! Removes the loops that have no effects, and computes their results directly.
//!
//! The loop must end: a test has an exact count, or it is promised to make progress. A result must
//! be a counter or a running sum of one, and then the loop must have one exit whose round is known.

use clave_ir::{
    Edge, Editor, Flags, Opcode, OperatingSystem, Predicate, Traits, Type, Value, name,
};

use super::evolution::{Count, Widening};
use super::{Emitter, Evolution, Progression, SimpleLoop};
use crate::Environment;
use crate::analysis::{
    Behavior, Comparison, Fact, Facts, Intrinsic, edges_agree, is_removable_if_unused,
};
use crate::loops::idiom::may_call;

/// The round in which a loop is left.
enum LastRound {
    Counted(Count),
    /// The length of the string at this address.
    StringLength(Progression),
    /// The number of bits that this value has above its lowest.
    BitLength(Value),
}

/// How a result is computed from the number of a round.
enum ClosedForm {
    Counter(Progression),
    /// `start` plus the values of `addend` in all earlier rounds, and perhaps in this one.
    Sum {
        start: Value,
        addend: Progression,
        includes_own: bool,
    },
}

/// Returns whether the loop has gone.
pub(super) fn delete_loop(
    editor: &mut Editor,
    evolution: &mut Evolution<'_>,
    environment: &dyn Environment,
) -> bool {
    let subject = evolution.subject;
    let Some(exit) = subject.exits(editor).next() else { return false };
    if !is_idle(editor, &subject, environment)
        || !subject.exits(editor).all(|other| edges_agree(editor, exit, other))
    {
        return false;
    }
    let results = subject.results(editor);
    if results.is_empty() {
        let is_promised = subject.hints(editor).must_progress
            || Behavior::facts_of(editor).contains(Facts::MUST_PROGRESS);
        if !is_promised && evolution.limits(editor).is_empty() {
            return false;
        }
    } else if !replace_results(editor, evolution, &results, environment) {
        return false;
    }
    let arguments = editor.edge_arguments(exit).to_vec();
    editor.redirect(subject.entry, editor.edge_target(exit), &arguments);
    for &block in subject.blocks() {
        editor.discard_block(block);
    }
    true
}

/// Whether the loop does nothing but compute its results.
pub(super) fn is_idle(
    editor: &Editor,
    subject: &SimpleLoop<'_>,
    environment: &dyn Environment,
) -> bool {
    let is_idle = |op| {
        editor.opcode(op).is(Traits::BRANCH)
            || is_removable_if_unused(editor, op, environment)
            || matches!(
                Intrinsic::of(editor, op),
                Some(Intrinsic::Assume | Intrinsic::NoAliasScope)
            )
    };
    subject.ops(editor).all(is_idle)
        && subject.blocks().iter().all(|&block| editor.label(block).is_none())
}

/// Computes all `results` in the preheader, or else changes nothing and returns false.
fn replace_results(
    editor: &mut Editor,
    evolution: &mut Evolution<'_>,
    results: &[Value],
    environment: &dyn Environment,
) -> bool {
    let subject = evolution.subject;
    let Some(exit) = subject.only_exit(editor) else { return false };
    if !environment.writes_llvm() {
        return false;
    }
    let forms: Option<Vec<ClosedForm>> =
        results.iter().map(|&result| closed_form(editor, evolution, result)).collect();
    let Some(forms) = forms else { return false };
    let Some(last) = last_round(editor, evolution, exit, environment) else { return false };
    let mut emitter = Emitter::before(editor, environment, subject.preheader_end(editor));
    let round = emit_round(&mut emitter, &last);
    for (&result, form) in results.iter().zip(&forms) {
        let ty = emitter.editor.type_of(result);
        let value = emit_form(&mut emitter, form, ty, round);
        subject.replace_result(emitter.editor, result, value);
    }
    true
}

fn closed_form(
    editor: &Editor,
    evolution: &mut Evolution<'_>,
    result: Value,
) -> Option<ClosedForm> {
    if let Some(counter) = evolution.of(editor, result) {
        return Some(ClosedForm::Counter(counter));
    }
    let carried = evolution.subject.carried(editor);
    let sum = carried.iter().find(|it| it.current == result || it.next == result)?;
    let op = editor.defining_op(sum.next).filter(|&op| editor.opcode(op) == Opcode::Add)?;
    let addend = match *editor.operands(op) {
        [first, addend] | [addend, first] if first == sum.current => addend,
        _ => return None,
    };
    let addend = evolution.of(editor, addend)?;
    let fits = addend.start.width <= evolution.layout.index_width(0);
    fits.then_some(ClosedForm::Sum { start: sum.start, addend, includes_own: result == sum.next })
}

fn last_round(
    editor: &Editor,
    evolution: &mut Evolution<'_>,
    exit: Edge,
    environment: &dyn Environment,
) -> Option<LastRound> {
    let [test] = evolution.tests_before(editor, exit)?[..] else { return None };
    if let Some(count) = evolution.count(editor, test) {
        return count.is_exact().then_some(LastRound::Counted(count));
    }
    let Fact::Holds(Comparison { predicate, left, right }) = test else { return None };
    let bound = editor.as_int(right)?;
    if predicate == Predicate::Ne && bound.is_zero() {
        let op = editor.defining_op(left)?;
        if editor.opcode(op) == Opcode::Load && editor.type_of(left) == Type::I8 {
            let address = evolution.of(editor, editor.operands(op)[0])?;
            let is_scan = address.step == 1 && editor.operator(op).is_plain();
            // The function may be what a module defines under that name, with any meaning.
            let strlen = Type::function(&[Type::PTR], &[Type::int(address.start.width)], false);
            let is_allowed = is_scan
                && has_c_library(environment)
                && may_call(editor, name!("strlen"), Some(strlen), environment);
            return is_allowed.then_some(LastRound::StringLength(address));
        }
    }
    // The test is `x >> 1 != 0`, or its other form `x > 1`.
    let carried = evolution.subject.carried(editor);
    let shifted = carried.iter().find(|it| match predicate {
        Predicate::Ne => it.next == left && bound.is_zero(),
        Predicate::Ugt => it.current == left && bound.is_one(),
        Predicate::Uge => it.current == left && bound.to_u64() == Some(2),
        _ => false,
    })?;
    let shift = editor.defining_op(shifted.next)?;
    let &[operand, amount] = editor.operands(shift) else { return None };
    let halves = editor.opcode(shift) == Opcode::LShr && editor.as_int(amount)?.is_one();
    let has_width = evolution.width_of(editor.type_of(left)).is_some_and(|width| width >= 8);
    (halves && has_width && operand == shifted.current)
        .then_some(LastRound::BitLength(shifted.start))
}

fn emit_round(emitter: &mut Emitter<'_>, last: &LastRound) -> Value {
    match last {
        LastRound::Counted(count) => emitter.count(count),
        LastRound::StringLength(address) => {
            let string = emitter.pointer(&address.start);
            let call = emitter.call("strlen", Flags::empty(), &[string], &[emitter.index_type()]);
            emitter.editor.result(call)
        }
        &LastRound::BitLength(value) => {
            let ty = emitter.editor.type_of(value);
            let odd = emitter.with_constant(Opcode::Or, value, 1);
            let zeros = emitter.compute(Opcode::LeadingZeros, &[odd], ty);
            let highest = emitter.editor.integer(ty, i64::from(ty.int_width().unwrap_or(1)) - 1);
            let round = emitter.binary(Opcode::Sub, highest, zeros);
            emitter.resize(round, emitter.environment.layout().index_width(0), Widening::Unsigned)
        }
    }
}

fn emit_form(emitter: &mut Emitter<'_>, form: &ClosedForm, ty: Type, round: Value) -> Value {
    let (start, addend, includes_own) = match form {
        ClosedForm::Counter(counter) => return emitter.in_round(counter, ty, round),
        ClosedForm::Sum { start, addend, includes_own } => (*start, addend, *includes_own),
    };
    let width = addend.start.width;
    // This is `round * (round - 1) / 2`, with the even factor halved before anything can wrap.
    let half = emitter.with_constant(Opcode::LShr, round, 1);
    let previous = emitter.with_constant(Opcode::Add, round, -1);
    let odd = emitter.with_constant(Opcode::Or, previous, 1);
    let steps = emitter.binary(Opcode::Mul, half, odd);
    let steps = emitter.resize(steps, width, Widening::Unsigned);
    let growth = emitter.scale(steps, addend.step);

    let rounds = emitter.resize(round, width, Widening::Unsigned);
    let first = emitter.integer(&addend.start);
    let base = emitter.binary(Opcode::Mul, rounds, first);
    let mut total = emitter.binary(Opcode::Add, base, growth);
    if includes_own {
        let own = emitter.in_round(addend, ty, round);
        total = emitter.binary(Opcode::Add, total, own);
    }
    emitter.binary(Opcode::Add, start, total)
}

/// Whether every program for the target is linked with one. GPUs, bare metal and plain WebAssembly
/// have none.
fn has_c_library(environment: &dyn Environment) -> bool {
    use OperatingSystem::{Darwin, Freebsd, Linux, MacOSX, Windows};
    matches!(
        environment.target().operating_system(),
        Linux | Freebsd | Darwin(_) | MacOSX(_) | Windows
    )
}
