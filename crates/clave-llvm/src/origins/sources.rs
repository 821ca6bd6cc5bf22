//! Leads from the parts of a body to what they were read from.

use clave_ir::format::{self, Binding, Key, Printable};
use clave_ir::node::is_constructed;
use clave_ir::{
    Attr, AttrKind, Block, DataLayout, LocalName, Op, Origin, Reference, Site, SourceMap, Trace,
    Value, name,
};
use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::locations::Written;
use crate::metadata::{Kind, Location, Node, Operand, written_node};
use crate::parse::Names;
use crate::read::SIGNATURE;
use crate::tables::FileTables;

pub(crate) struct Sources<'a> {
    item: &'a Printable<'a>,
    pub trace: Option<&'a Trace>,
    pub frames: SmallVec<[Source<'a>; 1]>,
    /// For each frame that another format read, the location of each operation, by content. There,
    /// a [`Reference::Node`] is the number of an operation.
    contents: Vec<SecondaryMap<Op, Option<Attr>>>,
}

/// What one frame was read from.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub map: &'a SourceMap,
    pub file: u32,
    /// Whether this format read it. Otherwise only its names mean anything here.
    pub is_native: bool,
}

/// The site that an operation or phi came from.
#[derive(Clone, Copy)]
pub(crate) struct Provenance<'a> {
    pub frame: usize,
    /// Nothing if a pass made it from nothing, or another format read it.
    pub site: Option<&'a Site>,
    pub is_located: bool,
    /// The operation as it was read.
    op: Option<Op>,
}

impl<'a> Sources<'a> {
    pub fn new(item: &'a Printable<'a>) -> Self {
        let source = |frame| {
            let map = item.sources.map(frame);
            Source {
                map,
                file: item.sources.file(frame),
                is_native: map.text.starts_with(SIGNATURE),
            }
        };
        let frames = (0..=item.trace.map_or(0, |trace| trace.frames.len())).map(source).collect();
        let mut sources = Self { item, trace: item.trace, frames, contents: Vec::new() };
        if sources.frames.iter().any(|frame| !frame.is_native)
            && sources.op(item.body.root()).is_located
        {
            let frames = 0..sources.frames.len();
            sources.contents = frames.map(|frame| item.sources.debug_locations(frame)).collect();
        }
        sources
    }

    /// What `reference` stands for, if another format read `frame`.
    #[inline]
    pub fn content(&self, frame: usize, reference: Reference) -> Option<Attr> {
        let Reference::Node(number) = reference else { return None };
        self.contents.get(frame)?[Op::from_u32(number)]
    }

    /// The item's `!dbg` attachment, if another format gives that by content. A function asks for
    /// its subprogram with a unit.
    pub fn description(&self) -> Option<Attr> {
        let body = self.item.body;
        match body.operator(body.root()).attributes.get(name!("!dbg"))? {
            Attr::UNIT => self.content(0, self.subprogram(0)?),
            node => is_constructed(node).then_some(node),
        }
    }

    /// Whether any value or block may have a name that is no number.
    pub fn has_names(&self) -> bool {
        let is_text = |name: &LocalName| matches!(name, LocalName::Text(_));
        let has_names =
            |map: &SourceMap| map.values.values().chain(map.blocks.values()).any(is_text);
        self.frames.iter().any(|frame| has_names(frame.map))
    }

    /// Whether the body is as this format read it.
    pub fn is_untouched(&self) -> bool {
        self.trace.is_none() && self.frames[0].is_native
    }

    #[inline]
    pub fn value(&self, value: Value) -> Origin {
        self.trace.map_or(Origin::new(0, value.as_u32()), |trace| trace.values[value])
    }

    #[inline]
    pub fn block(&self, block: Block) -> Origin {
        self.trace.map_or(Origin::new(0, block.as_u32()), |trace| trace.blocks[block])
    }

    #[inline]
    pub fn op(&self, op: Op) -> Provenance<'a> {
        self.of_op_origin(self.trace.map_or(Origin::new(0, op.as_u32()), |trace| trace.ops[op]))
    }

    #[inline]
    pub fn of_op_origin(&self, origin: Origin) -> Provenance<'a> {
        let op = origin.handle::<Op>();
        Provenance { op, ..self.provenance(origin, |map| op.map(|op| &map.ops[op])) }
    }

    /// The source block of each entry of a phi that is as it was read, if they were not in the
    /// order of the edges.
    pub fn entry_order(&self, argument: Value) -> Option<&'a [Block]> {
        if !self.is_untouched() {
            return None;
        }
        self.frames[0].map.entry_orders.get(&argument).map(|order| &order[..])
    }

    pub fn phi(&self, argument: Value) -> Provenance<'a> {
        let origin = self.value(argument);
        self.provenance(origin, |map| {
            if origin.is_located() { map.arguments.get(&origin.handle()?) } else { None }
        })
    }

    #[inline]
    fn provenance(
        &self,
        origin: Origin,
        site: impl FnOnce(&'a SourceMap) -> Option<&'a Site>,
    ) -> Provenance<'a> {
        let source = self.frames[origin.frame()];
        let site = if source.is_native { site(source.map) } else { None };
        Provenance { frame: origin.frame(), site, is_located: origin.is_located(), op: None }
    }

    /// The location that was written at a site, whether or not it still applies.
    #[inline]
    pub fn location(&self, provenance: Provenance<'_>) -> Option<Reference> {
        if let Some(site) = provenance.site {
            return self.frames[provenance.frame].map.location(site);
        }
        let reference = Reference::Node(provenance.op?.as_u32());
        self.content(provenance.frame, reference).and(Some(reference))
    }

    /// The location that was written at a site, if it still applies.
    #[inline]
    pub fn valid_location(&self, provenance: Provenance<'_>) -> Option<Reference> {
        if provenance.is_located { self.location(provenance) } else { None }
    }

    /// What an opaque attribute stands for at a site.
    #[inline]
    pub fn reference(&self, provenance: Provenance<'_>, attr: Attr) -> Option<Reference> {
        if !attr.is_opaque() {
            return None;
        }
        let AttrKind::Opaque(index) = attr.kind() else { return None };
        let references = &self.frames[provenance.frame].map.references;
        references.get((provenance.site?.first_reference + index) as usize).copied()
    }

    /// The subprogram of the function that a frame was read from.
    pub fn subprogram(&self, frame: usize) -> Option<Reference> {
        self.location(self.of_op_origin(Origin::new(frame as u32, 0)))
    }

    /// The tables of a frame's file. The output then depends on all that they hold.
    pub fn tables(&self, frame: usize) -> Option<&'a FileTables> {
        FileTables::of(self.item.sources.tables(frame))
    }

    /// The names of a frame's file, which cost a dependency only when one is looked up.
    pub fn names(&self, frame: usize) -> impl Names + use<'a> {
        FrameNames { sources: self.item.sources, frame }
    }

    /// The node that `reference` stands for.
    pub fn node(&self, frame: usize, reference: Reference) -> Option<Node<'a>> {
        match reference {
            Reference::Node(number) => self.tables(frame)?.node(number),
            Reference::Text(span) => written_node(self.frames[frame].map, span, &self.names(frame)),
        }
    }

    /// The kind of the node that `operand` is or refers to.
    pub fn kind_of(&self, frame: usize, operand: &Operand<'_>) -> Option<Kind> {
        self.tables(frame)?.metadata.kind_of(operand)
    }

    /// The location that `reference` stands for, if the source map holds its fields.
    #[inline]
    pub fn stored(&self, frame: usize, reference: Reference) -> Option<Location> {
        let Reference::Text(span) = reference else { return None };
        Location::stored(self.frames[frame].map, span)
    }

    /// The location that `reference` stands for.
    pub fn location_at(&self, frame: usize, reference: Reference) -> Option<Written<'a>> {
        if let Some(location) = self.stored(frame, reference) {
            return Some(location.map(Operand::Node));
        }
        if let Some(content) = self.content(frame, reference) {
            return self.location_in(frame, Operand::Content(content));
        }
        match reference {
            Reference::Node(number) => self.location_in(frame, Operand::Node(number)),
            Reference::Text(_) => Location::of(self.node(frame, reference)?),
        }
    }

    /// The location that `operand` is or refers to.
    pub fn location_in(&self, frame: usize, operand: Operand<'a>) -> Option<Written<'a>> {
        match operand {
            Operand::Node(number) => {
                let tables = self.tables(frame)?;
                tables.metadata.location(number, tables)
            }
            Operand::Inline(node) => Location::of(*node),
            Operand::Content(content) => Location::of(Node::of_content(content)),
            _ => None,
        }
    }
}

struct FrameNames<'a> {
    sources: &'a dyn format::Sources,
    frame: usize,
}

impl Names for FrameNames<'_> {
    fn lookup(&self, key: Key) -> Option<Binding> {
        self.sources.tables(self.frame).lookup(key)
    }

    fn layout(&self) -> DataLayout {
        self.sources.tables(self.frame).layout()
    }
}
