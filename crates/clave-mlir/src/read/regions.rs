//! Reads regions, blocks and the references to blocks.

use clave_ir::{Block, Diagnostic, LocalName, Opcode, Operator, Site, Span, Type, Value};
use rustc_hash::FxHashMap;

use super::{Parser, ValueName, Values};
use crate::scanner::{Result, error, shown};
use crate::syntax::{Blocks, Successor};

/// An argument of a region's entry block that is written before the region.
#[derive(Clone, Copy)]
pub struct Argument<'a> {
    /// Its name.
    pub name: ValueName<'a>,
    /// Its type.
    pub ty: Type,
    location: Option<u32>,
}

impl<'a> Argument<'a> {
    /// An argument with no location.
    pub fn new(name: ValueName<'a>, ty: Type) -> Self {
        Self { name, ty, location: None }
    }
}

/// The labels of the region that is being read.
pub(super) type Labels<'a> = FxHashMap<&'a [u8], Label>;

#[derive(Clone, Copy)]
pub(super) struct Label {
    block: Block,
    /// Its definition, or until then its first use.
    span: Span,
    is_defined: bool,
}

impl<'a> Parser<'a> {
    /// Reads `%name: type`, and a location if one follows.
    pub fn argument(&mut self) -> Result<Argument<'a>> {
        let name = self.value_name()?;
        self.expect(":")?;
        let ty = self.ty()?;
        self.located(Argument::new(name, ty))
    }

    /// Reads the location of `argument`, if one comes next.
    pub fn located(&mut self, argument: Argument<'a>) -> Result<Argument<'a>> {
        Ok(Argument { location: self.optional_location()?, ..argument })
    }

    /// Reads a region. If there are `arguments`, its entry block takes them and has no label.
    pub fn region(&mut self, arguments: &[Argument<'a>]) -> Result<Blocks> {
        let header = self.span_from(self.op_start);
        self.op_header.get_or_insert(header);
        self.expect("{")?;
        let blocks = self.blocks(arguments)?;
        self.expect("}").map(|()| blocks)
    }

    /// Reads what stands between the braces of a region.
    pub(super) fn blocks(&mut self, arguments: &[Argument<'a>]) -> Result<Blocks> {
        let outer_labels = std::mem::take(&mut self.labels);
        let mark = self.values.mark();
        let outer_op = (self.op_start, self.op_name, self.op_header);
        let mut blocks = Blocks::new();
        if !arguments.is_empty() || !self.at_block_end() {
            if self.peek() == b'^' {
                return Err(self.error_here(
                    "the entry block has its arguments already, so it takes no label",
                ));
            }
            blocks.push(self.builder.declare_block());
            for &argument in arguments {
                self.add_argument(blocks[0], argument)?;
            }
            self.operations(blocks[0])?;
        }
        while self.peek() == b'^' {
            let block = self.block_header()?;
            blocks.push(block);
            self.operations(block)?;
        }
        let labels = std::mem::replace(&mut self.labels, outer_labels);
        if let Some((name, label)) =
            labels.iter().filter(|entry| !entry.1.is_defined).min_by_key(|entry| entry.1.span)
        {
            let name = format!("^{}", shown(name));
            let known = labels
                .iter()
                .filter(|entry| entry.1.is_defined)
                .map(|entry| format!("^{}", shown(entry.0)));
            let fault = error(
                "clave::undefined",
                label.span,
                format_args!("this region has no block `{name}`"),
            );
            return Err(fault.suggest(&name, known).into());
        }
        self.values.close(mark);
        (self.op_start, self.op_name, self.op_header) = outer_op;
        Ok(blocks)
    }

    /// Gives a region that was read the block and the terminator that its text may leave out.
    pub fn ensure_terminator(&mut self, blocks: &mut Blocks, terminator: Opcode) {
        let block = self.ensure_block(blocks);
        let ends = clave_ir::Traits::TERMINATOR;
        if !self.builder.terminator(block).is_some_and(|op| self.builder.opcode(op).is(ends)) {
            self.implied_op(block, terminator, &[], &[]);
        }
    }

    /// A block that the text implies, and its arguments.
    pub fn implied_block(&mut self, types: &[Type]) -> (Block, Values) {
        let block = self.builder.declare_block();
        (block, types.iter().map(|&ty| self.builder.add_argument(block, ty)).collect())
    }

    /// Ends `block` with an operation that the text implies, and gives its first result.
    pub fn implied_op(
        &mut self,
        block: Block,
        operator: impl Into<Operator>,
        operands: &[Value],
        results: &[Type],
    ) -> Option<Value> {
        let op = self.builder.append(block, operator, operands, results);
        self.map.ops[op].span = self.op_span();
        self.builder.results(op).first()
    }

    /// The last block of a region that was read, which gets one if it has none.
    pub fn ensure_block(&mut self, blocks: &mut Blocks) -> Block {
        if blocks.is_empty() {
            blocks.push(self.builder.declare_block());
        }
        blocks[blocks.len() - 1]
    }

    /// Reads `^label`, and `(%values : types)` if that follows.
    pub fn successor(&mut self) -> Result<Successor> {
        let mut successor =
            Successor { block: self.block_reference()?, arguments: Default::default() };
        if self.eat("(") {
            successor.arguments = self.operands()?;
            if !successor.arguments.is_empty() {
                self.expect(":")?;
                let types = self.types()?;
                self.resolve_all(&successor.arguments, &types)?;
            }
            self.expect(")")?;
        }
        Ok(successor)
    }

    pub(super) fn block_reference(&mut self) -> Result<Block> {
        self.label().map(|(_, label)| label.block)
    }

    fn label(&mut self) -> Result<(Span, &mut Label)> {
        let start = self.position();
        let name = self.suffixed(b'^', "a block such as `^name`")?;
        let span = self.span_from(start);
        let declare = || {
            let block = self.builder.declare_block();
            self.map.blocks[block] = LocalName::Text(self.map.store(name));
            Label { block, span, is_defined: false }
        };
        Ok((span, self.labels.entry(name).or_insert_with(declare)))
    }

    fn block_header(&mut self) -> Result<Block> {
        let text = self.scanner.text;
        let (span, label) = self.label()?;
        if label.is_defined {
            let fault = Diagnostic::error(
                "clave::redefined",
                format!("`{}` is defined twice", shown(&text[span.range()])),
            );
            return Err(fault
                .at(span, "defined again")
                .at(label.span, "first defined here")
                .into());
        }
        label.span = span;
        label.is_defined = true;
        let block = label.block;
        if self.is_at("(") {
            self.list("(", ")", |parser| {
                parser.argument().and_then(|argument| parser.add_argument(block, argument))
            })?;
        }
        self.expect(":").map(|()| block)
    }

    fn add_argument(&mut self, block: Block, argument: Argument<'a>) -> Result<()> {
        let value = self.builder.add_argument(block, argument.ty);
        if argument.location.is_some() {
            self.map.arguments.insert(
                value,
                Site { span: argument.name.span(), location: argument.location, ..Site::default() },
            );
        }
        self.define(argument.name, value, 1)
    }

    fn at_block_end(&self) -> bool {
        matches!(self.peek(), b'}' | b'^') || self.at_end()
    }

    fn operations(&mut self, block: Block) -> Result<()> {
        self.nested(|parser| {
            while !parser.at_block_end() {
                let op = parser.operation(false)?;
                parser.builder.place(op, block);
            }
            Ok(())
        })
    }
}
