//! Calls of intrinsics that have an opcode, or whose answer is known.

use std::cmp::Ordering;
use std::sync::LazyLock;

use clave_ir::{
    Constant, ConstantKind, Editor, Flags, Op, Opcode, Operator, Predicate, Shape, Spelling, Value,
};
use smallvec::SmallVec;

use super::overflow;
use crate::Environment;
use crate::analysis::pointer::{Address, Base, slot_size};
use crate::analysis::{Bits, Intrinsic};
use crate::rules::Site;

static OPCODES: LazyLock<Vec<Opcode>> = LazyLock::new(|| {
    Opcode::BUILT_IN
        .iter()
        .copied()
        .filter(|opcode| opcode.info().llvm.starts_with("llvm."))
        .collect()
});

/// Answers no to each `llvm.is.constant` that is left, and removes the code for yes.
pub fn lower_constant_intrinsics(editor: &mut Editor, environment: &dyn Environment) {
    let mut symbols = editor.constants().iter().filter_map(Constant::as_symbol);
    if !symbols.any(|symbol| Intrinsic::named(symbol) == Some(Intrinsic::IsConstant)) {
        return;
    }
    let is_question = |&op: &Op| Intrinsic::of(editor, op) == Some(Intrinsic::IsConstant);
    let questions: Vec<Op> = editor.all_ops().filter(is_question).collect();
    if questions.is_empty() {
        return;
    }
    for question in questions {
        let answer =
            editor.constant(Constant::bool(is_number(editor, editor.operands(question)[1])));
        editor.replace_with_value(question, answer);
    }
    super::instsimplify(editor, environment);
    crate::control::simplify_cfg(editor, environment);
}

fn is_number(editor: &Editor, value: Value) -> bool {
    editor.as_constant(value).is_some_and(|constant| {
        matches!(constant.kind, ConstantKind::Int(_) | ConstantKind::Float(_))
    })
}

/// A value for the site's call of `intrinsic`.
pub(super) fn fold(at: &mut Site<'_>, intrinsic: Intrinsic) -> Option<Value> {
    let operator = at.editor.operator(at.op);
    if operator.flags.intersects(Flags::BUNDLES | Flags::MUST_TAIL)
        || operator.spelling != Spelling::Default
    {
        return None;
    }
    match (intrinsic, &at.editor.operands(at.op)[1..]) {
        (Intrinsic::Other, _) => raise(at),
        // A later pass or a caller may still find a constant, so the answer is no only at the end.
        (Intrinsic::IsConstant, &[value]) => {
            is_number(at.editor, value).then(|| at.editor.constant(Constant::bool(true)))
        }
        (Intrinsic::ObjectSize, &[pointer, ..]) if at.width() == 64 => {
            let size = bytes_left(at, pointer)?;
            Some(at.editor.integer(at.ty, size as i64))
        }
        (Intrinsic::SignedCompare | Intrinsic::UnsignedCompare, &[left, right]) => {
            let [left, right] = [at.editor.as_int(left)?, at.editor.as_int(right)?];
            let signed = intrinsic == Intrinsic::SignedCompare;
            let order =
                if signed { left.compare_signed(right) } else { left.compare_unsigned(right) };
            Some(at.editor.integer(at.ty, order as i64))
        }
        (_, &[left, right]) => overflow::fold(at, intrinsic, left, right),
        _ => None,
    }
}

/// The call as the operation that it spells.
fn raise(at: &mut Site<'_>) -> Option<Value> {
    let call = at.editor.as_call(at.op)?;
    let name = call.symbol?.external_name()?;
    let spells = |opcode: &&Opcode| {
        name.strip_prefix(opcode.info().llvm.as_bytes()).is_some_and(|rest| rest.starts_with(b"."))
    };
    let opcode = *OPCODES.iter().find(spells)?;
    let (Shape::Int(arity) | Shape::Float(arity)) = opcode.info().shape else { return None };
    let (operands, flag) = call.arguments.split_at_checked(arity.into())?;
    let edge = match flag {
        &[flag] if !at.editor.as_int(flag)?.is_zero() => Flags::POISON_AT_EDGE,
        _ => Flags::empty(),
    };
    let operator = Operator::new(opcode).with_flags(call.operator.flags | edge);
    let operands: SmallVec<[Value; 3]> = operands.into();
    (operands.iter().all(|&operand| at.fits(operand)) && at.can_build(opcode))
        .then(|| at.create(operator, &operands, at.ty))
}

/// The number of bytes from `pointer` to the end of its stack slot or global.
fn bytes_left(at: &Site<'_>, pointer: Value) -> Option<u64> {
    let layout = at.environment.layout();
    let address = Address::of(at.editor, pointer, layout);
    let size = match address.base {
        Base::Value(slot) => slot_size(at.editor, at.definition(slot, &[Opcode::Alloca])?, layout)?,
        Base::Symbol(symbol) => {
            let global = at.environment.declaration(symbol)?;
            let is_certain = global.operator.opcode == Opcode::Global
                && global.defined
                && global.linkage().is_exact();
            if !is_certain {
                return None;
            }
            layout.allocation_size(global.operator.subject)?
        }
    };
    size.checked_sub(address.constant()?.try_into().ok()?)
}

/// The site's test of a three-way comparison, as a comparison of that one's operands.
pub(super) fn compare_ordering(at: &mut Site<'_>) -> Option<Value> {
    let &[ordering, bound] = at.editor.operands(at.op) else { return None };
    let call = at.editor.defining_op(ordering)?;
    let bound = Bits::of(at.editor, bound)?;
    let signed = match Intrinsic::of(at.editor, call)? {
        Intrinsic::SignedCompare => true,
        Intrinsic::UnsignedCompare => false,
        _ => return None,
    };
    let (test, &[_, left, right]) =
        (at.editor.operator(at.op).predicate?, at.editor.operands(call))
    else {
        return None;
    };
    let agrees = |predicate: &Predicate| {
        let passes =
            |order: Ordering| Bits::new(bound.width(), order as i128 as u128).is(test, bound);
        (predicate.is_equality() || predicate.is_signed() == signed)
            && [Ordering::Less, Ordering::Equal, Ordering::Greater]
                .iter()
                .all(|&order| predicate.holds(Some(order)) == passes(order))
    };
    let predicate = Predicate::INT.into_iter().map(|entry| entry.0).find(agrees)?;
    Some(at.create(Operator::compare(predicate), &[left, right], at.ty))
}
