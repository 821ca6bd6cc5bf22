//! Blocks, phis, and the instructions that compute or access memory.

use clave_ir::{
    AtomicOrdering, Block, Diagnostic, Edge, Flags, Int, Op, Opcode, Operator, Shape, Traits, Type,
    Value, key,
};

use super::{Printer, Text, name_bytes};
use crate::encoded::{constant_of, has_instruction};
use crate::incoming::Incoming;
use crate::syntax::words::ORDERINGS;

impl Printer<'_> {
    pub(super) fn code(&mut self) -> Result<(), Diagnostic> {
        let body = self.body;
        let mut incoming = None;
        self.origins.locate_calls();
        self.text.push(" {\n");
        for block in body.child_blocks(body.root()) {
            let is_entry = body.is_entry(block);
            if !is_entry {
                self.text.byte(b'\n');
            }
            if let Some(label) = self.names.label(body, block) {
                self.text.raw(label);
                self.text.push(":\n");
            }
            if !is_entry && !body.arguments(block).is_empty() {
                let edges = incoming.get_or_insert_with(|| Incoming::new(body)).of(block);
                for index in 0..body.arguments(block).len() {
                    self.phi(block, index, edges);
                }
            }
            for op in body.ops(block) {
                for decoration in body.decorations(op) {
                    self.record(decoration);
                }
                self.instruction(op);
                self.verdict(op)?;
            }
        }
        self.text.byte(b'}');
        Ok(())
    }

    fn phi(&mut self, block: Block, index: usize, edges: &[Edge]) {
        let body = self.body;
        let argument = self.body.arguments(block)[index];
        let (flags, attributes) = body.argument_details(argument);
        self.text.push("  ");
        self.value(argument);
        self.text.push(" = phi");
        self.text.flags(Opcode::Select, flags);
        self.text.byte(b' ');
        self.text.ty(body.type_of(argument));
        match Incoming::entries(body, edges, index, self.origins.sources.entry_order(argument)) {
            Some(entries) => self.phi_entries(&entries),
            None => self.text.refuse(Incoming::AMBIGUOUS.to_owned()),
        }
        self.finish_line(attributes, self.origins.sources.phi(argument), Opcode::Select);
    }

    fn phi_entries(&mut self, entries: &[(Block, Value)]) {
        for (index, &(source, value)) in entries.iter().enumerate() {
            self.text.push(if index == 0 { " [ " } else { ", [ " });
            self.value(value);
            self.text.push(", ");
            self.names.push_block(source, &mut self.text.bytes);
            self.text.push(" ]");
        }
    }

    #[inline]
    pub(super) fn value(&mut self, value: Value) {
        if !self.names.push_value(value, &mut self.text.bytes) {
            match constant_of(self.body, value) {
                Some(constant) => self.text.constant(constant),
                None => self.text.refuse("an operation with several results".to_owned()),
            }
        }
    }

    /// Writes `before`, then a value with its type.
    #[inline(always)]
    pub(super) fn operand(&mut self, before: &str, value: Value) {
        self.text.push(before);
        self.typed_value(value);
    }

    fn typed_value(&mut self, value: Value) {
        self.text.ty(self.body.type_of(value));
        self.text.byte(b' ');
        self.value(value);
    }

    /// Writes values with their types, after a space and with commas between them.
    #[inline]
    pub(super) fn operands(&mut self, values: &[Value]) {
        if let [first, rest @ ..] = values {
            self.operand(" ", *first);
            for &value in rest {
                self.operand(", ", value);
            }
        }
    }

    #[inline]
    pub(super) fn flag(&mut self, operator: &Operator, flag: Flags, text: &str) {
        if operator.flags.contains(flag) {
            self.text.push(text);
        }
    }

    fn instruction(&mut self, op: Op) {
        let operator = self.body.operator(op);
        let results = self.body.results(op);
        let opcode = operator.opcode;
        let word = operator.opcode.info().llvm;
        if opcode == Opcode::Constant {
            return;
        }
        if !has_instruction(self.body, op) {
            return self.text.refuse(format!("`{}`", opcode.name()));
        }
        self.text.push("  ");
        if let Some(result) = results.first() {
            self.names.push_value(result, &mut self.text.bytes);
            self.text.push(" = ");
        }
        let result = results.first().map_or(Type::VOID, |result| self.body.type_of(result));
        let operands = self.body.operands(op);
        match opcode {
            Opcode::Load | Opcode::Store => self.access(operator, operands, result),
            Opcode::Call | Opcode::Invoke | Opcode::CallBranch => self.call(op),
            Opcode::Alloca => self.alloca(operator, operands, result),
            Opcode::Fence | Opcode::CompareExchange | Opcode::AtomicRmw => {
                self.atomic(operator, operands)
            }
            _ if opcode.is(Traits::TERMINATOR | Traits::PAD) => self.control(op, result),
            _ if word.starts_with("llvm.") => self.intrinsic(operator, operands, result),
            _ => self.computation(operator, operands, result),
        }
        self.finish_line(operator.attributes, self.origins.sources.op(op), opcode);
    }

    fn computation(&mut self, operator: &Operator, operands: &[Value], result: Type) {
        let info = operator.opcode.info();
        self.text.push(info.llvm);
        self.text.flags(
            operator.opcode,
            self.version.known_flags(operator.opcode, operator.flags & info.flags),
        );
        if let Some(predicate) = operator.predicate {
            self.text.byte(b' ');
            self.text.push(predicate.word());
        }
        match (info.shape, operands) {
            (Shape::Int(_) | Shape::Float(_) | Shape::Compare, &[left, right]) => {
                self.operand(" ", left);
                self.text.push(", ");
                self.value(right);
            }
            _ if operator.opcode == Opcode::GetElementPtr => {
                self.text.byte(b' ');
                self.text.ty(operator.subject);
                for &value in operands {
                    self.operand(", ", value);
                }
            }
            _ => self.operands(operands),
        }
        if info.shape == Shape::Cast || operator.opcode == Opcode::VaArg {
            self.text.push(if info.shape == Shape::Cast { " to " } else { ", " });
            self.text.ty(result);
        } else if let Some(indices) = operator.attributes.get(key::INDICES) {
            self.text.push(", ");
            self.text.list(indices.items().iter().filter_map(|index| index.as_int()), Text::number);
        }
    }

    fn alloca(&mut self, operator: &Operator, operands: &[Value], result: Type) {
        self.text.push("alloca ");
        self.flag(operator, Flags::IN_ALLOCA, "inalloca ");
        self.flag(operator, Flags::SWIFT_ERROR, "swifterror ");
        self.text.ty(operator.subject);
        for &count in operands {
            if self.body.type_of(count) != Type::I32
                || !self.body.as_int(count).is_some_and(Int::is_one)
            {
                self.operand(", ", count);
            }
        }
        self.alignment(operator);
        if let Some(space @ 1..) = result.address_space() {
            self.text.push(", ");
            self.text.address_space(space);
        }
    }

    #[inline]
    fn access(&mut self, operator: &Operator, operands: &[Value], result: Type) {
        let is_load = operator.opcode == Opcode::Load;
        if is_load {
            self.text.push("load")
        } else {
            self.text.push("store")
        }
        if operator.ordering != AtomicOrdering::NotAtomic {
            self.text.push(" atomic");
        }
        self.flag(operator, Flags::VOLATILE, " volatile");
        if is_load {
            self.text.byte(b' ');
            self.text.ty(result);
            self.text.byte(b',');
        }
        self.operands(operands);
        if operator.ordering != AtomicOrdering::NotAtomic {
            self.orderings(operator);
        }
        self.alignment(operator);
    }

    fn atomic(&mut self, operator: &Operator, operands: &[Value]) {
        self.text.push(operator.opcode.info().llvm);
        self.flag(operator, Flags::WEAK, " weak");
        self.flag(operator, Flags::VOLATILE, " volatile");
        if let Some(operation) = operator.attributes.get(key::OPERATION) {
            self.text.byte(b' ');
            self.text.word(operation);
        }
        self.operands(operands);
        self.orderings(operator);
        self.alignment(operator);
    }

    fn orderings(&mut self, operator: &Operator) {
        if let Some(scope) = operator.attributes.get(key::SYNC_SCOPE) {
            self.text.push(" syncscope(");
            self.text.string(name_bytes(scope));
            self.text.byte(b')');
        }
        let success =
            ORDERINGS.iter().find(|row| row.0 == operator.ordering).map(|row| row.1.as_bytes());
        for word in success
            .into_iter()
            .chain(operator.attributes.get(key::FAILURE_ORDERING).map(name_bytes))
        {
            self.text.byte(b' ');
            self.text.raw(word);
        }
    }

    #[inline]
    fn alignment(&mut self, operator: &Operator) {
        if let Some(align) = operator.align {
            self.text.push(", align ");
            self.text.number(align.bytes());
        }
    }
}
