//! Instructions that allocate, address or access memory.

use clave_ir::{Align, AtomicOrdering, Attr, AttrKind, Flags, Opcode, Operator, Type, key};

use super::super::symbols::alignment;
use super::super::types::address_space;
use super::Reader;
use super::instructions::Made;
use super::values::Mention;
use crate::bitcode::damaged;
use crate::bitcode::numbers::{
    ALLOCA_HAS_SUBJECT, ALLOCA_MARKS, ELEMENTWISE, ORDERINGS, decode_flags,
};
use crate::bitcode::operands::{Operands, element};
use crate::syntax::{Parse, unsupported, words};

/// The scope of all threads, which text leaves out.
const WHOLE_SYSTEM: u64 = 1;

impl Reader<'_> {
    pub(super) fn alloca(&mut self, operands: &mut Operands<'_>) -> Parse<Made> {
        let layout = self.module.layout;
        let mut operator = Operator::new(Opcode::Alloca);
        operator.subject = self.module.value_type(operands.next()?)?;
        let ty = self.module.value_type(operands.next()?)?;
        self.operand(Mention { number: operands.next()? as u32, ty })?;
        let packed = operands.next()?;
        if packed & ALLOCA_HAS_SUBJECT == 0 {
            return Err(damaged("an `alloca` has no type"));
        }
        for (bit, flag) in ALLOCA_MARKS {
            operator.flags.set(flag, packed & bit != 0);
        }
        let align = alignment(packed & 31 | packed >> 8 << 5)?;
        operator.align = align.or_else(|| layout.preferred_align(operator.subject));
        let space = match operands.optional() {
            Some(space) => address_space(space)?,
            None => layout.default_space(b'A'),
        };
        Ok((operator, Type::pointer(space)))
    }

    #[inline]
    pub(super) fn load(&mut self, operands: &mut Operands<'_>, is_atomic: bool) -> Parse<Made> {
        self.typed_operand(operands)?;
        let ty = self.module.value_type(operands.next()?)?;
        Ok((self.access(Opcode::Load, operands, ty, is_atomic)?, ty))
    }

    #[inline]
    pub(super) fn store(&mut self, operands: &mut Operands<'_>, is_atomic: bool) -> Parse<Made> {
        let address = self.typed(operands)?;
        let ty = self.typed_operand(operands)?;
        self.operand(address)?;
        Ok((self.access(Opcode::Store, operands, ty, is_atomic)?, Type::VOID))
    }

    /// What ends a load or store of type `ty`.
    #[inline]
    fn access(
        &mut self,
        opcode: Opcode,
        operands: &mut Operands<'_>,
        ty: Type,
        is_atomic: bool,
    ) -> Parse<Operator> {
        let mut operator = Operator::new(opcode);
        operator.align = alignment(operands.next()?)?.or_else(|| self.module.layout.align(ty));
        operator.flags.set(Flags::VOLATILE, operands.next()? != 0);
        if is_atomic {
            operator.ordering = self.ordering_and_scope(operands)?;
        }
        Ok(operator)
    }

    fn ordering_and_scope(&mut self, operands: &mut Operands<'_>) -> Parse<AtomicOrdering> {
        let ordering = operands.among(&ORDERINGS, "ordering")?;
        let scope = match operands.next()? {
            WHOLE_SYSTEM => None,
            0 => Some(Attr::string("singlethread")),
            index => {
                let name = *element(&self.module.sync_scopes, index, "scope")?;
                Some(Attr::new(AttrKind::String(name)))
            }
        };
        self.draft.entry(key::SYNC_SCOPE, scope);
        Ok(ordering)
    }

    pub(super) fn fence(&mut self, operands: &mut Operands<'_>) -> Parse<Made> {
        let ordering = self.ordering_and_scope(operands)?;
        Ok((Operator { ordering, ..Operator::new(Opcode::Fence) }, Type::VOID))
    }

    pub(super) fn compare_exchange(&mut self, operands: &mut Operands<'_>) -> Parse<Made> {
        let mut operator = Operator::new(Opcode::CompareExchange);
        self.typed_operand(operands)?;
        let ty = self.typed_operand(operands)?;
        self.plain_operand(operands, ty)?;
        operator.flags.set(Flags::VOLATILE, operands.next()? != 0);
        operator.ordering = self.ordering_and_scope(operands)?;
        let failure = words::spelling(&words::ORDERINGS, operands.among(&ORDERINGS, "ordering")?);
        self.draft.entries.push((key::FAILURE_ORDERING, Attr::text(failure)));
        operator.flags.set(Flags::WEAK, operands.next()? != 0);
        operator.align = self.atomic_alignment(operands, ty)?;
        let pair = crate::parse::Role::Field.check(ty, self.draft.site.span)?;
        Ok((operator, Type::structure(&[pair, Type::I1])))
    }

    pub(super) fn atomic_update(&mut self, operands: &mut Operands<'_>) -> Parse<Made> {
        let mut operator = Operator::new(Opcode::AtomicRmw);
        self.typed_operand(operands)?;
        let ty = self.typed_operand(operands)?;
        let operation = operands.next()?;
        if operation & ELEMENTWISE != 0 {
            return Err(unsupported("`atomicrmw elementwise`", self.draft.site.span));
        }
        let word = element(&words::ATOMIC_OPERATIONS, operation, "atomic operation")?;
        self.draft.entries.push((key::OPERATION, Attr::text(word)));
        operator.flags.set(Flags::VOLATILE, operands.next()? != 0);
        operator.ordering = self.ordering_and_scope(operands)?;
        operator.align = self.atomic_alignment(operands, ty)?;
        Ok((operator, ty))
    }

    fn atomic_alignment(&self, operands: &mut Operands<'_>, ty: Type) -> Parse<Option<Align>> {
        let written = alignment(operands.or_zero())?;
        Ok(written.or_else(|| Align::new(self.module.layout.store_size(ty)?)))
    }

    #[inline]
    pub(super) fn element_address(&mut self, operands: &mut Operands<'_>) -> Parse<Made> {
        let flags = decode_flags(Opcode::GetElementPtr, operands.next()?);
        let subject = self.module.subject(operands.next()?)?;
        self.typed_operand(operands)?;
        while !operands.is_empty() {
            self.typed_operand(operands)?;
        }
        let result = self.draft.address_type(subject).map_err(|message| self.ill_typed(message))?;
        Ok((Operator::new(Opcode::GetElementPtr).with_flags(flags).with_subject(subject), result))
    }
}
