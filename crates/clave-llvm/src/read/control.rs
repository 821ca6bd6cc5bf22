//! Terminators and exception pads.

use clave_ir::{Flags, Opcode, Operator, Type};

use super::Reader;
use crate::syntax::Parse;

impl Reader<'_> {
    /// `label %name`, which becomes the next target.
    #[inline]
    pub(super) fn target(&mut self) -> Parse<()> {
        self.input.expect_word("label")?;
        let block = self.block()?;
        self.targets.push(block);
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
        self.target().map(|()| Type::VOID)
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
            Opcode::Resume => drop(self.typed_operand()?),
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
            Opcode::CleanupReturn => drop(self.pad("from").and_then(|()| self.unwind_target())?),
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
            self.constant_operand(case);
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
            if matches!(clause.ty.kind(), clave_ir::TypeKind::Array { .. }) != (word == "filter") {
                return Err(self.ill_typed("a `filter` must be an array, and a `catch` must not"));
            }
            self.constant_operand(clause);
        }
        Ok(ty)
    }

    fn funclet_pad(&mut self, operator: &mut Operator) -> Parse<Type> {
        self.pad("within")?;
        if operator.opcode == Opcode::CatchSwitch {
            self.bracketed(*b"[]", Self::target)?;
            operator.flags.set(Flags::UNWIND_EDGE, self.unwind_target()?);
        } else {
            self.bracketed(*b"[]", |reader| {
                reader.input.parameter_type().and_then(|ty| reader.argument(ty))
            })?;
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
            self.input.expect_word("caller").map(|()| false)
        } else {
            self.target().map(|()| true)
        }
    }
}
