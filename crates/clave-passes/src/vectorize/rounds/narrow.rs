//! Plans each operation in the narrowest lanes that give the bits which are needed.
//!
//! C computes on bytes as `int`. The low bits of a sum depend only on those of its operands, and a
//! comparison of small numbers needs no more bits than they have, so most such work fits the lanes
//! of the data.

use clave_ir::{Editor, Op, Opcode, Operator, Predicate, Type, Value};
use smallvec::SmallVec;

use super::bytes::lane_type;
use super::plan::{Id, Kind, Planner};
use crate::analysis::{KnownBits, sign_bits};
use crate::loops::evolution::Reading;
use crate::vectorize::lanes::Operation;

/// The types that lanes can be narrowed to.
const NARROW: [Type; 3] = [Type::I8, Type::I16, Type::I32];
/// How many operations are looked through for the width of their sources.
const DEPTH: u32 = 4;

impl Planner<'_, '_> {
    /// The result of `op` in its own type.
    pub fn whole(&mut self, op: Op) -> Option<Id> {
        let editor = self.editor;
        let (operation, operands) = Operation::of(editor, op)?;
        let ty = editor.type_of(editor.result(op));
        let has_bytes = ty.is_vector() || operands.iter().any(|&it| editor.type_of(it).is_vector());
        let ty = lane_type(ty);
        match (operation.opcode(), operands) {
            // The lanes of bytes are frozen as they are loaded.
            (Opcode::Freeze, &[source]) if has_bytes && is_loaded(editor, source) => {
                return self.vector(source);
            }
            (Opcode::Bitcast, &[source]) if lane_type(editor.type_of(source)) == ty => {
                return self.vector(source);
            }
            (Opcode::Bitcast, _) => {}
            _ if has_bytes => return None,
            (Opcode::Trunc, &[source]) if NARROW.contains(&ty) => return self.low_bits(source, ty),
            (Opcode::IntCompare, &[left, right]) => return self.comparison(op, left, right),
            _ => {}
        }
        let lanes: Option<SmallVec<[Id; 3]>> = operands.iter().map(|&it| self.vector(it)).collect();
        let id = self.compute(operation, &lanes?, ty, Some(op))?;
        let (half, reading) = match ty {
            Type::I32 => (Type::I16, Reading::Signed),
            Type::I64 => (Type::I32, Reading::Unsigned),
            _ => return Some(id),
        };
        let is_small = operation.opcode() == Opcode::Mul && self.all_fit(operands, half, reading);
        if let Kind::Compute { has_halves, .. } = &mut self.nodes[id].kind {
            *has_halves = is_small;
        }
        Some(id)
    }

    /// The low bits of `value`, which is wider than `ty`.
    pub fn narrowed(&mut self, value: Value, ty: Type) -> Option<Id> {
        let editor = self.editor;
        if let Some(op) = editor.defining_op(value)
            && !self.evolution.subject.is_invariant(editor, value)
            && let Some(width) = self.narrowest_for(op, ty)
        {
            return if width == ty {
                self.in_type(op, ty)
            } else {
                self.truncated(value, width, ty)
            };
        }
        self.truncated(value, editor.type_of(value), ty)
    }

    /// The narrowest type, from `ty` up, in which `op` gives its low bits, if that is not its own.
    fn narrowest_for(&self, op: Op, ty: Type) -> Option<Type> {
        let editor = self.editor;
        let own_width = editor.type_of(editor.result(op)).int_width()?;
        let operands = editor.operands(op);
        let amount = || editor.as_int(operands[1])?.to_u64();
        let is_enough = |narrow: Type| {
            let width = narrow.int_width().unwrap_or(0);
            let fits = |values: &[Value], reading| self.all_fit(values, narrow, reading);
            let is_short = || amount().is_some_and(|amount| amount < width.into());
            match editor.opcode(op) {
                Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::Select => true,
                Opcode::And | Opcode::Or | Opcode::Xor => true,
                Opcode::ZExt | Opcode::SExt | Opcode::Trunc => true,
                Opcode::Shl => is_short(),
                Opcode::LShr => is_short() && fits(&operands[..1], Reading::Unsigned),
                Opcode::AShr => is_short() && fits(&operands[..1], Reading::Signed),
                Opcode::SMin | Opcode::SMax | Opcode::Abs => fits(operands, Reading::Signed),
                Opcode::UMin | Opcode::UMax => fits(operands, Reading::Unsigned),
                _ => false,
            }
        };
        let mut candidates = NARROW.into_iter().filter(|narrow| {
            narrow.int_width() >= ty.int_width() && narrow.int_width() < Some(own_width)
        });
        candidates.find(|&narrow| is_enough(narrow) || self.shifts_within(op, narrow, ty))
    }

    /// Whether `op` is a shift to the right whose bits of type `ty` all come from those of
    /// `narrow`.
    fn shifts_within(&self, op: Op, narrow: Type, ty: Type) -> bool {
        let editor = self.editor;
        let room = narrow.int_width().unwrap_or(0) - ty.int_width().unwrap_or(0);
        matches!(editor.opcode(op), Opcode::LShr | Opcode::AShr)
            && room > 0
            && editor
                .as_int(editor.operands(op)[1])
                .and_then(|amount| amount.to_u64())
                .is_some_and(|amount| amount <= room.into())
    }

    /// `op` on the low bits of its operands.
    fn in_type(&mut self, op: Op, ty: Type) -> Option<Id> {
        let editor = self.editor;
        let (operation, operands) = Operation::of(editor, op)?;
        let is_narrower = |value| editor.type_of(value).int_width() < ty.int_width();
        let is_cast = matches!(operation.opcode(), Opcode::ZExt | Opcode::SExt | Opcode::Trunc);
        if is_cast && !is_narrower(operands[0]) {
            return self.low_bits(operands[0], ty);
        }
        let mut lanes = SmallVec::<[Id; 3]>::new();
        for &operand in operands {
            lanes.push(if is_narrower(operand) {
                self.vector(operand)?
            } else {
                self.low_bits(operand, ty)?
            });
        }
        self.compute(operation, &lanes, ty, Some(op))
    }

    /// The bits of type `ty` of `value`, which is computed in type `wide`.
    fn truncated(&mut self, value: Value, wide: Type, ty: Type) -> Option<Id> {
        let model = self.editor.defining_op(value);
        let lanes = match model {
            Some(op) if wide != self.editor.type_of(value) => self.in_type(op, wide)?,
            _ => self.vector(value)?,
        };
        self.compute(Opcode::Trunc, &[lanes], ty, None)
    }

    fn comparison(&mut self, op: Op, left: Value, right: Value) -> Option<Id> {
        let editor = self.editor;
        let own = editor.type_of(left);
        let predicate = editor.operator(op).predicate?;
        let mut chosen = (own, predicate);
        // Narrowing what was loaded wide would cost more than it saves.
        let sources = source_width(editor, left, DEPTH).max(source_width(editor, right, DEPTH));
        let is_narrower = |narrow: &Type| {
            own.is_int() && narrow.int_width() < own.int_width() && narrow.int_width() >= sources
        };
        for narrow in NARROW.into_iter().rev().filter(is_narrower) {
            // Extending the sign keeps both orders, and extending with zeros makes them one.
            if self.all_fit(&[left, right], narrow, Reading::Signed) {
                chosen = (narrow, predicate);
            } else if self.all_fit(&[left, right], narrow, Reading::Unsigned) {
                chosen = (narrow, unsigned(predicate));
            }
        }
        let (ty, predicate) = chosen;
        let lanes = [self.low_bits(left, ty)?, self.low_bits(right, ty)?];
        self.compute(Operation::Plain(Operator::compare(predicate)), &lanes, Type::I1, Some(op))
    }

    /// Whether truncating `values` to `narrow` loses nothing.
    pub fn all_fit(&self, values: &[Value], narrow: Type, reading: Reading) -> bool {
        let editor = self.editor;
        values.iter().all(|&value| {
            let spare =
                editor.type_of(value).int_width().unwrap_or(0) - narrow.int_width().unwrap_or(0);
            match reading {
                Reading::Signed => sign_bits(editor, value) > spare,
                Reading::Unsigned => KnownBits::of(editor, value)
                    .is_some_and(|known| known.possible().leading_zeros() >= spare),
            }
        })
    }
}

fn unsigned(predicate: Predicate) -> Predicate {
    match predicate {
        Predicate::Slt => Predicate::Ult,
        Predicate::Sle => Predicate::Ule,
        Predicate::Sgt => Predicate::Ugt,
        Predicate::Sge => Predicate::Uge,
        other => other,
    }
}

fn is_loaded(editor: &Editor, value: Value) -> bool {
    editor.defining_op(value).is_some_and(|op| editor.opcode(op) == Opcode::Load)
}

/// The width of the widest integer that `value` is computed from. A constant has none.
fn source_width(editor: &Editor, value: Value, depth: u32) -> Option<u32> {
    match editor.defining_op(value) {
        Some(op) if depth > 0 && Operation::of(editor, op).is_some() => {
            let operands = editor.operands(op).iter();
            operands.filter_map(|&operand| source_width(editor, operand, depth - 1)).max()
        }
        _ if editor.as_constant(value).is_some() => None,
        _ => editor.type_of(value).int_width(),
    }
}
