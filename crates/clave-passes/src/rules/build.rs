//! Creating the operations on the right side of a rule.

use clave_ir::{
    Constant, Flags, OpDefinition, OpInfo, Opcode, Operator, Position, Shape, Spelling, Type, Value,
};
use smallvec::SmallVec;

use super::Site;
use crate::analysis::Bits;

/// A value, or a number that takes its type from where it is used.
#[derive(Clone, Copy)]
pub enum Operand {
    /// It has a type of its own.
    Value(Value),
    /// It is cut down to the width of its neighbours.
    Number(u128),
}

/// What may stand in braces at the head of an operation.
pub trait Head {
    /// The opcode that it stands for.
    fn opcode(self) -> Opcode;
}

impl Head for Opcode {
    fn opcode(self) -> Opcode {
        self
    }
}

impl<T: OpDefinition> Head for &'static T {
    fn opcode(self) -> Opcode {
        Opcode::of(self)
    }
}

macro_rules! numbers {
    ($($ty:ty),*) => {$(
        impl From<$ty> for Operand {
            fn from(number: $ty) -> Self {
                Self::Number(number as u128)
            }
        }
    )*};
}

numbers!(bool, i32, u32);

impl From<Bits> for Operand {
    fn from(bits: Bits) -> Self {
        Self::Number(bits.unsigned())
    }
}

impl Site<'_> {
    /// Whether the body's format can print `opcode` in the place of the site's operation.
    pub fn can_build(&self, opcode: Opcode) -> bool {
        let OpInfo { llvm, mlir, shape, .. } = *opcode.info();
        let is_index = |&value: &Value| self.editor.type_of(value) == Type::INDEX;
        match self.editor.operator(self.op).spelling {
            _ if self.is_llvm || matches!(opcode, Opcode::Dialect(_)) => true,
            Spelling::Llvm => !llvm.starts_with("llvm."),
            _ if shape == Shape::Cast => {
                self.ty != Type::INDEX && !self.editor.operands(self.op).iter().any(is_index)
            }
            _ => !mlir.is_empty(),
        }
    }

    /// A new operation. Its type is that of its operands, unless it is a comparison or a cast.
    pub fn build(&mut self, operator: Operator, operands: &[Operand]) -> Operand {
        let type_of = |operand: &Operand| match *operand {
            Operand::Value(value) => Some(self.editor.type_of(value)),
            Operand::Number(_) => None,
        };
        let ty = operands[usize::from(operator.opcode == Opcode::Select)..]
            .iter()
            .find_map(type_of)
            .unwrap_or(self.ty);
        let result = match operator.opcode.info().shape {
            Shape::Cast => return self.resize(operator, operands[0], self.ty),
            Shape::Compare => Type::I1,
            _ => ty,
        };
        let operands: SmallVec<[Value; 3]> =
            operands.iter().map(|&operand| self.typed(operand, ty)).collect();
        Operand::Value(self.create(operator, &operands, result))
    }

    /// `operand` as an integer of type `ty`. The operator is used only if that is wider, and else
    /// it is truncated.
    pub fn resize(&mut self, operator: Operator, operand: Operand, ty: Type) -> Operand {
        let value = self.typed(operand, ty);
        let operator = match self.editor.type_of(value).int_width().cmp(&ty.int_width()) {
            std::cmp::Ordering::Equal => return operand,
            std::cmp::Ordering::Greater if operator.opcode != Opcode::Trunc => Opcode::Trunc.into(),
            _ => operator,
        };
        Operand::Value(self.create(operator, &[value], ty))
    }

    /// The body's value for `constant`, for a result such as `{at.constant(half)}`.
    pub fn constant(&mut self, constant: Constant) -> Value {
        self.editor.constant(constant)
    }

    /// The value that takes the place of the site's result.
    pub fn finish(&mut self, result: Operand) -> Value {
        self.typed(result, self.ty)
    }

    /// A new operation before the site's, in the same dialect of MLIR if it is `llvm`.
    pub fn create(&mut self, mut operator: Operator, operands: &[Value], result: Type) -> Value {
        operator.flags &= operator.opcode.info().flags;
        let is_built_in = !matches!(operator.opcode, Opcode::Dialect(_));
        if is_built_in && self.editor.operator(self.op).spelling == Spelling::Llvm {
            operator.spelling = Spelling::Llvm;
        } else if !self.is_llvm {
            operator.flags -= Flags::DISJOINT | Flags::NON_NEGATIVE;
        }
        self.editor.compute(Position::Before(self.op), operator, operands, result)
    }

    fn typed(&mut self, operand: Operand, ty: Type) -> Value {
        match operand {
            Operand::Value(value) => value,
            Operand::Number(number) => {
                let width = Bits::width_of(ty).expect("a rule puts numbers only beside integers");
                self.editor.constant(Constant::int(ty, Bits::new(width, number).into()))
            }
        }
    }
}
