//! Debug records.

use clave_ir::{Attr, AttrKind, Flags, Op, Opcode, Reference, Type, Value, key, name};

use super::Printer;
use super::locations::Node;
use crate::keys;
use crate::metadata::Kind;

/// The search for a variable's size gives up after this many typedefs, in case they are a cycle.
const LONGEST_TYPE_CHAIN: usize = 64;

impl Printer<'_> {
    /// Writes `op` if it is a debug record that still has a variable and a location.
    pub(super) fn record(&mut self, op: Op) {
        let operator = self.body.operator(op);
        let provenance = self.sources.op(op);
        let attributes = operator.attributes;
        let frame = provenance.frame;
        let Some(variable) =
            attributes.get(key::VARIABLE).and_then(|attr| self.sources.reference(provenance, attr))
        else {
            return;
        };
        let mut expression = attributes.get(key::EXPRESSION);
        if let Some(written) = expression.filter(|_| self.sources.trace.is_some()) {
            let Some(fitted) = self.fitted(written, frame, variable) else { return };
            expression = Some(fitted);
        }
        let Some(location) =
            self.sources.location(provenance).and_then(|written| self.relocated(frame, written))
        else {
            return;
        };
        let mut opcode = operator.opcode;
        let mut values = self.body.operands(op);
        let mut address = None;
        if let (Opcode::DebugAssign, [rest @ .., last]) = (opcode, values) {
            // Inlined stores lose their identifiers, so nothing is tied to them.
            (values, address) = (rest, (frame == 0).then_some(*last));
            opcode = if frame == 0 { opcode } else { Opcode::DebugValue };
        }
        self.text.push("    ");
        self.text.push(opcode.info().llvm);
        self.text.byte(b'(');
        if opcode != Opcode::DebugLabel {
            self.described(op, values, operator.flags.contains(Flags::ARGUMENT_LIST));
        }
        self.write_node(Node::Read(frame, variable));
        self.text.push(", ");
        self.record_node(op, expression);
        if let Some(address) = address {
            self.record_node(op, attributes.get(keys::assign_id()));
            self.described(op, &[address], false);
            self.record_node(op, attributes.get(keys::address_expression()));
        }
        self.write_node(location);
        self.text.push(")\n");
    }

    fn record_node(&mut self, op: Op, node: Option<Attr>) {
        if let Some(node) = node {
            self.node(node, self.sources.op(op));
            self.text.push(", ");
        }
    }

    fn described(&mut self, op: Op, values: &[Value], is_list: bool) {
        match *values {
            [] if !is_list => self.text.push("!{}"),
            [value] if !is_list && self.body.type_of(value) == Type::METADATA => {
                self.metadata_value(op, value)
            }
            [value] if !is_list => self.operand("", value),
            _ => {
                self.text.push("!DIArgList(");
                self.plain_arguments(op, values);
                self.text.byte(b')');
            }
        }
        self.text.push(", ");
    }

    /// `expression`, without its fragment if that is the whole variable. Nothing if the fragment
    /// lies outside.
    ///
    /// Passes split slots without knowing the variables in them, and LLVM refuses both cases.
    fn fitted(&self, expression: Attr, frame: usize, variable: Reference) -> Option<Attr> {
        let AttrKind::Tagged(tag, [rest @ .., operator, offset, size]) = expression.kind() else {
            return Some(expression);
        };
        if operator.as_name() != Some(name!("DW_OP_LLVM_fragment")) {
            return Some(expression);
        }
        let Some(whole) = self.variable_size(frame, variable) else { return Some(expression) };
        match (offset.as_int()?, size.as_int()?) {
            (0, size) if size == whole => Some(Attr::new(AttrKind::Tagged(tag, rest))),
            (offset, size) => (offset.checked_add(size)? <= whole).then_some(expression),
        }
    }

    fn variable_size(&self, frame: usize, variable: Reference) -> Option<i64> {
        let mut ty =
            self.sources.resolve(frame, self.sources.node(frame, variable)?.field("type")?)?;
        for _ in 0..LONGEST_TYPE_CHAIN {
            if let Some(size @ 1..) = ty.field("size").and_then(|size| size.integer()) {
                return Some(size);
            }
            ty = self.sources.resolve(
                frame,
                ty.field("baseType").filter(|_| ty.kind() == Some(Kind::DerivedType))?,
            )?;
        }
        None
    }
}
