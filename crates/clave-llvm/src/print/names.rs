//! Names the values and blocks of a function.
//!
//! A body that is as it was read keeps its names and numbers. Otherwise each name goes to the first
//! that claims it, with the function's own values ahead of inlined ones, and everything else is
//! numbered in order.

use std::borrow::Cow;

use clave_ir::{Block, Body, LocalName, Opcode, Origin, Value};
use cranelift_entity::EntityRef;
use rustc_hash::FxHashSet;

use super::constants::{is_numbered, named_label};
use crate::origins::Sources;
use crate::syntax::spelling::{push_number, quoted, unescape};

/// A short name is copied as this many bytes, which takes no call.
const CHUNK: usize = 16;

/// The spelling of every value and block, with its `%`.
#[derive(Default)]
pub(crate) struct Names {
    /// The spellings, then [`CHUNK`] spare bytes.
    bytes: Vec<u8>,
    /// The start and length for each value, then for each block.
    spans: Vec<(u32, u32)>,
    first_block: usize,
    /// Whether a block whose address is taken has lost its number.
    pub renumbers_labels: bool,
}

#[derive(Clone, Copy)]
enum Local {
    Value(Value),
    Block(Block),
}

/// What has a name, in the order in which LLVM counts.
fn locals(body: &Body) -> Vec<Local> {
    let mut locals = Vec::with_capacity(body.value_count() + body.block_count());
    for block in body.child_blocks(body.root()) {
        let is_entry = body.is_entry(block);
        if !is_entry {
            locals.push(Local::Block(block));
        }
        locals.extend(body.arguments(block).iter().copied().map(Local::Value));
        if is_entry {
            locals.push(Local::Block(block));
        }
        let ops = body.ops(block).filter(|&op| body.opcode(op) != Opcode::Constant);
        locals.extend(ops.filter_map(|op| body.results(op).first()).map(Local::Value));
    }
    locals
}

impl Names {
    pub fn new(body: &Body, sources: &Sources<'_>) -> Self {
        if body.entry().is_none() {
            return Self::default();
        }
        let first_block = body.value_count();
        let count = body.value_count() + body.block_count();
        let bytes = Vec::with_capacity(count * 5 + sources.frames[0].map.text.len() + CHUNK);
        let mut names =
            Self { bytes, spans: vec![(0, 0); count], first_block, renumbers_labels: false };
        if sources.is_untouched() {
            names.keep(sources);
        } else {
            let mut locals = locals(body);
            names.claim(body, sources, &locals);
            locals.retain(|&local| !names.has(local));
            for (local, number) in locals.into_iter().zip(0u32..) {
                names.set(local, |bytes| push_number(bytes, number));
            }
        }
        names.bytes.extend([0; CHUNK]);
        names
    }

    #[inline]
    fn index(&self, local: Local) -> usize {
        match local {
            Local::Value(value) => value.index(),
            Local::Block(block) => self.first_block + block.index(),
        }
    }

    #[inline]
    fn has(&self, local: Local) -> bool {
        self.spans[self.index(local)].1 > 0
    }

    #[inline]
    fn set(&mut self, local: Local, spell: impl FnOnce(&mut Vec<u8>)) {
        let index = self.index(local);
        let start = self.bytes.len();
        self.bytes.push(b'%');
        spell(&mut self.bytes);
        self.spans[index] = (start as u32, (self.bytes.len() - start) as u32);
    }

    fn keep(&mut self, sources: &Sources<'_>) {
        let map = sources.frames[0].map;
        let mut keep = |local, name| match name {
            LocalName::None => {}
            LocalName::Number(number) => self.set(local, |bytes| push_number(bytes, number)),
            LocalName::Text(span) => {
                self.set(local, |bytes| bytes.extend_from_slice(map.bytes(span)))
            }
        };
        for (value, &name) in map.values.iter() {
            keep(Local::Value(value), name);
        }
        for (block, &name) in map.blocks.iter() {
            keep(Local::Block(block), name);
        }
    }

    fn claim(&mut self, body: &Body, sources: &Sources<'_>, locals: &[Local]) {
        let mut taken = FxHashSet::<Cow<'_, [u8]>>::default();
        for (block, label) in
            body.child_blocks(body.root()).filter_map(|block| Some((block, body.label(block)?)))
        {
            self.renumbers_labels |= is_numbered(label);
            let name = if is_numbered(label) {
                Cow::Owned(named_label(label.bytes()))
            } else {
                Cow::Borrowed(label.bytes())
            };
            self.set(Local::Block(block), |bytes| bytes.extend_from_slice(&name));
            taken.insert(name);
        }
        let own = sources.frames[0];
        if taken.is_empty() && sources.frames.len() == 1 && own.is_native {
            // The names were distinct when they were read, so their places in the map tell them
            // apart with no hashing.
            let mut claimed = vec![false; own.map.text.len()];
            for &local in locals {
                if let (_, LocalName::Text(span)) = written_name(sources, local)
                    && !std::mem::replace(&mut claimed[span.start as usize], true)
                {
                    self.set(local, |bytes| bytes.extend_from_slice(own.map.bytes(span)));
                }
            }
            return;
        }
        for (inlined, &local) in [false, true]
            .into_iter()
            .flat_map(|inlined| locals.iter().map(move |local| (inlined, local)))
        {
            let (origin, LocalName::Text(span)) = written_name(sources, local) else { continue };
            if (origin.frame() > 0) == inlined && !self.has(local) && !span.is_empty() {
                let source = sources.frames[origin.frame()];
                let written = source.map.bytes(span);
                let name = if source.is_native {
                    Cow::Borrowed(written)
                } else {
                    Cow::Owned(quoted(written))
                };
                if taken.insert(name.clone()) {
                    self.set(local, |bytes| bytes.extend_from_slice(&name));
                }
            }
        }
    }

    #[inline]
    fn push(&self, index: usize, output: &mut Vec<u8>) -> bool {
        let start = self.spans[index].0 as usize;
        let length = self.spans[index].1 as usize;
        if length <= CHUNK {
            let end = output.len() + length;
            output.extend_from_slice(&self.bytes[start..start + CHUNK]);
            output.truncate(end);
        } else {
            output.extend_from_slice(&self.bytes[start..start + length]);
        }
        length > 0
    }

    /// Appends the name of `value`. A constant has none, and gives false.
    #[inline]
    pub fn push_value(&self, value: Value, output: &mut Vec<u8>) -> bool {
        self.push(value.index(), output)
    }

    #[inline]
    pub fn push_block(&self, block: Block, output: &mut Vec<u8>) {
        self.push(self.first_block + block.index(), output);
    }

    fn bare(&self, local: Local) -> &[u8] {
        let (start, length) = self.spans[self.index(local)];
        &self.bytes[start as usize + 1..(start + length) as usize]
    }

    /// The name of `value` without quotes or escapes, unless it has only a number.
    pub fn of_value(&self, value: Value) -> Option<Cow<'_, [u8]>> {
        self.unquoted(Local::Value(value))
    }

    /// The same for a block.
    pub fn of_block(&self, block: Block) -> Option<Cow<'_, [u8]>> {
        self.unquoted(Local::Block(block))
    }

    fn unquoted(&self, local: Local) -> Option<Cow<'_, [u8]>> {
        if !self.has(local) {
            return None;
        }
        match self.bare(local) {
            [] | [b'0'..=b'9', ..] | [b'"', b'"'] => None,
            [b'"', inside @ .., _] => Some(unescape(inside)),
            plain => Some(Cow::Borrowed(plain)),
        }
    }

    /// The label to write before `block`. An entry block needs none if it has the number that comes
    /// next anyway.
    pub fn label(&self, body: &Body, block: Block) -> Option<&[u8]> {
        let label = self.bare(Local::Block(block));
        let number = |name: &[u8]| {
            str::from_utf8(name).ok().filter(|name| !name.starts_with('-'))?.parse::<u32>().ok()
        };
        let next = || {
            let last = body
                .arguments(block)
                .iter()
                .rev()
                .find_map(|&value| number(self.bare(Local::Value(value))));
            last.map_or(0, |last| last + 1)
        };
        (!body.is_entry(block) || number(label) != Some(next())).then_some(label)
    }
}

#[inline]
fn written_name(sources: &Sources<'_>, local: Local) -> (Origin, LocalName) {
    let origin = match local {
        Local::Value(value) => sources.value(value),
        Local::Block(block) => sources.block(block),
    };
    let map = sources.frames[origin.frame()].map;
    let name = match local {
        Local::Value(_) => origin.handle().map(|value| map.values[value]),
        Local::Block(_) => origin.handle().map(|block| map.blocks[block]),
    };
    (origin, name.unwrap_or_default())
}
