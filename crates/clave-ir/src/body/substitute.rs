//! Replaces types, attributes and constants throughout a body.
//!
//! They are deduplicated and have no place in a block, so each already stands in the outermost
//! scope that its parts allow. Replacing a part builds everything around it anew, from the inside
//! out, and whatever has become equal is one again.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Body, ConstantIndex, Definition};
use crate::{
    Attr, AttrKind, Attributes, Constant, ConstantKind, Expression, Operator, Type, TypeKind,
};

/// A mapping of types, attributes, constants and operators. By default each method replaces only
/// the parts of what it is given, and an implementation falls back on that through [`Parts`].
pub trait Substitution: Sized {
    /// Why a replacement may fail.
    type Error;

    /// What stands for `ty`.
    fn ty(&mut self, ty: Type) -> Result<Type, Self::Error> {
        Parts(self).ty(ty)
    }

    /// What stands for `attr`.
    fn attr(&mut self, attr: Attr) -> Result<Attr, Self::Error> {
        Parts(self).attr(attr)
    }

    /// What stands for `constant`.
    fn constant(&mut self, constant: &Constant) -> Result<Constant, Self::Error> {
        Parts(self).constant(constant)
    }

    /// What stands for `operator`.
    fn operator(&mut self, operator: Operator) -> Result<Operator, Self::Error> {
        Parts(self).operator(operator)
    }

    /// What stands for the operator of an operation whose results now have these types, and a
    /// constant that becomes its first operand, as when a callee has become known.
    fn operation(
        &mut self,
        operator: Operator,
        _results: &[Type],
    ) -> Result<(Operator, Option<Constant>), Self::Error> {
        Ok((self.operator(operator)?, None))
    }
}

/// Applies a [`Substitution`] to the parts of something, and keeps its form.
pub struct Parts<'a, S>(pub &'a mut S);

#[expect(missing_docs, reason = "each method is that of `Substitution`")]
impl<S: Substitution> Parts<'_, S> {
    pub fn ty(&mut self, ty: Type) -> Result<Type, S::Error> {
        Ok(match ty.kind() {
            TypeKind::Vector { element, .. } => ty.with_scalar(self.0.ty(element)?),
            TypeKind::Array { element, length } => Type::array(self.0.ty(element)?, length),
            TypeKind::Struct { fields, packed } => {
                Type::new(TypeKind::Struct { fields: &self.types(fields)?, packed })
            }
            TypeKind::Named { stem, ordinal, body: Some(body) } => {
                Type::new(TypeKind::Named { stem, ordinal, body: Some(self.0.ty(body)?) })
            }
            TypeKind::Function { parameters, results, variadic } => {
                Type::function(&self.types(parameters)?, &self.types(results)?, variadic)
            }
            TypeKind::MemRef { element, shape, layout, space } => {
                Type::new(TypeKind::MemRef { element: self.0.ty(element)?, shape, layout, space })
            }
            TypeKind::Other { name, parameters } => {
                Type::new(TypeKind::Other { name, parameters: &self.attrs(parameters)? })
            }
            _ => ty,
        })
    }

    pub fn attr(&mut self, attr: Attr) -> Result<Attr, S::Error> {
        Ok(match attr.kind() {
            AttrKind::Type(ty) => self.0.ty(ty)?.into(),
            AttrKind::Constant(constant) => (&self.0.constant(constant)?).into(),
            AttrKind::List(items) => Attr::list(&self.attrs(items)?),
            AttrKind::Dictionary(entries) => self.dictionary(entries)?.into(),
            AttrKind::Tagged(tag, items) => Attr::new(AttrKind::Tagged(tag, &self.attrs(items)?)),
            _ => attr,
        })
    }

    pub fn constant(&mut self, constant: &Constant) -> Result<Constant, S::Error> {
        let ty = self.0.ty(constant.ty)?;
        let kind = match &constant.kind {
            ConstantKind::Zero => return Ok(Constant::zero(ty)),
            ConstantKind::Aggregate(members) => ConstantKind::Aggregate(self.constants(members)?),
            ConstantKind::Splat(lane) => ConstantKind::Splat(Arc::new(self.0.constant(lane)?)),
            ConstantKind::Expression(expression) => {
                ConstantKind::Expression(Arc::new(Expression {
                    operator: self.0.operator(expression.operator)?,
                    operands: self.constants(&expression.operands)?,
                }))
            }
            ConstantKind::Other(attr) => ConstantKind::Other(self.0.attr(*attr)?),
            kind => kind.clone(),
        };
        Ok(Constant { ty, kind })
    }

    pub fn operator(&mut self, operator: Operator) -> Result<Operator, S::Error> {
        Ok(Operator {
            subject: self.0.ty(operator.subject)?,
            attributes: self.dictionary(operator.attributes)?,
            ..operator
        })
    }

    fn types(&mut self, types: &[Type]) -> Result<Vec<Type>, S::Error> {
        types.iter().map(|&ty| self.0.ty(ty)).collect()
    }

    fn attrs(&mut self, attrs: &[Attr]) -> Result<Vec<Attr>, S::Error> {
        attrs.iter().map(|&attr| self.0.attr(attr)).collect()
    }

    fn constants<C: FromIterator<Constant>>(
        &mut self,
        constants: &[Constant],
    ) -> Result<C, S::Error> {
        constants.iter().map(|constant| self.0.constant(constant)).collect()
    }

    fn dictionary(&mut self, attributes: Attributes) -> Result<Attributes, S::Error> {
        let entries =
            attributes.entries().iter().map(|&(key, value)| Ok((key, self.0.attr(value)?)));
        Ok(Attributes::new(&entries.collect::<Result<Vec<_>, _>>()?))
    }
}

impl Body {
    /// This body under `substitution`, with the same handles, so that its source map still applies.
    /// An error comes with the first operation that it concerns.
    pub fn substituted<S: Substitution>(
        &self,
        substitution: &mut S,
    ) -> Result<Body, (crate::Op, S::Error)> {
        let mut body = Body { constants: Vec::new(), ..self.clone() };
        let mut constants = ConstantIndex::default();
        let mut replaced = FxHashMap::default();
        for value in body
            .values
            .values_mut()
            .filter(|value| matches!(value.definition, Definition::Constant(_)))
        {
            value.definition = Definition::Removed;
        }
        for op in self.ops.keys() {
            let at = |error| (op, error);
            let arguments = self.child_blocks(op).flat_map(|block| self.arguments(block)).copied();
            for value in self.results(op).iter().chain(arguments) {
                body.values[value].ty = substitution.ty(self.type_of(value)).map_err(at)?;
            }
            for (slot, old) in self.input_uses(op).map(|slot| (slot, self.used_value(slot))) {
                let Some(constant) = self.as_constant(old) else { continue };
                body.operands[slot.as_u32() as usize] = match replaced.entry(old) {
                    Entry::Occupied(entry) => *entry.get(),
                    Entry::Vacant(entry) => *entry.insert(
                        constants.value(&mut body, substitution.constant(constant).map_err(at)?),
                    ),
                };
            }
            let results: Vec<_> =
                body.results(op).iter().map(|result| body.type_of(result)).collect();
            let (operator, first) =
                substitution.operation(*self.operator(op), &results).map_err(at)?;
            body.ops[op].operator = operator;
            if let Some(first) = first {
                let operands = [&[constants.value(&mut body, first)], body.operands(op)].concat();
                body.ops[op].operands = body.push_operands(&operands);
            }
        }
        Ok(body)
    }
}
