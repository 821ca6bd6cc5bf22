//! Address arithmetic: constant steps become one step in bytes, and pointers with one base compare
//! by their offsets.

use clave_ir::{Constant, Editor, Flags, Op, Opcode, Operator, Spelling, Type, TypeKind, Value};
use smallvec::SmallVec;

use super::driver::Combiner;
use crate::analysis::pointer::{Address, constant_offset};
use crate::rules::Site;

impl Combiner<'_> {
    /// Gives the `GetElementPtr` `op` the fewest indices that it can have.
    pub(super) fn flatten_address(&mut self, op: Op) -> Option<()> {
        let operator = *self.editor.operator(op);
        let layout = self.environment.layout();
        let space = self.editor.type_of(self.editor.result(op)).address_space()?;
        let (&base, indices) = self.editor.operands(op).split_first()?;
        let offset_of = |editor: &Editor, op| {
            let indices = editor.operands(op)[1..].iter().map(|&index| editor.as_int(index));
            constant_offset(editor.operator(op).subject, indices, layout)
                .filter(|&bytes| i32::try_from(bytes).is_ok())
        };
        if operator.spelling != Spelling::Default || layout.index_width(space) < 32 {
            return None;
        }
        let inner = self
            .editor
            .defining_op(base)
            .filter(|&inner| self.editor.opcode(inner) == Opcode::GetElementPtr);
        let Some(bytes) = offset_of(self.editor, op) else {
            // A leading zero only steps into an array, which is the same as stepping over its
            // elements.
            let TypeKind::Array { element, .. } = operator.subject.kind() else { return None };
            let [zero, rest @ ..] = indices else { return None };
            self.editor.as_int(*zero).filter(|zero| zero.is_zero())?;
            let operands: SmallVec<[Value; 4]> =
                std::iter::once(base).chain(rest.iter().copied()).collect();
            return self.readdress(op, operator.with_subject(element), &operands);
        };
        let (base, bytes, flags) =
            match inner.and_then(|inner| Some((inner, offset_of(self.editor, inner)?))) {
                Some((inner, first)) if inner != op => {
                    let shared = operator.flags & self.editor.operator(inner).flags;
                    (
                        self.editor.operands(inner)[0],
                        first + bytes,
                        shared & (Flags::IN_BOUNDS | Flags::NO_UNSIGNED_WRAP),
                    )
                }
                _ if operator.subject == Type::I8 => return None,
                _ => (base, bytes, operator.flags),
            };
        let offset = self.editor.integer(Type::int(layout.index_width(space)), bytes);
        self.readdress(op, Operator { flags, subject: Type::I8, ..operator }, &[base, offset])
    }

    fn readdress(&mut self, op: Op, operator: Operator, operands: &[Value]) -> Option<()> {
        self.editor.set_operator(op, operator);
        self.set_operands(op, operands);
        self.revisit_users(self.editor.result(op));
        Some(())
    }
}

/// `pointer` as a number of elements past a base.
struct Step {
    base: Value,
    index: Value,
    stride: u64,
    flags: Flags,
}

impl Step {
    fn of(at: &Site<'_>, pointer: Value) -> Option<Self> {
        let op = at.definition(pointer, &[Opcode::GetElementPtr])?;
        let (operator, &[base, index]) = (at.editor.operator(op), at.editor.operands(op)) else {
            return None;
        };
        let layout = at.environment.layout();
        let stride = layout
            .allocation_size(operator.subject)
            .filter(|stride| (1..1 << 15).contains(stride))?;
        let is_full_width =
            at.width_of(index) == layout.index_width(at.editor.type_of(pointer).address_space()?);
        is_full_width.then_some(Self { base, index, stride, flags: operator.flags })
    }

    /// Whether different indices give different pointers.
    fn is_one_to_one(&self) -> bool {
        self.stride == 1 || !self.flags.is_empty()
    }
}

/// The pointer that `value` holds all the bits of.
fn pointer_in(at: &Site<'_>, value: Value) -> Option<Value> {
    let pointer = at.editor.operands(at.definition(value, &[Opcode::PointerToInt])?)[0];
    is_plain_address(at, pointer, value).then_some(pointer)
}

/// Whether `pointer` is nothing but an address, as wide as `integer`.
fn is_plain_address(at: &Site<'_>, pointer: Value, integer: Value) -> bool {
    let layout = at.environment.layout();
    at.editor.type_of(pointer).address_space().is_some_and(|space| {
        layout.is_integral(space)
            && [layout.pointer_width(space), layout.index_width(space)] == [at.width_of(integer); 2]
    })
}

/// The site's `Sub` of two addresses with one base.
pub(super) fn difference(at: &mut Site<'_>) -> Option<Value> {
    let &[left, right] = at.editor.operands(at.op) else { return None };
    let end = pointer_in(at, left)?;
    let start = pointer_in(at, right)?;
    let [end_address, start_address] =
        [end, start].map(|side| Address::of(at.editor, side, at.environment.layout()));
    if let Some(bytes) = end_address.distance_from(&start_address) {
        return Some(at.editor.integer(at.ty, bytes));
    }
    let step = Step::of(at, end).filter(|step| step.base == start)?;
    let signed =
        if step.flags.contains(Flags::IN_BOUNDS) { Flags::NO_SIGNED_WRAP } else { Flags::empty() };
    let stride = at.editor.integer(at.ty, step.stride as i64);
    Some(at.create(
        Operator::new(Opcode::Mul).with_flags(step.flags | signed),
        &[step.index, stride],
        at.ty,
    ))
}

/// The site's `IntCompare`, between pointers that are cast to integers or made from them.
pub(super) fn compare(at: &mut Site<'_>) -> Option<Value> {
    let predicate =
        at.editor.operator(at.op).predicate.filter(|predicate| !predicate.is_signed())?;
    let &[left, right] = at.editor.operands(at.op) else { return None };
    let is_zero = at.editor.as_constant(right).is_some_and(Constant::is_zero);
    let (left, right) = if !at.editor.type_of(left).is_pointer() {
        let left = pointer_in(at, left)?;
        (
            left,
            if is_zero {
                None
            } else {
                Some(pointer_in(at, right).filter(|&right| at.same_type(left, right))?)
            },
        )
    } else if is_zero {
        let address = at.editor.operands(at.definition(left, &[Opcode::IntToPointer])?)[0];
        if !is_plain_address(at, left, address) {
            return None;
        }
        (address, None)
    } else if predicate.is_equality() {
        indices_to_compare(at, left, right)?
    } else {
        return None;
    };
    let right =
        right.unwrap_or_else(|| at.editor.constant(Constant::zero(at.editor.type_of(left))));
    Some(at.create(Operator::compare(predicate), &[left, right], at.ty))
}

/// Two indices that are equal exactly when the pointers are. `None` stands for zero.
fn indices_to_compare(at: &Site<'_>, left: Value, right: Value) -> Option<(Value, Option<Value>)> {
    match [left, right].map(|side| Step::of(at, side).filter(Step::is_one_to_one)) {
        [Some(step), _] if step.base == right => Some((step.index, None)),
        [_, Some(step)] if step.base == left => Some((step.index, None)),
        [Some(first), Some(second)] => {
            let alike = (first.base, first.stride) == (second.base, second.stride);
            (alike && (first.stride == 1 || first.flags.intersects(second.flags)))
                .then_some((first.index, Some(second.index)))
        }
        _ => None,
    }
}
