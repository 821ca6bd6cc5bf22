//! Finds the sums and differences that are clamped to the range of a narrow type, which vector
//! units do in one step.

use clave_ir::{Editor, Opcode, Predicate, Type, Value};

use super::plan::Planner;
use crate::analysis::{Comparison, Intrinsic, KnownBits};
use crate::loops::evolution::Reading;

/// How many operations a clamp may consist of.
const DEPTH: u32 = 4;

/// The low bits of `inner`, after it has been kept between two signed constants.
#[derive(Clone, Copy)]
struct Clamp {
    inner: Value,
    least: Option<i128>,
    greatest: Option<i128>,
}

impl Planner<'_, '_> {
    /// The intrinsic that gives the bits of type `ty` of `value`, with its operands.
    pub fn saturation(&self, value: Value, ty: Type) -> Option<(Intrinsic, [Value; 2])> {
        let editor = self.editor;
        let width = ty.int_width().filter(|width| (8..=32).contains(width))?;
        let Clamp { inner, least, greatest } = Clamp::of(editor, value, DEPTH)?;
        let op = editor.defining_op(inner)?;
        let &[left, right] = editor.operands(op) else { return None };
        let signed = Reading::Signed.all(width);
        let is_signed = least == Some(signed.least) && greatest == Some(signed.greatest);
        let full = Reading::Unsigned.all(width).greatest;
        let intrinsic = match editor.opcode(op) {
            Opcode::Add if is_signed => Intrinsic::SignedAddSaturating,
            Opcode::Sub if is_signed => Intrinsic::SignedSubSaturating,
            Opcode::Add if greatest == Some(full) && least.is_none_or(|least| least <= 0) => {
                Intrinsic::UnsignedAddSaturating
            }
            Opcode::Sub if least == Some(0) && greatest.is_none_or(|it| it >= full) => {
                Intrinsic::UnsignedSubSaturating
            }
            _ => return None,
        };
        let reading = if is_signed { Reading::Signed } else { Reading::Unsigned };
        let cannot_wrap = editor.type_of(inner).int_width()? >= width + 2;
        (cannot_wrap && self.all_fit(&[left, right], ty, reading))
            .then_some((intrinsic, [left, right]))
    }
}

impl Clamp {
    fn of(editor: &Editor, value: Value, depth: u32) -> Option<Self> {
        let op = editor.defining_op(value)?;
        let depth = depth.checked_sub(1)?;
        let number = |value| editor.as_int(value)?.to_i64().map(i128::from);
        let before = |inner| {
            Self::of(editor, inner, depth).unwrap_or(Self { inner, least: None, greatest: None })
        };
        // A value that has been truncated is no longer ordered as the inner one is.
        let untruncated =
            |rest| Some(before(rest)).filter(|it| editor.type_of(it.inner) == editor.type_of(rest));
        match (editor.opcode(op), editor.operands(op)) {
            (Opcode::Trunc, &[source]) => Some(before(source)),
            (Opcode::SMin, &[rest, bound]) => untruncated(rest)?.at_most(number(bound)?),
            (Opcode::SMax, &[rest, bound]) => untruncated(rest)?.at_least(number(bound)?),
            (Opcode::UMin, &[rest, bound]) if KnownBits::of(editor, rest)?.is_non_negative() => {
                untruncated(rest)?.at_most(number(bound).filter(|&bound| bound >= 0)?)
            }
            (Opcode::Select, &[condition, limit, rest]) => {
                let test = Comparison::of(editor, condition)?;
                let limit = editor.as_int(limit)?;
                let clamp = before(rest);
                if test.left != clamp.inner
                    || editor.as_int(test.right)?.resize_unsigned(limit.width()) != *limit
                {
                    return None;
                }
                let is_small =
                    || KnownBits::of(editor, test.left).is_some_and(KnownBits::is_non_negative);
                let bound = number(test.right)?;
                match test.predicate {
                    Predicate::Sgt | Predicate::Sge => clamp.at_most(bound),
                    Predicate::Ugt | Predicate::Uge if bound >= 0 && is_small() => {
                        clamp.at_most(bound)
                    }
                    Predicate::Slt | Predicate::Sle => clamp.at_least(bound),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    fn at_most(self, bound: i128) -> Option<Self> {
        let is_new = self.greatest.is_none() && self.least.is_none_or(|least| least <= bound);
        is_new.then_some(Self { greatest: Some(bound), ..self })
    }

    fn at_least(self, bound: i128) -> Option<Self> {
        let is_new = self.least.is_none() && self.greatest.is_none_or(|greatest| bound <= greatest);
        is_new.then_some(Self { least: Some(bound), ..self })
    }
}
