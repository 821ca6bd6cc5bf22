//! Folds an operation to a constant or to a value that already exists.

mod aggregates;
pub(crate) mod identities;
pub(super) mod pointers;

use std::sync::LazyLock;

use clave_ir::{
    Constant, ConstantKind, Editor, Flags, FloatKind, Folded, Op, Opcode, Shape, Traits, Type,
    Value, eval,
};
use smallvec::SmallVec;

use super::is_well_defined;
use crate::Environment;
use crate::memory::bytewise;
use crate::rules::{Site, Table};

static IDENTITIES: LazyLock<Table> = LazyLock::new(|| Table::new(&[identities::RULES]));

/// A value that can stand for the one result of `op`: a constant, or one that is available at `op`.
///
/// No operation is created or changed, and the answer does not depend on where `op` stands. Only a
/// dialect's operation can have an answer and still have effects that keep it.
pub fn simplify(editor: &mut Editor, op: Op, environment: &dyn Environment) -> Option<Value> {
    if editor.results(op).len() != 1 {
        return None;
    }
    simplify_at(&mut Site::new(editor, environment, op))
}

/// Like [`simplify`], and leaves what it has learned in `site`.
pub(crate) fn simplify_at(site: &mut Site<'_>) -> Option<Value> {
    let op = site.op;
    let opcode = site.editor.opcode(site.op);
    let simpler = match opcode {
        _ if opcode.is(Traits::CONSTANT) => {
            site.editor.operands(op).first().copied().filter(|&value| site.fits(value))
        }
        Opcode::Call | Opcode::Alloca => None,
        Opcode::Load => pointers::load(site),
        Opcode::Dialect(_) => fold_dialect_op(site.editor, op),
        _ => fold_constants(site)
            .or_else(|| fold_any_type(site, opcode))
            .or_else(|| IDENTITIES.apply(site)),
    };
    // Unreachable code may use its own result.
    simpler.filter(|&value| value != site.editor.result(op))
}

fn fold_dialect_op(editor: &mut Editor, op: Op) -> Option<Value> {
    let definition = editor.opcode(op).definition()?;
    let operands: SmallVec<[_; 4]> =
        editor.operands(op).iter().map(|&operand| editor.as_constant(operand)).collect();
    let folded = definition.fold(editor, op, &operands)?;
    drop(operands);
    Some(match folded {
        Folded::Constant(constant) => editor.constant(constant),
        Folded::Value(value) => value,
    })
}

fn fold_constants(site: &mut Site<'_>) -> Option<Value> {
    let operator = site.editor.operator(site.op);
    let operands = site.editor.operands(site.op);
    let constants = operands.iter().map(|&operand| site.editor.as_constant(operand));
    let constant = if constants.clone().all(|constant| constant.is_some()) {
        eval(
            operator,
            &constants.flatten().collect::<SmallVec<[_; 4]>>(),
            site.ty,
            site.environment.layout(),
        )?
    } else {
        let is_regular = operator.opcode.info().shape != Shape::Special && site.is_scalar();
        let is_poisoned =
            is_regular && constants.flatten().any(|constant| constant.kind == ConstantKind::Poison);
        if !is_poisoned {
            return None;
        }
        Constant::poison(site.ty)
    };
    Some(site.editor.constant(constant))
}

/// The folds that the notation of rules cannot express, mostly because they are not about integers.
fn fold_any_type(site: &mut Site<'_>, opcode: Opcode) -> Option<Value> {
    match (opcode, site.editor.operands(site.op)) {
        (Opcode::Select, &[condition, if_true, if_false]) => {
            select(site.editor, condition, if_true, if_false)
        }
        (Opcode::Freeze, &[value]) => is_well_defined(site.editor, value).then_some(value),
        (Opcode::Bitcast, &[value]) if site.fits(value) => Some(value),
        (Opcode::Bitcast, &[value]) => match site.editor.defining_op(value) {
            Some(inner) if site.editor.opcode(inner) == Opcode::Bitcast => round_trip(site, inner),
            _ => bytewise::stored_whole(site.editor, site.op),
        },
        (Opcode::FAdd | Opcode::FSub | Opcode::FMul | Opcode::FDiv, &[left, right]) => {
            (site.is_scalar() && is_neutral_float(site.editor, site.op, right)?).then_some(left)
        }
        (Opcode::IntCompare, &[left, right]) if site.editor.type_of(left).is_pointer() => {
            let answer = pointers::compare(site, left, right)?;
            Some(site.editor.constant(Constant::bool(answer)))
        }
        (Opcode::PointerToInt, &[pointer]) => pointers::round_trip(site, pointer),
        (Opcode::GetElementPtr, [base, indices @ ..]) => {
            let is_zero =
                |&index: &Value| site.editor.as_constant(index).is_some_and(Constant::is_zero);
            (indices.iter().all(is_zero) && site.fits(*base)).then_some(*base)
        }
        (Opcode::ExtractValue, _) => aggregates::extract(site),
        (Opcode::InsertValue, _) => aggregates::reassemble(site.editor, site.op),
        _ => None,
    }
}

/// The value that the `inner` cast and the site's take there and back. Poison that has spread to
/// other lanes on the way may as well not have.
fn round_trip(site: &Site<'_>, inner: Op) -> Option<Value> {
    let original = site.editor.operands(inner)[0];
    site.fits(original).then_some(original)
}

fn select(editor: &Editor, condition: Value, if_true: Value, if_false: Value) -> Option<Value> {
    let kind = |value| editor.as_constant(value).map(|constant| &constant.kind);
    // `undef` may become the other arm only if that is not poison, which is worse.
    let yields_to = |arm, other| match kind(arm) {
        Some(ConstantKind::Poison) => true,
        Some(ConstantKind::Undef) => is_well_defined(editor, other),
        _ => arm == other,
    };
    match kind(condition) {
        None if let Some(pointer) =
            pointers::null_or_itself(editor, condition, if_true, if_false) =>
        {
            Some(pointer)
        }
        Some(ConstantKind::Int(bit)) => Some(if bit.is_zero() { if_false } else { if_true }),
        Some(ConstantKind::Undef | ConstantKind::Poison) => Some(if_false),
        _ if yields_to(if_true, if_false) => Some(if_false),
        _ => yields_to(if_false, if_true).then_some(if_true),
    }
}

/// Whether `right` leaves every left operand of `op` as it is. Only -0.0 is neutral in a sum.
fn is_neutral_float(editor: &Editor, op: Op, right: Value) -> Option<bool> {
    let operator = editor.operator(op);
    let right = editor.as_constant(right)?;
    let ConstantKind::Float(bits) = &right.kind else { return None };
    let is_zero =
        bits.shift_left(1).is_zero() && right.ty.float_kind() != Some(FloatKind::DoubleDouble);
    let any_sign = operator.flags.contains(Flags::NO_SIGNED_ZEROS);
    Some(match (operator.opcode, right.ty) {
        (Opcode::FAdd, _) => is_zero && (any_sign || bits.is_negative()),
        (Opcode::FSub, _) => is_zero && (any_sign || !bits.is_negative()),
        (_, Type::F32) => bits.to_u64() == Some(1f32.to_bits().into()),
        (_, Type::F64) => bits.to_u64() == Some(1f64.to_bits()),
        _ => false,
    })
}
