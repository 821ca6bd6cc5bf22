//! Debug records, locations and attachments.

use clave_ir::format::Hole;
use clave_ir::{Attributes, Op, Opcode, Type, Value};

use super::Printer;
use crate::metadata::Location;
use crate::metadata::text::View;
use crate::origins::{Link, Provenance, Record, attached};
use crate::version::Feature;

impl Printer<'_> {
    pub(super) fn record(&mut self, op: Op) {
        let Some(record) = self.origins.record(self.body, op) else { return };
        let is_call = !self.version.has(Feature::DebugRecords);
        if is_call {
            let (symbol, signature) = record.intrinsic();
            self.text.push("  call void ");
            self.text.hole(Hole::Callee(symbol, signature));
        } else {
            self.text.push("    ");
            self.text.push(record.opcode.info().llvm);
        }
        self.text.push(if is_call { "(metadata " } else { "(" });
        self.record_operands(op, &record, if is_call { ", metadata " } else { ", " });
        self.text.push(if is_call { "), !dbg " } else { ", " });
        self.link(record.location);
        self.text.push(if is_call { "\n" } else { ")\n" });
    }

    fn record_operands(&mut self, op: Op, record: &Record<'_>, separator: &str) {
        if record.opcode != Opcode::DebugLabel {
            self.described(op, record.values, record.is_list);
            self.text.push(separator);
        }
        self.link(record.variable);
        if let Some(expression) = record.expression {
            self.text.push(separator);
            self.link(expression);
        }
        if let Some(assignment) = &record.assignment {
            self.text.push(separator);
            self.link(assignment.identifier);
            self.text.push(separator);
            self.described(op, &[assignment.address], false);
            self.text.push(separator);
            self.link(assignment.expression);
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
        self.instructions += 1;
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
