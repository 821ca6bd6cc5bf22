//! The memory that tensors live in, who still reads it, and so where it may be overwritten.
//!
//! Operations are numbered in the order of the text. When a value comes to live in a storage, its
//! uses are noted there by their numbers. A use in a loop that the value is not defined in counts
//! as standing at the end of that loop, since the next round comes back to it. An operation may
//! then overwrite a storage if no other use is noted from its own number on. Values that are
//! defined later need no thought: each is made from an earlier one, by a use that is noted.

use std::collections::BTreeMap;

use clave_ir::{Block, Body, Editor, Op, Opcode, Traits, User, Value};
use rustc_hash::FxHashMap;

use crate::affine::AffineOp;
use crate::inspect::Inspect;
use crate::linalg::Structured;
use crate::tensor::{TensorOp, is_same_slice};

/// What a function may do with some memory.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) enum Right {
    Read,
    Write,
    /// It must also free it, or hand it to what will.
    Own,
}

/// How long the tensors in a storage are needed.
#[derive(Clone, Copy, PartialEq, PartialOrd, Debug)]
pub(super) enum Lifetime {
    /// Until its last use, which is within its own block.
    Block,
    /// Other blocks of its region use it.
    Region,
    /// The program has its buffer, and may use that wherever the root is in scope.
    Scope,
    /// It has gone where its uses cannot be followed.
    Unknown,
}

pub(super) struct Storage {
    /// The value whose buffer is all of it.
    pub root: Value,
    /// The block that defines the root.
    pub home: Block,
    pub right: Right,
    pub lifetime: Lifetime,
    pub is_written: bool,
    /// Whether some operation relies on the root having no layout.
    pub must_be_dense: bool,
    /// The values that live in it.
    pub members: Vec<Value>,
    /// The uses, by their positions and then in the order in which they were noted.
    readers: BTreeMap<(u32, usize), Reader>,
}

#[derive(Clone, Copy)]
struct Reader {
    op: Op,
    /// Which operand it is, unless the use may come again after anything in a loop.
    operand: Option<usize>,
}

/// Where a tensor lives.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub storage: usize,
    /// The first of the tensors that have this very buffer.
    pub identity: Value,
    /// Whether the buffer is the whole storage, with no layout.
    pub is_dense: bool,
    /// The innermost `tensor.extract_slice` that it is a view through.
    pub window: Option<Op>,
}

/// The storages of one function.
pub(super) struct Memory<'a> {
    editor: &'a Editor,
    /// For each operation, its position, and one that follows all that is nested in it.
    spans: FxHashMap<Op, (u32, u32)>,
    pub storages: Vec<Storage>,
    pub places: FxHashMap<Value, Place>,
}

impl<'a> Memory<'a> {
    pub fn new(editor: &'a Editor, function: Op) -> Self {
        let mut spans = FxHashMap::default();
        number(editor, function, &mut 0, &mut spans);
        Self { editor, spans, storages: Vec::new(), places: FxHashMap::default() }
    }

    /// Lets `root` live in a storage of its own.
    pub fn create(&mut self, root: Value, right: Right, is_dense: bool) {
        let home = self.editor.defining_block(root).expect("constants have been given a place");
        self.storages.push(Storage {
            root,
            home,
            right,
            lifetime: Lifetime::Block,
            is_written: false,
            must_be_dense: false,
            members: Vec::new(),
            readers: BTreeMap::new(),
        });
        self.settle(
            root,
            Place { storage: self.storages.len() - 1, identity: root, is_dense, window: None },
        );
    }

    /// Lets `value` live at `place`, and notes its uses.
    pub fn settle(&mut self, value: Value, place: Place) {
        self.places.insert(value, place);
        self.storages[place.storage].members.push(value);
        for slot in self.editor.uses(value) {
            match self.editor.user(slot) {
                User::Operand(op, operand) => self.note(place.storage, value, op, operand),
                User::Argument(..) => {
                    let branch = self.editor.user_op(slot);
                    let input = self.editor.input_uses(branch).take_while(|&it| it != slot).count();
                    self.note(place.storage, value, branch, input);
                }
            }
        }
    }

    fn note(&mut self, storage: usize, value: Value, op: Op, operand: usize) {
        let body: &Body = self.editor;
        if matches!(TensorOp::of(body, op), Some(TensorOp::Dim | TensorOp::Rank)) {
            return;
        }
        let mut position = self.spans[&op].0;
        let mut reader = Reader { op, operand: Some(operand) };
        let mut outermost = op;
        while body.block_of(outermost) != body.defining_block(value) {
            let Some((parent, span)) =
                body.parent_op(outermost).and_then(|it| Some((it, self.spans.get(&it)?)))
            else {
                return self.prolong(value, Lifetime::Region);
            };
            if !runs_once(body, parent) {
                position = span.1;
                reader.operand = None;
            }
            outermost = parent;
        }
        let readers = &mut self.storages[storage].readers;
        readers.insert((position, readers.len()), reader);
    }

    /// Notes that `op` needs all of the storage of `value`, after all that is nested in it.
    pub fn keep_until_end_of(&mut self, value: Value, op: Op) {
        let position = self.spans[&op].1;
        let readers = &mut self.storage(value).readers;
        readers.insert((position, readers.len()), Reader { op, operand: None });
    }

    pub fn storage(&mut self, value: Value) -> &mut Storage {
        &mut self.storages[self.places[&value].storage]
    }

    pub fn prolong(&mut self, value: Value, lifetime: Lifetime) {
        let storage = self.storage(value);
        if storage.lifetime < lifetime {
            storage.lifetime = lifetime;
        }
    }

    /// Whether the buffer of `value` has no layout. It then has to stay that way.
    pub fn rely_on_density(&mut self, value: Value) -> bool {
        let is_dense = self.places[&value].is_dense;
        self.storage(value).must_be_dense |= is_dense;
        is_dense
    }

    /// Whether `op` may overwrite the buffer of one of its operands.
    pub fn may_write(&self, op: Op, operand: usize) -> bool {
        let place = self.places[&self.editor.operands(op)[operand]];
        let storage = &self.storages[place.storage];
        storage.right != Right::Read
            && storage.lifetime == Lifetime::Block
            && self
                .later_readers(storage, op)
                .all(|reader| self.is_unharmed(reader, op, operand, place))
    }

    /// Whether `op` may take over the storage of one of its inputs, and the duty to free it.
    pub fn may_take(&self, op: Op, operand: usize) -> bool {
        let place = self.places[&input(self.editor, op, operand)];
        let storage = &self.storages[place.storage];
        storage.right == Right::Own
            && storage.lifetime == Lifetime::Block
            && place.is_dense
            && self.editor.block_of(op) == Some(storage.home)
            && self
                .later_readers(storage, op)
                .all(|reader| reader.op == op && reader.operand == Some(operand))
    }

    /// The uses of `storage` that may come during or after `op`. Those in the other arm of a
    /// condition cannot.
    fn later_readers(&self, storage: &'a Storage, op: Op) -> impl Iterator<Item = Reader> {
        let body: &Body = self.editor;
        let mut ranges = Vec::new();
        let mut start = self.spans[&op].0;
        for inner in
            body.ancestors(op).take_while(|&inner| body.block_of(inner) != Some(storage.home))
        {
            if let Some(parent) = body.parent_op(inner)
                && runs_once(body, parent)
                && let Some(last) = body.block_of(inner).and_then(|block| body.terminator(block))
            {
                ranges.push((start, 0)..(self.spans[&last].1 + 1, 0));
                start = self.spans[&parent].1;
            }
        }
        ranges.push((start, 0)..(u32::MAX, 0));
        ranges.into_iter().flat_map(|range| storage.readers.range(range)).map(|entry| *entry.1)
    }

    /// Whether `reader` still finds what it needs after `op` has written to an operand at `place`.
    fn is_unharmed(&self, reader: Reader, op: Op, operand: usize, place: Place) -> bool {
        let body: &Body = self.editor;
        let Some(read) = reader.operand else { return false };
        if reader.op != op {
            // An insertion does not look at the slice that it replaces.
            let mut windows = std::iter::successors(place.window, |&window| {
                self.places[&body.operands(window)[0]].window
            });
            return read == 1 && windows.any(|window| self.is_put_back(window, reader.op));
        }
        if read == operand {
            return true;
        }
        // A loop nest that visits each element once reads it before it writes it.
        Structured::of(body, op).is_some_and(|nest| {
            read < nest.inputs
                && self.places[&body.operands(op)[read]].identity == place.identity
                && nest.maps[read] == nest.maps[operand]
                && nest.maps[operand].is_permutation()
        })
    }

    /// Whether `op` inserts into just the memory that `window` is a view of.
    fn is_put_back(&self, window: Op, op: Op) -> bool {
        let body: &Body = self.editor;
        let identity = |value| self.places.get(&value).map(|place| place.identity);
        matches!(
            TensorOp::of(body, op),
            Some(TensorOp::InsertSlice | TensorOp::ParallelInsertSlice)
        ) && identity(body.operands(window)[0]) == identity(body.operands(op)[1])
            && is_same_slice(body, window, op)
    }

    /// Whether what `op` inserts is already where it is to go.
    pub fn is_in_its_slot(&self, op: Op) -> bool {
        let Some(source) = self.places.get(&self.editor.operands(op)[0]) else { return false };
        let window = TensorOp::ExtractSlice.defining(self.editor, source.identity);
        window.is_some_and(|window| source.window == Some(window) && self.is_put_back(window, op))
    }

    /// The operation of its own block that is the last to use `storage`.
    pub fn last_user(&self, storage: &Storage) -> Option<Op> {
        let Some((_, reader)) = storage.readers.last_key_value() else {
            return self.editor.defining_op(storage.root);
        };
        self.editor.ancestors(reader.op).find(|&op| self.editor.block_of(op) == Some(storage.home))
    }
}

/// An operand of `op`, or past those, what it passes to a block.
pub(super) fn input(body: &Body, op: Op, index: usize) -> Value {
    body.inputs(op).nth(index).expect("the operation has this input")
}

fn number(body: &Body, op: Op, next: &mut u32, spans: &mut FxHashMap<Op, (u32, u32)>) {
    let start = *next;
    *next += 1;
    for inner in body.child_blocks(op).flat_map(|block| body.ops(block)) {
        number(body, inner, next, spans);
    }
    for decoration in body.decorations(op) {
        spans.insert(decoration, (start, start));
    }
    spans.insert(op, (start, *next));
    *next += 1;
}

/// Whether at most one block of `op` runs, and at most once.
fn runs_once(body: &Body, op: Op) -> bool {
    match body.opcode(op) {
        Opcode::If | Opcode::IndexSwitch => true,
        Opcode::ExecuteRegion => body.sole_block(op, 0).is_some(),
        opcode if opcode.is(Traits::TERMINATOR) => opcode.info().mlir == "scf.forall.in_parallel",
        _ => AffineOp::of(body, op) == Some(AffineOp::If),
    }
}
