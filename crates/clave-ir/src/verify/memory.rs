//! The operands and results of operations on pointers and buffers.

use super::expect::{is_foreign, lanes};
use super::operations::is_int;
use super::{Check, Verifier};
use crate::{Constant, Diagnostic, Op, Opcode, Type, TypeKind, Value};

impl Verifier<'_> {
    #[inline]
    pub(super) fn check_memory(&self, op: Op) -> Check {
        let pointer = |address| self.expect_kind(op, address, "a pointer", Type::is_pointer);
        match self.body.opcode(op) {
            Opcode::Alloca => {
                let [count] = self.operands(op)?;
                let ty = self.result_type(op)?;
                self.expect_kind(op, count, "an integer", Type::is_int)?;
                if ty.is_pointer() || is_foreign(ty) {
                    Ok(())
                } else {
                    Err(self.wrong_result(op, ty, "a pointer"))
                }
            }
            Opcode::Load | Opcode::VaArg => {
                let [address] = self.operands(op)?;
                self.result_type(op)?;
                pointer(address)
            }
            Opcode::Store => {
                let [_, address] = self.operands(op)?;
                self.expect_results(op, &[])?;
                pointer(address)
            }
            Opcode::CompareExchange => {
                let [address, expected, new] = self.operands(op)?;
                let ty = self.body.type_of(expected);
                pointer(address)?;
                self.expect_type(op, new, ty)?;
                if is_foreign(self.result_type(op)?) {
                    return Ok(());
                }
                self.expect_results(op, &[Type::structure(&[ty, Type::I1])])
            }
            Opcode::AtomicRmw => {
                let [address, value] = self.operands(op)?;
                pointer(address)?;
                self.expect_results(op, &[self.body.type_of(value)])
            }
            _ => {
                self.operands::<0>(op)?;
                self.expect_results(op, &[])
            }
        }
    }

    pub(super) fn check_address(&self, op: Op) -> Check {
        let ([base], indices) = self.leading_operands(op)?;
        self.expect_kind(op, base, "a pointer", |ty| ty.scalar().is_pointer())?;
        let mut result = self.body.type_of(base);
        let mut member = self.body.operator(op).subject;
        for (position, &index) in indices.iter().enumerate() {
            let ty = self.body.type_of(index);
            if !ty.is_int() {
                self.expect_kind(op, index, "an integer", is_int)?;
                let fits = |ty| !result.is_vector() || lanes(ty) == lanes(result);
                self.expect_kind(op, index, "as many lanes as the other operands have", fits)?;
                result = if ty.is_vector() { ty.with_scalar(result.scalar()) } else { result };
            }
            if position > 0 {
                member = self.indexed_type(op, member, index)?;
            }
        }
        let found = self.result_type(op)?;
        // MLIR lets the result name an address space of its own.
        let fits =
            found.scalar().is_pointer() && lanes(found) == lanes(result) || is_foreign(found);
        if fits { Ok(()) } else { Err(self.wrong_result(op, found, self.quoted(result))) }
    }

    fn indexed_type(&self, op: Op, ty: Type, index: Value) -> Result<Type, Diagnostic> {
        match ty.structural_kind() {
            TypeKind::Array { element, .. } | TypeKind::Vector { element, .. } => Ok(element),
            TypeKind::Struct { .. } => {
                let field = self.body.as_constant(index).and_then(field_number);
                let field = field
                    .ok_or_else(|| self.wrong_operand(op, index, "a constant field number"))?;
                ty.member(field).ok_or_else(|| self.no_member(op, ty, field))
            }
            TypeKind::Other { .. } => Ok(ty),
            _ => Err(self.fault(
                "clave::index",
                op,
                format_args!("indexes into {}, which has no members", self.quoted(ty)),
            )),
        }
    }

    pub(super) fn check_buffer(&self, op: Op) -> Check {
        match self.body.opcode(op) {
            Opcode::MemRefLoad => {
                let ([buffer], indices) = self.leading_operands(op)?;
                self.expect_results(op, &[self.element_at(op, buffer, indices)?])
            }
            Opcode::MemRefStore => {
                let ([value, buffer], indices) = self.leading_operands(op)?;
                self.expect_type(op, value, self.element_at(op, buffer, indices)?)?;
                self.expect_results(op, &[])
            }
            Opcode::MemRefDealloc => {
                let [buffer] = self.operands(op)?;
                self.expect_kind(op, buffer, "a `memref`", |ty| {
                    matches!(ty.kind(), TypeKind::MemRef { .. })
                })?;
                self.expect_results(op, &[])
            }
            _ => {
                let ty = self.result_type(op)?;
                let operands = self.body.operands(op);
                let TypeKind::MemRef { shape, layout, .. } = ty.kind() else {
                    return Err(self.wrong_result(op, ty, "a ranked `memref`"));
                };
                // The symbols of a layout follow the sizes.
                let sizes = shape.iter().filter(|extent| extent.is_none()).count();
                let found =
                    if layout.is_some() { operands.len().min(sizes) } else { operands.len() };
                self.expect_count(op, "dynamic size", found, sizes)?;
                self.expect_types(op, operands, Type::INDEX)
            }
        }
    }

    /// The type of the element that `indices` pick from `buffer`.
    pub fn element_at(&self, op: Op, buffer: Value, indices: &[Value]) -> Result<Type, Diagnostic> {
        let TypeKind::MemRef { element, shape, .. } = self.body.type_of(buffer).kind() else {
            return Err(self.wrong_operand(op, buffer, "a ranked `memref`"));
        };
        self.expect_count(op, "subscript", indices.len(), shape.len())?;
        self.expect_types(op, indices, Type::INDEX)?;
        Ok(element)
    }
}

/// The number in a scalar, or in the first lane of a vector.
fn field_number(constant: &Constant) -> Option<u64> {
    match constant.as_int() {
        Some(int) => int.to_u64(),
        None => constant.member(0)?.as_int()?.to_u64(),
    }
}
