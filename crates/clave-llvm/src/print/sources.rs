//! Leads from the parts of the printed body to what they were read from.

use clave_ir::format::{Printable, Tables};
use clave_ir::{Attr, AttrKind, Block, Op, Origin, Reference, Site, SourceMap, Trace, Value};
use smallvec::SmallVec;

use crate::metadata::View;
use crate::read::SIGNATURE;
use crate::tables::FileTables;

pub(super) struct Sources<'a> {
    item: &'a Printable<'a>,
    pub trace: Option<&'a Trace>,
    pub frames: SmallVec<[Source<'a>; 1]>,
}

/// What one frame was read from.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub map: &'a SourceMap,
    pub file: u32,
    /// Whether this format read it. Otherwise only its names mean anything here.
    pub is_native: bool,
}

/// The site that an operation or phi came from.
#[derive(Clone, Copy)]
pub(super) struct Provenance<'a> {
    pub frame: usize,
    /// Nothing if a pass made it from nothing, or another format read it.
    pub site: Option<&'a Site>,
    pub is_located: bool,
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
        Self { item, trace: item.trace, frames }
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
        self.provenance(origin, |map| origin.handle::<Op>().map(|op| &map.ops[op]))
    }

    pub fn phi(&self, argument: Value) -> Provenance<'a> {
        let origin = self.value(argument);
        self.provenance(origin, |map| {
            map.arguments.get(&origin.handle().filter(|_| origin.is_located())?)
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
        Provenance { frame: origin.frame(), site, is_located: origin.is_located() }
    }

    /// The location that was written at a site, whether or not it still applies.
    #[inline]
    pub fn location(&self, provenance: Provenance<'_>) -> Option<Reference> {
        self.frames[provenance.frame].map.location(provenance.site?)
    }

    /// What an opaque attribute stands for at a site.
    #[inline]
    pub fn reference(&self, provenance: Provenance<'_>, attr: Attr) -> Option<Reference> {
        let AttrKind::Opaque(index) = Some(attr).filter(|attr| attr.is_opaque())?.kind() else {
            return None;
        };
        let references = &self.frames[provenance.frame].map.references;
        references.get((provenance.site?.first_reference + index) as usize).copied()
    }

    /// The subprogram of the function that a frame was read from.
    pub fn subprogram(&self, frame: usize) -> Option<Reference> {
        self.location(self.of_op_origin(Origin::new(frame as u32, 0)))
    }

    /// The tables of a frame's file. The text then depends on all that they hold.
    pub fn tables(&self, frame: usize) -> &'a dyn Tables {
        self.item.sources.tables(frame)
    }

    /// The text of the node that `reference` stands for.
    pub fn node(&self, frame: usize, reference: Reference) -> Option<View<'a>> {
        match reference {
            Reference::Text(span) => Some(View { text: &self.frames[frame].map.text, span }),
            Reference::Node(number) => {
                let metadata = &FileTables::of(self.tables(frame))?.metadata;
                metadata.node(number).map(|node| metadata.body(node))
            }
        }
    }

    /// The node that `view` refers to, or else `view` itself.
    pub fn resolve(&self, frame: usize, view: View<'a>) -> Option<View<'a>> {
        view.reference().map_or(Some(view), |number| self.node(frame, Reference::Node(number)))
    }
}
