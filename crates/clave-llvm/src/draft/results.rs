//! The types of results that neither text nor bitcode states, and the constant expressions that
//! follow the same rules. An error is a message, which the reader gives a place.

use std::sync::Arc;

use clave_ir::{
    Constant, ConstantKind, DataLayout, Expression, Opcode, Operator, Shape, Type, TypeKind, Value,
};

use super::{Draft, retired};
use crate::print::type_name;
use crate::syntax::words;

impl Draft {
    /// The result of a `getelementptr` into `subject`, whose operands have been read.
    #[inline]
    pub fn address_type(&self, subject: Type) -> Result<Type, String> {
        let constant = |&value: &Value| match value {
            Value::PENDING => None,
            _ => self.builder.as_constant(value),
        };
        let indices = self.types[1..].iter().copied().zip(self.operands[1..].iter().map(constant));
        element_address_type(subject, self.types[0], indices)
    }
}

/// The member of the aggregate `ty` that `extractvalue` and `insertvalue` reach by `index`.
pub(crate) fn member_type(ty: Type, index: u64) -> Result<Type, String> {
    match ty.member(index) {
        Some(member) if ty.is_aggregate() && Some(index) < ty.member_count() => Ok(member),
        _ => Err(format!("`{}` has no member {index}", type_name(ty))),
    }
}

/// The result of `shufflevector`.
pub(crate) fn shuffle_type(vector: Type, mask: Type) -> Result<Type, String> {
    if !vector.is_vector() || !mask.is_vector() {
        return Err("`shufflevector` takes three vectors".to_owned());
    }
    Ok(mask.with_scalar(vector.scalar()))
}

/// The constant that applies `operator` to `operands`. Only a cast has a `target` type.
pub(crate) fn expression(
    operator: Operator,
    operands: Vec<Constant>,
    target: Option<Type>,
    layout: impl FnOnce() -> DataLayout,
) -> Result<Constant, String> {
    if !words::is_constant_opcode(operator.opcode) && !retired::is_retired(operator.opcode) {
        return Err(retired::refusal(operator.opcode));
    }
    let ty = match target {
        Some(ty) => ty,
        None => result_type(&operator, &operands)?,
    };
    if let Some(folded) = fold(operator.opcode, &operands, ty, layout) {
        return Ok(folded);
    }
    let expression = Expression { operator, operands: operands.into() };
    Ok(Constant { ty, kind: ConstantKind::Expression(Arc::new(expression)) })
}

/// The expressions that LLVM reads as plain constants, and that may therefore stand where those are
/// required.
fn fold(
    opcode: Opcode,
    operands: &[Constant],
    ty: Type,
    layout: impl FnOnce() -> DataLayout,
) -> Option<Constant> {
    match (opcode, operands) {
        // Typed pointers needed such casts, which would now only hide the symbol.
        (Opcode::Bitcast, [pointer]) if pointer.ty == ty && ty.is_pointer() => {
            Some(pointer.clone())
        }
        (Opcode::PointerToInt, [pointer])
            if pointer.ty == Type::PTR && pointer.is_zero() && ty.is_int() =>
        {
            Some(Constant::zero(ty))
        }
        (Opcode::Trunc, [wide]) if ty.int_width()? < wide.as_int()?.width() => {
            Some(Constant::int(ty, wide.as_int()?.resize_unsigned(ty.int_width()?)))
        }
        (Opcode::Add | Opcode::Sub | Opcode::Xor, [left, right])
            if left.as_int().is_some() && right.as_int().is_some() =>
        {
            clave_ir::eval(&Operator::new(opcode), &[left, right], ty, layout())
        }
        _ => None,
    }
}

fn result_type(operator: &Operator, operands: &[Constant]) -> Result<Type, String> {
    match (operator.opcode, operands) {
        (Opcode::GetElementPtr, [base, indices @ ..]) => {
            let indices = indices.iter().map(|index| (index.ty, Some(index)));
            element_address_type(operator.subject, base.ty, indices)
        }
        (opcode, [left, right])
            if opcode.info().shape == Shape::Int(2)
                && left.ty == right.ty
                && left.ty.scalar().is_int() =>
        {
            Ok(left.ty)
        }
        (opcode, [left, right]) if opcode.info().shape == Shape::Compare && left.ty == right.ty => {
            Ok(left.ty.with_scalar(Type::I1))
        }
        (Opcode::FNeg, [value]) | (Opcode::Select, [_, value, _]) => Ok(value.ty),
        (Opcode::ExtractElement, [vector, index]) if vector.ty.is_vector() && index.ty.is_int() => {
            Ok(vector.ty.scalar())
        }
        (Opcode::InsertElement, [vector, lane, index])
            if vector.ty.is_vector() && vector.ty.scalar() == lane.ty && index.ty.is_int() =>
        {
            Ok(vector.ty)
        }
        (Opcode::ShuffleVector, [left, right, mask])
            if left.ty == right.ty && mask.ty.scalar() == Type::I32 =>
        {
            shuffle_type(left.ty, mask.ty)
        }
        (opcode, _) => Err(format!("these operands do not suit `{}`", opcode.info().llvm)),
    }
}

/// The result of `getelementptr`, or what is wrong with its operands.
#[inline]
fn element_address_type<'c>(
    subject: Type,
    base: Type,
    indices: impl Iterator<Item = (Type, Option<&'c Constant>)>,
) -> Result<Type, String> {
    if !base.scalar().is_pointer() {
        return Err(format!(
            "the base of `getelementptr` must be a pointer, not `{}`",
            type_name(base)
        ));
    }
    let mut result = base;
    let mut current = None::<Type>;
    for (ty, constant) in indices {
        if !ty.is_int() {
            if !ty.scalar().is_int() {
                return Err(format!("an index must be an integer, not `{}`", type_name(ty)));
            }
            let lanes = ty.with_scalar(base.scalar());
            if result.is_vector() && result != lanes {
                return Err("the vectors of a `getelementptr` must have the same length".to_owned());
            }
            result = lanes;
        }
        current = Some(match current.map(|outer| (outer, outer.structural_kind())) {
            None => subject,
            Some((_, TypeKind::Array { element, .. } | TypeKind::Vector { element, .. })) => {
                element
            }
            Some((outer, TypeKind::Struct { fields, .. })) => {
                let index = constant.filter(|index| index.ty.scalar() == Type::I32);
                let field = index.and_then(uniform_index).and_then(|at| fields.get(at as usize));
                *field.ok_or_else(|| {
                    format!(
                        "an index into `{}` must be an `i32` constant below {}",
                        type_name(outer),
                        fields.len()
                    )
                })?
            }
            Some((outer, _)) => {
                return Err(format!("`{}` has no members to index", type_name(outer)));
            }
        });
    }
    Ok(result)
}

/// The value of an integer, or of all lanes of a vector.
fn uniform_index(constant: &Constant) -> Option<u64> {
    match &constant.kind {
        ConstantKind::Int(value) => value.to_u64(),
        ConstantKind::Zero => Some(0),
        ConstantKind::Splat(lane) => uniform_index(lane),
        ConstantKind::Aggregate(lanes) if lanes.iter().all(|lane| *lane == lanes[0]) => {
            uniform_index(lanes.first()?)
        }
        _ => None,
    }
}
