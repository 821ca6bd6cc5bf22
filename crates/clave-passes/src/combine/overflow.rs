//! Checked and saturating arithmetic that cannot overflow, or of which only a part is used.

use clave_ir::{Attr, Constant, Flags, Opcode, Operator, Predicate, Value, key};

use crate::analysis::{Bits, Intrinsic, sign_bits};
use crate::rules::Site;

/// The plain operation inside an intrinsic.
#[derive(Clone, Copy)]
struct Arithmetic {
    opcode: Opcode,
    signed: bool,
    saturates: bool,
}

impl Arithmetic {
    fn of(intrinsic: Intrinsic) -> Option<Self> {
        let (opcode, signed, saturates) = match intrinsic {
            Intrinsic::SignedAddWithOverflow => (Opcode::Add, true, false),
            Intrinsic::UnsignedAddWithOverflow => (Opcode::Add, false, false),
            Intrinsic::SignedSubWithOverflow => (Opcode::Sub, true, false),
            Intrinsic::UnsignedSubWithOverflow => (Opcode::Sub, false, false),
            Intrinsic::SignedMulWithOverflow => (Opcode::Mul, true, false),
            Intrinsic::UnsignedMulWithOverflow => (Opcode::Mul, false, false),
            Intrinsic::SignedAddSaturating => (Opcode::Add, true, true),
            Intrinsic::UnsignedAddSaturating => (Opcode::Add, false, true),
            Intrinsic::SignedSubSaturating => (Opcode::Sub, true, true),
            Intrinsic::UnsignedSubSaturating => (Opcode::Sub, false, true),
            _ => return None,
        };
        Some(Self { opcode, signed, saturates })
    }

    fn overflows(self, left: Bits, right: Bits) -> bool {
        let exact = match (self.opcode, self.signed) {
            (Opcode::Add, true) => left.checked_signed(i128::checked_add, right),
            (Opcode::Sub, true) => left.checked_signed(i128::checked_sub, right),
            (_, true) => left.checked_signed(i128::checked_mul, right),
            (Opcode::Add, false) => left.checked_unsigned(u128::checked_add, right),
            (Opcode::Sub, false) => left.checked_unsigned(u128::checked_sub, right),
            (_, false) => left.checked_unsigned(u128::checked_mul, right),
        };
        exact.is_none()
    }

    /// The least and the greatest that `value` can be.
    fn bounds(self, at: &Site<'_>, value: Value) -> [Bits; 2] {
        let known = at.known(value);
        if !self.signed || known.constant().is_some() {
            return [known.ones, known.possible()];
        }
        let least =
            Bits::sign(at.width_of(value)).shift_right_signed(sign_bits(at.editor, value) - 1);
        [least, !least]
    }

    /// Whether it overflows, if that is certain. The extreme results come from the extreme
    /// operands.
    fn verdict(self, at: &Site<'_>, left: Value, right: Value) -> Option<bool> {
        let left = self.bounds(at, left);
        let right = self.bounds(at, right);
        let may_overflow =
            left.iter().any(|&left| right.iter().any(|&right| self.overflows(left, right)));
        (!may_overflow || left[0] == left[1] && right[0] == right[1]).then_some(may_overflow)
    }
}

/// The site's call as plain arithmetic, if it is certain whether that overflows.
pub(super) fn fold(
    at: &mut Site<'_>,
    intrinsic: Intrinsic,
    left: Value,
    right: Value,
) -> Option<Value> {
    let arithmetic = Arithmetic::of(intrinsic)?;
    let ty = at.editor.type_of(left);
    let width = Bits::width_of(ty)?;
    let overflows = arithmetic.verdict(at, left, right)?;
    if arithmetic.saturates && overflows {
        let limit = match (arithmetic.signed, arithmetic.opcode) {
            (true, _) => Bits::sign(width) - u32::from(at.is_non_negative(left)),
            (false, Opcode::Add) => Bits::ones(width),
            (false, _) => Bits::zero(width),
        };
        return Some(at.editor.constant(Constant::int(ty, limit.into())));
    }
    let promise = if arithmetic.signed { Flags::NO_SIGNED_WRAP } else { Flags::NO_UNSIGNED_WRAP };
    let operator = Operator::new(arithmetic.opcode).with_flags(if overflows {
        Flags::empty()
    } else {
        promise
    });
    let value = at.create(operator, &[left, right], ty);
    if arithmetic.saturates {
        return Some(value);
    }
    let members = [value, at.editor.constant(Constant::bool(overflows))];
    let mut pair = at.editor.poison(at.ty);
    for (index, member) in (0..).zip(members) {
        let insert = Operator::new(Opcode::InsertValue)
            .with_attribute(key::INDICES, Attr::list(&[Attr::int(index)]));
        pair = at.create(insert, &[pair, member], at.ty);
    }
    Some(pair)
}

/// The site's `ExtractValue`, if it is all that is used of checked arithmetic.
pub(super) fn extract(at: &mut Site<'_>) -> Option<Value> {
    let pair = at.editor.operands(at.op)[0];
    let call = at.editor.single_use(pair).and(at.editor.defining_op(pair))?;
    let Arithmetic { opcode, signed, .. } = Arithmetic::of(Intrinsic::of(at.editor, call)?)?;
    let &[_, left, right] = at.editor.operands(call) else { return None };
    let index =
        at.editor.operator(at.op).attributes.get(key::INDICES)?.items().first()?.as_int()?;
    let limit = match (index, opcode, signed) {
        (0, ..) => return Some(at.create(opcode.into(), &[left, right], at.ty)),
        (_, _, true) => return None,
        (_, Opcode::Sub, _) => {
            return Some(at.create(Operator::compare(Predicate::Ult), &[left, right], at.ty));
        }
        (_, Opcode::Add, _) => !Bits::of(at.editor, right)?,
        _ => Bits::of(at.editor, right)
            .and_then(|by| Bits::ones(by.width()).checked_unsigned(u128::checked_div, by))?,
    };
    let limit = at.editor.constant(Constant::int(at.editor.type_of(left), limit.into()));
    Some(at.create(Operator::compare(Predicate::Ugt), &[left, limit], at.ty))
}
