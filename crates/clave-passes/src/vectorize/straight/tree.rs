//! The bundles of alike scalars that a seed is computed from.
//!
//! A bundle of operations becomes a vector where its last member stands, so its operands are there
//! before it. A bundle of block arguments becomes one argument, which lets a tree run round a loop.

use std::iter::successors;

use clave_ir::{Block, Definition, Edge, Editor, Effects, Op, Opcode, Traits, Type, Value};
use smallvec::SmallVec;

use super::seeds::Seed;
use super::{Packer, shared_block};
use crate::analysis::alias::{AliasAnalysis, Location};
use crate::analysis::pointer::Address;
use crate::analysis::{effects, has_plain_arguments};
use crate::vectorize::lanes::{Operation, is_number};
use crate::vectorize::machine::lane_bits;

/// The most bundles of a tree.
const LARGEST_TREE: usize = 96;
/// The most operations that a load or store moves past.
const LONGEST_MOVE: usize = 256;
/// The most edges into a block whose arguments are bundled.
const MOST_EDGES: usize = 4;

/// The position of a [`Bundle`] in its tree.
pub(super) type Id = usize;

pub(super) struct Bundle {
    pub scalars: Vec<Value>,
    pub kind: Kind,
}

pub(super) enum Kind {
    /// Its scalars stay, and are put together just before this operation.
    Gather(Op),
    /// `order` gives the place in memory of each lane, and `lowest` is the load at place 0.
    Load {
        last: Op,
        lowest: Op,
        order: Vec<u32>,
    },
    Compute {
        last: Op,
        operation: Operation,
        operands: SmallVec<[Id; 3]>,
    },
    Arguments {
        block: Block,
        inputs: Vec<(Edge, Id)>,
    },
}

/// The first bundle is the seed's.
pub(super) struct Tree {
    pub bundles: Vec<Bundle>,
    /// Where the seed's vector is used.
    pub end: Op,
}

impl Tree {
    pub fn grow(editor: &Editor, seed: &Seed, packer: &mut Packer<'_>) -> Option<Self> {
        let end = packer.last_of(editor, seed.ops());
        let aliases = AliasAnalysis::new(packer.environment);
        let mut grower = Grower { editor, seed, packer, aliases, bundles: Vec::new() };
        grower.bundle(seed.values(editor), end);
        let is_sound = match seed {
            _ if matches!(grower.bundles[0].kind, Kind::Gather(_)) => false,
            Seed::Stores(stores) => stores.iter().all(|&store| grower.can_sink(store, end, stores)),
            Seed::Sum { .. } => true,
        };
        is_sound.then_some(Self { bundles: grower.bundles, end })
    }
}

struct Grower<'a, 'e> {
    editor: &'a Editor,
    seed: &'a Seed,
    packer: &'a mut Packer<'e>,
    aliases: AliasAnalysis<'e>,
    bundles: Vec<Bundle>,
}

impl Grower<'_, '_> {
    /// The bundle of `scalars`, whose vector `user` needs.
    fn bundle(&mut self, scalars: Vec<Value>, user: Op) -> Id {
        let is_packed = |bundle: &Bundle| !matches!(bundle.kind, Kind::Gather(_));
        if let Some(id) = self.bundles.iter().position(|it| is_packed(it) && it.scalars == scalars)
        {
            return id;
        }
        self.packer.spend();
        let is_taken =
            |value| self.bundles.iter().any(|it| is_packed(it) && it.scalars.contains(value));
        let is_fresh = |(lane, value)| !scalars[..lane].contains(value) && !is_taken(value);
        let can_pack =
            self.bundles.len() < LARGEST_TREE && scalars.iter().enumerate().all(is_fresh);
        let id = self.bundles.len();
        self.bundles.push(Bundle { scalars: scalars.clone(), kind: Kind::Gather(user) });
        if can_pack {
            self.pack(id, &scalars);
        }
        id
    }

    /// Makes the bundle `id` a vector operation, if its `scalars` are alike.
    fn pack(&mut self, id: Id, scalars: &[Value]) -> Option<()> {
        let editor = self.editor;
        let block = shared_block(editor, scalars)?;
        let ty = editor.type_of(scalars[0]);
        if ty != Type::I1 {
            lane_bits(ty, self.packer.environment)?;
        }
        let ops: Option<Vec<Op>> = scalars.iter().map(|&value| editor.defining_op(value)).collect();
        let Some(ops) = ops else { return self.pack_arguments(id, scalars, block) };
        if ops.iter().any(|op| self.seed.ops().contains(op)) {
            return None;
        }
        let last = self.packer.last_of(editor, &ops);
        if ops.iter().all(|&op| editor.opcode(op) == Opcode::Load) {
            self.bundles[id].kind = self.loads(&ops, last)?;
            return Some(());
        }
        let (operation, columns) = self.operands(&ops)?;
        self.bundles[id].kind = Kind::Compute { last, operation, operands: SmallVec::new() };
        let operands = columns.into_iter().map(|column| self.bundle(column, last)).collect();
        self.bundles[id].kind = Kind::Compute { last, operation, operands };
        Some(())
    }

    fn pack_arguments(&mut self, id: Id, scalars: &[Value], block: Block) -> Option<()> {
        let editor = self.editor;
        let index_of = |&value: &Value| match editor.definition(value) {
            Definition::Argument(_, index) => Some(index as usize),
            _ => None,
        };
        let indices: Vec<usize> = scalars.iter().map(index_of).collect::<Option<_>>()?;
        let edges: Vec<Edge> = editor.incoming(block).take(MOST_EDGES + 1).collect();
        // Two edges from one block must get the very same value.
        let is_plain = |(index, &edge): (usize, &Edge)| {
            let source = editor.edge_source(edge);
            editor.opcode(source).is(Traits::BRANCH)
                && edges[..index].iter().all(|&other| editor.edge_source(other) != source)
        };
        if edges.len() > MOST_EDGES
            || !has_plain_arguments(editor, block)
            || !edges.iter().enumerate().all(is_plain)
        {
            return None;
        }
        self.bundles[id].kind = Kind::Arguments { block, inputs: Vec::new() };
        let mut inputs = Vec::new();
        for edge in edges {
            let column = indices.iter().map(|&index| editor.edge_arguments(edge)[index]).collect();
            inputs.push((edge, self.bundle(column, editor.edge_source(edge))));
        }
        self.bundles[id].kind = Kind::Arguments { block, inputs };
        Some(())
    }

    fn loads(&mut self, loads: &[Op], last: Op) -> Option<Kind> {
        let editor = self.editor;
        let layout = self.packer.environment.layout();
        let size =
            i64::from(lane_bits(editor.type_of(editor.result(last)), self.packer.environment)? / 8);
        let address = |load| Address::of(editor, editor.operands(load)[0], layout);
        let lowest = loads.iter().copied().min_by_key(|&load| address(load).offset)?;
        let mut order = Vec::new();
        for &load in loads {
            let distance = address(load).distance_from(&address(lowest))?;
            let place = u32::try_from(distance / size).ok()?;
            let is_new = (place as usize) < loads.len() && !order.contains(&place);
            if distance % size != 0 || !is_new || !editor.operator(load).is_plain() {
                return None;
            }
            order.push(place);
        }
        // The seed's stores come later than any load of its tree.
        let seed = self.seed;
        let can_move = loads.iter().all(|&load| self.can_sink(load, last, seed.ops()));
        can_move.then_some(Kind::Load { last, lowest, order })
    }

    /// What all of `ops` do, and the bundles of their operands.
    fn operands(&self, ops: &[Op]) -> Option<(Operation, Vec<Vec<Value>>)> {
        let editor = self.editor;
        let (mut shared, first) = Operation::of(editor, ops[0])?;
        let is_lane = |&value: &Value| {
            let ty = editor.type_of(value);
            ty == Type::I1 || lane_bits(ty, self.packer.environment).is_some()
        };
        if !first.iter().all(is_lane) {
            return None;
        }
        let mut columns: Vec<Vec<Value>> = first.iter().map(|&value| vec![value]).collect();
        for &op in &ops[1..] {
            let (operation, operands) = Operation::of(editor, op)?;
            shared = shared.shared_with(operation)?;
            let mut operands: SmallVec<[Value; 3]> = operands.into();
            if !operands
                .iter()
                .zip(first)
                .all(|(&own, &other)| editor.type_of(own) == editor.type_of(other))
            {
                return None;
            }
            if shared.commutes() {
                let [left, right] = [0, 1].map(|side| columns[side][columns[side].len() - 1]);
                let kept =
                    self.likeness(left, operands[0], 2) + self.likeness(right, operands[1], 2);
                let swapped =
                    self.likeness(left, operands[1], 2) + self.likeness(right, operands[0], 2);
                if swapped > kept {
                    operands.swap(0, 1);
                }
            }
            for (column, operand) in columns.iter_mut().zip(operands) {
                column.push(operand);
            }
        }
        Some((shared, columns))
    }

    /// How well `second` would follow `first` in a bundle.
    fn likeness(&self, first: Value, second: Value, depth: u32) -> u32 {
        let editor = self.editor;
        let is_constant = |value| editor.as_constant(value).is_some_and(is_number);
        if first == second || is_constant(first) && is_constant(second) {
            return 3;
        }
        let (first, second) = match (editor.defining_op(first), editor.defining_op(second)) {
            (Some(first), Some(second)) if editor.opcode(first) == editor.opcode(second) => {
                (first, second)
            }
            (None, None) => return 1,
            _ => return 0,
        };
        if editor.opcode(first) == Opcode::Load {
            let layout = self.packer.environment.layout();
            let [first, second] =
                [first, second].map(|op| Address::of(editor, editor.operands(op)[0], layout));
            return if second.distance_from(&first).is_some() { 4 } else { 1 };
        }
        if depth == 0 {
            return 2;
        }
        let pairs = editor.operands(first).iter().zip(editor.operands(second)).take(2);
        2 + pairs.map(|(&first, &second)| self.likeness(first, second, depth - 1)).sum::<u32>() / 2
    }

    /// Whether the load or store `access` can move down to `end`, together with `fellows`.
    fn can_sink(&mut self, access: Op, end: Op, fellows: &[Op]) -> bool {
        let editor = self.editor;
        let environment = self.packer.environment;
        let Some(location) = Location::of(editor, access, environment) else { return false };
        let is_store = editor.opcode(access) == Opcode::Store;
        let between =
            successors(Some(access), |&op| editor.next_op(op)).take_while(|&op| op != end);
        for (count, op) in between.skip(1).enumerate() {
            self.packer.spend();
            if fellows.contains(&op) {
                continue;
            }
            let is_seen = is_store
                && (effects(editor, op, environment)
                    .intersects(Effects::UNWIND | Effects::DIVERGE)
                    || self.aliases.may_read(editor, op, &location));
            if count > LONGEST_MOVE || is_seen || self.aliases.may_write(editor, op, &location) {
                return false;
            }
        }
        editor.as_access(access).is_some_and(|access| editor.type_of(access.address) == Type::PTR)
    }
}
