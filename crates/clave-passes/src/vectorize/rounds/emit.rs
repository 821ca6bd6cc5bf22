//! Creates the operations of a plan in one stage: before its loop, in it, and after it.

use clave_ir::{
    Attr, Attributes, Constant, ConstantKind, Flags, Int, Name, Op, Opcode, Operator, Predicate,
    Symbol, Type, Value, key, name,
};
use smallvec::SmallVec;

use super::bytes::lane_type;
use super::memory::{Memory, Pattern};
use super::outcome::Outcome;
use super::plan::{Id, Kind, Node, Plan};
use super::reductions::Gathering;
use crate::loops::evolution::Widening;
use crate::loops::{Access, Emitter, Progression, Stage, StageValues};
use crate::rewrite::mangled;
use crate::vectorize::lanes::vector_of;

/// Fills `stage`. The emitter must stand at its entry.
pub(super) fn emit_stage(
    emitter: Emitter<'_>,
    plan: &Plan,
    memory: &Memory,
    stage: &Stage,
    lanes: u32,
) -> StageValues {
    let mut body = Body {
        emitter,
        plan,
        memory,
        stage,
        lanes,
        vectors: vec![Value::PENDING; plan.nodes.len()],
        strided_loads: Vec::new(),
    };
    let mut values = StageValues::default();
    let carried = body.before_loop(&mut values);
    body.emitter.advance_to(stage.latch);
    for (id, node) in plan.nodes.iter().enumerate() {
        if !node.is_uniform && !carried.contains(&id) {
            body.emitter.model = node.model.unwrap_or(body.emitter.model);
            body.vectors[id] = body.node(node);
        }
    }
    values.nexts = carried.into_iter().map(|id| body.next_turn(id)).collect();

    body.emitter.advance_to(stage.after);
    for (next, &start) in plan.nexts.iter().zip(&stage.state) {
        values.state.push(body.outcome(next, start));
    }
    for (result, outcome) in plan.results.iter().flatten() {
        values.results.push(body.outcome(outcome, *result));
    }
    values
}

struct Body<'a> {
    emitter: Emitter<'a>,
    plan: &'a Plan,
    memory: &'a Memory,
    stage: &'a Stage,
    lanes: u32,
    /// The value of each node that has been made.
    vectors: Vec<Value>,
    /// What has been loaded for each leader since the last store.
    strided_loads: Vec<(usize, Value)>,
}

impl Body<'_> {
    /// Makes what is uniform, and gives the header its arguments. Returns the nodes that they are.
    fn before_loop(&mut self, values: &mut StageValues) -> Vec<Id> {
        // The loop finds these again, since the emitter repeats nothing.
        for access in &self.memory.accesses {
            self.emitter.pointer(&access.address.start.without_constant());
        }
        let mut carried = Vec::new();
        for (id, node) in self.plan.nodes.iter().enumerate() {
            let start = match &node.kind {
                Kind::Counter(counter) => self.first_counts(counter, node.ty),
                &Kind::Carried(index) => self.first_carried(index, node.ty),
                &Kind::Total(index) => self.stage.state[index],
                _ if node.is_uniform => {
                    self.vectors[id] = self.node(node);
                    continue;
                }
                _ => continue,
            };
            let ty = self.emitter.editor.type_of(start);
            self.vectors[id] = self.emitter.editor.add_bare_argument(self.stage.header, ty);
            values.starts.push(start);
            carried.push(id);
        }
        carried
    }

    fn first_counts(&mut self, counter: &Progression, ty: Type) -> Value {
        let first = self.emitter.in_round(counter, ty, self.stage.first);
        let first = self.emitter.splat(first, self.lanes);
        let ahead = |lane: u32| Constant::integer(ty, counter.step.wrapping_mul(lane.into()));
        let ahead = self.emitter.constant_vector((0..self.lanes).map(ahead).collect());
        self.emitter.binary(Opcode::Add, first, ahead)
    }

    fn first_carried(&mut self, index: usize, ty: Type) -> Value {
        let start = self.stage.state[index];
        let neutral = match self.plan.nexts[index] {
            Outcome::Gathered(.., Gathering::By(operator)) => neutral(operator.opcode, ty),
            Outcome::Gathered(..) | Outcome::Picked(..) => {
                return self.emitter.editor.constant(Constant::zero(vector_of(ty, self.lanes)));
            }
            Outcome::Counter(_) | Outcome::LastLane(_) => None,
        };
        let Some(neutral) = neutral else { return self.emitter.splat(start, self.lanes) };
        let neutral = self.emitter.constant_vector(vec![neutral; self.lanes as usize].into());
        self.emitter.with_lane(neutral, 0, start)
    }

    fn node(&mut self, node: &Node) -> Value {
        let lanes = self.lanes;
        match &node.kind {
            &Kind::Invariant(value) => self.emitter.splat(value, lanes),
            Kind::Constant(constant) => {
                let value = self.emitter.editor.constant(constant.clone());
                self.emitter.splat(value, lanes)
            }
            &Kind::Shifted(old, new) => {
                let both = [self.vectors[old], self.vectors[new]];
                self.emitter.shuffle(both, (lanes - 1..2 * lanes - 1).map(Some))
            }
            Kind::Compute { operation, operands, .. } => {
                let operands: SmallVec<[Value; 3]> =
                    operands.iter().map(|&operand| self.vectors[operand]).collect();
                self.emitter.apply(*operation, &operands, vector_of(node.ty, lanes))
            }
            &Kind::Tally(total, mask) => {
                let bits =
                    self.emitter.compute(Opcode::Bitcast, &[self.vectors[mask]], Type::int(lanes));
                let count = self.emitter.compute(Opcode::CountOnes, &[bits], Type::int(lanes));
                let count = self.emitter.resize(
                    count,
                    node.ty.int_width().unwrap_or(lanes),
                    Widening::Unsigned,
                );
                self.emitter.binary(Opcode::Add, self.vectors[total], count)
            }
            &Kind::Load { access, mask } => self.load(access, mask),
            Kind::Store { access, values, mask } => self.store(*access, values, *mask),
            Kind::Counter(_) | Kind::Carried(_) | Kind::Total(_) => {
                unreachable!("these are arguments of the header")
            }
        }
    }

    fn load(&mut self, index: usize, mask: Option<Id>) -> Value {
        let lanes = self.lanes;
        let access = &self.memory.accesses[index];
        match self.memory.patterns[index] {
            Pattern::Uniform => {
                let address = self.emitter.pointer(&access.address.start);
                let value = self.plain_load(access, address, lane_type(access.ty));
                self.emitter.splat(value, lanes)
            }
            Pattern::Forward => {
                let address = self.address(access, 0);
                let ty = vector_of(lane_type(access.ty), lanes);
                let Some(mask) = mask else { return self.plain_load(access, address, ty) };
                let arguments = [address, self.vectors[mask], self.emitter.editor.poison(ty)];
                let call = self.masked(access, "load", &arguments, ty);
                self.emitter.editor.result(call)
            }
            Pattern::Backward => {
                let address = self.address(access, lanes - 1);
                let backwards =
                    self.plain_load(access, address, vector_of(lane_type(access.ty), lanes));
                self.turn_round(backwards)
            }
            Pattern::Strided { stride, leader, member } => {
                let loaded = self.strided_loads.iter().find(|loaded| loaded.0 == leader);
                let whole = loaded
                    .map(|loaded| loaded.1)
                    .unwrap_or_else(|| self.load_group(leader, stride));
                self.emitter.permute(whole, (0..lanes).map(|lane| Some(lane * stride + member)))
            }
        }
    }

    /// Converts between the order of memory that runs backwards and that of the lanes.
    fn turn_round(&mut self, vector: Value) -> Value {
        if self.plan.is_mirrored(self.memory) {
            return vector;
        }
        self.emitter.permute(vector, (0..self.lanes).rev().map(Some))
    }

    fn load_group(&mut self, leader: usize, stride: u32) -> Value {
        let access = &self.memory.accesses[leader];
        let address = self.address(access, 0);
        let whole =
            self.plain_load(access, address, vector_of(lane_type(access.ty), self.lanes * stride));
        self.strided_loads.push((leader, whole));
        whole
    }

    fn plain_load(&mut self, access: &Access, address: Value, ty: Type) -> Value {
        let operator = Operator::new(Opcode::Load).with_align(access.align);
        if !access.ty.is_vector() {
            let load = self.emitter.create(operator, &[address], &[ty]);
            return self.emitter.editor.result(load);
        }
        // Poison in one byte must not spread to its lane.
        let bytes = vector_of(Type::I8, access.size as u32 * ty.member_count().unwrap_or(1) as u32);
        let load = self.emitter.create(operator, &[address], &[bytes]);
        let frozen =
            self.emitter.compute(Opcode::Freeze, &[self.emitter.editor.result(load)], bytes);
        self.emitter.compute(Opcode::Bitcast, &[frozen], ty)
    }

    /// Returns what it has stored.
    fn store(&mut self, index: usize, values: &[Id], mask: Option<Id>) -> Value {
        let lanes = self.lanes;
        let access = &self.memory.accesses[index];
        let first = self.vectors[values[0]];
        let (value, lowest_lane) = match self.memory.patterns[index] {
            Pattern::Uniform | Pattern::Forward => (first, 0),
            Pattern::Backward => (self.turn_round(first), lanes - 1),
            Pattern::Strided { .. } => (self.interleave(values), 0),
        };
        let address = self.address(access, lowest_lane);
        if let Some(mask) = mask {
            let ty = vector_of(lane_type(access.ty), lanes);
            self.masked(access, "store", &[value, address, self.vectors[mask]], ty);
        } else {
            let operator = Operator::new(Opcode::Store).with_align(access.align);
            self.emitter.create(operator, &[value, address], &[]);
        }
        self.strided_loads.clear();
        value
    }

    /// The first lane of each of `members`, then the second of each, and so on.
    fn interleave(&mut self, members: &[Id]) -> Value {
        let lanes = self.lanes;
        let stride = members.len() as u32;
        let mut parts: Vec<Value> = members.iter().map(|&member| self.vectors[member]).collect();
        let filler = self.emitter.editor.poison(self.emitter.editor.type_of(parts[0]));
        parts.resize(members.len().next_power_of_two(), filler);
        let mut length = lanes;
        while parts.len() > 2 {
            length *= 2;
            let join =
                |pair: &[Value]| self.emitter.shuffle([pair[0], pair[1]], (0..length).map(Some));
            parts = parts.chunks(2).map(join).collect();
        }
        let picks = (0..lanes * stride).map(|at| Some(at % stride * lanes + at / stride));
        self.emitter.shuffle([parts[0], parts[1]], picks)
    }

    fn masked(&mut self, access: &Access, verb: &str, arguments: &[Value], ty: Type) -> Op {
        let name = format!("llvm.masked.{verb}.{}.p0", mangled(ty));
        let results: &[Type] = if access.is_store { &[] } else { &[ty] };
        let mut arguments = arguments.to_vec();
        // Before LLVM 22, the alignment was an argument after the address.
        let declared = self.emitter.environment.declaration(Symbol::external(Name::new(&name)));
        if declared.is_some_and(|it| it.operator.subject.parameters().len() > arguments.len()) {
            let align = self.emitter.editor.integer(Type::I32, access.align.bytes() as i64);
            arguments.insert(1 + usize::from(access.is_store), align);
        }
        let call = self.emitter.call(&name, Flags::empty(), &arguments, results);
        let aligned = Attributes::new(&[(name!("align"), Attr::int(access.align.bytes() as i64))]);
        let list = [Attr::from(Attributes::EMPTY), Attr::from(aligned)];
        let list = Attr::list(if access.is_store { &list } else { &list[1..] });
        let editor = &mut *self.emitter.editor;
        editor.set_operator(
            call,
            editor.operator(call).with_attribute(key::ARGUMENT_ATTRIBUTES, list),
        );
        call
    }

    /// The address of `access` in one lane of this turn.
    fn address(&mut self, access: &Access, lane: u32) -> Value {
        let Progression { start, step } = &access.address;
        let origin = Progression { start: start.without_constant(), step: *step };
        let moved = self.emitter.in_round(&origin, Type::PTR, self.stage.round);
        let offset = start.constant.wrapping_add(step * i64::from(lane));
        let offset = self.emitter.editor.integer(self.emitter.index_type(), offset);
        self.emitter.advance(moved, offset)
    }

    /// What the argument of the header that the node `id` is gets for the next turn.
    fn next_turn(&mut self, id: Id) -> Value {
        let node = &self.plan.nodes[id];
        match node.kind {
            Kind::Counter(ref counter) => {
                let step = counter.step.wrapping_mul(self.lanes.into());
                let step = self.emitter.editor.integer(node.ty, step);
                let step = self.emitter.splat(step, self.lanes);
                self.emitter.binary(Opcode::Add, self.vectors[id], step)
            }
            Kind::Carried(index) | Kind::Total(index) => match self.plan.nexts[index] {
                Outcome::LastLane(next)
                | Outcome::Gathered(next, ..)
                | Outcome::Picked(next, ..) => self.vectors[next],
                Outcome::Counter(_) => unreachable!("a counter has a node of its own"),
            },
            _ => unreachable!("nothing else is an argument of the header"),
        }
    }

    /// The scalar that stands for `model` after the stage's last round.
    fn outcome(&mut self, outcome: &Outcome, model: Value) -> Value {
        let emitter = &mut self.emitter;
        match *outcome {
            Outcome::Counter(ref counter) => {
                let delayed = counter.offset(counter.step.wrapping_neg());
                emitter.in_round(&delayed, emitter.editor.type_of(model), self.stage.limit)
            }
            Outcome::LastLane(id) => emitter.lane(self.vectors[id], self.lanes - 1),
            Outcome::Gathered(id, _, Gathering::By(operator)) => {
                emitter.reduce(operator, self.vectors[id])
            }
            Outcome::Gathered(id, _, Gathering::Tally(_) | Gathering::Last(_)) => self.vectors[id],
            Outcome::Picked(id, index, ref counter) => {
                let following = emitter.reduce(Opcode::UMax.into(), self.vectors[id]);
                let ty = emitter.editor.type_of(following);
                let picked =
                    emitter.in_round(&counter.offset(counter.step.wrapping_neg()), ty, following);
                let none = emitter.editor.integer(ty, 0);
                let any = emitter.compare(following, Predicate::Ne, none);
                emitter.select(any, picked, self.stage.state[index])
            }
            Outcome::Gathered(id, index, Gathering::Flag(picked)) => {
                let mask = self.vectors[id];
                let bits = emitter.compute(Opcode::Bitcast, &[mask], Type::int(self.lanes));
                let none = emitter.editor.integer(Type::int(self.lanes), 0);
                let any = emitter.compare(bits, Predicate::Ne, none);
                emitter.select(any, picked, self.stage.state[index])
            }
        }
    }
}

/// The value that changes nothing under `opcode`, unless repeating an operand does no harm either.
fn neutral(opcode: Opcode, ty: Type) -> Option<Constant> {
    let float = |single: f32, double: f64| {
        let bits = match ty {
            Type::F32 => Int::from_u64(32, single.to_bits().into()),
            _ => Int::from_u64(64, double.to_bits()),
        };
        Constant { ty, kind: ConstantKind::Float(bits) }
    };
    Some(match opcode {
        Opcode::Add | Opcode::Xor => Constant::zero(ty),
        Opcode::Mul => Constant::integer(ty, 1),
        Opcode::FAdd => float(-0.0, -0.0),
        Opcode::FMul => float(1.0, 1.0),
        _ => return None,
    })
}
