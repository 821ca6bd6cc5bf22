//! Numbers the metadata that a module reaches, and writes its block.
//!
//! Strings come first, then constants, distinct nodes, and the other nodes with each after its
//! operands. LLVM reads that order with the fewest placeholders.

use std::borrow::Cow;

use clave_ir::format::Hole;
use clave_ir::{Attr, AttrKind, Constant, Diagnostic, Type};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Joiner, WIDTH};
use crate::Version;
use crate::bitcode::codes::metadata as code;
use crate::bitcode::layouts;
use crate::bitcode::stream::{Abbreviation, Encoding, Tail, Writer};
use crate::metadata::{Content, Kind, Node, Operand, UnitVariables};
use crate::origins::Fresh;

/// A piece of metadata: its class in the highest bits, and its index among that class in the rest.
/// Only when all are known does it get a number.
pub(super) type Slot = u32;

#[derive(Clone, Copy)]
enum Class {
    String,
    Constant,
    Distinct,
    Uniqued,
}

const INDEX_BITS: u32 = 30;

fn slot(class: Class, index: usize) -> Slot {
    (class as u32) << INDEX_BITS | index as u32
}

fn index_of(slot: Slot) -> usize {
    (slot & ((1 << INDEX_BITS) - 1)) as usize
}

/// What the references in a node mean.
#[derive(Clone, Copy, Default)]
pub(super) struct Context {
    pub file: u32,
    /// The index of the item whose fresh nodes it may refer to.
    pub item: u32,
}

/// A node whose operands from `next` on have no slots yet.
struct Pending<'a> {
    slot: Slot,
    node: Node<'a>,
    context: Context,
    next: usize,
}

#[derive(Default)]
pub(super) struct Nodes<'a> {
    strings: IndexSet<Cow<'a, [u8]>, FxBuildHasher>,
    pub constants: IndexSet<Constant, FxBuildHasher>,
    /// The finished nodes. Each operand that is metadata is [`Operand::Fresh`] with its slot.
    distinct: Vec<Option<Node<'a>>>,
    uniqued: Vec<Node<'a>>,
    /// The position in `uniqued` for each slot of that class.
    positions: Vec<u32>,
    numbered: FxHashMap<(u32, u32), Slot>,
    fresh: FxHashMap<(u32, u32), Slot>,
    contents: FxHashMap<Attr, Slot>,
    /// The uniqued nodes that wait for their operands, innermost last.
    stack: Vec<Pending<'a>>,
    /// The distinct nodes, whose operands may come at any time.
    queue: Vec<Pending<'a>>,
    compile_units: Vec<Slot>,
    variables: UnitVariables,
}

impl<'a> Joiner<'a> {
    /// The slot of `hole`, which the item with this index mentions. All that it reaches gets one.
    #[inline]
    pub(super) fn metadata(&mut self, hole: Hole, item: u32) -> Result<Slot, Diagnostic> {
        let slot = match hole {
            Hole::Node { file, number } => self.numbered_node(file, number)?,
            Hole::Fresh(nth) => self.fresh_node(item, nth),
            Hole::Attr(content) => self.nodes.content(content),
            _ => self.nodes.content(Attr::list(&[])),
        };
        self.finish_nodes()?;
        Ok(slot)
    }

    /// The slot of an operand of a node of `file`.
    pub(super) fn metadata_operand(
        &mut self,
        operand: Operand<'a>,
        file: u32,
    ) -> Result<Slot, Diagnostic> {
        let slot = self.operand(operand, Context { file, item: 0 })?;
        self.finish_nodes()?;
        Ok(slot)
    }

    #[inline]
    fn finish_nodes(&mut self) -> Result<(), Diagnostic> {
        while let Some(mut pending) = self.nodes.stack.pop().or_else(|| self.nodes.queue.pop()) {
            let depth = self.nodes.stack.len();
            while pending.next < pending.node.operands.len() && self.nodes.stack.len() == depth {
                if is_metadata(&pending.node, pending.next) {
                    let operand = &mut pending.node.operands[pending.next];
                    *operand =
                        Operand::Fresh(self.operand(std::mem::take(operand), pending.context)?);
                }
                pending.next += 1;
            }
            if self.nodes.stack.len() == depth {
                self.nodes.finish(pending);
            } else {
                self.nodes.stack.insert(depth, pending);
            }
        }
        Ok(())
    }

    fn operand(&mut self, operand: Operand<'a>, context: Context) -> Result<Slot, Diagnostic> {
        Ok(match operand {
            Operand::Node(number) => self.numbered_node(context.file, number)?,
            Operand::Fresh(nth) => self.fresh_node(context.item, nth),
            Operand::Content(content) => self.nodes.content(content),
            Operand::Inline(node) if node.kind == Kind::Expression => {
                self.nodes.content(node.expression_content())
            }
            Operand::Inline(node) => self.nodes.start(*node, context),
            Operand::String(string) => self.nodes.string(string),
            Operand::Constant(constant) => self.nodes.constant(*constant),
            Operand::Integer(number) => {
                self.nodes.constant(Constant::integer(Type::I64, number.cast_signed()))
            }
            Operand::Null => self.nodes.content(Attr::list(&[])),
        })
    }

    #[inline]
    fn numbered_node(&mut self, file: u32, number: u32) -> Result<Slot, Diagnostic> {
        let (file, number) = self.module.merged(file, number);
        if let Some(&known) = self.nodes.numbered.get(&(file, number)) {
            return Ok(known);
        }
        let slot = self.nodes.start(self.module.node(file, number)?, Context { file, item: 0 });
        self.nodes.numbered.insert((file, number), slot);
        Ok(slot)
    }

    fn fresh_node(&mut self, item: u32, nth: u32) -> Slot {
        if let Some(&known) = self.nodes.fresh.get(&(item, nth)) {
            return known;
        }
        let (file, node) = match &self.globals[item as usize].parts().fresh[nth as usize] {
            Fresh::Other { file, node } => (*file, node.clone()),
            Fresh::Location { location, distinct } => {
                // The scope and the call of a location are never in two files.
                let mut own_file = 0;
                let location = location.map(|hole| match hole {
                    Hole::Node { file, number } => {
                        own_file = file;
                        Operand::Node(number)
                    }
                    Hole::Fresh(nth) => Operand::Fresh(nth),
                    Hole::Attr(content) => Operand::Content(content),
                    _ => Operand::Null,
                });
                (own_file, Node { distinct: *distinct, ..location.into() })
            }
        };
        let slot = self.nodes.start(node, Context { file, item });
        self.nodes.fresh.insert((item, nth), slot);
        slot
    }
}

/// Whether the operand of `node` at `index` is other metadata, and not a number of its own record.
#[inline]
fn is_metadata(node: &Node<'_>, index: usize) -> bool {
    let content = node.kind.fields().get(index).map(|field| field.content);
    match (&node.operands[index], content) {
        (Operand::Null | Operand::Content(Attr::UNIT), _) => false,
        (Operand::Integer(_) | Operand::Constant(_), Some(Content::Size)) => {
            let is_node = |name| node.get(name).signed().is_none() && node.has(name);
            is_node("size") || is_node("offset")
        }
        (Operand::Integer(_), Some(content)) => {
            matches!(content, Content::Node | Content::Present | Content::Bound | Content::Count)
        }
        (Operand::Integer(_), None) => node.kind == Kind::Tuple,
        (_, content) => content != Some(Content::Integer),
    }
}

impl<'a> Nodes<'a> {
    pub fn new(variables: UnitVariables) -> Self {
        Self { variables, ..Self::default() }
    }

    /// Gives `node` a slot. Its operands get theirs later.
    fn start(&mut self, mut node: Node<'a>, context: Context) -> Slot {
        for operand in &mut node.operands {
            if *operand == Operand::Content(Attr::UNIT) {
                *operand = Operand::Null;
            }
        }
        if node.kind == Kind::Generic
            && let Some(Operand::Inline(tuple)) = node.operands.pop()
        {
            // They get their slots as if they were fields.
            node.operands.extend(tuple.operands);
        }
        let slot = if node.distinct {
            self.distinct.push(None);
            slot(Class::Distinct, self.distinct.len() - 1)
        } else {
            self.positions.push(0);
            slot(Class::Uniqued, self.positions.len() - 1)
        };
        if node.kind == Kind::CompileUnit {
            self.compile_units.push(slot);
        }
        let waiting = if node.distinct { &mut self.queue } else { &mut self.stack };
        waiting.push(Pending { slot, node, context, next: 0 });
        slot
    }

    fn finish(&mut self, Pending { slot, mut node, .. }: Pending<'a>) {
        if node.kind == Kind::Generic {
            let operands = node.operands.split_off(node.kind.fields().len() - 1);
            node.operands.push(Node::tuple(operands).into());
        }
        if node.distinct {
            self.distinct[index_of(slot)] = Some(node);
        } else {
            self.positions[index_of(slot)] = self.uniqued.len() as u32;
            self.uniqued.push(node);
        }
    }

    fn string(&mut self, string: Cow<'a, [u8]>) -> Slot {
        slot(Class::String, self.strings.insert_full(string).0)
    }

    fn constant(&mut self, constant: Constant) -> Slot {
        slot(Class::Constant, self.constants.insert_full(constant).0)
    }

    fn content(&mut self, content: Attr) -> Slot {
        if let Some(&known) = self.contents.get(&content) {
            return known;
        }
        let slot = match content.kind() {
            AttrKind::String(string) => self.string(Cow::Borrowed(string.bytes())),
            AttrKind::Constant(constant) => self.constant(constant.clone()),
            _ => self.start(self.variables.node(content), Context::default()),
        };
        self.contents.insert(content, slot);
        slot
    }

    /// The compile units that have been reached: all, or those that no file has.
    pub fn compile_units(&self, wants_all: bool) -> Vec<Slot> {
        let is_wanted = |unit: &Slot| wants_all || self.contents.values().any(|slot| slot == unit);
        self.compile_units.iter().copied().filter(is_wanted).collect()
    }

    /// How many pieces of metadata there are.
    pub fn count(&self) -> u32 {
        (self.strings.len() + self.constants.len() + self.distinct.len() + self.uniqued.len())
            as u32
    }

    /// The number of a slot, once all have been made.
    #[inline]
    pub fn number(&self, slot: Slot) -> u32 {
        let index = index_of(slot);
        let first_node = self.strings.len() + self.constants.len();
        (match slot >> INDEX_BITS {
            class if class == Class::String as u32 => index,
            class if class == Class::Constant as u32 => self.strings.len() + index,
            class if class == Class::Distinct as u32 => first_node + index,
            _ => first_node + self.distinct.len() + self.positions[index] as usize,
        }) as u32
    }

    /// Writes all strings, constants and nodes. `values` has the type and the value of each
    /// constant.
    pub fn write(&self, writer: &mut Writer, version: Version, values: &[[u64; 2]]) {
        self.write_strings(writer);
        for value in values {
            writer.record(code::VALUE, value);
        }
        let mut number = |operand: &Operand<'_>| match *operand {
            Operand::Fresh(slot) => self.number(slot).into(),
            _ => unreachable!("each operand that is metadata has a slot"),
        };
        let mut operands = Vec::new();
        for node in self.distinct.iter().flatten().chain(&self.uniqued) {
            operands.clear();
            let code = layouts::encode(node, version, &mut number, &mut operands);
            writer.record(code, &operands);
        }
    }

    fn write_strings(&self, writer: &mut Writer) {
        if self.strings.is_empty() {
            return;
        }
        let mut lengths = Writer::inside(WIDTH, 0);
        for string in &self.strings {
            lengths.variable(string.len() as u64, 6);
        }
        let mut blob = lengths.finish();
        let offset = blob.len() as u64;
        for string in &self.strings {
            blob.extend_from_slice(string);
        }
        let shape = Abbreviation::new(code::STRINGS, &[Encoding::Variable(6); 2], Tail::Blob);
        let id = writer.define(&shape);
        writer.blob(id, &shape, &[self.strings.len() as u64, offset], &blob);
    }
}
