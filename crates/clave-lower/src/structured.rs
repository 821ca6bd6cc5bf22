//! Turns structured control flow into blocks and branches.
//!
//! Outer operations go first, so each block moves once, and a block is split from its end, so each
//! operation moves once. An operation stays if the region that it stands in may need to be a single
//! block.

use clave_ir::{
    Block, BlockPosition, Editor, Flags, Op, Opcode, Operator, Position, Predicate, Region, Traits,
    Type, Value,
};
use smallvec::SmallVec;

type Values = SmallVec<[Value; 8]>;

pub(crate) fn flatten(editor: &mut Editor) {
    let mut pending: Vec<Block> = editor.child_blocks(editor.root()).collect();
    while let Some(block) = pending.pop() {
        let takes_blocks = may_be_split(editor, block);
        let nesting: SmallVec<[Op; 8]> =
            editor.ops_reversed(block).filter(|&op| !editor.regions(op).is_empty()).collect();
        for op in nesting {
            // In a region of an unknown operation, even the last one may be no terminator.
            if takes_blocks
                && let Some(flatten) = flattener(editor.opcode(op))
                && let Some(next) = editor.next_op(op)
            {
                let exit = editor.split_block(next);
                flatten(&mut Site { editor, op, head: block, exit });
                let following = |&block: &Block| editor.next_block(block);
                let later = std::iter::successors(following(&block), following);
                pending.extend(later.take_while(|&block| block != exit));
                editor.discard(op);
            } else {
                pending.extend(editor.child_blocks(op));
            }
        }
    }
}

/// Whether the region of `block` is known to allow several blocks.
fn may_be_split(editor: &Editor, block: Block) -> bool {
    let Some(region) = editor.region_of(block) else { return false };
    let owner = editor.opcode(editor.region_parent(region));
    owner.is(Traits::FUNCTION)
        || owner == Opcode::ExecuteRegion
        || !editor.is_entry(block)
        || editor.next_block(block).is_some()
}

fn flattener(opcode: Opcode) -> Option<fn(&mut Site<'_>)> {
    Some(match opcode {
        Opcode::If => |site| site.flatten_if(),
        Opcode::For => |site| site.flatten_for(),
        Opcode::While => |site| site.flatten_while(),
        Opcode::IndexSwitch => |site| site.flatten_switch(),
        Opcode::ExecuteRegion => |site| site.flatten_region(),
        _ => return None,
    })
}

/// A structured operation that is last in `head`. What followed it is in `exit`.
struct Site<'a> {
    editor: &'a mut Editor,
    op: Op,
    head: Block,
    exit: Block,
}

impl Site<'_> {
    fn flatten_if(&mut self) {
        let condition = self.editor.operands(self.op)[0];
        let [chosen, other] = [0, 1].map(|index| self.inline_arm(index));
        self.terminate(self.head, Opcode::Branch, &[condition], &[(chosen, &[]), (other, &[])]);
        self.merge_results();
    }

    fn flatten_region(&mut self) {
        let entry = self.inline_arm(0);
        self.terminate(self.head, Opcode::Jump, &[], &[(entry, &[])]);
        self.merge_results();
    }

    fn flatten_switch(&mut self) {
        let written = Values::from(self.editor.operands(self.op));
        let mut operands =
            vec![self.compute(self.head, Opcode::IndexCast, &written[..1], Type::I64)];
        for &case in &written[1..] {
            let number = self
                .editor
                .as_int(case)
                .and_then(|case| case.to_i64())
                .expect("a case is a constant index");
            operands.push(self.editor.integer(Type::I64, number));
        }
        let arms: Vec<(Block, &[Value])> =
            (0..written.len()).map(|index| (self.inline_arm(index), &[][..])).collect();
        self.terminate(self.head, Opcode::Switch, &operands, &arms);
        self.merge_results();
    }

    /// The loop's block keeps its arguments and becomes the header, and its operations move to a
    /// block after it.
    fn flatten_for(&mut self) {
        let operands = Values::from(self.editor.operands(self.op));
        let lower = operands[0];
        let upper = operands[1];
        let step = operands[2];
        let (header, end) = self.inline_single(0);
        let body = self.editor.create_block(BlockPosition::After(header));
        self.editor
            .move_tail(self.editor.first_op(header).expect("the block has a terminator"), body);
        let arguments = Values::from(self.editor.arguments(header));
        let is_unsigned = self.editor.operator(self.op).flags.contains(Flags::UNSIGNED);
        let comparison =
            Operator::compare(if is_unsigned { Predicate::Ult } else { Predicate::Slt });

        self.terminate(
            self.head,
            Opcode::Jump,
            &[],
            &[(header, &[&[lower], &operands[3..]].concat())],
        );
        let goes_on = self.compute(header, comparison, &[arguments[0], upper], Type::I1);
        self.terminate(header, Opcode::Branch, &[goes_on], &[(body, &[]), (self.exit, &[])]);
        let next = self.editor.compute(
            Position::Before(end),
            Opcode::Add,
            &[arguments[0], step],
            self.editor.type_of(step),
        );
        let carried = [&[next], self.editor.operands(end)].concat();
        self.close_loop(end, header, &carried);
        self.replace_results(&arguments[1..]);
    }

    fn flatten_while(&mut self) {
        let [(before, test), (after, end)] = [0, 1].map(|index| self.inline_single(index));
        let initial = Values::from(self.editor.operands(self.op));
        let tested = Values::from(self.editor.operands(test));
        self.terminate(self.head, Opcode::Jump, &[], &[(before, &initial)]);
        self.rewrite(
            test,
            Opcode::Branch.into(),
            &tested[..1],
            &[(after, &tested[1..]), (self.exit, &[])],
        );
        self.close_loop(end, before, &Values::from(self.editor.operands(end)));
        self.replace_results(&tested[1..]);
    }

    /// Turns `end` into the jump back to `header`, which is where LLVM looks for hints about the
    /// loop.
    fn close_loop(&mut self, end: Op, header: Block, carried: &[Value]) {
        let hints = self.editor.operator(self.op).attributes.filter(|key, value| {
            let is_hint = key == clave_ir::key::LOOP
                || key.bytes() == b"loop_annotation"
                || key.bytes().starts_with(b"llvm.");
            is_hint && !value.is_opaque()
        });
        self.rewrite(
            end,
            Operator { attributes: hints, ..Operator::new(Opcode::Jump) },
            &[],
            &[(header, carried)],
        );
    }

    /// Moves the blocks of a region before the exit.
    fn inline(&mut self, region: Region) -> SmallVec<[Block; 2]> {
        let blocks: SmallVec<[Block; 2]> = self.editor.blocks(region).collect();
        for &block in &blocks {
            self.editor.place_block(block, BlockPosition::Before(self.exit));
        }
        blocks
    }

    /// Inlines a region of one block, and gives that block and its terminator.
    fn inline_single(&mut self, index: usize) -> (Block, Op) {
        let block = self.inline(self.editor.regions(self.op).get(index))[0];
        (block, self.editor.terminator(block).expect("the block has a terminator"))
    }

    /// Inlines a region that yields to the exit, and gives where it starts.
    fn inline_arm(&mut self, index: usize) -> Block {
        let blocks = self.inline(self.editor.regions(self.op).get(index));
        for &block in &blocks {
            if let Some(end) = self.editor.terminator(block)
                && self.editor.opcode(end) == Opcode::Yield
            {
                let yielded = Values::from(self.editor.operands(end));
                self.rewrite(end, Opcode::Jump.into(), &[], &[(self.exit, &yielded)]);
            }
        }
        blocks.first().copied().unwrap_or(self.exit)
    }

    /// Makes the results arguments of the exit.
    fn merge_results(&mut self) {
        for result in self.editor.results(self.op) {
            let merged = self.editor.add_bare_argument(self.exit, self.editor.type_of(result));
            self.editor.name_like(merged, result);
            self.editor.replace_all_uses(result, merged);
        }
    }

    fn replace_results(&mut self, values: &[Value]) {
        for (result, &value) in self.editor.results(self.op).iter().zip(values) {
            self.editor.replace_all_uses(result, value);
        }
    }

    fn compute(
        &mut self,
        block: Block,
        operator: impl Into<Operator>,
        operands: &[Value],
        ty: Type,
    ) -> Value {
        let op = self.editor.create_like(self.op, Position::End(block), operator, operands, &[ty]);
        self.editor.result(op)
    }

    fn terminate(
        &mut self,
        block: Block,
        opcode: Opcode,
        operands: &[Value],
        successors: &[(Block, &[Value])],
    ) {
        let terminator =
            self.editor.create_like(self.op, Position::End(block), opcode, operands, &[]);
        self.editor.set_successors(terminator, successors);
    }

    fn rewrite(
        &mut self,
        terminator: Op,
        operator: Operator,
        operands: &[Value],
        successors: &[(Block, &[Value])],
    ) {
        self.editor.set_operator(terminator, operator);
        self.editor.set_operands(terminator, operands);
        self.editor.set_successors(terminator, successors);
    }
}
