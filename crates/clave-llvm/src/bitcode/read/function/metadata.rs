//! The metadata that instructions mention: locations, attachments, arguments and debug records.

use clave_ir::{Attr, Flags, Opcode, Operator, Reference, Span, Type, key, name};

use super::super::Module;
use super::super::nodes::{Numbering, What};
use super::super::symbols::node;
use super::values::Mention;
use super::{Instruction, Reader};
use crate::bitcode::codes::function::DEBUG_PLAIN_VALUE;
use crate::bitcode::damaged;
use crate::bitcode::numbers::{DEBUG_RECORDS, meaning};
use crate::bitcode::operands::Operands;
use crate::draft::{is_positional, record_of_intrinsic};
use crate::keys;
use crate::metadata::{Location, Operand};
use crate::syntax::Parse;
use crate::tables::Contents;

/// The debug location in a record, which is empty if there is none.
#[inline]
pub(crate) fn location(
    mut operands: Operands<'_>,
    numbering: Numbering,
    module: &Module,
) -> Parse<Option<Location>> {
    let Some(line) = operands.optional() else { return Ok(None) };
    let column = operands.next()?;
    let node = |written: u64| module.node_number(numbering, written.wrapping_sub(1));
    let scope = node(operands.next()?)?;
    let inlined_at = match operands.next()? {
        0 => None,
        call => Some(node(call)?),
    };
    Ok(Some(Location {
        line: line as u32,
        // LLVM too forgets a column that is too large.
        column: u16::try_from(column).unwrap_or(0),
        scope,
        inlined_at,
        is_implicit: operands.or_zero() != 0,
        atom_group: operands.or_zero(),
        atom_rank: operands.or_zero() as u8,
    }))
}

/// The metadata of a debug record, by the numbers that its function has for them.
#[derive(Default)]
struct Parts {
    variable: u64,
    expression: u64,
    /// Absent if the value has been added already.
    value: Option<u64>,
    assign_id: u64,
    address: u64,
    address_expression: u64,
}

impl Reader<'_> {
    /// Adds the location and the attachments of `instruction`.
    #[inline]
    pub(super) fn attachments(&mut self, instruction: &Instruction) -> Parse<()> {
        self.locate(instruction)?;
        for pair in self.scan.operands(instruction.attachments).0.chunks(2) {
            let (key, number) = self.module.attachment(pair, self.numbering)?;
            if key == name!("!dbg") {
                self.draft.locate(Reference::Node(number));
                continue;
            }
            if key == key::LOOP {
                let hints = Contents::new(self.tables).loop_hints(number);
                self.draft.replace_entry(key::LOOP_HINTS, hints);
            }
            let node = if is_positional(key) {
                self.draft.opaque(Reference::Node(number))
            } else {
                node(self.draft, number, self.tables)
            };
            self.draft.replace_entry(key, Some(node));
        }
        Ok(())
    }

    #[inline]
    fn locate(&mut self, instruction: &Instruction) -> Parse<()> {
        let operands = self.scan.operands(instruction.location);
        if let Some(location) = location(operands, self.numbering, self.module)? {
            let reference = location.store(&mut self.draft.map);
            self.draft.locate(reference);
        }
        Ok(())
    }

    /// The number of the metadata that comes next, which is relative as that of a value is.
    fn relative_metadata(&self, operands: &mut Operands<'_>) -> Parse<u64> {
        Ok(self.plain(operands, Type::METADATA)?.number.into())
    }

    /// An argument of type `metadata`.
    pub(super) fn metadata_argument(&mut self, operands: &mut Operands<'_>) -> Parse<()> {
        let number = self.numbering.number(self.relative_metadata(operands)?)?;
        if self.module.nodes.what(number) != What::Value {
            return self.metadata_operand(number);
        }
        let mention = self.mention(number)?;
        if !self.constants.has(mention.number.into()) {
            return self.operand(mention);
        }
        let constant = self.constants.get(mention.number.into())?;
        self.draft.metadata_operand(Attr::from(&constant));
        Ok(())
    }

    /// A string or a node, as an operand.
    fn metadata_operand(&mut self, number: u32) -> Parse<()> {
        let metadata = match self.module.operand(number)? {
            Operand::String(string) => Attr::string(string),
            _ => node(self.draft, number, self.tables),
        };
        self.draft.metadata_operand(metadata);
        Ok(())
    }

    /// The value that the metadata `number` is.
    fn mention(&self, number: u32) -> Parse<Mention> {
        if self.module.nodes.what(number) != What::Value {
            return Err(damaged("a list of arguments holds something other than values"));
        }
        let (ty, value) = self.module.metadata_value(number)?;
        Ok(Mention { number: value.min(u32::MAX.into()) as u32, ty })
    }

    /// The debug records that stand before `instruction`, though they are written after it.
    pub(super) fn records(
        &mut self,
        instruction: &Instruction,
        records: &[(u32, Span)],
    ) -> Parse<()> {
        let after = self.locals.next() + u32::from(self.scan.has_result(instruction, self.module)?);
        for &(code, span) in records {
            let opcode = meaning(&DEBUG_RECORDS, code.into());
            let opcode = opcode.ok_or_else(|| damaged("a bundle belongs to no call"))?;
            self.draft.begin(self.draft.site.span);
            let mut operands = self.scan.operands(span);
            let location = self.module.node_number(self.numbering, operands.next()?)?;
            let mut parts = Parts { variable: operands.next()?, ..Parts::default() };
            if opcode != Opcode::DebugLabel {
                parts.expression = operands.next()?;
                let value = operands.next()?;
                if code == DEBUG_PLAIN_VALUE {
                    self.operand(Mention {
                        number: after.wrapping_sub(value as u32),
                        ty: Type::VOID,
                    })?;
                } else {
                    parts.value = Some(value);
                }
            }
            if opcode == Opcode::DebugAssign {
                parts.assign_id = operands.next()?;
                parts.address_expression = operands.next()?;
                parts.address = operands.next()?;
            }
            let operator = self.record(opcode, &parts)?;
            self.draft.locate(Reference::Node(location));
            self.draft.record(operator);
        }
        Ok(())
    }

    /// Reads the arguments of a call if its `callee` stands for a debug record, and gives whether
    /// it does.
    pub(super) fn old_record(
        &mut self,
        instruction: &Instruction,
        callee: u32,
        operands: &mut Operands<'_>,
    ) -> Parse<bool> {
        let Some(callee) = self.module.globals.get(callee as usize) else { return Ok(false) };
        let Some(word) = callee.name.bytes().strip_prefix(b"llvm.dbg.") else { return Ok(false) };
        let Some(opcode) = record_of_intrinsic(word) else { return Ok(false) };
        let mut parts = Parts::default();
        if opcode == Opcode::DebugLabel {
            parts.variable = self.relative_metadata(operands)?;
        } else {
            parts.value = Some(self.relative_metadata(operands)?);
            parts.variable = self.relative_metadata(operands)?;
            parts.expression = self.relative_metadata(operands)?;
        }
        if opcode == Opcode::DebugAssign {
            parts.assign_id = self.relative_metadata(operands)?;
            parts.address = self.relative_metadata(operands)?;
            parts.address_expression = self.relative_metadata(operands)?;
        }
        let operator = self.record(opcode, &parts)?;
        self.locate(instruction)?;
        if word == b"addr" {
            self.draft.dereference_record();
        }
        self.draft.record(operator);
        Ok(true)
    }

    /// Adds the `parts` of a debug record.
    fn record(&mut self, opcode: Opcode, parts: &Parts) -> Parse<Operator> {
        let mut operator = Operator::new(opcode);
        if let Some(value) = parts.value {
            let number = self.numbering.number(value)?;
            if self.module.nodes.what(number) == What::Arguments {
                operator.flags = Flags::ARGUMENT_LIST;
                self.argument_list(number)?;
            } else {
                self.described_value(number)?;
            }
        }
        self.opaque_entry(key::VARIABLE, parts.variable)?;
        if opcode != Opcode::DebugLabel {
            self.node_entry(key::EXPRESSION, parts.expression)?;
        }
        if opcode == Opcode::DebugAssign {
            self.opaque_entry(keys::assign_id(), parts.assign_id)?;
            self.described_value(self.numbering.number(parts.address)?)?;
            self.node_entry(keys::address_expression(), parts.address_expression)?;
        }
        Ok(operator)
    }

    fn argument_list(&mut self, number: u32) -> Parse<()> {
        let mut arguments = Vec::new();
        self.module.metadata_record(number, &mut arguments)?;
        for argument in arguments {
            self.operand(self.mention(self.numbering.number(argument)?)?)?;
        }
        Ok(())
    }

    fn described_value(&mut self, number: u32) -> Parse<()> {
        match self.module.nodes.what(number) {
            What::Value => self.operand(self.mention(number)?),
            _ => self.metadata_operand(number),
        }
    }

    fn opaque_entry(&mut self, key: clave_ir::Name, written: u64) -> Parse<()> {
        let number = self.module.node_number(self.numbering, written)?;
        let node = self.draft.opaque(Reference::Node(number));
        self.draft.entries.push((key, node));
        Ok(())
    }

    fn node_entry(&mut self, key: clave_ir::Name, written: u64) -> Parse<()> {
        let node = node(self.draft, self.module.node_number(self.numbering, written)?, self.tables);
        self.draft.entries.push((key, node));
        Ok(())
    }
}
