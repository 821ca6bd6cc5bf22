//! Debug locations, which inlining has to rewrite.
//!
//! An inlined instruction keeps its line and scope, and gets the call as the end of its `inlinedAt`
//! chain. The links of a chain are distinct nodes, made once per inlined call, so that two copies
//! of a callee stay apart in a debugger.

use clave_ir::format::Hole;
use clave_ir::{Opcode, Reference, Traits};

use super::{Fresh, Link, Original, Origins, Provenance};
use crate::metadata::{LONGEST_CHAIN, Location, Operand};

/// A location of some frame.
pub(super) type Written<'a> = Location<Operand<'a>>;

impl<'a> Origins<'a> {
    /// Makes the location of each inlined call. A call is always in an earlier frame than its
    /// callee.
    pub fn locate_calls(&mut self) {
        let Some(trace) = self.sources.trace else { return };
        if self.sources.subprogram(0).is_none() {
            return;
        }
        self.is_rewritten = true;
        for frame in &trace.frames {
            let call = self.sources.of_op_origin(frame.call);
            let written = self.sources.valid_location(call);
            let location = match written.and_then(|at| self.sources.location_at(call.frame, at)) {
                Some(location) => self.copy_location(call.frame, location, true),
                None if call.frame > 0 && self.sources.subprogram(call.frame).is_none() => {
                    self.calls[call.frame - 1]
                }
                None => self.line_zero_in(call.frame, true),
            };
            self.calls.push(location);
        }
    }

    /// The location of the call that `frame` was inlined at.
    fn call_of(&self, frame: usize) -> Option<Hole> {
        Some(self.calls[frame.checked_sub(1)?])
    }

    /// A location on no line of the function that `frame` was read from.
    fn line_zero_in(&mut self, frame: usize, distinct: bool) -> Hole {
        let scope = match self.sources.subprogram(frame) {
            Some(subprogram) => self.hoisted(self.link(frame, subprogram)),
            None => self.hole(frame, Operand::Null),
        };
        let location = Location::on_no_line(scope, self.call_of(frame));
        self.define(Fresh::Location { location, distinct })
    }

    /// A fresh copy of a location of `frame`, whose chain ends in that frame's call.
    fn copy_location(&mut self, frame: usize, location: Written<'a>, distinct: bool) -> Hole {
        let mut outer = self.call_of(frame);
        let mut chain = Vec::new();
        let mut next = if frame > 0 { location.inlined_at.clone() } else { None };
        while let Some(operand) = next
            && chain.len() < LONGEST_CHAIN
        {
            let original = match operand {
                Operand::Node(number) => Some(Original::Call(frame, number)),
                Operand::Content(content) => Some(Original::CallByContent(frame, content)),
                _ => None,
            };
            if let Some(&known) = original.and_then(|original| self.copies.get(&original)) {
                outer = Some(known);
                break;
            }
            let Some(link) = self.sources.location_in(frame, operand) else { break };
            next = link.inlined_at.clone();
            chain.push((original, link));
        }
        for (original, link) in chain.into_iter().rev() {
            let copy = self.define_location(frame, link, true, outer);
            self.copies.extend(original.map(|original| (original, copy)));
            outer = Some(copy);
        }
        self.define_location(frame, location, distinct, outer)
    }

    /// A fresh node with the fields of `written`, but for its `inlinedAt` if a call is given.
    fn define_location(
        &mut self,
        frame: usize,
        mut written: Written<'a>,
        distinct: bool,
        call: Option<Hole>,
    ) -> Hole {
        if call.is_some() {
            written.inlined_at = None;
        }
        let mut location = written.map(|operand| self.hole(frame, operand));
        location.inlined_at = call.or(location.inlined_at);
        self.define(Fresh::Location { location, distinct })
    }

    /// The copy of a location of an inlined frame.
    fn inlined_location(&mut self, frame: usize, reference: Reference) -> Option<Hole> {
        let original = match self.sources.stored(frame, reference) {
            Some(location) => Original::Stored(frame, location),
            None => Original::Location(frame, reference),
        };
        if let Some(&known) = self.copies.get(&original) {
            return Some(known);
        }
        let copy = self.copy_location(frame, self.sources.location_at(frame, reference)?, false);
        self.copies.insert(original, copy);
        Some(copy)
    }

    /// The copy of a location that a node of an inlined frame has as an operand.
    pub(super) fn inlined_operand(&mut self, frame: usize, operand: Operand<'a>) -> Option<Hole> {
        if !self.is_rewritten {
            return None;
        }
        match operand {
            Operand::Node(number) => self.inlined_location(frame, Reference::Node(number)),
            _ => Some(self.copy_location(frame, self.sources.location_in(frame, operand)?, false)),
        }
    }

    /// What a location that was read in `frame` is in the output.
    #[inline]
    pub(super) fn relocated(&mut self, frame: usize, reference: Reference) -> Option<Link> {
        match frame {
            0 => Some(self.link(0, reference)),
            _ if self.is_rewritten => self.inlined_location(frame, reference).map(Link::Hole),
            _ => None,
        }
    }

    /// The fields of a location that is no numbered node.
    #[inline]
    pub fn fields(&mut self, link: Link) -> Option<Location<Hole>> {
        match link {
            Link::Hole(Hole::Fresh(nth)) => match self.fresh[nth as usize] {
                Fresh::Location { location, .. } => Some(location),
                Fresh::Other { .. } => None,
            },
            Link::Hole(Hole::Attr(content)) => {
                let written = self.sources.location_in(0, Operand::Content(content))?;
                Some(written.map(|operand| self.hole(0, operand)))
            }
            Link::Hole(_) => None,
            Link::Written { frame, span } => {
                let reference = Reference::Text(span);
                if let Some(location) = self.sources.stored(frame, reference) {
                    return Some(location.map(|number| self.numbered(frame, number)));
                }
                let written = self.sources.location_at(frame, reference)?;
                Some(written.map(|operand| self.hole(frame, operand)))
            }
        }
    }

    /// The location of an instruction.
    #[inline]
    pub fn location(&mut self, provenance: Provenance<'_>, opcode: Opcode) -> Option<Link> {
        let frame = provenance.frame;
        let written = self.sources.valid_location(provenance);
        let location = written.and_then(|reference| self.relocated(frame, reference));
        if location.is_some() || !self.is_rewritten {
            return location;
        }
        if frame > 0
            && provenance.is_located
            && opcode != Opcode::Alloca
            && self.sources.subprogram(frame).is_none()
        {
            return self.call_of(frame).map(Link::Hole);
        }
        // LLVM requires a location on any call that could be inlined.
        if !opcode.is(Traits::CALL) {
            return None;
        }
        if self.line_zero.is_none() {
            self.line_zero = Some(self.line_zero_in(0, false));
        }
        self.line_zero.map(Link::Hole)
    }
}
