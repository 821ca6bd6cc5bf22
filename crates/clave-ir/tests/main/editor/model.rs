//! A naive picture of where everything stands, and the recounts that an editor must agree with.

use std::collections::{BTreeMap, BTreeSet};

use clave_ir::{
    Block, BlockPosition, Body, Definition, Editor, Op, Position, Region, Traits, User, Value,
};

/// The order of blocks and operations, in plain vectors.
#[derive(Clone, PartialEq, Eq, Debug, Default)]
pub struct Layout {
    pub ops: BTreeMap<Block, Vec<Op>>,
    pub blocks: BTreeMap<Region, Vec<Block>>,
}

impl Layout {
    pub fn of(body: &Body) -> Self {
        let mut layout = Self::default();
        for region in live_ops(body).into_iter().flat_map(|op| body.regions(op)) {
            layout.blocks.insert(region, body.blocks(region).collect());
            layout.ops.extend(body.blocks(region).map(|block| (block, body.ops(block).collect())));
        }
        layout
    }

    pub fn place(&mut self, op: Op, at: Position) {
        match at {
            Position::Before(other) => place_beside(&mut self.ops, op, other, 0),
            Position::After(other) => place_beside(&mut self.ops, op, other, 1),
            Position::Start(block) => {
                take(&mut self.ops, op).entry(block).or_default().insert(0, op)
            }
            Position::End(block) => take(&mut self.ops, op).entry(block).or_default().push(op),
            Position::Decorating(_) | Position::Detached => _ = take(&mut self.ops, op),
        }
    }

    pub fn place_block(&mut self, block: Block, at: BlockPosition) {
        self.ops.entry(block).or_default();
        match at {
            BlockPosition::Before(other) => place_beside(&mut self.blocks, block, other, 0),
            BlockPosition::After(other) => place_beside(&mut self.blocks, block, other, 1),
            BlockPosition::End(region) => {
                take(&mut self.blocks, block).entry(region).or_default().push(block)
            }
        }
    }

    pub fn erase(&mut self, body: &Body, op: Op) {
        take(&mut self.ops, op);
        for region in body.regions(op) {
            for block in self.blocks.remove(&region).unwrap_or_default() {
                self.erase_block(body, block);
            }
        }
    }

    pub fn erase_block(&mut self, body: &Body, block: Block) {
        take(&mut self.blocks, block);
        for op in self.ops.remove(&block).unwrap_or_default() {
            self.erase(body, op);
        }
    }

    fn nested(&self, body: &Body, op: Op) -> Vec<Op> {
        let blocks = body.regions(op).iter().flat_map(|region| &self.blocks[&region]);
        blocks
            .flat_map(|block| &self.ops[block])
            .flat_map(|&op| [vec![op], self.nested(body, op)].concat())
            .collect()
    }
}

fn take<K, T: PartialEq>(lists: &mut BTreeMap<K, Vec<T>>, item: T) -> &mut BTreeMap<K, Vec<T>> {
    for list in lists.values_mut() {
        list.retain(|other| *other != item);
    }
    lists
}

fn place_beside<K, T: Copy + PartialEq>(
    lists: &mut BTreeMap<K, Vec<T>>,
    item: T,
    neighbour: T,
    offset: usize,
) {
    if item != neighbour {
        for list in take(lists, item).values_mut() {
            if let Some(index) = list.iter().position(|&other| other == neighbour) {
                list.insert(index + offset, item);
            }
        }
    }
}

pub fn live_ops(body: &Body) -> Vec<Op> {
    (0..body.op_count() as u32).map(Op::from_u32).filter(|&op| !body.is_erased(op)).collect()
}

pub fn live_values(body: &Body) -> Vec<Value> {
    let live = |&value: &Value| match body.definition(value) {
        Definition::Result(op) => !body.is_erased(op),
        definition => definition != Definition::Removed,
    };
    (0..body.value_count() as u32).map(Value::from_u32).filter(live).collect()
}

fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.collect();
    items.sort();
    items
}

/// Compares the order of everything with `layout`, in both directions.
pub fn check_order(editor: &Editor, layout: &Layout) {
    assert_eq!(Layout::of(editor), *layout);
    assert_eq!(editor.all_ops().collect::<Vec<_>>(), layout.nested(editor, editor.root()));
    for (&block, ops) in &layout.ops {
        assert!(editor.ops_reversed(block).eq(ops.iter().rev().copied()));
        assert!(ops.iter().all(|&op| editor.block_of(op) == Some(block)));
        for (&argument, index) in editor.arguments(block).iter().zip(0..) {
            assert_eq!(editor.definition(argument), Definition::Argument(block, index));
        }
    }
    for (&region, blocks) in &layout.blocks {
        assert!(blocks.iter().all(|&block| editor.region_of(block) == Some(region)));
        assert!(blocks.iter().all(|&block| editor.is_entry(block) == (block == blocks[0])));
    }
    for host in live_ops(editor) {
        assert!(editor.decorations(host).all(|decoration| editor.host(decoration) == Some(host)));
        assert!(
            editor
                .decorations(host)
                .is_sorted_by_key(|op| !editor.opcode(op).is(Traits::POSITIONAL))
        );
    }
}

/// Compares every use list and list of predecessors with a recount.
pub fn check_uses(editor: &Editor) {
    let mut uses = Vec::new();
    let mut edges = Vec::new();
    let live = BTreeSet::from_iter(live_values(editor));
    for op in live_ops(editor) {
        for (index, slot) in editor.operand_uses(op).iter().enumerate() {
            assert_eq!(editor.user(slot), User::Operand(op, index));
            uses.push((editor.used_value(slot), editor.opcode(op).is(Traits::WEAK), slot));
        }
        for edge in editor.edges(op) {
            edges.push((editor.edge_target(edge), edge));
            for (index, slot) in editor.edge_uses(edge).iter().enumerate() {
                assert_eq!(
                    (editor.user(slot), editor.user_op(slot)),
                    (User::Argument(edge, index), op)
                );
                uses.push((editor.used_value(slot), false, slot));
            }
        }
    }
    assert!(uses.iter().all(|(value, ..)| live.contains(value)));
    let listed = (0..editor.value_count() as u32).map(Value::from_u32).flat_map(|value| {
        assert_eq!(editor.single_use(value).is_some(), editor.use_count(value) == 1);
        let weak = editor.weak_uses(value).map(move |slot| (value, true, slot));
        editor.uses(value).map(move |slot| (value, false, slot)).chain(weak)
    });
    assert_eq!(sorted(listed), sorted(uses.into_iter()));
    let blocks = (0..editor.block_count() as u32).map(Block::from_u32);
    let listed = blocks.flat_map(|block| editor.incoming(block).map(move |edge| (block, edge)));
    assert_eq!(sorted(listed), sorted(edges.into_iter()));
}
