//! Finds the blocks that can run and the values that are constant in them.

use clave_ir::{Block, Edge, Editor, Effects, Op, Opcode, Traits, User, Value};
use fixedbitset::FixedBitSet;
use smallvec::SmallVec;

use crate::Environment;
use crate::analysis::{Channel, chosen_way, common_value, evaluate, has_opaque_edges};

/// What is believed of a value. It only ever moves down this list, and from `poison` over `undef`
/// to other constants.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    /// Nothing that can run has defined it.
    Unknown,
    Constant(Value),
    Varying,
}

/// The state of each result and argument, and the blocks that can run.
pub(super) fn solve(
    editor: &mut Editor,
    environment: &dyn Environment,
) -> (Vec<State>, Vec<Block>) {
    let mut solver = Solver {
        environment,
        states: vec![State::Unknown; editor.value_count()],
        watched: FixedBitSet::with_capacity(editor.value_count()),
        reached: FixedBitSet::with_capacity(editor.block_count()),
        visited: FixedBitSet::with_capacity(editor.block_count()),
        taken: FixedBitSet::with_capacity(editor.edge_count()),
        blocks: Vec::with_capacity(editor.block_count()),
        changed: Vec::new(),
        editor,
    };
    solver.enter_regions(solver.editor.root());
    let mut done = 0;
    while let Some(&block) = solver.blocks.get(done) {
        solver.visit_block(block);
        solver.propagate();
        done += 1;
    }
    (solver.states, solver.blocks)
}

struct Solver<'a> {
    editor: &'a mut Editor,
    environment: &'a dyn Environment,
    states: Vec<State>,
    /// The values that were read while they could still change. No other value's uses are ever
    /// walked.
    watched: FixedBitSet,
    reached: FixedBitSet,
    visited: FixedBitSet,
    taken: FixedBitSet,
    /// The reached blocks, in the order in which they are visited.
    blocks: Vec<Block>,
    changed: Vec<Value>,
}

impl Solver<'_> {
    fn visit_block(&mut self, block: Block) {
        self.visited.insert(block.as_u32() as usize);
        let mut cursor = self.editor.first_op(block);
        while let Some(op) = cursor {
            cursor = self.editor.next_op(op);
            self.visit(op);
        }
    }

    /// Visits again whatever has read a value that has changed since.
    fn propagate(&mut self) {
        while let Some(value) = self.changed.pop() {
            for slot in self.editor.uses(value).collect::<SmallVec<[_; 16]>>() {
                match self.editor.user(slot) {
                    User::Argument(edge, index) if self.taken.contains(edge.as_u32() as usize) => {
                        self.pass(
                            value,
                            self.editor.arguments(self.editor.edge_target(edge))[index],
                        );
                    }
                    User::Operand(op, _) if self.has_visited(op) => self.visit(op),
                    _ => {}
                }
            }
        }
    }

    fn has_visited(&self, op: Op) -> bool {
        self.editor.block_of(op).is_some_and(|block| self.visited.contains(block.as_u32() as usize))
    }

    #[inline]
    fn visit(&mut self, op: Op) {
        let opcode = self.editor.opcode(op);
        let results = self.editor.results(op);
        if opcode.is(Traits::TERMINATOR | Traits::STRUCTURED | Traits::UNKNOWN)
            || !self.editor.regions(op).is_empty()
        {
            return self.visit_control(op);
        }
        let is_computed = !opcode.info().effects.intersects(Effects::WRITE | Effects::ALLOCATE);
        for result in results {
            let state =
                if is_computed && results.len() == 1 { self.compute(op) } else { State::Varying };
            self.lower(result, state);
        }
    }

    #[inline]
    fn compute(&mut self, op: Op) -> State {
        let mut operands: SmallVec<[Value; 4]> = SmallVec::new();
        let mut varying = false;
        for slot in self.editor.operand_uses(op) {
            let operand = self.editor.used_value(slot);
            match self.read(operand) {
                State::Unknown => return self.before_its_operands(op),
                State::Constant(constant) => operands.push(constant),
                State::Varying => {
                    operands.push(operand);
                    varying = true;
                }
            }
        }
        let opcode = self.editor.opcode(op);
        let may_fold_in_part = match opcode {
            Opcode::Select | Opcode::And | Opcode::Or | Opcode::Mul | Opcode::Dialect(_) => true,
            Opcode::IntCompare => self.editor.type_of(operands[0]).is_pointer(),
            _ => false,
        };
        if varying && !may_fold_in_part {
            return State::Varying;
        }
        match evaluate(self.editor, op, &operands, self.environment) {
            Some(value) => self.read(value),
            None if opcode == Opcode::Select && operands[1] == operands[2] => {
                self.read(operands[1])
            }
            None => State::Varying,
        }
    }

    /// The state of a result whose operand is unknown. In a graph, that operand may be waiting for
    /// this result.
    #[cold]
    fn before_its_operands(&self, op: Op) -> State {
        let is_graph = |parent| self.editor.opcode(parent).is(Traits::GRAPH | Traits::UNKNOWN);
        if self.editor.parent_op(op).is_some_and(is_graph) {
            State::Varying
        } else {
            State::Unknown
        }
    }

    fn visit_control(&mut self, op: Op) {
        match self.editor.opcode(op) {
            Opcode::Jump => self.take(self.editor.edges(op).get(0)),
            Opcode::Branch | Opcode::Switch => {
                let edges = self.editor.edges(op);
                for way in self.ways(op, edges.len()) {
                    self.take(edges.get(way));
                }
            }
            Opcode::If | Opcode::IndexSwitch => {
                let regions = self.editor.regions(op);
                for way in self.ways(op, regions.len()) {
                    if let Some(entry) = self.editor.first_block(regions.get(way)) {
                        self.reach(entry);
                    }
                }
            }
            Opcode::For | Opcode::While | Opcode::Yield | Opcode::Condition => self.send(op),
            Opcode::ExecuteRegion => self.enter_regions(op),
            _ => {
                for result in self.editor.results(op).iter() {
                    self.lower(result, State::Varying);
                }
                self.enter_regions(op);
                let is_opaque = has_opaque_edges(self.editor, op);
                for edge in self.editor.edges(op) {
                    if is_opaque {
                        self.enter(self.editor.edge_target(edge))
                    } else {
                        self.take(edge)
                    }
                }
            }
        }
    }

    /// Those of the `count` edges or regions of `op` that its first operand may pick.
    fn ways(&mut self, op: Op, count: usize) -> std::ops::Range<usize> {
        match self.read(self.editor.operands(op)[0]) {
            State::Unknown => 0..0,
            State::Constant(selector) => {
                let way = self
                    .editor
                    .as_constant(selector)
                    .and_then(|selector| chosen_way(self.editor, op, selector));
                way.map_or(0..count, |way| way..way + 1)
            }
            State::Varying => 0..count,
        }
    }

    fn take(&mut self, edge: Edge) {
        if !self.taken.put(edge.as_u32() as usize) {
            let target = self.editor.edge_target(edge);
            for (index, slot) in self.editor.edge_uses(edge).iter().enumerate() {
                self.pass(self.editor.used_value(slot), self.editor.arguments(target)[index]);
            }
            self.reach(target);
        }
    }

    /// Passes the operands of `op` along its channel. The condition of a `While` picks between the
    /// block and the results.
    fn send(&mut self, op: Op) {
        let Some((mut channel, first)) = Channel::fed_by(self.editor, op) else { return };
        if self.editor.opcode(op) == Opcode::Condition {
            let ways = self.ways(op, 2);
            if !ways.contains(&0) {
                channel.block = None;
            }
            channel.has_results = ways.contains(&1);
        }
        for (lane, slot) in self.editor.operand_uses(op).iter().skip(first).enumerate() {
            for receiver in channel.receivers(self.editor, lane) {
                self.pass(self.editor.used_value(slot), receiver);
            }
        }
        if let Some(block) = channel.block {
            for index in 0..channel.first_argument {
                self.lower(self.editor.arguments(block)[index], State::Varying);
            }
            self.reach(block);
        }
    }

    fn enter_regions(&mut self, op: Op) {
        for region in self.editor.regions(op) {
            if let Some(entry) = self.editor.first_block(region) {
                self.enter(entry);
            }
        }
    }

    /// Reaches `block` with any arguments.
    fn enter(&mut self, block: Block) {
        for index in 0..self.editor.arguments(block).len() {
            self.lower(self.editor.arguments(block)[index], State::Varying);
        }
        self.reach(block);
    }

    fn reach(&mut self, block: Block) {
        if !self.reached.put(block.as_u32() as usize) {
            self.blocks.push(block);
        }
    }

    #[inline]
    fn pass(&mut self, from: Value, to: Value) {
        if self.states[to.as_u32() as usize] != State::Varying {
            let state = self.read(from);
            self.lower(to, state);
        }
    }

    #[inline]
    fn read(&mut self, value: Value) -> State {
        let index = value.as_u32() as usize;
        match self.states.get(index) {
            Some(State::Varying) => State::Varying,
            Some(&state) if self.editor.as_constant(value).is_none() => {
                self.watched.insert(index);
                state
            }
            _ => State::Constant(value),
        }
    }

    /// Lowers the state of `value` far enough to cover `state`.
    #[inline]
    fn lower(&mut self, value: Value, state: State) {
        let index = value.as_u32() as usize;
        let new = match (self.states[index], state) {
            (State::Unknown, state) | (state, State::Unknown) => state,
            (State::Constant(old), State::Constant(new)) => {
                common_value(self.editor, old, new).map_or(State::Varying, State::Constant)
            }
            _ => State::Varying,
        };
        if std::mem::replace(&mut self.states[index], new) != new && self.watched.contains(index) {
            self.changed.push(value);
        }
    }
}
