//! Constant expressions, and the rules for result types that they share with instructions.

use std::sync::Arc;

use clave_ir::{
    Attr, Constant, ConstantKind, Expression, Flags, Opcode, Operator, Shape, Type, TypeKind,
};

use super::{Parser, mismatch};
use crate::keys;
use crate::print::type_name;
use crate::syntax::spelling::show;
use crate::syntax::{Parse, code, fault, words};

impl Parser<'_> {
    /// The flags that follow `opcode`.
    #[inline]
    pub fn flags(&mut self, opcode: Opcode) -> Flags {
        let mut flags = Flags::empty();
        while let Some(flag) = self.eat_known(|word| words::flag(word, opcode)) {
            flags |= flag;
        }
        flags
    }

    /// An expression, which states its own type.
    pub fn expression(&mut self) -> Parse<Constant> {
        let start = self.at;
        let word = self.peek_word();
        let opcode = words::opcode(word).ok_or_else(|| self.expected("a constant expression"))?;
        if !words::is_constant_opcode(opcode) {
            let error = fault(
                code::SYNTAX,
                self.next_span(),
                format!("`{}` cannot be a constant", show(word)),
            );
            return Err(Box::new(
                error.help("LLVM no longer has this constant expression; use an instruction"),
            ));
        }
        self.take(word);
        let flags = if opcode == Opcode::Trunc { Flags::empty() } else { self.flags(opcode) };
        let mut operator = Operator::new(opcode).with_flags(flags);
        if opcode == Opcode::GetElementPtr && self.eat_word("inrange") {
            operator =
                operator.with_attribute(keys::in_range(), self.parenthesized(Self::in_range)?);
        }
        self.expect(b'(')?;
        if opcode == Opcode::GetElementPtr {
            operator.subject = self.ty()?;
            self.expect(b',')?;
        }
        let mut operands = vec![self.typed_constant()?];
        let ty = if opcode.info().shape == Shape::Cast {
            self.expect_word("to")?;
            let ty = self.value_type()?;
            self.expect(b')')?;
            ty
        } else {
            while self.separator(b')')? {
                operands.push(self.typed_constant()?);
            }
            if let (Shape::Int(_), [left, right]) = (opcode.info().shape, &operands[..])
                && left.ty != right.ty
            {
                return Err(mismatch("the second operand", self.since(start), right.ty, left.ty));
            }
            result_type(&operator, &operands)
                .map_err(|message| fault(code::TYPE, self.since(start), message))?
        };
        if let Some(folded) = self.fold(opcode, &operands, ty) {
            return Ok(folded);
        }
        Ok(Constant {
            ty,
            kind: ConstantKind::Expression(Arc::new(Expression {
                operator,
                operands: operands.into(),
            })),
        })
    }

    /// The expressions that LLVM reads as plain constants, and that may therefore stand where those
    /// are required.
    fn fold(&self, opcode: Opcode, operands: &[Constant], ty: Type) -> Option<Constant> {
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
                if left.as_int().and(right.as_int()).is_some() =>
            {
                clave_ir::eval(&Operator::new(opcode), &[left, right], ty, self.layout())
            }
            _ => None,
        }
    }

    fn in_range(&mut self) -> Parse<Attr> {
        let bound = |parser: &mut Self| parser.integer(64).map(|bound| bound.to_i64().unwrap_or(0));
        let start = self.at;
        let low = bound(self)?;
        self.expect(b',')?;
        match bound(self)? {
            high if high > low => Ok(Attr::list(&[Attr::int(low), Attr::int(high)])),
            _ => Err(fault(
                code::SYNTAX,
                self.since(start),
                "the end of a range must be above its start",
            )),
        }
    }
}

fn result_type(operator: &Operator, operands: &[Constant]) -> Result<Type, String> {
    let ty = match (operator.opcode, operands) {
        (Opcode::GetElementPtr, [base, indices @ ..]) => {
            return element_address_type(
                operator.subject,
                base.ty,
                indices.iter().map(|index| (index.ty, Some(index))),
            );
        }
        (Opcode::Add | Opcode::Sub | Opcode::Xor, [left, _]) => {
            left.ty.scalar().is_int().then_some(left.ty)
        }
        (Opcode::ExtractElement, [vector, index]) => {
            (vector.ty.is_vector() && index.ty.is_int()).then(|| vector.ty.scalar())
        }
        (Opcode::InsertElement, [vector, lane, index]) => {
            (vector.ty.is_vector() && vector.ty.scalar() == lane.ty && index.ty.is_int())
                .then_some(vector.ty)
        }
        (Opcode::ShuffleVector, [left, right, mask]) => {
            shuffle_type(left.ty, mask.ty).filter(|_| left.ty == right.ty)
        }
        _ => None,
    };
    ty.ok_or_else(|| format!("these operands do not suit `{}`", operator.opcode.info().llvm))
}

/// The result of `shufflevector`, if both types are vectors.
pub(crate) fn shuffle_type(vector: Type, mask: Type) -> Option<Type> {
    (vector.is_vector() && mask.is_vector()).then(|| mask.with_scalar(vector.scalar()))
}

/// The result of `getelementptr`, or what is wrong with its operands.
#[inline]
pub(crate) fn element_address_type<'c>(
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
                let index = constant.filter(|_| ty.scalar() == Type::I32).and_then(uniform_index);
                let field = index.and_then(|index| fields.get(index as usize));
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
