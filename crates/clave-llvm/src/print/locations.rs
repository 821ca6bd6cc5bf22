//! Debug locations and attachments, which inlining has to rewrite.
//!
//! An inlined instruction keeps its line and scope, and gets the call as the end of its `inlinedAt`
//! chain. The links of a chain are distinct nodes, made once per inlined call, so that two copies
//! of a callee stay apart in a debugger.

use clave_ir::format::Hole;
use clave_ir::{Attr, Attributes, Name, Opcode, Reference, Traits, key};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::sources::Provenance;
use super::{Printer, Text};
use crate::metadata::{Kind, View};

/// A chain of `inlinedAt` is cut here, in case it is a cycle.
const LONGEST_CHAIN: usize = 4096;

/// The nodes that a function needs beyond those of its file.
#[derive(Default)]
pub(super) struct Locations {
    pub definitions: Text,
    pub count: u32,
    /// Whether passes have run on a function that has a subprogram.
    is_rewritten: bool,
    /// For each inlined frame, the distinct location of its call.
    calls: Vec<u32>,
    copies: FxHashMap<Original, u32>,
    line_zero: Option<u32>,
}

/// A node of the input that is copied once: its frame, its role, and the address of its text.
type Original = (usize, Role, *const u8);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    Location,
    Link,
    Loop,
}

fn original(frame: usize, role: Role, view: View<'_>) -> Original {
    (frame, role, view.bytes().as_ptr())
}

/// A node that can be written as an operand.
#[derive(Clone, Copy)]
pub(super) enum Node {
    Read(usize, Reference),
    Fresh(u32),
}

impl<'a> Printer<'a> {
    /// Makes the location of each inlined call. A call is always in an earlier frame than its
    /// callee.
    pub(super) fn prepare_locations(&mut self) {
        let Some(trace) = self.sources.trace.filter(|_| self.sources.subprogram(0).is_some())
        else {
            return;
        };
        self.locations.is_rewritten = true;
        for frame in &trace.frames {
            let call = self.sources.of_op_origin(frame.call);
            let written = self.sources.location(call).filter(|_| call.is_located);
            let location =
                match written.and_then(|reference| self.location_node(call.frame, reference)) {
                    Some(view) => self.copy_location(call.frame, view, true),
                    None if call.frame > 0 && self.sources.subprogram(call.frame).is_none() => {
                        self.call_of(call.frame)
                    }
                    None => self.line_zero_in(call.frame, true),
                };
            self.locations.calls.push(location);
        }
    }

    fn call_of(&self, frame: usize) -> u32 {
        self.locations.calls[frame - 1]
    }

    fn location_node(&self, frame: usize, reference: Reference) -> Option<View<'a>> {
        self.sources.node(frame, reference).filter(|view| view.is_location())
    }

    /// Defines a fresh node. `write` may use its number, but must define no others.
    fn define(&mut self, distinct: bool, write: impl FnOnce(&mut Self, u32)) -> u32 {
        let fresh = self.locations.count;
        self.locations.count += 1;
        std::mem::swap(&mut self.text, &mut self.locations.definitions);
        self.text.hole(Hole::Fresh(fresh));
        self.text.push(if distinct { " = distinct " } else { " = " });
        write(self, fresh);
        self.text.byte(b'\n');
        std::mem::swap(&mut self.text, &mut self.locations.definitions);
        fresh
    }

    fn close_location(&mut self, inlined_at: Option<u32>) {
        if let Some(call) = inlined_at {
            self.text.push(", inlinedAt: ");
            self.text.hole(Hole::Fresh(call));
        }
        self.text.byte(b')');
    }

    /// A location on no line of the function that `frame` was read from.
    fn line_zero_in(&mut self, frame: usize, distinct: bool) -> u32 {
        self.define(distinct, |printer, _| {
            printer.text.push("!DILocation(line: 0, scope: ");
            if let Some(scope) = printer.sources.subprogram(frame) {
                printer.write_node(Node::Read(frame, scope));
            }
            printer.close_location((frame > 0).then(|| printer.call_of(frame)));
        })
    }

    /// A fresh copy of a location of `frame`, whose chain ends in that frame's call.
    fn copy_location(&mut self, frame: usize, location: View<'a>, distinct: bool) -> u32 {
        let mut chain = SmallVec::<[View<'a>; 8]>::from_slice(&[location]);
        let mut outer = (frame > 0).then(|| self.call_of(frame));
        while frame > 0 && chain.len() < LONGEST_CHAIN {
            let Some(link) = self.inlined_at(frame, chain[chain.len() - 1]) else { break };
            if let Some(&known) = self.locations.copies.get(&original(frame, Role::Link, link)) {
                outer = Some(known);
                break;
            }
            chain.push(link);
        }
        for &link in chain[1..].iter().rev() {
            let copy = self.define_location(frame, link, true, outer);
            self.locations.copies.insert(original(frame, Role::Link, link), copy);
            outer = Some(copy);
        }
        self.define_location(frame, location, distinct, outer)
    }

    fn inlined_at(&self, frame: usize, location: View<'a>) -> Option<View<'a>> {
        match location.as_usual_location() {
            Some(usual) => self.location_node(frame, Reference::Node(usual.inlined_at?)),
            None => self
                .sources
                .resolve(frame, location.field("inlinedAt")?)
                .filter(|link| link.is_location()),
        }
    }

    /// A fresh node with the fields of `location`, but for its `inlinedAt` if another is given.
    fn define_location(
        &mut self,
        frame: usize,
        location: View<'_>,
        distinct: bool,
        inlined_at: Option<u32>,
    ) -> u32 {
        self.define(distinct, |printer, _| {
            if let Some(usual) = location
                .as_usual_location()
                .filter(|usual| inlined_at.is_some() || usual.inlined_at.is_none())
            {
                printer.text.raw(&location.text[location.span.start as usize..usual.scope_at]);
                printer.write_node(Node::Read(frame, Reference::Node(usual.scope)));
                return printer.close_location(inlined_at);
            }
            printer.text.push("!DILocation(");
            let fields =
                location.fields().filter(|field| inlined_at.is_none() || field.0 != b"inlinedAt");
            for (index, (name, value)) in fields.enumerate() {
                printer.text.push(if index == 0 { "" } else { ", " });
                printer.text.raw(name);
                printer.text.push(": ");
                printer.respell(frame, value);
            }
            printer.close_location(inlined_at);
        })
    }

    fn copy_once(&mut self, original: Original, copy: impl FnOnce(&mut Self) -> u32) -> Node {
        Node::Fresh(self.locations.copies.get(&original).copied().unwrap_or_else(|| {
            let fresh = copy(self);
            *self.locations.copies.entry(original).or_insert(fresh)
        }))
    }

    fn inlined_location(&mut self, frame: usize, view: View<'a>) -> Node {
        self.copy_once(original(frame, Role::Location, view), |printer| {
            printer.copy_location(frame, view, false)
        })
    }

    /// What a location that was read in `frame` is in the printed function.
    #[inline]
    pub(super) fn relocated(&mut self, frame: usize, reference: Reference) -> Option<Node> {
        match frame {
            0 => Some(Node::Read(0, reference)),
            _ if self.locations.is_rewritten => {
                Some(self.inlined_location(frame, self.location_node(frame, reference)?))
            }
            _ => None,
        }
    }

    #[inline]
    fn location(&mut self, provenance: Provenance<'_>, opcode: Opcode) -> Option<Node> {
        let frame = provenance.frame;
        let written = self.sources.location(provenance).filter(|_| provenance.is_located);
        let location = written.and_then(|reference| self.relocated(frame, reference));
        if location.is_some() || !self.locations.is_rewritten {
            return location;
        }
        if frame > 0
            && provenance.is_located
            && opcode != Opcode::Alloca
            && self.sources.subprogram(frame).is_none()
        {
            return Some(Node::Fresh(self.call_of(frame)));
        }
        // LLVM requires a location on any call that could be inlined.
        opcode.is(Traits::CALL).then(|| {
            let fresh = self.locations.line_zero.unwrap_or_else(|| self.line_zero_in(0, false));
            Node::Fresh(*self.locations.line_zero.insert(fresh))
        })
    }

    /// A loop of an inlined function, with an identity of its own.
    fn inlined_loop(&mut self, frame: usize, reference: Reference) -> Option<Node> {
        let view =
            self.sources.node(frame, reference).filter(|view| view.kind() == Some(Kind::Tuple))?;
        Some(self.copy_once(original(frame, Role::Loop, view), |printer| {
            let is_identity =
                |operand: &View<'_>| operand.reference().map(Reference::Node) == Some(reference);
            let mut operands = Vec::new();
            for operand in view.operands().filter(|operand| !is_identity(operand)) {
                match printer.sources.resolve(frame, operand).filter(|node| node.is_location()) {
                    Some(_) if !printer.locations.is_rewritten => {}
                    location => operands.push((
                        operand,
                        location.map(|view| printer.inlined_location(frame, view)),
                    )),
                }
            }
            printer.define(true, |printer, fresh| {
                printer.text.push("!{");
                printer.text.hole(Hole::Fresh(fresh));
                for (operand, replacement) in operands {
                    printer.text.push(", ");
                    match replacement {
                        Some(node) => printer.write_node(node),
                        None => printer.respell(frame, operand),
                    }
                }
                printer.text.byte(b'}');
            })
        }))
    }

    /// A loop that has only hints, and needs an identity.
    fn hinted_loop(&mut self, hints: clave_ir::Attr) -> Node {
        Node::Fresh(self.define(true, |printer, fresh| {
            printer.text.push("!{");
            printer.text.hole(Hole::Fresh(fresh));
            for &hint in hints.items() {
                printer.text.push(", ");
                printer.text.metadata(hint);
            }
            printer.text.byte(b'}');
        }))
    }

    fn respell(&mut self, frame: usize, view: View<'_>) {
        self.text.respell(view, self.sources.frames[frame].file, &|| self.sources.tables(frame));
    }

    #[inline]
    pub(super) fn write_node(&mut self, node: Node) {
        match node {
            Node::Fresh(fresh) => self.text.hole(Hole::Fresh(fresh)),
            Node::Read(frame, Reference::Node(number)) => {
                self.text.hole(Hole::Node { file: self.sources.frames[frame].file, number });
            }
            Node::Read(frame, Reference::Text(span)) => {
                self.respell(frame, View { text: &self.sources.frames[frame].map.text, span });
            }
        }
    }

    /// Metadata that is an operand, by content or opaque.
    pub(super) fn node(&mut self, attr: Attr, provenance: Provenance<'_>) {
        match self.sources.reference(provenance, attr) {
            Some(reference) => self.write_node(Node::Read(provenance.frame, reference)),
            None => self.text.metadata(attr),
        }
    }

    /// Ends an instruction with its location and attachments.
    #[inline]
    pub(super) fn finish_line(
        &mut self,
        attributes: Attributes,
        provenance: Provenance<'_>,
        opcode: Opcode,
    ) {
        if let Some(location) = self.location(provenance, opcode) {
            self.text.push(", !dbg ");
            self.write_node(location);
        }
        if !attributes.is_empty() {
            self.attachments(attributes, provenance, ", ");
        }
        self.text.byte(b'\n');
    }

    pub(super) fn attachments(
        &mut self,
        attributes: Attributes,
        provenance: Provenance<'_>,
        separator: &str,
    ) {
        for &(key, value) in attributes
            .entries()
            .iter()
            .filter(|entry| !is_structural(entry.0) && key::is_metadata(entry.0))
        {
            let node = match self.sources.reference(provenance, value) {
                Some(reference) if provenance.frame == 0 => Some(Node::Read(0, reference)),
                Some(reference) if key == key::LOOP => {
                    self.inlined_loop(provenance.frame, reference)
                }
                None if key == key::LOOP
                    && matches!(value.kind(), clave_ir::AttrKind::Tagged(..)) =>
                {
                    Some(self.hinted_loop(value))
                }
                _ => None,
            };
            if node.is_none() && (value.is_opaque() || provenance.frame > 0 && holds_per_call(key))
            {
                continue;
            }
            self.text.push(separator);
            self.text.raw(key.bytes());
            self.text.byte(b' ');
            match node {
                Some(node) => self.write_node(node),
                None => self.text.metadata(value),
            }
        }
    }
}

/// Whether `key` is one of the commonest that are no attachment. This spares looking at its text.
#[inline]
fn is_structural(key: Name) -> bool {
    matches!(key, key::ARGUMENT_ATTRIBUTES | key::FUNCTION_ATTRIBUTES | key::RESULT_ATTRIBUTES)
}

/// Whether an attachment speaks of one execution of its function, and so would be wrong between two
/// inlined copies.
fn holds_per_call(key: Name) -> bool {
    matches!(
        key.bytes(),
        b"!alias.scope" | b"!noalias" | b"!llvm.access.group" | b"!llvm.mem.parallel_loop_access"
    )
}
