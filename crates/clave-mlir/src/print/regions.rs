//! Prints regions, blocks and the references to blocks.

use clave_ir::{Block, Op, Opcode, Traits, Value};

use super::Printer;
use crate::syntax::Successor;

/// What the text around a region has already said, or leaves unsaid.
#[derive(Clone, Copy)]
pub struct RegionStyle {
    /// Whether the entry block's arguments were [named](Printer::argument_name) before the region.
    pub named_arguments: bool,
    /// The terminator that is left out when it has nothing to say.
    pub implicit_terminator: Option<Opcode>,
}

impl RegionStyle {
    /// Everything is inside the braces.
    pub const PLAIN: Self = Self { named_arguments: false, implicit_terminator: None };
    /// The entry block has no label.
    pub const NAMED_ARGUMENTS: Self = Self { named_arguments: true, implicit_terminator: None };

    /// The same, leaving out `terminator`.
    pub const fn without(self, terminator: Opcode) -> Self {
        Self { implicit_terminator: Some(terminator), ..self }
    }
}

impl<'a> Printer<'a> {
    /// The arguments of the first of `blocks`.
    pub fn entry_arguments(&self, blocks: &[Block]) -> &'a [Value] {
        blocks.first().map_or(&[], |&entry| self.body.arguments(entry))
    }

    /// Prints a region with its braces.
    pub fn region(&mut self, blocks: &[Block], style: RegionStyle) {
        let owner = self.op;
        let mark = self.op_mark;
        let outer = self.may_be_isolated(owner, blocks).then(|| self.isolate());
        let needs_label =
            |entry| !self.body.arguments(entry).is_empty() || self.body.first_op(entry).is_none();
        let labels_entry =
            !style.named_arguments && blocks.first().is_some_and(|&entry| needs_label(entry));
        if labels_entry || blocks.len() > 1 {
            self.name_blocks(blocks);
        }
        self.write("{\n");
        let mut start = self.bytes.len();
        for (index, &block) in blocks.iter().enumerate() {
            if index > 0 || labels_entry {
                self.block_header(block);
                start = if index == 0 { self.bytes.len() } else { start };
            }
            self.depth += 1;
            let left_out = self
                .body
                .terminator(block)
                .filter(|&last| blocks.len() == 1 && self.is_implicit(last, style));
            for op in self.body.ops(block).filter(|&op| Some(op) != left_out) {
                self.operation(op);
            }
            self.depth -= 1;
        }
        self.op = owner;
        self.op_mark = mark;
        if let Some(outer) = outer {
            self.depth += 1;
            self.define_constants(start, outer);
            self.depth -= 1;
        }
        if owner != self.body.root() || self.body.regions(owner).len() > 1 {
            self.names.close(mark);
        }
        self.indentation();
        self.write("}");
    }

    /// Whether the region with these blocks, which is about to be printed, might be refused a value
    /// from outside. That of an unknown operation might, unless it already uses one.
    fn may_be_isolated(&self, owner: Op, blocks: &[Block]) -> bool {
        let body = self.body;
        let is_from_outside =
            |value| body.as_constant(value).is_none() && !self.names.values[value].is_empty();
        let mut inputs =
            blocks.iter().flat_map(|&block| body.ops(block)).flat_map(|op| body.inputs(op));
        owner == body.root()
            || body.opcode(owner).is(Traits::ISOLATED)
            || body.opcode(owner).is(Traits::UNKNOWN) && !inputs.any(is_from_outside)
    }

    fn is_implicit(&self, op: Op, style: RegionStyle) -> bool {
        let body = self.body;
        Some(body.opcode(op)) == style.implicit_terminator
            && body.operands(op).is_empty()
            && body.regions(op).is_empty()
            && body.operator(op).attributes.is_empty()
            && body.decorations(op).next().is_none()
            && !self.has_location(op)
    }

    fn block_header(&mut self, block: Block) {
        self.indentation();
        self.block_name(block);
        if !self.body.arguments(block).is_empty() {
            self.list("(", self.body.arguments(block), ")", |printer, &argument| {
                printer.argument(argument)
            });
        }
        self.write(":\n");
    }

    /// Prints `%name: type` for a block argument, with its location.
    pub fn argument(&mut self, argument: Value) {
        self.argument_name(argument);
        self.write(": ");
        self.text.ty(self.body.type_of(argument));
        self.argument_location(argument);
    }

    /// Prints `^label(%values : types)`.
    pub fn successor(&mut self, successor: &Successor) {
        self.block_name(successor.block);
        if !successor.arguments.is_empty() {
            self.list("(", &successor.arguments, " : ", |printer, &value| printer.value(value));
            let types = self.types_of(&successor.arguments);
            self.types(&types);
            self.write(")");
        }
    }
}
