//! Terminators and exception pads.

use clave_ir::{Block, Flags, Opcode, Operator, Type, TypeKind, Value};

use super::Reader;
use crate::syntax::Parse;

impl Reader<'_> {
    /// `label %name`, which becomes the next target.
    #[inline]
    pub(super) fn target(&mut self) -> Parse<()> {
        self.input.expect_word("label")?;
        let block = self.block()?;
        self.draft.targets.push(block);
        Ok(())
    }

    /// Items between brackets, with commas between them.
    #[inline]
    pub(super) fn bracketed(
        &mut self,
        [open, close]: [u8; 2],
        mut item: impl FnMut(&mut Self) -> Parse<()>,
    ) -> Parse<()> {
        self.input.expect(open)?;
        let mut more = !self.input.eat(close);
        while more {
            item(self)?;
            more = self.input.separator(close)?;
        }
        Ok(())
    }

    #[inline]
    pub(super) fn branch(&mut self, operator: &mut Operator) -> Parse<Type> {
        if self.input.is_word("label") {
            operator.opcode = Opcode::Jump;
        } else {
            self.typed_operand()?;
            self.input.expect(b',')?;
            self.target()?;
            self.input.expect(b',')?;
        }
        self.target()?;
        Ok(Type::VOID)
    }

    pub(super) fn control(&mut self, operator: &mut Operator) -> Parse<Type> {
        match operator.opcode {
            Opcode::LandingPad => return self.landing_pad(operator),
            Opcode::CatchSwitch | Opcode::CatchPad | Opcode::CleanupPad => {
                return self.funclet_pad(operator);
            }
            Opcode::Return => match self.input.type_or_void()? {
                Type::VOID => {}
                ty => self.operand(ty)?,
            },
            Opcode::Resume => {
                self.typed_operand()?;
            }
            Opcode::Switch => self.switch()?,
            Opcode::IndirectBranch => {
                self.typed_operand()?;
                self.input.expect(b',')?;
                self.bracketed(*b"[]", Self::target)?;
            }
            Opcode::CatchReturn => {
                self.pad("from")?;
                self.input.expect_word("to")?;
                self.target()?;
            }
            Opcode::CleanupReturn => {
                self.pad("from")?;
                self.unwind_target()?;
            }
            _ => {}
        }
        Ok(Type::VOID)
    }

    fn switch(&mut self) -> Parse<()> {
        self.typed_operand()?;
        self.input.expect(b',')?;
        self.target()?;
        self.input.expect(b'[')?;
        while !self.input.eat(b']') {
            let case = self.input.typed_constant()?;
            self.draft.constant_operand(case);
            self.input.expect(b',')?;
            self.target()?;
        }
        Ok(())
    }

    fn landing_pad(&mut self, operator: &mut Operator) -> Parse<Type> {
        let ty = self.input.value_type()?;
        self.flag(operator, "cleanup", Flags::CLEANUP);
        while let Some(word) = self.input.eat_any(&["catch", "filter"]) {
            let clause = self.input.typed_constant()?;
            if matches!(clause.ty.kind(), TypeKind::Array { .. }) != (word == "filter") {
                return Err(self.ill_typed("a `filter` must be an array, and a `catch` must not"));
            }
            self.draft.constant_operand(clause);
        }
        Ok(ty)
    }

    fn funclet_pad(&mut self, operator: &mut Operator) -> Parse<Type> {
        self.pad("within")?;
        if operator.opcode == Opcode::CatchSwitch {
            self.bracketed(*b"[]", Self::target)?;
            operator.flags.set(Flags::UNWIND_EDGE, self.unwind_target()?);
        } else {
            self.bracketed(*b"[]", Self::typed_argument)?;
        }
        Ok(Type::TOKEN)
    }

    /// `word`, then a pad.
    fn pad(&mut self, word: &str) -> Parse<()> {
        self.input.expect_word(word)?;
        self.operand(Type::TOKEN)
    }

    /// Where a funclet unwinds to. Gives whether that is a block.
    fn unwind_target(&mut self) -> Parse<bool> {
        self.input.expect_word("unwind")?;
        if self.input.eat_word("to") {
            self.input.expect_word("caller")?;
            return Ok(false);
        }
        self.target()?;
        Ok(true)
    }

    /// What follows `phi`.
    pub(super) fn phi(&mut self, block: Block) -> Parse<Value> {
        // A phi takes the same flags as a select.
        let flags = self.input.flags(Opcode::Select);
        let ty = self.input.value_type()?;
        let mut more = self.input.peek() == b'[';
        while more {
            let start = self.input.at;
            self.input.expect(b'[')?;
            let value = self.value(ty)?;
            self.input.expect(b',')?;
            let source = self.block()?;
            self.input.expect(b']')?;
            self.draft.phi_entry(value, source, self.input.since(start));
            more = self.more();
        }
        self.instruction_attachments()?;
        self.end();
        self.draft.phi(block, ty, flags)
    }
}
