//! Debug records, and the calls of `llvm.dbg.*` that came before them.

use clave_ir::{Attr, AttrKind, Flags, Opcode, Operator, Type, key};

use super::Reader;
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
        let record = self.create(operator, Type::VOID);
        self.records.push(record);
        Ok(())
    }

    /// Reads the rest of a call if its callee stands for a debug record, and gives whether it does.
    pub(super) fn old_record(&mut self) -> Parse<bool> {
        let mut ahead = self.input.scanner;
        let word = &ahead.token()[b"@llvm.dbg.".len()..];
        let named = RECORDS
            .into_iter()
            .find(|opcode| &opcode.info().llvm.as_bytes()[b"#dbg_".len()..] == word);
        let Some(opcode) = named.or((word == b"addr").then_some(Opcode::DebugValue)) else {
            return Ok(false);
        };
        self.input.scanner = ahead;
        self.entries.clear();
        let (operator, has_offset) = self.record_operands(opcode, true)?;
        self.input.expect(b')')?;
        self.input.function_attributes()?;
        let own = self.entries.len();
        self.instruction_attachments()?;
        self.entries.truncate(own);
        // LLVM drops a value with an offset, and the printer drops a record with no location.
        self.site.location = self.site.location.filter(|_| !has_offset);
        if word == b"addr" {
            self.entries
                .iter_mut()
                .filter(|entry| entry.0 == key::EXPRESSION)
                .for_each(|entry| entry.1 = dereferenced(entry.1));
        }
        let record = self.create(operator, Type::VOID);
        self.records.push(record);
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
        self.entries.push((key::VARIABLE, variable));
        if opcode != Opcode::DebugLabel {
            let expression = next(self, b',').and_then(|()| self.node())?;
            self.entries.push((key::EXPRESSION, expression));
        }
        if opcode == Opcode::DebugAssign {
            let id = next(self, b',').and_then(|()| self.opaque_node())?;
            next(self, b',').and_then(|()| self.described_value())?;
            let expression = next(self, b',').and_then(|()| self.node())?;
            self.entries
                .extend([(keys::assign_id(), id), (keys::address_expression(), expression)]);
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

/// `expression` with a load at its end, before any fragment.
fn dereferenced(expression: Attr) -> Attr {
    let AttrKind::Tagged(tag, items) = expression.kind() else { return expression };
    let end = items
        .iter()
        .position(|&item| item == Attr::text("DW_OP_LLVM_fragment"))
        .unwrap_or(items.len());
    Attr::new(AttrKind::Tagged(
        tag,
        &[&items[..end], &[Attr::text("DW_OP_deref")], &items[end..]].concat(),
    ))
}
