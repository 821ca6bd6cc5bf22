//! The metadata of instructions: locations, attachments and debug records.

use clave_ir::format::Hole;
use clave_ir::{Attr, Attributes, ConstantKind, Op, Opcode, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::function::Encoder;
use super::records::{Need, Place, Recorder, Word};
use crate::bitcode::codes::{block, function as code, metadata};
use crate::bitcode::numbers::{DEBUG_RECORDS, number};
use crate::encoded::constant_of;
use crate::metadata::Location;
use crate::origins::{Link, Provenance, Record, attached};
use crate::version::Feature;

/// What a function gathers for the blocks before and after its instructions.
#[derive(Default)]
pub(super) struct Annotations {
    /// The records of the metadata that only the function can see, and their number.
    local: Vec<u32>,
    local_count: u32,
    /// The local metadata that stands for each value.
    wrappers: FxHashMap<Place, u32>,
    attachments: Vec<u32>,
    /// The debug records that wait for the next instruction.
    held: Vec<Op>,
    last_location: Option<Position>,
}

/// The location of an instruction.
#[derive(Clone, Copy, PartialEq)]
enum Position {
    Fields(Location<Hole>),
    Node { file: u32, number: u32 },
}

impl Encoder<'_, '_> {
    /// Gives the instruction that was just recorded its location and its attachments.
    #[inline]
    pub(super) fn annotate(&mut self, attributes: Attributes, at: Provenance<'_>, opcode: Opcode) {
        if let Some(location) = self.origins.location(at, opcode) {
            self.location(location);
        }
        if !attributes.is_empty() {
            self.attach(Some(self.count), attributes, at);
        }
        self.count += 1;
    }

    /// Records the attachments of an instruction, or else of the function.
    pub(super) fn attach(
        &mut self,
        instruction: Option<u32>,
        attributes: Attributes,
        at: Provenance<'_>,
    ) {
        let mut nodes = SmallVec::<[_; 4]>::new();
        for (key, value) in attached(attributes) {
            if let Some(link) = self.origins.attachment(key, value, at) {
                nodes.push((key, self.origins.hoisted(link)));
            }
        }
        if nodes.is_empty() {
            return;
        }
        self.recorder.aside(&mut self.annotations.attachments, |recorder| {
            recorder.numbers(instruction.map(u64::from));
            for (key, node) in nodes {
                recorder.need(Need::Kind(key));
                recorder.need(Need::Metadata(node));
            }
            recorder.end(metadata::ATTACHMENT);
        });
    }

    #[inline]
    fn location(&mut self, link: Link) {
        let position = match link {
            Link::Hole(Hole::Node { file, number }) => Position::Node { file, number },
            _ if let Some(fields) = self.origins.fields(link) => Position::Fields(fields),
            _ => return,
        };
        if self.annotations.last_location.replace(position) == Some(position) {
            return self.recorder.end(code::SAME_LOCATION);
        }
        match position {
            Position::Node { file, number } => self.recorder.location(file, number),
            Position::Fields(location) => location_record(&mut self.recorder, &location),
        }
    }

    /// Takes the debug records of `op`. Those that are calls are recorded at once, and the others
    /// follow the next instruction.
    #[inline]
    pub(super) fn hold_records(&mut self, op: Op) {
        for decoration in self.body.decorations(op) {
            if self.version.has(Feature::DebugRecords) {
                self.annotations.held.push(decoration);
            } else if let Some(record) = self.origins.record(self.body, decoration) {
                self.record_as_call(decoration, &record);
            }
        }
    }

    #[inline]
    pub(super) fn release_records(&mut self) {
        for index in 0..self.annotations.held.len() {
            let decoration = self.annotations.held[index];
            if let Some(record) = self.origins.record(self.body, decoration) {
                self.record(decoration, &record);
            }
        }
        self.annotations.held.clear();
    }

    fn link(&mut self, link: Link) -> Need {
        Need::Metadata(self.origins.hoisted(link))
    }

    fn record(&mut self, op: Op, record: &Record<'_>) {
        for link in [record.location, record.variable].into_iter().chain(record.expression) {
            let need = self.link(link);
            self.recorder.need(need);
        }
        if let (Opcode::DebugValue, &[value], false) =
            (record.opcode, record.values, record.is_list)
            && let Some(place) = self.places[value]
            && !self.is_ahead(place)
        {
            self.relative(place);
            return self.recorder.end(code::DEBUG_PLAIN_VALUE);
        }
        if record.opcode != Opcode::DebugLabel {
            let described = self.described(op, record);
            self.recorder.need(described);
        }
        if let Some(assignment) = &record.assignment {
            let identifier = self.link(assignment.identifier);
            let expression = self.link(assignment.expression);
            for need in [identifier, expression, self.as_metadata(op, assignment.address)] {
                self.recorder.need(need);
            }
        }
        self.recorder.end(number(&DEBUG_RECORDS, record.opcode).unwrap_or_default() as u32);
    }

    fn record_as_call(&mut self, op: Op, record: &Record<'_>) {
        let mut arguments = Vec::new();
        if record.opcode != Opcode::DebugLabel {
            arguments.push(self.described(op, record));
        }
        arguments.push(self.link(record.variable));
        arguments.extend(record.expression.map(|expression| self.link(expression)));
        if let Some(assignment) = &record.assignment {
            arguments.push(self.link(assignment.identifier));
            arguments.push(self.as_metadata(op, assignment.address));
            arguments.push(self.link(assignment.expression));
        }
        let (symbol, signature) = record.intrinsic();
        self.plain_call(symbol, signature, 0);
        for need in arguments {
            self.recorder.distance(Word::Distance, need, self.position);
        }
        self.recorder.end(code::CALL);
        self.location(record.location);
        self.count += 1;
    }

    /// The metadata for the values of a debug record.
    fn described(&mut self, op: Op, record: &Record<'_>) -> Need {
        match *record.values {
            [] if !record.is_list => Need::Metadata(Hole::Attr(Attr::list(&[]))),
            [value] if !record.is_list => self.as_metadata(op, value),
            _ => {
                let values: Vec<_> =
                    record.values.iter().map(|&value| self.as_metadata(op, value)).collect();
                self.local_metadata(metadata::ARGUMENT_LIST, |recorder| {
                    for value in values {
                        recorder.need(value);
                    }
                })
            }
        }
    }

    /// The metadata that an operand of `op` is, or that stands for it.
    pub(super) fn as_metadata(&mut self, op: Op, value: Value) -> Need {
        let ty = self.body.type_of(value);
        if ty == Type::METADATA
            && let Some(&ConstantKind::Other(attr)) =
                constant_of(self.body, value).map(|constant| &constant.kind)
        {
            return self.link(self.origins.operand(attr, self.origins.sources.op(op)));
        }
        let place = self.place(value);
        if let Some(&known) = self.annotations.wrappers.get(&place) {
            return Need::LocalMetadata(known);
        }
        self.annotations.wrappers.insert(place, self.annotations.local_count);
        self.local_metadata(metadata::VALUE, |recorder| {
            recorder.ty(ty);
            recorder.absolute(place);
        })
    }

    fn local_metadata(&mut self, code: u32, write: impl FnOnce(&mut Recorder)) -> Need {
        self.recorder.aside(&mut self.annotations.local, |recorder| {
            write(recorder);
            recorder.end(code);
        });
        self.annotations.local_count += 1;
        Need::LocalMetadata(self.annotations.local_count - 1)
    }

    /// Puts the local metadata before the instructions, which start at the word `start`, and the
    /// attachments after them.
    pub(super) fn finish_annotations(&mut self, start: usize) {
        let root = self.body.root();
        self.attach(None, self.body.operator(root).attributes, self.origins.sources.op(root));
        let Annotations { local, attachments, .. } = &self.annotations;
        let mut wrapped = Vec::new();
        self.recorder.aside(&mut wrapped, |recorder| {
            recorder.block(block::METADATA, |recorder| recorder.records.words.extend(local));
        });
        self.recorder.records.words.splice(start..start, wrapped);
        self.recorder
            .block(block::ATTACHMENTS, |recorder| recorder.records.words.extend(attachments));
    }
}

fn location_record(recorder: &mut Recorder, location: &Location<Hole>) {
    recorder.number(location.line);
    recorder.number(location.column);
    recorder.need_as(Word::NeedPlusOne, Need::Metadata(location.scope));
    match location.inlined_at {
        Some(call) => recorder.need_as(Word::NeedPlusOne, Need::Metadata(call)),
        None => recorder.number(0u32),
    }
    recorder.number(location.is_implicit);
    if location.has_atom() {
        recorder.numbers([location.atom_group, location.atom_rank.into()]);
    }
    recorder.end(code::LOCATION);
}
