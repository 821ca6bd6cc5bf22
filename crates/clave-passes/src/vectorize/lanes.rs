//! Operations that apply lane by lane: what they cost, and how vectors are made and taken apart.

use std::sync::Arc;

use clave_ir::{
    Constant, ConstantKind, Editor, Flags, Op, Opcode, Operator, Traits, Type, TypeKind, Value,
};

use super::machine::{Machine, Spread, Work, lane_bits};
use crate::Environment;
use crate::analysis::{Intrinsic, op_cost};
use crate::loops::Emitter;
use crate::rewrite::mangled;

/// What is done to each lane.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Operation {
    Plain(Operator),
    Call(Intrinsic, Flags),
}

impl Operation {
    /// What `op` does, with its operands. Only the flags of floating point are kept.
    pub fn of(editor: &Editor, op: Op) -> Option<(Self, &[Value])> {
        let operator = editor.operator(op);
        let flags = operator.flags & Flags::FAST;
        if editor.results(op).len() != 1 {
            return None;
        }
        if let Some(intrinsic) = Intrinsic::of(editor, op) {
            Work::of_intrinsic(intrinsic)?;
            let call = editor.as_call(op).filter(|call| call.bundle_operands.is_empty())?;
            return Some((Self::Call(intrinsic, flags), call.arguments));
        }
        let is_known =
            is_resizing(operator.opcode) || Work::of(operator.opcode, Spread::Constant).is_some();
        let plain = Operator { flags, predicate: operator.predicate, ..operator.opcode.into() };
        is_known.then_some((Self::Plain(plain), editor.operands(op)))
    }

    pub fn opcode(self) -> Opcode {
        match self {
            Self::Plain(operator) => operator.opcode,
            Self::Call(..) => Opcode::Call,
        }
    }

    /// What does for both this and `other`, if they differ at most in their flags.
    pub fn shared_with(self, other: Self) -> Option<Self> {
        match (self, other) {
            (Self::Plain(first), Self::Plain(second)) => {
                let is_same = first.opcode == second.opcode && first.predicate == second.predicate;
                is_same
                    .then_some(Self::Plain(Operator { flags: first.flags & second.flags, ..first }))
            }
            (Self::Call(first, flags), Self::Call(second, more)) if first == second => {
                Some(Self::Call(first, flags & more))
            }
            _ => None,
        }
    }

    /// Whether its first two operands can be swapped.
    pub fn commutes(self) -> bool {
        self.opcode().is(Traits::COMMUTATIVE)
            || matches!(self, Self::Call(Intrinsic::MultiplyAdd, _))
    }

    /// The cost for `lanes` whose last operand has `from` bits and is spread as `last` says, and
    /// whose result has `to` bits.
    pub fn cost(
        self,
        machine: Machine,
        last: Spread,
        [from, to]: [u32; 2],
        lanes: u32,
    ) -> Option<u32> {
        let resizing = machine.resizing_cost(from, to, lanes);
        let opcode = match self {
            Self::Call(intrinsic, _) => {
                return machine.cost(Work::of_intrinsic(intrinsic)?.0, to, lanes);
            }
            Self::Plain(operator) => operator.opcode,
        };
        let integer_bits = match opcode {
            _ if is_resizing(opcode) => return Some(resizing),
            Opcode::SignedToFloat | Opcode::UnsignedToFloat => from,
            Opcode::FloatToSigned | Opcode::FloatToUnsigned => to,
            _ => return machine.cost(Work::of(opcode, last)?, to, lanes),
        };
        // A narrow integer is converted as a signed one of 32 bits.
        let work = if integer_bits < 32 { Work::ConvertSigned } else { Work::of(opcode, last)? };
        Some(resizing + machine.cost(work, integer_bits.max(32), lanes)?)
    }
}

impl From<Opcode> for Operation {
    fn from(opcode: Opcode) -> Self {
        Self::Plain(opcode.into())
    }
}

/// Whether `opcode` at most changes the width of its operand.
fn is_resizing(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(opcode, Trunc | ZExt | SExt | FloatTrunc | FloatExt | Bitcast | Freeze)
}

/// How `value` is spread when all lanes have it.
pub(super) fn spread_of(constant: Option<&Constant>) -> Spread {
    match constant.and_then(Constant::as_int) {
        Some(int) if int.count_ones() == 1 && !int.is_negative() => Spread::PowerOfTwo,
        // A divisor of 0 or -1 may be undefined, and so must not run where it would not have.
        Some(int) if !int.is_zero() && !int.is_ones() => Spread::Constant,
        _ => Spread::Uniform,
    }
}

/// The cost of `op` as it stands, in the units of the vector costs.
pub(super) fn scalar_cost(editor: &Editor, op: Op, environment: &dyn Environment) -> u32 {
    let Some((operation, [.., last])) = Operation::of(editor, op) else {
        return if editor.opcode(op) == Opcode::GetElementPtr { 0 } else { op_cost(editor, op) };
    };
    let work = match operation {
        Operation::Call(intrinsic, _) => Work::of_intrinsic(intrinsic).map(|found| found.0),
        Operation::Plain(operator) => {
            Work::of(operator.opcode, spread_of(editor.as_constant(*last)))
        }
    };
    match work.zip(lane_bits(editor.type_of(*last), environment)) {
        Some((work, bits)) => work.scalar_cost(bits),
        None => op_cost(editor, op),
    }
}

pub(super) fn vector_of(element: Type, length: u32) -> Type {
    Type::new(TypeKind::Vector { element, length, scalable: false })
}

impl Emitter<'_> {
    /// `operation` on vectors, or on scalars if it is no call.
    pub(super) fn apply(&mut self, operation: Operation, operands: &[Value], ty: Type) -> Value {
        match operation {
            Operation::Plain(operator) => self.compute(operator, operands, ty),
            Operation::Call(intrinsic, flags) => {
                let (_, stem) = Work::of_intrinsic(intrinsic).expect("the call applies to lanes");
                let call =
                    self.call(&format!("llvm.{stem}.{}", mangled(ty)), flags, operands, &[ty]);
                self.editor.result(call)
            }
        }
    }

    /// The vector of these constants.
    pub(super) fn constant_vector(&mut self, lanes: Arc<[Constant]>) -> Value {
        let ty = vector_of(lanes[0].ty, lanes.len() as u32);
        let kind = match &lanes[0] {
            first if lanes.iter().any(|lane| lane != first) => ConstantKind::Aggregate(lanes),
            first if first.is_zero() => ConstantKind::Zero,
            first if first.is_undefined() => first.kind.clone(),
            first if first.ty.is_pointer() => ConstantKind::Aggregate(lanes),
            first => ConstantKind::Splat(Arc::new(first.clone())),
        };
        self.editor.constant(Constant { ty, kind })
    }

    /// A vector with `value` in all its `lanes`.
    pub(super) fn splat(&mut self, value: Value, lanes: u32) -> Value {
        if let Some(constant) = self.editor.as_constant(value).filter(|it| is_number(it)) {
            return self.constant_vector(vec![constant.clone(); lanes as usize].into());
        }
        let empty = self.editor.poison(vector_of(self.editor.type_of(value), lanes));
        let first = self.with_lane(empty, 0, value);
        self.permute(first, (0..lanes).map(|_lane| Some(0)))
    }

    pub(super) fn with_lane(&mut self, vector: Value, lane: u32, value: Value) -> Value {
        let index = self.editor.integer(Type::I64, lane.into());
        self.compute(Opcode::InsertElement, &[vector, value, index], self.editor.type_of(vector))
    }

    pub(super) fn lane(&mut self, vector: Value, lane: u32) -> Value {
        let index = self.editor.integer(Type::I64, lane.into());
        self.compute(Opcode::ExtractElement, &[vector, index], self.editor.type_of(vector).scalar())
    }

    /// The vector of these lanes of `vector`. `None` stands for poison.
    pub(super) fn permute(
        &mut self,
        vector: Value,
        picks: impl Iterator<Item = Option<u32>>,
    ) -> Value {
        let unused = self.editor.poison(self.editor.type_of(vector));
        self.shuffle([vector, unused], picks)
    }

    /// The vector of these lanes of two others, counted through both.
    pub(super) fn shuffle(
        &mut self,
        [first, second]: [Value; 2],
        picks: impl Iterator<Item = Option<u32>>,
    ) -> Value {
        let index = |pick: Option<u32>| match pick {
            Some(lane) => Constant::integer(Type::I32, lane.into()),
            None => Constant::poison(Type::I32),
        };
        let mask: Arc<[Constant]> = picks.map(index).collect();
        let ty = vector_of(self.editor.type_of(first).scalar(), mask.len() as u32);
        let mask = self.constant_vector(mask);
        self.compute(Opcode::ShuffleVector, &[first, second, mask], ty)
    }

    /// Combines all lanes of `vector`, half against half. Back ends know this shape.
    pub(super) fn reduce(&mut self, operator: Operator, mut vector: Value) -> Value {
        let ty = self.editor.type_of(vector);
        let lanes = ty.member_count().unwrap_or(1) as u32;
        for half in (0..lanes.ilog2()).rev().map(|step| 1 << step) {
            let upper =
                self.permute(vector, (0..lanes).map(|lane| (lane < half).then_some(lane + half)));
            vector = self.compute(operator, &[vector, upper], ty);
        }
        self.lane(vector, 0)
    }
}

/// Whether `constant` is an integer or a float that may stand in a constant vector.
pub(super) fn is_number(constant: &Constant) -> bool {
    matches!(constant.kind, ConstantKind::Int(_) | ConstantKind::Float(_))
}
