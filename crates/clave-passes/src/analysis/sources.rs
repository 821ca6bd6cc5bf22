//! Which parameters each pointer of a function may be based on.
//!
//! Pointers that are derived from each other form classes (union-find), and each class knows
//! whether it may hold a parameter, a stack slot or anything else. It needs no use lists.

use clave_ir::{Body, ConstantKind, Definition, Flags, Op, Opcode, Value};
use cranelift_entity::EntityRef;

use crate::Environment;

/// Where a pointer may come from: a bit for each of the first parameters, and [`ELSEWHERE`]. Slots
/// have none.
pub(crate) type Sources = u64;
/// A global, or a pointer that has been loaded or returned, and so may be any that has escaped.
pub(crate) const ELSEWHERE: Sources = 1 << 32;

/// The operands that the scalar pointer which `op` gives is one of, or points into.
pub(super) fn derived_from(body: &Body, op: Op) -> &[Value] {
    match body.opcode(op) {
        Opcode::GetElementPtr if body.type_of(body.result(op)).is_pointer() => {
            &body.operands(op)[..1]
        }
        Opcode::Select if body.type_of(body.result(op)).is_pointer() => &body.operands(op)[1..],
        _ => &[],
    }
}

pub(crate) struct Classes {
    parents: Vec<u32>,
    sources: Vec<Sources>,
}

impl Classes {
    pub fn new(body: &Body, parameters: &[Value], environment: &dyn Environment) -> Self {
        let own_sources = |value| match body.definition(value) {
            _ if !body.type_of(value).is_pointer() => ELSEWHERE,
            Definition::Result(op) if body.is_erased(op) => 0,
            Definition::Result(op)
                if body.opcode(op) == Opcode::Alloca || !derived_from(body, op).is_empty() =>
            {
                0
            }
            Definition::Argument(block, _) if !body.is_entry(block) => 0,
            Definition::Constant(_) if points_to_nothing_mutable(body, value, environment) => 0,
            _ => ELSEWHERE,
        };
        let sources = (0..body.value_count()).map(Value::new).map(own_sources).collect();
        let mut classes = Self { parents: (0..body.value_count() as u32).collect(), sources };
        for (index, &parameter) in parameters.iter().enumerate().take(32) {
            if body.type_of(parameter).is_pointer() {
                classes.sources[parameter.index()] = 1 << index;
            }
        }
        for op in body.all_ops() {
            for &input in derived_from(body, op) {
                classes.join(body, body.result(op), input);
            }
            for edge in body.edges(op) {
                let pairs =
                    body.arguments(body.edge_target(edge)).iter().zip(body.edge_arguments(edge));
                for (&to, &from) in pairs.filter(|pair| body.type_of(*pair.0).is_pointer()) {
                    classes.join(body, to, from);
                }
            }
        }
        classes
    }

    pub fn sources(&mut self, value: Value) -> Sources {
        let root = self.root(value);
        self.sources[root]
    }

    fn join(&mut self, body: &Body, derived: Value, input: Value) {
        let derived_root = self.root(derived);
        let input_root = self.root(input);
        self.sources[derived_root] |= self.sources[input_root];
        if body.as_constant(input).is_none() {
            self.sources[input_root] = self.sources[derived_root];
            self.parents[derived_root] = input_root as u32;
        }
    }

    fn root(&mut self, value: Value) -> usize {
        let mut index = value.index();
        while self.parents[index] as usize != index {
            self.parents[index] = self.parents[self.parents[index] as usize];
            index = self.parents[index] as usize;
        }
        index
    }
}

fn points_to_nothing_mutable(body: &Body, value: Value, environment: &dyn Environment) -> bool {
    match body.as_constant(value).map(|constant| &constant.kind) {
        Some(ConstantKind::Undef | ConstantKind::Poison) => true,
        Some(&ConstantKind::Symbol(symbol)) => environment
            .declaration(symbol)
            .is_some_and(|global| global.operator.flags.contains(Flags::CONSTANT)),
        _ => false,
    }
}
