//! Debug records, and the calls of `llvm.dbg.*` that came before them.

use clave_ir::{Flags, Opcode, Operator, key};

use super::Reader;
use crate::draft::record_of_intrinsic;
use crate::keys;
use crate::syntax::Parse;

const RECORDS: [Opcode; 5] = [
    Opcode::DebugDeclare,
    Opcode::DebugValue,
    Opcode::DebugAssign,
    Opcode::DebugLabel,
    Opcode::DebugDeclareValue,
];

impl Reader<'_> {
    pub(super) fn record(&mut self) -> Parse<()> {
        let Some(opcode) =
            RECORDS.into_iter().find(|opcode| self.input.is_word(opcode.info().llvm))
        else {
            return Err(self
                .input
                .expected_among("a debug record", RECORDS.map(|opcode| opcode.info().llvm)));
        };
        self.input.take(opcode.info().llvm.as_bytes());
        let (operator, _) = self.record_operands(opcode, false)?;
        self.input.expect(b',')?;
        self.location()?;
        self.input.expect(b')')?;
        self.end();
        self.draft.record(operator);
        Ok(())
    }

    /// Reads the rest of a call if its callee stands for a debug record, and gives whether it does.
    pub(super) fn old_record(&mut self) -> Parse<bool> {
        let mut ahead = self.input.scanner;
        let word = &ahead.token()[b"@llvm.dbg.".len()..];
        let Some(opcode) = record_of_intrinsic(word) else { return Ok(false) };
        self.input.scanner = ahead;
        self.draft.entries.clear();
        let (operator, has_offset) = self.record_operands(opcode, true)?;
        self.input.expect(b')')?;
        self.input.function_attributes()?;
        let own = self.draft.entries.len();
        self.instruction_attachments()?;
        self.draft.entries.truncate(own);
        // LLVM drops a value with an offset, and the printer drops a record with no location.
        if has_offset {
            self.draft.site.location = None;
        }
        if word == b"addr" {
            self.draft.dereference_record();
        }
        self.end();
        self.draft.record(operator);
        Ok(true)
    }

    /// From the opening parenthesis to the last operand before the location. Also gives whether
    /// there is an offset.
    fn record_operands(&mut self, opcode: Opcode, is_call: bool) -> Parse<(Operator, bool)> {
        let mut operator = Operator::new(opcode);
        let mut has_offset = false;
        let next = |reader: &mut Self, punctuation: u8| {
            reader.input.expect(punctuation)?;
            if is_call { reader.input.expect_word("metadata") } else { Ok(()) }
        };
        next(self, b'(')?;
        if opcode != Opcode::DebugLabel {
            if self.input.eat_word("!DIArgList") {
                operator.flags = Flags::ARGUMENT_LIST;
                self.bracketed(*b"()", |reader| reader.typed_operand().map(drop))?;
            } else {
                self.described_value()?;
            }
            has_offset = is_call && self.old_offset()?;
            next(self, b',')?;
        }
        let variable = self.opaque_node()?;
        self.draft.entries.push((key::VARIABLE, variable));
        if opcode != Opcode::DebugLabel {
            next(self, b',')?;
            let expression = self.node()?;
            self.draft.entries.push((key::EXPRESSION, expression));
        }
        if opcode == Opcode::DebugAssign {
            next(self, b',')?;
            let id = self.opaque_node()?;
            self.draft.entries.push((keys::assign_id(), id));
            next(self, b',')?;
            self.described_value()?;
            next(self, b',')?;
            let expression = self.node()?;
            self.draft.entries.push((keys::address_expression(), expression));
        }
        Ok((operator, has_offset))
    }

    /// Reads the offset that the oldest `llvm.dbg.value` had, and gives whether it is there and not
    /// zero.
    fn old_offset(&mut self) -> Parse<bool> {
        let mut ahead = self.input.scanner;
        if !ahead.eat(b',') || !ahead.is_word("i64") {
            return Ok(false);
        }
        self.input.scanner = ahead;
        Ok(!self.input.typed_constant()?.is_zero())
    }

    fn described_value(&mut self) -> Parse<()> {
        if self.input.peek() == b'!' {
            self.metadata_operand()
        } else {
            self.typed_operand().map(drop)
        }
    }
}
