//! `call`, `invoke` and `callbr`.

use clave_ir::{Attr, AttrKind, Flags, Opcode, Operator, Span, Type, TypeKind, key};

use super::super::symbols::convention;
use super::instructions::Made;
use super::{Instruction, Reader};
use crate::bitcode::codes::function::{CALL, INVOKE};
use crate::bitcode::damaged;
use crate::bitcode::numbers::{
    BUNDLED_METADATA, CALL_HAS_FLAGS, CALL_HAS_SIGNATURE, CALL_MARKS, INVOKE_HAS_SIGNATURE,
    decode_flags,
};
use crate::bitcode::operands::Operands;
use crate::syntax::Parse;
use crate::syntax::words::LAST_CONVENTION;

impl Reader<'_> {
    /// A call that stands for a debug record gives nothing.
    pub(super) fn call(
        &mut self,
        instruction: &Instruction,
        operands: &mut Operands<'_>,
        bundles: &[(u32, Span)],
    ) -> Parse<Option<Made>> {
        let attributes = self.module.attribute_list(operands.next()?)?;
        let (mut operator, convention_number) = self.marks(instruction.code, operands)?;
        let signature = self.module.ty(operands.next()?)?;
        let TypeKind::Function { parameters, results, variadic } = signature.kind() else {
            return Err(damaged("a call has no signature"));
        };
        operator.subject = signature;
        let callee = self.typed(operands)?;
        if !callee.ty.is_pointer() {
            return Err(self.ill_typed("only a pointer can be called"));
        }
        if parameters.first() == Some(&Type::METADATA)
            && operator.opcode == Opcode::Call
            && results.is_empty()
            && self.old_record(instruction, callee.number, operands)?
        {
            return Ok(None);
        }
        self.operand(callee)?;
        for &ty in parameters {
            if ty == Type::METADATA {
                self.metadata_argument(operands)?;
            } else {
                self.plain_operand(operands, ty)?;
            }
        }
        while variadic && !operands.is_empty() {
            self.typed_operand(operands)?;
        }
        self.draft.entry(key::CONVENTION, convention(convention_number)?);
        for (key, value) in attributes.of_values(self.draft.operands.len() - 1)? {
            self.draft.entry(key, value);
        }
        self.draft.entry(key::FUNCTION_ATTRIBUTES, attributes.function);
        if !bundles.is_empty() {
            operator.flags |= Flags::BUNDLES;
            self.bundles(bundles)?;
        }
        Ok(Some((operator, results.first().copied().unwrap_or(Type::VOID))))
    }

    /// Reads from the marks up to the signature. Gives the operator so far, and its convention.
    #[inline]
    fn marks(&mut self, code: u32, operands: &mut Operands<'_>) -> Parse<(Operator, u64)> {
        let marks = operands.next()?;
        let required = if code == INVOKE { INVOKE_HAS_SIGNATURE } else { CALL_HAS_SIGNATURE };
        if marks & required == 0 {
            return Err(damaged("a call has no signature"));
        }
        if code == CALL {
            let mut operator = Operator::new(Opcode::Call);
            // LLVM marks a `musttail` call as `tail` too.
            if let Some(&(_, flag)) = CALL_MARKS.iter().find(|row| marks & row.0 != 0) {
                operator.flags = flag;
            }
            if marks & CALL_HAS_FLAGS != 0 {
                operator.flags |= decode_flags(Opcode::Call, operands.next()?);
            }
            return Ok((operator, marks >> 1 & LAST_CONVENTION));
        }
        self.target(operands.next()?)?;
        if code == INVOKE {
            self.target(operands.next()?)?;
            return Ok((Opcode::Invoke.into(), marks & LAST_CONVENTION));
        }
        let count = operands.next()?;
        for &target in operands.take(count)? {
            self.target(target)?;
        }
        Ok((Opcode::CallBranch.into(), marks >> 1 & LAST_CONVENTION))
    }

    fn bundles(&mut self, bundles: &[(u32, Span)]) -> Parse<()> {
        let mut list = Vec::with_capacity(bundles.len());
        for &(_, span) in bundles {
            let operands = &mut self.scan.operands(span);
            let tag = *operands.index_into(&self.module.bundle_tags, "tag of a bundle")?;
            let first = self.draft.operands.len();
            while let Some(&next) = operands.0.first() {
                if next == BUNDLED_METADATA {
                    operands.next()?;
                    self.metadata_argument(operands)?;
                } else {
                    self.typed_operand(operands)?;
                }
            }
            let count = Attr::int((self.draft.operands.len() - first) as i64);
            list.push(Attr::new(AttrKind::Tagged(tag, &[count])));
        }
        self.draft.entries.push((key::BUNDLES, Attr::list(&list)));
        Ok(())
    }
}
