//! Makes random valid functions: first any graph, then code that keeps the rules on it.
//!
//! A value that outlives its block is live on all paths to some block that it dominates. Each edge
//! ends the values that its target does not want, and makes those that its target takes.

use clave_ir::{
    Block, Body, Builder, Cfg, DominatorTree, Flags, Opcode, Operator, Region, Type, Value,
};
use clave_ownership::{Kind, OwnOp};
use fastrand::Rng;

use super::statements::{optional, pair};
use crate::module::{guaranteed, reference};

/// Whether a borrowing load may be written under.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Aliasing {
    /// No, so the program is safe to run.
    Careful,
    /// Yes, whether or not the verifier can see it.
    Reckless,
}

/// A value that can be used.
#[derive(Clone)]
pub struct Live {
    pub value: Value,
    /// Whether it must be ended.
    pub is_lifetime: bool,
    /// The values that it is borrowed from.
    pub bases: Vec<Value>,
    /// A bit for each block at whose start it is live. Until its own block is over, that is not
    /// decided.
    pub blocks: Option<u32>,
    /// Whether code further on needs it.
    pub is_pinned: bool,
}

pub struct Generator {
    pub builder: Builder,
    pub random: Rng,
    pub aliasing: Aliasing,
    pub block: Block,
    /// Each value comes after those that it is borrowed from.
    pub live: Vec<Live>,
    /// A pointer from which volatile loads read random choices.
    choices: Value,
    region: Region,
}

/// A function that takes an object that it only borrows, one that it owns, and its choices.
pub fn generate(seed: u64, aliasing: Aliasing) -> Body {
    let mut random = Rng::with_seed(seed);
    let parameters = [guaranteed(reference()), reference(), Type::PTR];
    let mut builder = Builder::new(Operator::new(Opcode::Function).with_subject(Type::function(
        &parameters,
        &[reference()],
        false,
    )));
    let region = builder.add_regions(builder.root(), 1).get(0);
    let blocks: Vec<Block> = (0..random.usize(1..8)).map(|_| builder.declare_block()).collect();
    let choices = parameters.map(|ty| builder.add_argument(blocks[0], ty))[2];
    let tree = DominatorTree::new(random_graph(&mut random, &blocks));

    let mut generator = Generator {
        builder,
        random,
        aliasing,
        block: blocks[0],
        live: Vec::new(),
        choices,
        region,
    };
    for &block in &tree.reverse_postorder()[1..] {
        for ty in generator.merged_types() {
            generator.builder.add_argument(block, ty);
        }
    }
    let mut lasting: Vec<Live> = Vec::new();
    for &block in tree.reverse_postorder() {
        generator.builder.append_block(region, block);
        generator.block = block;
        generator.live = lasting.iter().filter(|live| live.is_in(block)).cloned().collect();
        let successors = tree.cfg().successors(block);
        generator.pin_for(successors);
        let arguments = generator.builder.arguments(block).to_vec();
        generator.receive(&arguments, block == blocks[0]);
        generator.statements(7, 2);
        let inherited = generator.live.iter().filter(|live| live.blocks.is_some()).count();
        generator.decide_lifetimes(&tree, block);
        lasting.extend_from_slice(&generator.live[inherited..]);
        generator.pin_for(successors);
        generator.terminate(successors);
    }
    generator.builder.finish()
}

fn random_graph(random: &mut Rng, blocks: &[Block]) -> Cfg {
    let mut edges = Vec::new();
    let sources = if blocks.len() > 1 { blocks } else { &[] };
    for (index, &block) in sources.iter().enumerate() {
        let count = if index == 0 { 2 } else { [0, 1, 2, 2][random.usize(..4)] };
        edges.extend((0..count).map(|_| (block, blocks[random.usize(1..blocks.len())])));
    }
    Cfg::from_edges(blocks.len(), vec![blocks[0]], &edges)
}

impl Live {
    fn is_in(&self, block: Block) -> bool {
        self.blocks.is_some_and(|blocks| blocks & bit(block) != 0)
    }
}

fn bit(block: Block) -> u32 {
    1 << block.as_u32()
}

impl Generator {
    /// The types of some merged values. A guaranteed one reborrows the one before, or the parameter
    /// if it is first.
    pub fn merged_types(&mut self) -> Vec<Type> {
        let groups: [&[Type]; 4] =
            [&[reference()], &[optional()], &[pair()], &[reference(), guaranteed(reference())]];
        let mut types = Vec::from_iter((self.random.u8(..5) == 0).then(|| guaranteed(reference())));
        for _ in 0..self.random.usize(..3) {
            types.extend(groups[self.random.usize(..groups.len())]);
        }
        types
    }

    /// Makes values of the [merged types](Self::merged_types), and forgets them as they are about
    /// to be handed on.
    pub fn hand_on(&mut self, types: &[Type]) -> Vec<Value> {
        let mut values: Vec<Value> = Vec::new();
        for &ty in types {
            let value = match (Kind::of_type(ty), values.last()) {
                (Kind::Owned, _) if ty == optional() && self.random.bool() => {
                    self.emit(OwnOp::None, &[], &[ty])[0]
                }
                (Kind::Owned, _) => self.take(ty),
                (_, base) => {
                    let parameter = self.builder.arguments(self.builder.entry().unwrap())[0];
                    self.emit(OwnOp::BeginBorrow, &[base.copied().unwrap_or(parameter)], &[ty])[0]
                }
            };
            values.push(value);
        }
        values
    }

    /// Makes merged values or parameters usable.
    pub fn receive(&mut self, values: &[Value], are_parameters: bool) {
        for (index, &value) in values.iter().enumerate() {
            match Kind::of(&self.builder, value) {
                Kind::Guaranteed => {
                    self.track(value, !are_parameters, &values[index.saturating_sub(1)..index])
                }
                _ => self.track(value, true, &[]),
            }
        }
    }

    /// A random condition. Running out of them ends a run of the interpreter.
    pub fn choice(&mut self) -> Value {
        self.emit(
            Operator::new(Opcode::Load).with_flags(Flags::VOLATILE),
            &[self.choices],
            &[Type::I1],
        )[0]
    }

    fn pin_for(&mut self, successors: &[Block]) {
        for live in self.live.iter_mut() {
            live.is_pinned = successors.iter().any(|&next| live.is_in(next));
        }
    }

    fn decide_lifetimes(&mut self, tree: &DominatorTree, block: Block) {
        for index in 0..self.live.len() {
            let dominated = &tree.preorder()[tree.subtree(block)];
            let mut blocks = 0;
            let mut pending = vec![dominated[self.random.usize(..dominated.len())]];
            while let Some(next) = pending.pop() {
                if next != block && blocks & bit(next) == 0 {
                    blocks |= bit(next);
                    pending.extend(
                        tree.cfg()
                            .predecessors(next)
                            .iter()
                            .filter(|&&earlier| tree.is_reachable(earlier)),
                    );
                }
            }
            let mut bases =
                self.live.iter().filter(|other| self.live[index].bases.contains(&other.value));
            let is_covered =
                bases.all(|base| base.blocks.is_some_and(|covered| blocks & !covered == 0));
            self.live[index].blocks.get_or_insert(if is_covered { blocks } else { 0 });
        }
    }

    fn terminate(&mut self, successors: &[Block]) {
        let condition = self.choice();
        match *successors {
            [] if self.random.u8(..4) == 0 => _ = self.emit(Opcode::Unreachable, &[], &[]),
            [] => {
                let result = self.take(reference());
                self.end_unpinned();
                self.emit(Opcode::Return, &[result], &[]);
            }
            [target] => self.jump(target),
            _ => {
                let subject = self.random.bool().then(|| self.forwardable(optional()));
                let op = match subject {
                    Some(subject) => {
                        let payload = self.forwarded(subject, reference());
                        self.builder.append(self.block, OwnOp::Switch, &[subject], &[payload])
                    }
                    None => self.builder.append(self.block, Opcode::Branch, &[condition], &[]),
                };
                let ways = [(); 2].map(|()| self.builder.append_new_block(self.region));
                self.builder.add_edges(op, ways);
                let live = self.live.clone();
                for (way, &target) in ways.into_iter().zip(successors) {
                    self.block = way;
                    self.live = live.clone();
                    if let Some(subject) = subject
                        && way == ways[0]
                    {
                        self.track_forwarded(self.builder.result(op), &[subject]);
                    }
                    self.jump(target);
                }
            }
        }
    }

    fn jump(&mut self, target: Block) {
        self.pin_for(&[target]);
        self.statements(2, 0);
        let types: Vec<Type> = self
            .builder
            .arguments(target)
            .iter()
            .map(|&argument| self.builder.type_of(argument))
            .collect();
        let arguments = self.hand_on(&types);
        self.end_unpinned();
        let jump = self.builder.append(self.block, Opcode::Jump, &[], &[]);
        let edge = self.builder.add_edges(jump, [target]).get(0);
        self.builder.set_edge_arguments(edge, &arguments);
    }
}
