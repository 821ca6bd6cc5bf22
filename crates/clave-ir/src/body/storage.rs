//! The raw changes to a body, on which the builder and the editor stand. They know nothing of use
//! lists.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::*;
use crate::Traits;

impl Body {
    #[inline]
    pub(crate) fn push_op(
        &mut self,
        operator: Operator,
        operands: &[Value],
        result_types: &[Type],
    ) -> Op {
        let results = self.push_results(self.ops.next_key(), result_types);
        let operands = self.push_operands(operands);
        self.ops.push(OpData {
            operator,
            operands,
            results,
            parent: Parent::Detached,
            previous: None.into(),
            next: None.into(),
            children: None.into(),
            decorations: None.into(),
        })
    }

    #[inline]
    pub(crate) fn push_results(&mut self, op: Op, types: &[Type]) -> Run<Value> {
        let results = Run::new(self.values.len(), types.len());
        for &ty in types {
            self.values.push(ValueData { ty, definition: Definition::Result(op) });
        }
        results
    }

    #[inline]
    pub(crate) fn push_operands(&mut self, values: &[Value]) -> Run<Use> {
        let run = Run::new(self.operands.len(), values.len());
        self.operands.extend_from_slice(values);
        run
    }

    pub(crate) fn children_mut(&mut self, op: Op) -> &mut ChildrenData {
        let empty = ChildrenData { edges: Run::EMPTY, regions: Run::EMPTY };
        let children = self.ops[op].children.expand().unwrap_or_else(|| self.children.push(empty));
        self.ops[op].children = children.into();
        &mut self.children[children]
    }

    /// Gives `op` new edges without arguments, in place of any that it had.
    pub(crate) fn push_edges(
        &mut self,
        op: Op,
        targets: impl IntoIterator<Item = Block>,
    ) -> Run<Edge> {
        let start = self.edges.len();
        for target in targets {
            self.edges.push(EdgeData { source: op, target, arguments: Run::EMPTY });
        }
        let edges = Run::new(start, self.edges.len() - start);
        self.children_mut(op).edges = edges;
        edges
    }

    pub(crate) fn push_regions(&mut self, op: Op, count: usize) -> Run<Region> {
        assert!(self.regions(op).is_empty(), "an operation gets its regions once");
        let regions = Run::new(self.regions.len(), count);
        for _ in 0..count {
            self.regions.push(RegionData { parent: op, first: None.into(), last: None.into() });
        }
        self.children_mut(op).regions = regions;
        regions
    }

    pub(crate) fn push_block(&mut self) -> Block {
        self.blocks.push(BlockData {
            region: None.into(),
            previous: None.into(),
            next: None.into(),
            ops: OpList::default(),
            arguments: Run::EMPTY,
            label: None,
            waiting: None.into(),
        })
    }

    pub(crate) fn push_argument(&mut self, block: Block, ty: Type) -> Value {
        let old = self.blocks[block].arguments;
        let value =
            self.values.push(ValueData { ty, definition: Definition::Argument(block, old.length) });
        self.blocks[block].arguments = grow(&mut self.arguments, old, value);
        value
    }

    pub(crate) fn set_argument_details(&mut self, argument: Value, details: (Flags, Attributes)) {
        if details == Default::default() {
            self.argument_details.remove(&argument);
        } else {
            self.argument_details.insert(argument, details);
        }
    }

    /// Attaches the detached `decoration` to `host`. Positional decorations stay ahead of the
    /// others.
    pub(crate) fn attach(&mut self, decoration: Op, host: Op) {
        let empty = AttachmentData { host: host.into(), ops: OpList::default(), length: 0 };
        let attachment =
            self.ops[host].decorations.expand().unwrap_or_else(|| self.attachments.push(empty));
        self.ops[host].decorations = attachment.into();
        let positional = |op: Op| self.opcode(op).is(Traits::POSITIONAL);
        let backwards =
            std::iter::successors(self.attachments[attachment].ops.last.expand(), |&op| {
                self.previous_op(op)
            });
        let next = backwards.take_while(|&op| positional(decoration) && !positional(op)).last();
        self.link_op(decoration, Parent::Attachment(attachment), next);
    }

    #[inline]
    fn list_mut(&mut self, parent: Parent, growth: i32) -> &mut OpList {
        match parent {
            Parent::Block(block) => &mut self.blocks[block].ops,
            Parent::Attachment(attachment) => {
                let data = &mut self.attachments[attachment];
                data.length = data.length.wrapping_add_signed(growth);
                &mut data.ops
            }
            Parent::Detached | Parent::Erased => panic!("the operation stands nowhere"),
        }
    }

    /// Puts the detached `op` into the list of `parent`, before `next` or at the end.
    #[inline]
    pub(crate) fn link_op(&mut self, op: Op, parent: Parent, next: Option<Op>) {
        let last = self.list_mut(parent, 1).last;
        let previous = next.map_or(last, |next| self.ops[next].previous);
        let data = &mut self.ops[op];
        data.parent = parent;
        data.previous = previous;
        data.next = next.into();
        self.join_ops(parent, previous.expand(), Some(op));
        self.join_ops(parent, Some(op), next);
    }

    #[inline]
    pub(crate) fn unlink_op(&mut self, op: Op) {
        let OpData { parent, previous, next, .. } = self.ops[op];
        if let Parent::Block(_) | Parent::Attachment(_) = parent {
            self.list_mut(parent, -1);
            self.join_ops(parent, previous.expand(), next.expand());
            let data = &mut self.ops[op];
            data.parent = Parent::Detached;
            data.previous = None.into();
            data.next = None.into();
        }
    }

    #[inline]
    fn join_ops(&mut self, parent: Parent, previous: Option<Op>, next: Option<Op>) {
        match previous {
            Some(previous) => self.ops[previous].next = next.into(),
            None => self.list_mut(parent, 0).first = next.into(),
        }
        match next {
            Some(next) => self.ops[next].previous = previous.into(),
            None => self.list_mut(parent, 0).last = previous.into(),
        }
    }

    /// Puts the detached `block` into `region`, before `next` or at the end.
    pub(crate) fn link_block(&mut self, block: Block, region: Region, next: Option<Block>) {
        let previous = next.map_or(self.regions[region].last, |next| self.blocks[next].previous);
        self.blocks[block].region = region.into();
        self.join_blocks(region, previous.expand(), Some(block));
        self.join_blocks(region, Some(block), next);
    }

    pub(crate) fn unlink_block(&mut self, block: Block) {
        let data = &mut self.blocks[block];
        let previous = data.previous.take();
        let next = data.next.take();
        if let Some(region) = data.region.take() {
            self.join_blocks(region, previous, next);
        }
    }

    fn join_blocks(&mut self, region: Region, previous: Option<Block>, next: Option<Block>) {
        match previous {
            Some(previous) => self.blocks[previous].next = next.into(),
            None => self.regions[region].first = next.into(),
        }
        match next {
            Some(next) => self.blocks[next].previous = previous.into(),
            None => self.regions[region].last = previous.into(),
        }
    }
}

/// Appends `value` to a list in `pool`. A list that cannot grow in place moves to the end with as
/// much room again, so that appending takes constant time on average.
pub(crate) fn grow(pool: &mut Vec<Value>, list: Run<Use>, value: Value) -> Run<Use> {
    let old = list.range();
    let length = list.len();
    let start = match pool.get(old.end) {
        Some(&Value::VACANT) if length > 0 => old.start,
        None if length > 0 => {
            pool.push(value);
            old.start
        }
        _ => {
            let start = pool.len();
            pool.extend_from_within(old.clone());
            pool[old].fill(Value::VACANT);
            pool.resize(start + 2 * length + 1, Value::VACANT);
            start
        }
    };
    pool[start + length] = value;
    Run::new(start, length + 1)
}

/// Finds the value that a body already has for a constant.
#[derive(Default)]
pub(crate) struct ConstantIndex(HashTable<Value>);

impl ConstantIndex {
    pub(crate) fn of(body: &Body) -> Self {
        let mut table = HashTable::with_capacity(body.constants.len());
        for value in body.values.keys().filter(|&value| body.as_constant(value).is_some()) {
            table.insert_unique(hash_of(body, value), value, |&value| hash_of(body, value));
        }
        Self(table)
    }

    #[inline]
    pub(crate) fn value(&mut self, body: &mut Body, constant: Constant) -> Value {
        let hash = FxBuildHasher.hash_one(&constant);
        if let Some(&value) = self.0.find(hash, |&value| body.as_constant(value) == Some(&constant))
        {
            return value;
        }
        let value = body.push_constant(constant);
        self.0.insert_unique(hash, value, |&value| hash_of(body, value));
        value
    }
}

fn hash_of(body: &Body, value: Value) -> u64 {
    body.as_constant(value).map_or(0, |constant| FxBuildHasher.hash_one(constant))
}

impl Body {
    pub(crate) fn push_constant(&mut self, constant: Constant) -> Value {
        let data = ValueData {
            ty: constant.ty,
            definition: Definition::Constant(self.constants.len() as u32),
        };
        self.constants.push(constant);
        self.values.push(data)
    }

    pub(crate) fn reserve(&mut self, ops: usize) {
        self.ops.reserve_exact(ops);
        self.values.reserve_exact(ops);
        self.operands.reserve_exact(2 * ops);
        // Compilers write a branch every four to eight operations.
        self.blocks.reserve_exact(ops / 4);
        self.children.reserve_exact(ops / 4);
        self.edges.reserve_exact(ops / 3);
    }
}
