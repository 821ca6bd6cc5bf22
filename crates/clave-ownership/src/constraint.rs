//! Which kinds an operand accepts, and what it does to each.

use clave_ir::{Body, Edge, Op, Opcode, Traits, Type};

use crate::Kind;

/// What a use does to the lifetime of a value.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Demand {
    /// The value must stay live until the operation is over.
    Live,
    /// The use ends the lifetime: it takes over an owned value, or ends a borrow scope.
    Consumed,
}

/// For each kind, what an operand demands of it, or `None` if it refuses that kind. Every operand
/// takes trivial values.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Constraint {
    /// The demand on an owned value.
    pub owned: Option<Demand>,
    /// The demand on a guaranteed value.
    pub guaranteed: Option<Demand>,
    /// Whether it takes an unowned value, which has no lifetime to end.
    pub unowned: bool,
}

impl Constraint {
    /// It takes nothing but trivial values.
    pub const TRIVIAL: Self = Self { owned: None, guaranteed: None, unowned: false };
    /// It consumes an owned value.
    pub const CONSUME: Self = Self { owned: Some(Demand::Consumed), ..Self::TRIVIAL };
    /// It uses a guaranteed value.
    pub const BORROW: Self = Self { guaranteed: Some(Demand::Live), ..Self::TRIVIAL };
    /// It ends a borrow scope.
    pub const END_SCOPE: Self = Self { guaranteed: Some(Demand::Consumed), ..Self::TRIVIAL };
    /// It looks at an owned or guaranteed value.
    pub const INSPECT: Self = Self { owned: Some(Demand::Live), ..Self::BORROW };
    /// It looks at a value of any kind.
    pub const ANY: Self = Self { unowned: true, ..Self::INSPECT };
    /// It hands an owned value on to its results, and only looks at any other.
    pub const FORWARD: Self = Self { owned: Some(Demand::Consumed), ..Self::ANY };
    /// It takes an unowned value.
    pub const UNOWNED: Self = Self { unowned: true, ..Self::TRIVIAL };

    /// What the operand demands of a value of this kind, if it accepts one.
    pub fn demand(self, kind: Kind) -> Option<Demand> {
        match kind {
            Kind::Trivial => Some(Demand::Live),
            Kind::Owned => self.owned,
            Kind::Guaranteed => self.guaranteed,
            Kind::Unowned => self.unowned.then_some(Demand::Live),
        }
    }

    /// The constraint on what is passed for a parameter of type `ty`.
    pub fn of_parameter(ty: Type) -> Self {
        match Kind::of_type(ty) {
            Kind::Trivial => Self::TRIVIAL,
            Kind::Owned => Self::CONSUME,
            Kind::Guaranteed => Self::BORROW,
            Kind::Unowned => Self::UNOWNED,
        }
    }

    /// The constraint on what is passed for a block argument of type `ty`. A guaranteed one
    /// reborrows: it takes over the scope.
    pub fn of_block_argument(ty: Type) -> Self {
        if Kind::of_type(ty) == Kind::Guaranteed { Self::END_SCOPE } else { Self::of_parameter(ty) }
    }

    /// The constraint on what is returned for a result of type `ty`. Nothing guaranteed outlives
    /// its call.
    pub fn of_result(ty: Type) -> Self {
        if Kind::of_type(ty) == Kind::Guaranteed { Self::TRIVIAL } else { Self::of_parameter(ty) }
    }
}

/// The [interface](clave_ir::OpDefinition::interfaces) by which an operation gives the constraint
/// on its nth operand.
///
/// Without it, a dialect's operation takes only trivial values. A guaranteed result is valid for as
/// long as all the operands that stay live are.
pub struct OperandConstraints(pub fn(&Body, Op, usize) -> Constraint);

/// The constraint on the operand of `op` at `index`, which must be in range. The body must have
/// passed the IR's verifier.
pub fn operand_constraint(body: &Body, op: Op, index: usize) -> Constraint {
    let operator = body.operator(op);
    let ty = body.type_of(body.operands(op)[index]);
    if let Some(OperandConstraints(answer)) = operator.opcode.interface() {
        return answer(body, op, index);
    }
    match operator.opcode {
        Opcode::Return => Constraint::of_result(ty),
        Opcode::For | Opcode::While | Opcode::Yield | Opcode::Condition => {
            Constraint::of_block_argument(ty)
        }
        opcode
            if opcode.is(Traits::CALL)
                && (1..=operator.subject.parameters().len()).contains(&index) =>
        {
            Constraint::of_parameter(ty)
        }
        opcode if opcode.info().mlir == "gen.call" => Constraint::of_parameter(ty),
        opcode if opcode.info().mlir == "gen.cast" => Constraint::FORWARD,
        _ => Constraint::TRIVIAL,
    }
}

/// The constraint on the argument of `edge` at `index`, which must be in range.
pub fn edge_constraint(body: &Body, edge: Edge, index: usize) -> Constraint {
    Constraint::of_block_argument(body.type_of(body.edge_arguments(edge)[index]))
}
