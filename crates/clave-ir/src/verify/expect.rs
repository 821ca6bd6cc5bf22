//! The small checks that rules are made of, each with its message. Dialects and formats use them
//! too.

use std::fmt::Display;

use super::{Check, Terms, Verifier};
use crate::{Diagnostic, Op, Place, Spelling, Type, TypeKind, Value};

impl Verifier<'_> {
    /// What the user's format calls `op`.
    pub fn op_name(&self, op: Op) -> String {
        let operator = self.body.operator(op);
        match (self.names.terms(), operator.spelling, operator.opcode.info().llvm) {
            (Terms::Llvm, _, word) if !word.is_empty() => word.into(),
            (_, Spelling::Llvm, word) if !word.is_empty() => {
                format!("llvm.{}", word.replace("llvm.", "intr."))
            }
            _ => operator.opcode.name().to_string(),
        }
    }

    /// An error at `op`, whose message is the operation's name and then `complaint`.
    #[cold]
    pub fn fault(&self, code: &'static str, op: Op, complaint: impl Display) -> Diagnostic {
        Diagnostic::error(code, format!("`{}` {complaint}", self.op_name(op))).at(op, "")
    }

    /// Fails with a [`fault`](Self::fault) unless the rule `holds`.
    #[inline]
    pub fn require(&self, holds: bool, code: &'static str, op: Op, complaint: &str) -> Check {
        if holds { Ok(()) } else { Err(self.fault(code, op, complaint)) }
    }

    /// Checks that `op` has `expected` of something, such as operands, and not another number.
    #[inline]
    pub fn expect_count(&self, op: Op, noun: &str, found: usize, expected: usize) -> Check {
        if found == expected {
            Ok(())
        } else {
            Err(self.wrong_count(op, noun, found, expected, ""))
        }
    }

    #[cold]
    fn wrong_count(
        &self,
        op: Op,
        noun: &str,
        found: usize,
        expected: usize,
        bound: &str,
    ) -> Diagnostic {
        self.fault(
            "clave::arity",
            op,
            format_args!("needs {bound}{}, but has {found}", counted(expected, noun)),
        )
    }

    /// The operands of `op`, which must be exactly `N`.
    #[inline]
    pub fn operands<const N: usize>(&self, op: Op) -> Result<[Value; N], Diagnostic> {
        let operands = self.body.operands(op);
        operands.try_into().map_err(|_| self.wrong_count(op, "operand", operands.len(), N, ""))
    }

    /// The first `N` operands of `op`, and the rest.
    #[inline]
    pub fn leading_operands<const N: usize>(
        &self,
        op: Op,
    ) -> Result<([Value; N], &[Value]), Diagnostic> {
        let operands = self.body.operands(op);
        let parts = operands.split_first_chunk().map(|(first, rest)| (*first, rest));
        parts.ok_or_else(|| self.wrong_count(op, "operand", operands.len(), N, "at least "))
    }

    /// The type of the result of `op`, which must have exactly one.
    #[inline]
    pub fn result_type(&self, op: Op) -> Result<Type, Diagnostic> {
        self.expect_count(op, "result", self.body.results(op).len(), 1)?;
        Ok(self.body.type_of(self.body.result(op)))
    }

    /// Checks the number and types of the results of `op`.
    #[inline]
    pub fn expect_results(&self, op: Op, expected: &[Type]) -> Check {
        let results = self.body.results(op);
        self.expect_count(op, "result", results.len(), expected.len())?;
        match results.iter().zip(expected).find(|&(result, &ty)| self.body.type_of(result) != ty) {
            Some((result, &ty)) => {
                Err(self.wrong_result(op, self.body.type_of(result), self.quoted(ty)))
            }
            None => Ok(()),
        }
    }

    /// The error for a result of type `found`, where `op` gives what is `wanted`.
    #[cold]
    pub fn wrong_result(&self, op: Op, found: Type, wanted: impl Display) -> Diagnostic {
        self.fault(
            "clave::type",
            op,
            format_args!("gives {wanted} here, not {}", self.quoted(found)),
        )
    }

    /// Checks that the operand `value` has the type `expected`.
    #[inline]
    pub fn expect_type(&self, op: Op, value: Value, expected: Type) -> Check {
        if self.body.type_of(value) == expected {
            return Ok(());
        }
        Err(self.wrong_operand(op, value, self.quoted(expected)))
    }

    /// Checks that each of the operands `values` has the type `expected`.
    #[inline]
    pub fn expect_types(&self, op: Op, values: &[Value], expected: Type) -> Check {
        for &value in values {
            self.expect_type(op, value, expected)?;
        }
        Ok(())
    }

    /// Checks that the type of the operand `value` passes `test`, unless only a format can tell.
    /// `wanted` says what passes, such as "an integer".
    #[inline]
    pub fn expect_kind(
        &self,
        op: Op,
        value: Value,
        wanted: &str,
        test: impl Fn(Type) -> bool,
    ) -> Check {
        let ty = self.body.type_of(value);
        if test(ty) || is_foreign(ty) { Ok(()) } else { Err(self.wrong_operand(op, value, wanted)) }
    }

    /// The error for an operand whose type is not what is `wanted`.
    #[cold]
    pub fn wrong_operand(&self, op: Op, value: Value, wanted: impl Display) -> Diagnostic {
        let name = self.describe(value);
        let found = self.quoted(self.body.type_of(value));
        let message =
            format!("`{}` needs {wanted} here, but {name} has the type {found}", self.op_name(op));
        let error = Diagnostic::error("clave::type", message)
            .at(Place::Operand(op, value), format!("expected {wanted}"));
        self.with_definition(error, value, format!("defined as {found}"))
    }

    /// Checks the values that `op` hands to `receiver`, which takes the types `expected`.
    pub fn expect_handed(
        &self,
        op: Op,
        values: &[Value],
        receiver: Op,
        expected: impl ExactSizeIterator<Item = Type>,
    ) -> Check {
        let count = expected.len();
        if values.len() != count {
            let complaint =
                format!("gives {}, but needs to give {count}", counted(values.len(), "value"));
            return Err(self
                .fault("clave::arity", op, complaint)
                .at(receiver, format!("expects {count}")));
        }
        for (&value, ty) in values.iter().zip(expected) {
            if let Err(error) = self.expect_type(op, value, ty) {
                return Err(error.at(receiver, format!("expects {}", self.quoted(ty))));
            }
        }
        Ok(())
    }

    /// `error` with one more label at the definition of `value`, unless that is a constant.
    pub fn with_definition(
        &self,
        error: Diagnostic,
        value: Value,
        text: impl Into<String>,
    ) -> Diagnostic {
        if self.body.defining_block(value).is_some() { error.at(value, text) } else { error }
    }

    /// `value` as a message mentions it.
    pub fn describe(&self, value: Value) -> String {
        match self.body.as_constant(value) {
            None => format!("`{}`", self.names.value(value)),
            Some(constant) => match (constant.as_symbol(), constant.as_int()) {
                (Some(symbol), _) => format!("`{}`", self.names.symbol(symbol)),
                (_, Some(int)) if int.width() > 1 => format!("`{int}`"),
                _ => "the constant".into(),
            },
        }
    }

    /// `ty` as a message mentions it.
    pub fn quoted(&self, ty: Type) -> String {
        format!("`{}`", self.names.ty(ty))
    }
}

/// Whether only a format or dialect knows what `ty`, or a lane of it, is.
pub(super) fn is_foreign(ty: Type) -> bool {
    matches!(ty.scalar().kind(), TypeKind::Other { .. })
}

/// The length of a vector, and whether it scales.
pub fn lanes(ty: Type) -> Option<(u32, bool)> {
    if let TypeKind::Vector { length, scalable, .. } = ty.kind() {
        Some((length, scalable))
    } else {
        None
    }
}

/// `count` and the matching form of `noun`, as in "2 operands".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
