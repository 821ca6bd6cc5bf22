//! Prints one operation, in its custom form if it has one.

use clave_ir::{Attr, ConstantKind, Name, Op, Opcode, Operator, Spelling, Traits, Value, key};

use super::{Printer, RegionStyle};
use crate::attributes::{discardable_name, symbol_name_key, tag, tagged};
use crate::syntax::{Form, Kind, Successor, Written, catalog};
use crate::{dialects, file, metadata};

impl Printer<'_> {
    pub(super) fn operation(&mut self, op: Op) {
        let body = self.body;
        let outer = self.function;
        let operator = body.operator(op);
        if operator.opcode.is(Traits::FUNCTION) {
            self.function = operator.spelling;
        }
        self.indentation();
        if op != body.root() {
            self.result_names(body.results(op));
        }
        self.op = op;
        self.op_mark = self.names.mark();
        let outer_frame = self.enter_frame(self.origin(op, |trace| &trace.ops).frame());
        let mut written = self.spare.pop().unwrap_or_default();
        self.describe(op, &mut written);
        self.written(written);
        self.function = outer;
        if body.decorations(op).next().is_some() {
            self.decorations(op);
        }
        self.op_location(op);
        self.enter_frame(outer_frame);
        self.write("\n");
    }

    /// Fills in `written` with `op` as the IR holds it.
    #[inline]
    fn describe(&self, op: Op, written: &mut Written) {
        let body = self.body;
        written.operator = *body.operator(op);
        written.operands.extend_from_slice(body.operands(op));
        written.results.extend(body.results(op).iter().map(|result| body.type_of(result)));
        for edge in body.edges(op) {
            written.successors.push(Successor {
                block: body.edge_target(edge),
                arguments: body.edge_arguments(edge).into(),
            });
        }
        for region in body.regions(op) {
            written.regions.push(body.blocks(region).collect());
        }
        for &(key, value) in written.operator.attributes.entries() {
            match discardable_name(key) {
                Some(name) => written.attributes.push((name, value)),
                None if key == key::PROPERTIES => {
                    written.properties.extend(value.entries().entries())
                }
                None => {}
            }
        }
    }

    /// Prints an operation from its name on.
    pub(super) fn written(&mut self, mut written: Box<Written>) {
        if !dialects::print_number(self, &written) {
            match self.kind_of(&written) {
                Some(kind) => self.known(kind, &mut written),
                None if matches!(written.operator.opcode, Opcode::Dialect(_)) => {
                    self.generic(written.operator.opcode.name().bytes(), &mut written);
                }
                None => self.fail(format!(
                    "MLIR has no `{}` for these types",
                    written.operator.opcode.name()
                )),
            }
        }
        written.clear();
        self.spare.push(written);
    }

    /// The spelling that the operation asks for, unless only another suits its types.
    #[inline]
    fn kind_of(&self, written: &Written) -> Option<&'static Kind> {
        let opcode = written.operator.opcode;
        let asked = written.operator.spelling;
        if let Some(name) = dialects::special_spelling(self, written) {
            return catalog().own(name.as_bytes());
        }
        let first =
            if asked == Spelling::Default && self.prefers_llvm() { Spelling::Llvm } else { asked };
        [first, Spelling::Default, Spelling::Llvm].into_iter().find_map(|spelling| {
            let is_as_read = self.item.trace.is_none() || matches!(opcode, Opcode::Dialect(_));
            catalog()
                .spelled(opcode, spelling)
                .filter(|kind| is_as_read || dialects::suits(self, kind, written))
        })
    }

    fn known(&mut self, kind: &'static Kind, written: &mut Written) {
        if self.item.trace.is_some()
            && written.operator.opcode != kind.fallback
            && !written.properties.is_empty()
        {
            // A pass may have made this operation from one of another kind, or changed its edges.
            let operator = written.operator;
            written.properties.retain(|&(name, value)| {
                kind.knows(name) && self.still_holds(name, value, &operator)
            });
        }
        kind.extract(written);
        let is_root = self.op == self.body.root() && self.depth == self.root_depth;
        if is_root && kind.defines_symbol() && !file::is_anonymous(self.item.symbol) {
            written.set(symbol_name_key(), tagged(tag::DEFINED, &[self.item.symbol.into()]));
        }
        if let Some(conversion) = kind.conversion
            && written.operator.opcode != kind.fallback
        {
            (conversion.from_ir)(self, written);
        }
        if let Some(syntax) = kind.syntax.constant {
            syntax.spell(self, written);
        }
        if self.item.options.generic || !self.custom(kind, written) {
            kind.make_generic(written);
            self.generic(kind.name.as_bytes(), written);
        }
    }

    /// Whether a property is still true of the operation. The passes keep only its mirror so.
    fn still_holds(&self, property: Name, value: Attr, operator: &Operator) -> bool {
        if !metadata::is_attachment(property) {
            return true;
        }
        let is_inlined = self.origin(self.op, |trace| &trace.ops).frame() > 0;
        if is_inlined && metadata::holds_per_call(property) {
            return false;
        }
        metadata::attachment(property, value)
            .is_none_or(|(key, content)| operator.attributes.get(key) == Some(content))
    }

    #[inline]
    fn custom(&mut self, kind: &Kind, written: &mut Written) -> bool {
        if !written.properties.iter().all(|entry| kind.knows(entry.0)) {
            return false;
        }
        let start = self.bytes.len();
        let name = match kind.opcode {
            Opcode::Module => "module",
            Opcode::Return | Opcode::Call
                if self.custom_function.is_some()
                    && self.body.parent_op(self.op) == self.custom_function =>
            {
                kind.name.strip_prefix("func.").unwrap_or(kind.name)
            }
            _ => kind.name,
        };
        if kind.opcode == Opcode::Function && kind.spelling == Spelling::Default {
            self.custom_function = Some(self.op);
        }
        self.write(name);
        let is_printed = match kind.syntax.form {
            Form::Generic => false,
            Form::Format(_) => kind.print_format(self, written),
            Form::Custom { print, .. } => print(self, written),
        };
        if !is_printed {
            self.text.bytes.truncate(start);
        }
        is_printed
    }

    fn generic(&mut self, name: &[u8], written: &mut Written) {
        written
            .operands
            .extend(written.successors.iter().flat_map(|successor| &successor.arguments));
        self.string(name);
        self.list("(", &written.operands, ")", |printer, &operand| printer.value(operand));
        if !written.successors.is_empty() {
            self.list("[", &written.successors, "]", |printer, successor| {
                printer.block_name(successor.block)
            });
        }
        written.properties.sort_by_key(|entry| entry.0.bytes());
        if !written.properties.is_empty() {
            self.write(" <");
            match written.properties[..] {
                [(name, value)] if name.bytes().is_empty() => self.attribute(value),
                _ => self.dictionary(&written.properties),
            }
            self.write(">");
        }
        if !written.regions.is_empty() {
            self.list(" (", &written.regions, ")", |printer, blocks| {
                printer.region(blocks, RegionStyle::PLAIN)
            });
        }
        written.properties.clear();
        self.attributes(written);
        self.write(" : ");
        self.functional_type(&written.operands, &written.results);
    }

    fn decorations(&mut self, host: Op) {
        self.list(" decorated [", self.body.decorations(host), "]", |printer, decoration| {
            let mut written = Written::default();
            printer.describe(decoration, &mut written);
            printer.key(written.operator.opcode.name().bytes());
            if !written.operands.is_empty() {
                printer.list("(", &written.operands, ")", |printer, &operand| {
                    printer.decoration_operand(operand)
                });
            }
            printer.attributes(&written);
        });
    }

    fn decoration_operand(&mut self, operand: Value) {
        let Some(constant) = self.body.as_constant(operand) else { return self.value(operand) };
        match constant.kind {
            ConstantKind::Symbol(symbol) => self.symbol(symbol),
            ConstantKind::Other(attr) => self.attribute(attr),
            _ if dialects::is_literal(constant) => self.attribute(Attr::from(constant)),
            _ => self.value(operand),
        }
    }
}
