//! Debug records, locations and attachments.

use clave_ir::{Attributes, Op, Opcode, Type, Value};

use super::Printer;
use crate::metadata::Location;
use crate::metadata::text::View;
use crate::origins::{Link, Provenance, Record, attached};

impl Printer<'_> {
    pub(super) fn record(&mut self, op: Op) {
        let Some(record) = self.origins.record(self.body, op) else { return };
        let Record { opcode, values, is_list, variable, expression, assignment, location } = record;
        self.text.push("    ");
        self.text.push(opcode.info().llvm);
        self.text.byte(b'(');
        if opcode != Opcode::DebugLabel {
            self.described(op, values, is_list);
        }
        self.record_node(variable);
        if let Some(expression) = expression {
            self.record_node(expression);
        }
        if let Some(assignment) = assignment {
            self.record_node(assignment.identifier);
            self.described(op, &[assignment.address], false);
            self.record_node(assignment.expression);
        }
        self.link(location);
        self.text.push(")\n");
    }

    fn record_node(&mut self, node: Link) {
        self.link(node);
        self.text.push(", ");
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

    #[inline]
    pub(super) fn link(&mut self, link: Link) {
        let (frame, span) = match link {
            Link::Hole(hole) => return self.text.reference(hole),
            Link::Written { frame, span } => (frame, span),
        };
        let sources = &self.origins.sources;
        let source = sources.frames[frame];
        if Location::stored(source.map, span).is_some() {
            return self.text.hole(self.origins.hoisted(link));
        }
        self.text.respell(
            View { text: &source.map.text, span },
            source.file,
            &sources.names(frame),
        );
    }

    /// Ends an instruction with its location and attachments.
    #[inline]
    pub(super) fn finish_line(
        &mut self,
        attributes: Attributes,
        at: Provenance<'_>,
        opcode: Opcode,
    ) {
        if let Some(location) = self.origins.location(at, opcode) {
            self.text.push(", !dbg ");
            self.link(location);
        }
        if !attributes.is_empty() {
            self.attachments(attributes, at, ", ");
        }
        self.text.byte(b'\n');
    }

    pub(super) fn attachments(
        &mut self,
        attributes: Attributes,
        at: Provenance<'_>,
        separator: &str,
    ) {
        for (key, value) in attached(attributes) {
            if let Some(link) = self.origins.attachment(key, value, at) {
                self.text.push(separator);
                self.text.raw(key.bytes());
                self.text.byte(b' ');
                self.link(link);
            }
        }
    }
}
