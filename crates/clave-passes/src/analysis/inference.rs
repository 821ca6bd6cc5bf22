//! Infers what a function does from its body.
//!
//! One sweep over the operations charges each access and each escape to the
//! [sources](super::sources) of its pointer. A call of the function itself is assumed to do nothing
//! new, which holds by induction.

use clave_ir::{Body, Declaration, Definition, Effects, Flags, Op, Opcode, Symbol, Value};
use cranelift_entity::EntityRef;

use super::alias::has_type_tag;
use super::effects::own_effects;
use super::sources::{Classes, ELSEWHERE, Sources, derived_from};
use super::{ArgumentSet, Behavior, Facts, Intrinsic, MemoryEffects};
use crate::Environment;

/// What the body of a function shows.
pub struct Inference {
    /// What a call does.
    pub behavior: Behavior,
    /// The parameters that are compared with null.
    pub null_tested: ArgumentSet,
}

impl Inference {
    /// Examines a function. There is no answer if another body may run in its place.
    pub fn of(body: &Body, environment: &dyn Environment) -> Option<Self> {
        let declaration = Declaration::of(body);
        let declared = Behavior::of_attributes(declaration.operator.attributes).facts;
        let parameters = body.arguments(body.entry()?);
        let linkage = environment.linkage(environment.current(), body);
        if !declaration.is_function()
            || !linkage.is_exact()
            || declared.intersects(Facts::UNTOUCHABLE | Facts::INSTRUMENTED)
        {
            return None;
        }
        let mut sweep = Sweep {
            body,
            environment,
            current: environment.current(),
            classes: Classes::new(body, parameters, environment),
            memory: MemoryEffects::NONE,
            effects: Effects::empty(),
            returns: false,
            read: 0,
            written: 0,
            escaped: 0,
            observed: 0,
            null_tested: 0,
            tagged: 0,
        };
        for op in body.all_ops() {
            sweep.visit(op);
        }
        Some(sweep.conclude(parameters, declared))
    }
}

struct Sweep<'a> {
    body: &'a Body,
    environment: &'a dyn Environment,
    current: Symbol,
    classes: Classes,
    memory: MemoryEffects,
    effects: Effects,
    returns: bool,
    read: Sources,
    written: Sources,
    /// The pointers that may come back by way of memory or an integer.
    escaped: Sources,
    /// The pointers that are returned or compared.
    observed: Sources,
    null_tested: Sources,
    /// The pointers that may be accessed with a type tag.
    tagged: Sources,
}

impl Sweep<'_> {
    fn visit(&mut self, op: Op) {
        let body = self.body;
        let operator = self.body.operator(op);
        let operands = body.operands(op);
        match operator.opcode {
            Opcode::Load | Opcode::Store if operator.is_plain() => {
                let (&address, stored) = operands.split_last().expect("an access has an address");
                self.access(address, operator.opcode.info().effects);
                self.escaped |= self.sources_of(stored);
                if has_type_tag(body, op) {
                    self.tagged |= self.classes.sources(address);
                }
            }
            _ if !derived_from(body, op).is_empty() => {}
            Opcode::IntCompare
                if body.as_constant(operands[1]).is_some_and(|constant| constant.is_zero()) =>
            {
                let is_parameter = matches!(body.definition(operands[0]), Definition::Argument(block, _) if Some(block) == body.entry());
                let sources = self.sources_of(operands);
                if is_parameter {
                    self.null_tested |= sources;
                } else {
                    self.observed |= sources;
                }
            }
            Opcode::IntCompare | Opcode::Return => {
                self.returns |= operator.opcode == Opcode::Return;
                self.observed |= self.sources_of(operands);
            }
            Opcode::Call | Opcode::Invoke => self.call(op),
            opcode => {
                let effects = own_effects(body, op, self.environment);
                if opcode != Opcode::LandingPad {
                    self.memory = self.memory
                        | MemoryEffects::everywhere(effects & MemoryEffects::READ_WRITE);
                }
                if effects.contains(Effects::ALLOCATE)
                    && !matches!(opcode, Opcode::Alloca | Opcode::LandingPad)
                {
                    self.memory.inaccessible = MemoryEffects::READ_WRITE;
                }
                self.effects |= effects;
                self.returns |= matches!(opcode, Opcode::Dialect(_)) && body.next_op(op).is_none();
                self.escaped |= self.sources_of(operands);
            }
        }
    }

    fn call(&mut self, op: Op) {
        let Some(call) = self.body.as_call(op) else { return };
        if Intrinsic::of(self.body, op).is_some_and(Intrinsic::is_hint) {
            return;
        }
        let mut behavior = Behavior::of_call(self.body, op, self.environment);
        if call.symbol == Some(self.current) && !call.operator.flags.contains(Flags::BUNDLES) {
            let memory = MemoryEffects::ARGUMENTS;
            behavior = Behavior { memory, facts: Facts::NO_UNWIND, ..Behavior::UNKNOWN };
        }
        self.effects |= behavior.effects();
        self.memory =
            self.memory | MemoryEffects { arguments: Effects::empty(), ..behavior.memory };
        if behavior.facts.contains(Facts::CONVERGENT) {
            self.memory.inaccessible = MemoryEffects::READ_WRITE;
        }
        for (index, &argument) in call.arguments.iter().enumerate() {
            let ty = self.body.type_of(argument).scalar();
            if !ty.is_int() && ty.float_kind().is_none() {
                self.access(argument, behavior.access(index));
                let sources = self.classes.sources(argument);
                if behavior.captures(index) {
                    self.escaped |= sources;
                } else {
                    self.null_tested |= sources;
                }
                if !behavior.untagged.contains(index) || has_type_tag(self.body, op) {
                    self.tagged |= sources;
                }
            }
        }
        self.escaped |= self.sources_of(call.bundle_operands);
        self.observed |= self.classes.sources(call.callee);
    }

    fn access(&mut self, address: Value, effects: Effects) {
        let sources = self.classes.sources(address);
        if effects.contains(Effects::READ) {
            self.read |= sources;
        }
        if effects.contains(Effects::WRITE) {
            self.written |= sources;
        }
    }

    fn sources_of(&mut self, values: &[Value]) -> Sources {
        values.iter().fold(0, |sources, &value| sources | self.classes.sources(value))
    }

    fn conclude(mut self, parameters: &[Value], declared: Facts) -> Inference {
        // The pointers of parameters that have no bit count as from elsewhere.
        let has_others = parameters.len() > 32
            || parameters.iter().any(|&parameter| self.body.type_of(parameter).is_vector())
            || self.body.operator(self.body.root()).subject.is_variadic();
        for (mode, sources) in
            [(Effects::READ, &mut self.read), (Effects::WRITE, &mut self.written)]
        {
            if *sources & ELSEWHERE != 0 {
                self.memory.other |= mode;
                self.memory.errno |= mode;
            }
            if self.memory.other.contains(mode) {
                *sources |= self.escaped;
            }
            if *sources & !ELSEWHERE != 0 || self.memory.other.contains(mode) && has_others {
                self.memory.arguments |= mode;
            }
        }
        let ends = declared.contains(Facts::MUST_PROGRESS)
            && !self.memory.any().contains(Effects::WRITE)
            || !self.effects.contains(Effects::DIVERGE) && !has_cycle(self.body);
        let mut behavior = Behavior { memory: self.memory, ..Behavior::UNKNOWN };
        behavior.facts.set(Facts::NO_UNWIND, !self.effects.contains(Effects::UNWIND));
        behavior.facts.set(Facts::NO_RETURN, !self.returns);
        behavior.facts.set(Facts::WILL_RETURN, ends && self.returns);
        let lacking = |sources: Sources| {
            let mut set = ArgumentSet::EMPTY;
            let pointers = (0..parameters.len().min(32))
                .filter(|&index| self.body.type_of(parameters[index]).is_pointer());
            for index in pointers.filter(|index| sources >> index & 1 == 0) {
                set.insert(index);
            }
            set
        };
        behavior.uncaptured = lacking(self.escaped | self.observed);
        behavior.unread = lacking(self.read | self.escaped);
        behavior.unwritten = lacking(self.written | self.escaped);
        behavior.untagged = lacking(self.tagged | self.escaped);
        Inference { behavior, null_tested: lacking(!self.null_tested) }
    }
}

/// Whether some blocks are left when those with no predecessor are taken away, again and again
/// (Kahn's algorithm).
fn has_cycle(body: &Body) -> bool {
    let mut blocks = body.all_blocks();
    let mut waiting = vec![0_u32; body.block_count()];
    for target in blocks.iter().flat_map(|&block| body.successors(block)) {
        waiting[target.index()] += 1;
    }
    let mut left = blocks.len();
    blocks.retain(|block| waiting[block.index()] == 0);
    while let Some(block) = blocks.pop() {
        left -= 1;
        for target in body.successors(block) {
            waiting[target.index()] -= 1;
            blocks.extend((waiting[target.index()] == 0).then_some(target));
        }
    }
    left > 0
}
