//! Instructions that allocate, address or access memory.

use clave_ir::{Align, AtomicOrdering, Attr, Constant, Flags, Opcode, Operator, Type, key};

use super::Reader;
use crate::syntax::words::{self, ATOMIC_OPERATIONS, ORDERINGS};
use crate::syntax::{Parse, unsupported};

impl Reader<'_> {
    #[inline]
    pub(super) fn flag(&mut self, operator: &mut Operator, word: &str, flag: Flags) {
        if self.input.eat_word(word) {
            operator.flags |= flag;
        }
    }

    pub(super) fn alloca(&mut self, operator: &mut Operator) -> Parse<Type> {
        self.flag(operator, "inalloca", Flags::IN_ALLOCA);
        self.flag(operator, "swifterror", Flags::SWIFT_ERROR);
        operator.subject = self.input.value_type()?;
        let mut space = None;
        while space.is_none() && self.more() {
            if operator.align.is_none() && self.input.eat_word("align") {
                operator.align = Some(self.input.alignment()?);
            } else if self.input.is_word("addrspace") {
                space = self.input.address_space()?;
            } else if operator.align.is_none() && self.draft.operands.is_empty() {
                self.typed_operand()?;
            } else {
                return Err(self.input.expected("`align` or `addrspace`"));
            }
        }
        if self.draft.operands.is_empty() {
            self.draft.constant_operand(Constant::integer(Type::I32, 1));
        }
        operator.align =
            operator.align.or_else(|| self.input.layout().preferred_align(operator.subject));
        Ok(Type::pointer(space.unwrap_or(0)))
    }

    #[inline]
    pub(super) fn load(&mut self, operator: &mut Operator) -> Parse<Type> {
        let is_atomic = self.input.eat_word("atomic");
        self.flag(operator, "volatile", Flags::VOLATILE);
        let ty = self.input.value_type()?;
        self.next_operand()?;
        self.finish_access(operator, ty, is_atomic)?;
        Ok(ty)
    }

    #[inline]
    pub(super) fn store(&mut self, operator: &mut Operator) -> Parse<Type> {
        let is_atomic = self.input.eat_word("atomic");
        self.flag(operator, "volatile", Flags::VOLATILE);
        let ty = self.typed_operand()?;
        self.next_operand()?;
        self.finish_access(operator, ty, is_atomic)?;
        Ok(Type::VOID)
    }

    #[inline]
    fn finish_access(&mut self, operator: &mut Operator, ty: Type, is_atomic: bool) -> Parse<()> {
        if is_atomic {
            operator.ordering = self.scope_and_ordering()?;
        }
        operator.align = match self.optional_alignment()? {
            None if is_atomic => {
                return Err(self.ill_typed("an atomic load or store needs an `align`"));
            }
            None => self.input.layout().align(ty),
            written => written,
        };
        Ok(())
    }

    #[inline]
    fn optional_alignment(&mut self) -> Parse<Option<Align>> {
        if let Some(
            &[b',', b' ', b'a', b'l', b'i', b'g', b'n', b' ', digit @ b'1'..=b'8', b',' | b'\n'],
        ) = self.input.rest().first_chunk()
            && let Some(align) = Align::new((digit - b'0').into())
        {
            self.input.take(b", align 8");
            return Ok(Some(align));
        }
        if !self.more() {
            return Ok(None);
        }
        self.input.expect_word("align")?;
        self.input.alignment().map(Some)
    }

    fn scope_and_ordering(&mut self) -> Parse<AtomicOrdering> {
        if self.input.eat_word("syncscope") {
            self.input.expect(b'(')?;
            self.string_entry(key::SYNC_SCOPE)?;
            self.input.expect(b')')?;
        }
        self.ordering()
    }

    fn ordering(&mut self) -> Parse<AtomicOrdering> {
        let ordering = self.input.eat_known(|word| words::meaning(&ORDERINGS, word));
        ordering.ok_or_else(|| {
            self.input.expected_among("an ordering such as `seq_cst`", ORDERINGS.map(|row| row.1))
        })
    }

    /// `fence`, `cmpxchg` or `atomicrmw`.
    pub(super) fn atomic(&mut self, operator: &mut Operator) -> Parse<Type> {
        if operator.opcode == Opcode::Fence {
            operator.ordering = self.scope_and_ordering()?;
            return Ok(Type::VOID);
        }
        let is_exchange = operator.opcode == Opcode::CompareExchange;
        if is_exchange {
            self.flag(operator, "weak", Flags::WEAK);
        }
        self.flag(operator, "volatile", Flags::VOLATILE);
        if self.input.is_word("elementwise") {
            return Err(unsupported("`atomicrmw elementwise`", self.input.next_span()));
        }
        if !is_exchange {
            let operation = self.input.eat_any(&ATOMIC_OPERATIONS);
            let operation = operation
                .ok_or_else(|| self.input.expected_among("an operation", ATOMIC_OPERATIONS))?;
            self.draft.entries.push((key::OPERATION, Attr::text(operation)));
        }
        self.typed_operand()?;
        let ty = self.next_operand()?;
        if is_exchange {
            self.next_operand()?;
        }
        operator.ordering = self.scope_and_ordering()?;
        if is_exchange {
            let word = self.input.peek_word();
            self.ordering()?;
            self.draft.entries.push((key::FAILURE_ORDERING, Attr::text(word)));
        }
        operator.align = self
            .optional_alignment()?
            .or_else(|| self.input.layout().store_size(ty).and_then(Align::new));
        Ok(if is_exchange { Type::structure(&[ty, Type::I1]) } else { ty })
    }

    #[inline]
    pub(super) fn element_address(&mut self, operator: &mut Operator) -> Parse<Type> {
        operator.flags = self.input.flags(Opcode::GetElementPtr);
        operator.subject = self.input.ty()?;
        self.next_operand()?;
        while self.more() {
            self.typed_operand()?;
        }
        self.draft.address_type(operator.subject).map_err(|message| self.ill_typed(message))
    }
}
