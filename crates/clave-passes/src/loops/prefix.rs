//! Runs the first rounds of a loop in faster loops before it.
//!
//! A stage takes several rounds at a time, for as long as they are certain to pass all tests, and
//! so needs none of them. The loop itself stays as it is and takes over from the last stage, so it
//! alone leaves by an exit, unless the stages turn out to have done all rounds.

use clave_ir::{Block, BlockPosition, Constant, Editor, Op, Opcode, Operator, Predicate, Value};

use super::hints::mark_finished;
use super::{Emitter, SimpleLoop};
use crate::Environment;
use crate::rewrite::fold_constant_terminator;

/// The code before a loop, while stages are added to it.
pub(crate) struct Prefix<'a> {
    environment: &'a dyn Environment,
    /// The loop's new preheader, which takes the arguments of its header.
    rest: Block,
    /// The jump to `rest` after all that has been added so far.
    pub end: Op,
    /// How many rounds may be taken.
    rounds: Value,
    /// How many have been taken at `end`.
    done: Value,
    /// The block after the loop that takes its results, if `rounds` are all that there are.
    exit: Option<Block>,
}

/// A loop that takes several rounds at a time, while its body is added.
pub(crate) struct Stage {
    /// The jump into it, before which invariants go.
    pub entry: Op,
    /// Its first block, whose first argument is `round`.
    pub header: Block,
    /// The jump back to `header`. Other blocks may come between the two.
    pub latch: Op,
    /// The jump that follows it, before which results are computed.
    pub after: Op,
    /// The first of the rounds that are being taken.
    pub round: Value,
    /// How many rounds have been taken before it.
    pub first: Value,
    /// How many have been taken after it.
    pub limit: Value,
    /// What the header of the original loop would get before it.
    pub state: Vec<Value>,
    stride: u64,
    next: Block,
}

impl<'a> Prefix<'a> {
    /// Makes room before `subject`. `rounds` must be computed in its preheader.
    pub fn new(
        editor: &mut Editor,
        subject: &SimpleLoop<'_>,
        rounds: Value,
        environment: &'a dyn Environment,
    ) -> Self {
        let jump = subject.preheader_end(editor);
        let preheader = editor.edge_source_block(subject.entry);
        let state = editor.edge_arguments(subject.entry).to_vec();
        let rest = editor.split_block(jump);
        let arguments = add_arguments_like(editor, rest, &state);
        editor.set_edge_arguments(subject.entry, &arguments);
        let end = editor.jump(preheader, rest, &state);
        editor.locate_like(end, jump);
        mark_finished(editor, subject.latch);
        let done = editor.integer(editor.type_of(rounds), 0);
        Self { environment, rest, end, rounds, done, exit: None }
    }

    /// Lets a stage skip `subject` when it has taken all rounds. It must then give these `results`,
    /// which are all that the loop has.
    pub fn allow_skipping(
        &mut self,
        editor: &mut Editor,
        subject: &SimpleLoop<'_>,
        results: &[Value],
    ) {
        let edge = subject.only_exit(editor).expect("the loop leaves at its latch");
        subject.forget_unused_results(editor);
        let exit = editor.split_edge(edge);
        let arguments = add_arguments_like(editor, exit, results);
        for (&result, argument) in results.iter().zip(arguments) {
            subject.replace_result(editor, result, argument);
        }
        editor.set_edge_arguments(edge, results);
        self.exit = Some(exit);
    }

    /// Goes straight on to the loop unless `condition` holds.
    pub fn require(&mut self, editor: &mut Editor, condition: Value) {
        let state = self.state(editor);
        let (block, jump) = self.add_block(editor, &state);
        self.branch(editor, self.end, condition, [(block, &[]), (self.rest, &state)]);
        self.end = jump;
    }

    /// Adds a stage with an empty body. Its `stride` is a power of two, and no greater than that of
    /// an earlier one.
    pub fn open_stage(&mut self, editor: &mut Editor, stride: u64) -> Stage {
        let state = self.state(editor);
        let first = self.done;
        let mut emitter = Emitter::before(editor, self.environment, self.end);
        let limit = emitter.with_constant(Opcode::And, self.rounds, -(stride as i64));
        let has_work = emitter.compare(limit, Predicate::Ne, first);

        let (preheader, entry) = self.add_block(editor, &state);
        let (header, latch) = self.add_block(editor, &state);
        let (_, after) = self.add_block(editor, &state);
        let (next, end) = self.add_block(editor, &state);
        let round = editor.add_bare_argument(header, editor.type_of(limit));
        let skipped = [&state[..], &[first]].concat();
        let mut passed = add_arguments_like(editor, next, &skipped);
        self.done = passed.pop().expect("the last argument counts the rounds");
        editor.set_successors(end, &[(self.rest, &passed)]);
        self.branch(editor, self.end, has_work, [(preheader, &[]), (next, &skipped)]);
        self.end = end;
        Stage { entry, header, latch, after, round, first, limit, state, stride, next }
    }

    /// Completes `stage`, whose body has been added.
    pub fn close_stage(&mut self, editor: &mut Editor, stage: &Stage, values: &StageValues) {
        let starts = [&[stage.first], &values.starts[..]].concat();
        editor.set_successors(stage.entry, &[(stage.header, &starts)]);

        let number = |value| editor.as_int(value)?.to_u64();
        let is_single = number(stage.first) == Some(0) && number(stage.limit) == Some(stage.stride);
        let mut emitter = Emitter::before(editor, self.environment, stage.latch);
        let next_round = emitter.with_constant(Opcode::Add, stage.round, stage.stride as i64);
        let goes_on = if is_single {
            emitter.editor.constant(Constant::bool(false))
        } else {
            emitter.compare(next_round, Predicate::Ne, stage.limit)
        };
        let nexts = [&[next_round], &values.nexts[..]].concat();
        let after = editor.block_of(stage.after).expect("the jump stands in a block");
        self.branch(editor, stage.latch, goes_on, [(stage.header, &nexts), (after, &[])]);
        if !is_single {
            mark_finished(editor, stage.latch);
        }

        let state = [&values.state[..], &[stage.limit]].concat();
        let Some(exit) = self.exit else {
            editor.set_successors(stage.after, &[(stage.next, &state)]);
            return;
        };
        let mut emitter = Emitter::before(editor, self.environment, stage.after);
        let is_done = emitter.compare(stage.limit, Predicate::Eq, self.rounds);
        self.branch(editor, stage.after, is_done, [(exit, &values.results), (stage.next, &state)]);
    }

    fn state(&self, editor: &Editor) -> Vec<Value> {
        editor.edge_arguments(editor.edges(self.end).get(0)).to_vec()
    }

    /// A new block, with a jump to the loop for the time being.
    fn add_block(&self, editor: &mut Editor, state: &[Value]) -> (Block, Op) {
        let block = editor.create_block(BlockPosition::Before(self.rest));
        let jump = editor.jump(block, self.rest, state);
        editor.locate_like(jump, self.end);
        (block, jump)
    }

    fn branch(
        &self,
        editor: &mut Editor,
        jump: Op,
        condition: Value,
        ways: [(Block, &[Value]); 2],
    ) {
        make_branch(editor, jump, condition, ways);
        fold_constant_terminator(editor, jump, self.environment);
    }
}

/// What the body of a [`Stage`] hands on.
#[derive(Default)]
pub(crate) struct StageValues {
    /// For each argument that has been added to the stage's header, its first value.
    pub starts: Vec<Value>,
    /// For each of those, its next value.
    pub nexts: Vec<Value>,
    /// What the original loop's header gets after the stage.
    pub state: Vec<Value>,
    /// The original loop's results, if it may be skipped.
    pub results: Vec<Value>,
}

/// Turns `jump` into a branch on `condition`.
pub(super) fn make_branch(
    editor: &mut Editor,
    jump: Op,
    condition: Value,
    ways: [(Block, &[Value]); 2],
) {
    let spelling = editor.operator(jump).spelling;
    editor.set_operator(jump, Operator { spelling, ..Opcode::Branch.into() });
    editor.set_operands(jump, &[condition]);
    editor.set_successors(jump, &ways);
}

fn add_arguments_like(editor: &mut Editor, block: Block, models: &[Value]) -> Vec<Value> {
    models.iter().map(|&model| editor.add_bare_argument(block, editor.type_of(model))).collect()
}
