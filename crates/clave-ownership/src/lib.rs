//! Ownership SSA: the `own` dialect, which proves that a reference-counted program neither leaks
//! nor frees twice.
//!
//! A value's [`Kind`] is part of its [type](OwnType), so a pass that keeps types right cannot lose
//! a convention. Each operand has a [`Constraint`] on the kinds that it takes. [`verify`] checks
//! those and all lifetimes, and [`OPTIMIZE`] removes the copies that they show to be needless.
//! `docs/ownership.md` has the syntax and the rules.
//!
//! ```
//! use clave_ir::{Builder, Opcode, Operator, Type};
//! use clave_ownership::{Demand, Kind, OwnOp, OwnType, operand_constraint};
//!
//! let reference = Type::from(OwnType::Ref);
//! let signature = Type::function(&[reference], &[], false);
//! let mut builder = Builder::new(Operator::new(Opcode::Function).with_subject(signature));
//! let region = builder.add_regions(builder.root(), 1).get(0);
//! let entry = builder.append_new_block(region);
//! let object = builder.add_argument(entry, reference);
//! let destroy = builder.append(entry, OwnOp::Destroy, &[object], &[]);
//!
//! assert_eq!(Kind::of(&builder, object), Kind::Owned);
//! let constraint = operand_constraint(&builder, destroy, 0);
//! assert_eq!(constraint.demand(Kind::Owned), Some(Demand::Consumed));
//! assert_eq!(constraint.demand(Kind::Guaranteed), None);
//! ```

mod analysis;
mod constraint;
mod kind;
mod lower;
mod ops;
mod optimize;
mod syntax;
mod types;
mod verify;

use clave_ir::extension::{BodyRules, Unsettled};
use clave_ir::{Body, Dialect, LinearTypes, Op, Type, Value};
use clave_passes::DialectPasses;
pub use constraint::{Constraint, Demand, OperandConstraints, edge_constraint, operand_constraint};
pub use kind::Kind;
pub use ops::{OwnOp, key};
pub use optimize::OPTIMIZE;
pub use types::OwnType;
pub use verify::{verify, verify_conventions};

/// The `own` dialect.
pub static DIALECT: Dialect = Dialect {
    name: "own",
    ops: ops::ALL,
    interfaces: &[
        &LinearTypes,
        &BodyRules { concern: uses_ownership, verify, verify_malformed: verify_conventions },
        &Unsettled(has_generic_values),
        &DialectPasses { named: &[&OPTIMIZE], simplifying: &[&OPTIMIZE] },
        &syntax::REF,
        &syntax::TUPLE,
        &syntax::OPTIONAL,
        &syntax::GUARANTEED,
        &syntax::UNOWNED,
        &syntax::ADDRESS,
        &lower::TYPES,
    ],
};

/// Whether `body` has one of the dialect's types or operations. If not, there is nothing to verify
/// or optimize.
pub fn uses_ownership(body: &Body) -> bool {
    has_type(body, |ty| OwnType::of(ty).is_some())
        || (0..body.op_count() as u32).any(|index| OwnOp::of(body, Op::from_u32(index)).is_some())
}

/// Whether some value of `body` may or may not hold a reference, depending on how generic code is
/// specialized.
pub fn has_generic_values(body: &Body) -> bool {
    has_type(body, types::is_generic)
}

fn has_type(body: &Body, test: impl Fn(Type) -> bool) -> bool {
    (0..body.value_count() as u32).any(|index| test(body.type_of(Value::from_u32(index))))
}
