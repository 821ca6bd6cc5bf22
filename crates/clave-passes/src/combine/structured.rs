//! Structured control flow that has nothing to choose, repeat or hand on.

use clave_ir::{
    Block, BlockPosition, Body, Editor, Flags, Op, Opcode, Position, Predicate, Region, Type, Value,
};
use smallvec::SmallVec;

use super::driver::Combiner;
use crate::analysis::{Bits, chosen_way, only_op};

type Values = SmallVec<[Value; 8]>;

/// The operands of a `For` before its initial values.
const BOUNDS: usize = 3;

impl Combiner<'_> {
    /// Simplifies an operation of MLIR's `scf`.
    pub(super) fn simplify_structured(&mut self, op: Op) -> Option<()> {
        match self.editor.opcode(op) {
            Opcode::If | Opcode::IndexSwitch => self
                .take_constant_way(op)
                .or_else(|| self.forward_yields(op))
                .or_else(|| self.drop_unused_results(op)),
            Opcode::For => self
                .unroll_short_loop(op)
                .or_else(|| self.forward_invariants(op))
                .or_else(|| self.drop_unused_results(op)),
            Opcode::While => self.skip_while(op),
            Opcode::ExecuteRegion => self.inline(op, self.editor.regions(op).get(0), &[]),
            _ => None,
        }
    }

    fn take_constant_way(&mut self, op: Op) -> Option<()> {
        let way =
            chosen_way(self.editor, op, self.editor.as_constant(self.editor.operands(op)[0])?)?;
        match self
            .editor
            .regions(op)
            .iter()
            .nth(way)
            .filter(|&region| self.editor.first_block(region).is_some())
        {
            Some(region) => self.inline(op, region, &[]),
            None => self.replace(op, &[]),
        }
    }

    /// Uses a value from outside directly where all ways yield it, or a select where the ways of an
    /// `If` differ.
    fn forward_yields(&mut self, op: Op) -> Option<()> {
        let yields = self.yields(op)?;
        let mut changed = None;
        for (index, result) in self.editor.results(op).iter().enumerate() {
            let values: Values =
                yields.iter().map(|&terminator| self.editor.operands(terminator)[index]).collect();
            if !self.editor.is_used(result)
                || self.editor.type_of(result).is_linear()
                || values.iter().any(|&value| is_defined_directly_in(self.editor, value, op))
            {
                continue;
            }
            let ty = self.editor.type_of(result);
            let value = match values[..] {
                [first, ref rest @ ..] if rest.iter().all(|&other| other == first) => first,
                [if_true, if_false]
                    if self.editor.opcode(op) == Opcode::If
                        && (ty.is_int() || ty.float_kind().is_some()) =>
                {
                    let operands = [self.editor.operands(op)[0], if_true, if_false];
                    self.editor.compute(Position::Before(op), Opcode::Select, &operands, ty)
                }
                _ => continue,
            };
            self.substitute(result, value);
            changed = Some(());
        }
        changed.or_else(|| self.drop_empty_else(op))
    }

    fn drop_empty_else(&mut self, op: Op) -> Option<()> {
        if self.editor.opcode(op) != Opcode::If || !self.editor.results(op).is_empty() {
            return None;
        }
        let block = self.editor.first_block(self.editor.regions(op).iter().nth(1)?)?;
        only_op(self.editor, block).map(|_| self.editor.discard_block(block))
    }

    /// Replaces a `For` that runs at most once with its body or its initial values.
    fn unroll_short_loop(&mut self, op: Op) -> Option<()> {
        let operands: Values = self.editor.operands(op).into();
        let (&[lower, upper, step], initial) = operands.split_first_chunk::<BOUNDS>()?;
        if lower == upper {
            return self.replace(op, initial);
        }
        let unsigned = self.editor.operator(op).flags.contains(Flags::UNSIGNED);
        let start = Bits::of(self.editor, lower)?;
        let end = Bits::of(self.editor, upper)?;
        if start.is(if unsigned { Predicate::Uge } else { Predicate::Sge }, end) {
            return self.replace(op, initial);
        }
        Bits::of(self.editor, step).filter(|&step| !step.is_negative() && end - start <= step)?;
        let arguments: Values = std::iter::once(lower).chain(initial.iter().copied()).collect();
        self.inline(op, self.editor.regions(op).get(0), &arguments)
    }

    /// Uses the initial value for a carried one that a `For` never changes.
    fn forward_invariants(&mut self, op: Op) -> Option<()> {
        let terminator = *self.yields(op)?.first()?;
        let block = self.editor.block_of(terminator)?;
        let mut changed = None;
        for (index, result) in self.editor.results(op).iter().enumerate() {
            let initial = self.editor.operands(op)[BOUNDS + index];
            let carried = self.editor.arguments(block)[1 + index];
            let is_invariant =
                [initial, carried].contains(&self.editor.operands(terminator)[index]);
            // The loop would go on taking a linear value that its users now take as well.
            if is_invariant
                && !self.editor.type_of(result).is_linear()
                && (self.editor.is_used(carried) || self.editor.is_used(result))
            {
                self.substitute(carried, initial);
                self.substitute(result, initial);
                changed = Some(());
            }
        }
        changed
    }

    /// Replaces a `While` whose condition is always false with its first region.
    fn skip_while(&mut self, op: Op) -> Option<()> {
        let region = self.editor.regions(op).get(0);
        let condition = self.editor.terminator(only_block(self.editor, region)?)?;
        self.editor
            .as_int(*self.editor.operands(condition).first()?)
            .filter(|holds| holds.is_zero())?;
        self.inline(op, region, &Values::from(self.editor.operands(op)))
    }

    /// Rebuilds `op` without the results that nothing uses, unless a loop needs them for the next
    /// iteration.
    fn drop_unused_results(&mut self, op: Op) -> Option<()> {
        let yields = self.yields(op)?;
        let results = self.editor.results(op);
        let body = match yields.first() {
            Some(&last) if self.editor.opcode(op) == Opcode::For => self.editor.block_of(last),
            _ => None,
        };
        let is_carried = |index: usize| {
            body.is_some_and(|body| self.editor.is_used(self.editor.arguments(body)[1 + index]))
        };
        let is_kept = |(index, result)| self.editor.is_used(result) || is_carried(index);
        let kept: SmallVec<[bool; 8]> = results.iter().enumerate().map(is_kept).collect();
        if !kept.contains(&false) {
            return None;
        }
        let retain = |values: &[Value]| -> Values {
            let fixed = values.len() - kept.len();
            values
                .iter()
                .enumerate()
                .filter(|&(index, _)| index < fixed || kept[index - fixed])
                .map(|it| *it.1)
                .collect()
        };
        for terminator in yields {
            self.set_operands(terminator, &retain(self.editor.operands(terminator)));
        }
        let mut operands: Values = self.editor.operands(op).into();
        if let Some(body) = body {
            let arguments = retain(self.editor.arguments(body));
            self.editor.retain_arguments(body, |_, argument| arguments.contains(&argument));
            operands = retain(&operands);
        }
        let results = retain(&results.iter().collect::<Values>());
        let rebuilt = rebuild(self.editor, op, &operands, &results);
        for (old, new) in results.into_iter().zip(self.editor.results(rebuilt)) {
            self.editor.name_like(new, old);
            self.editor.replace_all_uses(old, new);
        }
        self.erase(op);
        Some(())
    }

    /// Puts the one block of `region` in the place of `op`, whose results become what it hands on.
    fn inline(&mut self, op: Op, region: Region, arguments: &[Value]) -> Option<()> {
        let block = only_block(self.editor, region)?;
        let hands_on =
            |&last: &Op| matches!(self.editor.opcode(last), Opcode::Yield | Opcode::Condition);
        let terminator = self.editor.terminator(block).filter(hands_on)?;
        for (index, &value) in arguments.iter().enumerate() {
            self.substitute(self.editor.arguments(block)[index], value);
        }
        let mut next = op;
        while let Some(last) = self.editor.previous_op(terminator) {
            self.editor.move_with_decorations(last, Position::Before(next));
            self.enqueue(last);
            next = last;
        }
        let handed = self.editor.operands(terminator);
        self.replace(op, &Values::from(&handed[handed.len() - self.editor.results(op).len()..]))
    }

    fn replace(&mut self, op: Op, values: &[Value]) -> Option<()> {
        for (result, &value) in self.editor.results(op).iter().zip(values) {
            self.substitute(result, value);
        }
        self.erase(op);
        Some(())
    }

    /// The `Yield` of each region of `op` that is not empty, if each is one block that ends in one.
    fn yields(&self, op: Op) -> Option<SmallVec<[Op; 4]>> {
        let filled = self
            .editor
            .regions(op)
            .iter()
            .filter(|&region| self.editor.first_block(region).is_some());
        let last = |region| self.editor.terminator(only_block(self.editor, region)?);
        filled
            .map(|region| last(region).filter(|&last| self.editor.opcode(last) == Opcode::Yield))
            .collect()
    }
}

/// Whether the first region of `op` is one block that yields.
pub(super) fn is_straight(body: &Body, op: Op) -> bool {
    let last = only_block(body, body.regions(op).get(0)).and_then(|block| body.terminator(block));
    last.is_some_and(|last| body.opcode(last) == Opcode::Yield)
}

fn only_block(body: &Body, region: Region) -> Option<Block> {
    body.first_block(region).filter(|&block| body.next_block(block).is_none())
}

fn is_defined_directly_in(body: &Body, value: Value, op: Op) -> bool {
    let region = body.defining_block(value).and_then(|block| body.region_of(block));
    region.is_some_and(|region| body.region_parent(region) == op)
}

/// An operation like `op` that takes over its regions, with other operands and only these of its
/// results.
fn rebuild(editor: &mut Editor, op: Op, operands: &[Value], results: &[Value]) -> Op {
    let types: SmallVec<[Type; 8]> = results.iter().map(|&result| editor.type_of(result)).collect();
    let rebuilt =
        editor.create_like(op, Position::Before(op), *editor.operator(op), operands, &types);
    let old_regions = editor.regions(op);
    for (old, new) in old_regions.iter().zip(editor.add_regions(rebuilt, old_regions.len())) {
        while let Some(block) = editor.first_block(old) {
            editor.place_block(block, BlockPosition::End(new));
        }
    }
    rebuilt
}
