//! The block of one function: its constants, its instructions, and what is attached to them.

use clave_ir::format::Printable;
use clave_ir::{
    Block, Body, Constant, ConstantKind, Diagnostic, Edge, Flags, Op, Opcode, Type, Value,
};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::annotations::Annotations;
use super::constants::Constants;
use super::records::{Need, Place, Recorder, Word};
use crate::Version;
use crate::bitcode::codes::{block, function as code};
use crate::bitcode::numbers::encode_flags;
use crate::bitcode::stream::from_signed;
use crate::encoded::{assembly_of, constant_of, unwritable};
use crate::incoming::Incoming;
use crate::origins::Origins;

/// Makes the records of a function.
pub(super) struct Encoder<'a, 'e> {
    pub body: &'a Body,
    pub version: Version,
    pub origins: &'e mut Origins<'a>,
    pub recorder: Recorder,
    pub places: SecondaryMap<Value, Option<Place>>,
    /// The number of each block.
    pub blocks: SecondaryMap<Block, u32>,
    /// The constants that an operation needs and has no value for: inline assembly with its
    /// signature, or the last argument of an intrinsic.
    pub implied: FxHashMap<Op, Place>,
    /// The number that the value of the next instruction gets.
    pub position: u32,
    /// How many instructions have been recorded.
    pub count: u32,
    pub annotations: Annotations,
}

impl<'a, 'e> Encoder<'a, 'e> {
    pub fn new(body: &'a Body, version: Version, origins: &'e mut Origins<'a>) -> Self {
        let mut encoder = Self {
            body,
            version,
            origins,
            recorder: Recorder::default(),
            places: SecondaryMap::with_capacity(body.value_count()),
            blocks: SecondaryMap::with_capacity(body.block_count()),
            implied: FxHashMap::default(),
            position: 0,
            count: 0,
            annotations: Annotations::default(),
        };
        encoder.places.resize(body.value_count());
        encoder
    }

    /// Records all of the function but the names of its values.
    pub fn function(&mut self, item: &Printable<'_>) -> Result<(), Diagnostic> {
        let body = self.body;
        self.recorder.records.words.reserve(8 * body.op_count());
        self.origins.locate_calls();
        self.number_blocks();
        self.number_constants(item)?;
        self.number_instructions();
        let start = self.recorder.records.words.len();
        let mut incoming = None;
        for block in body.child_blocks(body.root()) {
            if !body.is_entry(block) && !body.arguments(block).is_empty() {
                let edges = incoming.get_or_insert_with(|| Incoming::new(body)).of(block);
                for index in 0..body.arguments(block).len() {
                    self.phi(block, index, edges);
                }
            }
            for op in body.ops(block) {
                self.operation(op);
                self.verdict(op)?;
            }
        }
        self.finish_annotations(start);
        Ok(())
    }

    /// Fails if something in `op` could not be written.
    #[inline]
    fn verdict(&self, op: Op) -> Result<(), Diagnostic> {
        match &self.recorder.refused {
            Some(what) => Err(unwritable(self.body, op, what)),
            None => Ok(()),
        }
    }

    fn number_blocks(&mut self) {
        let mut count = 0u32;
        for block in self.body.child_blocks(self.body.root()) {
            self.blocks[block] = count;
            count += 1;
        }
        self.recorder.number(count);
        self.recorder.end(code::BLOCKS);
    }

    /// Numbers the arguments, and then records the constants in the order of their first use.
    fn number_constants(&mut self, item: &Printable<'_>) -> Result<(), Diagnostic> {
        let body = self.body;
        for &argument in body.entry().map_or(&[][..], |entry| body.arguments(entry)) {
            self.places[argument] = Some(Place::Local(self.position));
            self.position += 1;
        }
        let index_width = |space| item.declarations.layout().index_width(space);
        let mut constants = Constants::new(self.version, &index_width, self.position);
        self.recorder.word(Word::Enter, block::CONSTANTS);
        let start = self.recorder.records.words.len();
        for op in body.child_blocks(body.root()).flat_map(|block| body.ops(block)) {
            if body.opcode(op) == Opcode::Constant {
                continue;
            }
            for decoration in body.decorations(op) {
                self.place_constants(&mut constants, body.operands(decoration));
            }
            self.place_constants(&mut constants, body.operands(op));
            for edge in body.edges(op).iter() {
                self.place_constants(&mut constants, body.edge_arguments(edge));
            }
            self.place_implied(&mut constants, op);
            self.verdict(op)?;
        }
        self.recorder.close_block(start);
        self.position = constants.next;
        Ok(())
    }

    #[inline]
    fn place_constants(&mut self, constants: &mut Constants<'_>, values: &[Value]) {
        for &value in values {
            if self.places[value].is_none()
                && let Some(constant) = constant_of(self.body, value)
                && constant.ty != Type::METADATA
                && assembly_of(constant).is_none()
            {
                self.places[value] = Some(constants.add(&mut self.recorder, constant));
            }
        }
    }

    #[inline]
    fn place_implied(&mut self, constants: &mut Constants<'_>, op: Op) {
        let operator = self.body.operator(op);
        if operator.opcode.info().flags.contains(Flags::POISON_AT_EDGE) {
            let is_poison = Constant::bool(operator.flags.contains(Flags::POISON_AT_EDGE));
            self.implied.insert(op, constants.add(&mut self.recorder, &is_poison));
        } else if let Some(call) = self.body.as_call(op)
            && let Some(assembly) = constant_of(self.body, call.callee).and_then(assembly_of)
        {
            let place = constants.assembly(&mut self.recorder, assembly, operator.subject);
            self.implied.insert(op, place);
        }
    }

    fn number_instructions(&mut self) {
        let body = self.body;
        let mut next = self.position;
        for block in body.child_blocks(body.root()) {
            let phis = if body.is_entry(block) { &[] } else { body.arguments(block) };
            let ops = body.ops(block).filter(|&op| body.opcode(op) != Opcode::Constant);
            for value in phis.iter().copied().chain(ops.filter_map(|op| body.results(op).first())) {
                self.places[value] = Some(Place::Local(next));
                next += 1;
            }
        }
    }

    fn phi(&mut self, block: Block, index: usize, edges: &[Edge]) {
        let body = self.body;
        let argument = body.arguments(block)[index];
        let (flags, attributes) = body.argument_details(argument);
        let order = self.origins.sources.entry_order(argument);
        let Some(entries) = Incoming::entries(body, edges, index, order) else {
            return self.recorder.refuse(Incoming::AMBIGUOUS);
        };
        self.recorder.ty(body.type_of(argument));
        for (source, value) in entries {
            match self.place(value) {
                Place::Symbol(symbol) => {
                    self.recorder.distance(
                        Word::SignedDistance,
                        Need::Symbol(symbol),
                        self.position,
                    );
                }
                Place::Local(local) => {
                    self.recorder.number(from_signed(i64::from(self.position) - i64::from(local)));
                }
            }
            self.recorder.number(self.blocks[source]);
        }
        self.recorder.unless_zero(encode_flags(Opcode::Select, flags));
        self.recorder.end(code::PHI);
        self.position += 1;
        self.annotate(attributes, self.origins.sources.phi(argument), Opcode::Select);
    }

    #[inline]
    pub fn place(&mut self, value: Value) -> Place {
        self.places[value].unwrap_or_else(|| {
            let is_special = |constant: &Constant| matches!(constant.kind, ConstantKind::Other(_));
            self.recorder.refuse(match constant_of(self.body, value) {
                Some(constant) if is_special(constant) => "metadata or assembly in this place",
                _ => "an operation with several results",
            });
            Place::Local(0)
        })
    }

    /// How far `place` is before the next instruction.
    #[inline]
    pub fn relative(&mut self, place: Place) {
        match place {
            Place::Symbol(symbol) => {
                self.recorder.distance(Word::Distance, Need::Symbol(symbol), self.position);
            }
            Place::Local(local) => self.recorder.number(self.position.wrapping_sub(local)),
        }
    }

    /// A value whose type the record implies.
    #[inline]
    pub fn value(&mut self, value: Value) {
        let place = self.place(value);
        self.relative(place);
    }

    /// A value, and its type if it is defined later.
    #[inline]
    pub fn typed(&mut self, value: Value) {
        let place = self.place(value);
        self.relative(place);
        if self.is_ahead(place) {
            self.recorder.ty(self.body.type_of(value));
        }
    }

    pub fn all_typed(&mut self, values: &[Value]) {
        for &value in values {
            self.typed(value);
        }
    }

    #[inline]
    pub fn is_ahead(&self, place: Place) -> bool {
        matches!(place, Place::Local(local) if local >= self.position)
    }

    /// The blocks that `edges` enter.
    #[inline]
    pub fn targets(&mut self, edges: impl IntoIterator<Item = Edge>) {
        for edge in edges {
            self.recorder.number(self.blocks[self.body.edge_target(edge)]);
        }
    }
}
