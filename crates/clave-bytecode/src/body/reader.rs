//! Reads a body. Whatever the bytes are, every handle in the result is in range.

use clave_ir::{Block, Body, Builder, Flags, Op, Opcode, Region, Value, limits};

use crate::Pool;
use crate::pool::Template;
use crate::wire::{Damage, Decoded, Reader, require};

impl Pool {
    /// Reads a body.
    pub fn body(&self, input: &mut Reader<'_>) -> Decoded<Body> {
        let ops = input.count()?;
        let values = input.number::<u32>()?;
        let blocks = input.count()?;
        let mut builder = Builder::new(Opcode::Module);
        builder.reserve(ops);
        for _ in 0..blocks {
            builder.declare_block();
        }
        let mut reader = BodyReader {
            pool: self,
            input,
            builder,
            values,
            blocks: 0,
            constants: 0,
            operands: Vec::new(),
        };
        reader.root()?;
        let BodyReader { mut builder, blocks: placed, constants, .. } = reader;
        require(
            (builder.value_count(), placed) == (values as usize, blocks),
            "a body's counts are wrong",
        )?;
        for _ in 0..input.count()? {
            builder.constant(self.constant(input)?);
        }
        require(builder.constants().len() as i64 >= constants, "a constant is missing")?;
        Ok(builder.finish())
    }
}

struct BodyReader<'a, 'b> {
    pool: &'a Pool,
    input: &'a mut Reader<'b>,
    builder: Builder,
    /// The number of values that are not constants.
    values: u32,
    /// How many blocks have been read, and how many constants the operands so far call for.
    blocks: usize,
    constants: i64,
    operands: Vec<Value>,
}

impl<'a> BodyReader<'a, '_> {
    fn root(&mut self) -> Decoded<()> {
        let template = self.head()?;
        let root = self.builder.root();
        self.builder.set_operator(root, template.operator);
        self.builder.set_operands(root, &self.operands);
        self.builder.set_results(root, &template.results);
        self.children(root, template, 0)
    }

    #[inline]
    fn op(&mut self, depth: usize) -> Decoded<Op> {
        let template = self.head()?;
        let op = self.builder.create(template.operator, &self.operands, &template.results);
        if template.is_decorated || template.edges > 0 || template.regions > 0 {
            self.children(op, template, depth)?;
        }
        Ok(op)
    }

    /// Reads an operation's template and operands.
    #[inline]
    fn head(&mut self) -> Decoded<&'a Template> {
        let template = self.input.pick(&self.pool.templates)?;
        let fits = self.builder.value_count() + template.results.len() <= self.values as usize;
        require(fits, "a body has too many values")?;
        self.read_operands(template.operands as usize)?;
        Ok(template)
    }

    #[inline]
    fn read_operands(&mut self, count: usize) -> Decoded<()> {
        const OUT_OF_RANGE: &str = "an operand is out of range";
        self.operands.clear();
        for _ in 0..count {
            let code = self.input.signed()?;
            let values = i64::from(self.values);
            let number = if code & 1 == 1 {
                require(code > 0 && values + (code >> 1) < 1 << 31, OUT_OF_RANGE)?;
                self.constants = self.constants.max((code >> 1) + 1);
                values + (code >> 1)
            } else {
                let number = self.builder.value_count() as i64 - (code >> 1);
                require((0..values.min(1 << 31)).contains(&number), OUT_OF_RANGE)?;
                number
            };
            self.operands.push(Value::from_u32(number as u32));
        }
        Ok(())
    }

    fn children(&mut self, op: Op, template: &Template, depth: usize) -> Decoded<()> {
        require(depth <= 2 * limits::NESTING, "regions are nested too deeply")?;
        for _ in 0..if template.is_decorated { self.input.count()? } else { 0 } {
            let decoration = self.op(depth + 1)?;
            self.builder.decorate(op, decoration);
        }
        if template.edges > 0 {
            let targets = (0..template.edges)
                .map(|_| self.target())
                .collect::<Decoded<smallvec::SmallVec<[_; 4]>>>()?;
            for edge in self.builder.add_edges(op, targets) {
                let count = self.input.count()?;
                self.read_operands(count)?;
                self.builder.set_edge_arguments(edge, &self.operands);
            }
        }
        if template.regions > 0 {
            require(
                template.regions as usize <= self.input.bytes.len(),
                "an operation has too many regions",
            )?;
            for region in self.builder.add_regions(op, template.regions as usize) {
                for _ in 0..self.input.count()? {
                    self.block(region, depth + 1)?;
                }
            }
        }
        Ok(())
    }

    fn target(&mut self) -> Decoded<Block> {
        let number = self.input.signed()?.saturating_add(self.blocks as i64);
        self.numbered_block(usize::try_from(number).unwrap_or(usize::MAX))
    }

    fn numbered_block(&self, number: usize) -> Decoded<Block> {
        (number < self.builder.block_count())
            .then(|| Block::from_u32(number as u32))
            .ok_or(Damage("a block is out of range"))
    }

    fn block(&mut self, region: Region, depth: usize) -> Decoded<()> {
        let block = self.numbered_block(self.blocks)?;
        self.builder.append_block(region, block);
        self.blocks += 1;
        if self.input.flag()? {
            self.builder.set_label(block, self.pool.name(self.input)?);
        }
        for _ in 0..self.input.count()? {
            let argument = self.builder.add_argument(block, self.pool.ty(self.input)?);
            let flags = Flags::from_bits_truncate(self.input.number()?);
            self.builder.set_argument_details(argument, flags, self.pool.dictionary(self.input)?);
        }
        for _ in 0..self.input.count()? {
            let op = self.op(depth)?;
            self.builder.place(op, block);
        }
        Ok(())
    }
}
