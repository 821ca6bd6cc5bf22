//! Prints the locations that the source maps hold.

use clave_ir::{Op, Origin, Reference, Site, SourceMap, Value};

use super::Printer;

impl<'a> Printer<'a> {
    #[inline]
    pub(super) fn op_location(&mut self, op: Op) {
        if self.shows_locations {
            let origin = self.origin(op, |trace| &trace.ops);
            self.location(self.op_site(origin), origin);
        }
    }

    pub(super) fn has_location(&self, op: Op) -> bool {
        self.shows_locations && self.op_site(self.origin(op, |trace| &trace.ops)).is_some()
    }

    /// Prints ` loc(..)` for a block argument, if it has a location.
    pub fn argument_location(&mut self, argument: Value) {
        let origin = self.origin(argument, |trace| &trace.values);
        if self.shows_locations
            && origin.is_located()
            && let Some((map, source)) = self.source::<Value>(origin)
        {
            self.location(map.arguments.get(&source).and_then(|site| text_of(map, site)), origin);
        }
    }

    fn op_site(&self, origin: Origin) -> Option<&'a [u8]> {
        if !origin.is_located() {
            return None;
        }
        let (map, source) = self.source::<Op>(origin)?;
        text_of(map, &map.ops[source])
    }

    /// Prints the location `own`, as called from wherever the frame of `origin` was inlined.
    fn location(&mut self, own: Option<&'a [u8]>, origin: Origin) {
        let frames = self.item.trace.map_or(&[][..], |trace| &trace.frames);
        let caller = |origin: &Origin| Some(frames.get(origin.frame().checked_sub(1)?)?.call);
        let callers = std::iter::successors(caller(&origin), caller)
            .filter_map(|call| Some((self.op_site(call)?, call)));
        let chain: smallvec::SmallVec<[_; 2]> =
            own.map(|text| (text, origin)).into_iter().chain(callers).collect();
        for (index, &(text, origin)) in chain.iter().enumerate() {
            self.write_all([
                if index == 0 { " loc(" } else { " at " },
                if index + 1 < chain.len() { "callsite(" } else { "" },
            ]);
            let file = self.item.sources.file(origin.frame());
            let outer = self.enter_frame(origin.frame());
            crate::file::copy_renaming(text, file, |_| None, &mut self.text);
            self.enter_frame(outer);
        }
        self.write(&")".repeat(chain.len()));
    }
}

fn text_of<'a>(map: &'a SourceMap, site: &Site) -> Option<&'a [u8]> {
    if let Reference::Text(span) = map.location(site)? { Some(map.bytes(span)) } else { None }
}
