//! The faults that show in one use alone.

use clave_ir::verify::Verifier;
use clave_ir::{Diagnostic, Op, Opcode, Place, Type, Value};

use crate::analysis::{Misuse, Role, links};
use crate::types::{bare, is_address};
use crate::{Constraint, Kind, OwnOp, uses_ownership};

/// Reports each value that is handed on with the right type but for its convention.
///
/// To the IR's verifier those are mere mismatches of types. This says what they mean, and takes a
/// body that has failed.
pub fn verify_conventions(verifier: &mut Verifier<'_>) {
    let body = verifier.body;
    if !uses_ownership(body) {
        return;
    }
    let clashes = |value: Value, ty: Type| {
        let given = body.type_of(value);
        bare(given) == bare(ty) && Kind::of(body, value).merge(Kind::of_type(ty)).is_none()
    };
    for op in body.all_ops() {
        for link in links(body, op) {
            for (&value, receiver) in link.arguments.iter().zip(link.target.receivers(body)) {
                if clashes(value, body.type_of(receiver)) && !verifier.has_enough() {
                    verifier.report(mixed_kinds(verifier, op, value, receiver));
                }
            }
        }
        let (values, types) = match (body.as_call(op), body.parent_op(op)) {
            (Some(call), _) => {
                let callee =
                    call.symbol.and_then(|symbol| verifier.declarations.declaration(symbol));
                (
                    call.arguments,
                    callee
                        .map_or(call.operator.subject, |callee| callee.operator.subject)
                        .parameters(),
                )
            }
            (None, Some(function)) if body.opcode(op) == Opcode::Return => {
                (body.operands(op), body.operator(function).subject.results())
            }
            _ => continue,
        };
        for (&value, &ty) in values.iter().zip(types) {
            if clashes(value, ty) && !verifier.has_enough() {
                verifier.report(refused(verifier, op, value, Constraint::of_parameter(ty)));
            }
        }
    }
}

/// Reports each use of a payload that the edge for a full optional does not dominate.
pub(super) fn check_payloads(verifier: &mut Verifier<'_>) {
    let body = verifier.body;
    let tree = verifier.dominators;
    for op in body.all_ops() {
        let Some(block) = body.block_of(op).filter(|&block| tree.is_reachable(block)) else {
            continue;
        };
        for value in body.inputs(op) {
            let Some(switch) = OwnOp::defining(body, value, OwnOp::Switch) else { continue };
            let full = body.edges(switch).get(0);
            if !tree.edge_dominates(body, full, block) && !verifier.has_enough() {
                let message =
                    format!("{} is used where the optional may be empty", verifier.describe(value));
                let target = verifier.names.block(body.edge_target(full));
                let error = Diagnostic::error("clave::dominance", message)
                    .at(Place::Operand(op, value), "used here")
                    .at(value, "defined only if there is a payload")
                    .help(format!("use it only where the edge to `{target}` must have been taken"));
                verifier.report(error);
            }
        }
    }
}

pub(super) fn explain(verifier: &Verifier<'_>, misuse: Misuse) -> Diagnostic {
    let body = verifier.body;
    match misuse {
        Misuse::Refused(op, value, _) | Misuse::Ended(op, value)
            if is_address(body.type_of(value)) =>
        {
            let message = format!(
                "the address {} escapes through `{}`",
                verifier.describe(value),
                verifier.op_name(op)
            );
            Diagnostic::error("clave::own::address_outlives_borrow", message)
                .at(Place::Operand(op, value), "it could outlive its borrow from here")
                .at(value, "valid only while its object is borrowed")
                .help("hand on the object, and take the address again where it is needed")
        }
        Misuse::Refused(op, value, _) if is_mixed_tuple(verifier, op, value) => {
            mixed_kinds(verifier, op, value, body.result(op))
        }
        Misuse::Refused(op, value, constraint) => refused(verifier, op, value, constraint),
        Misuse::Ended(op, value) if Role::of(body, value) == Role::Parameter => consumed_parameter(
            verifier, op, value,
        )
        .help("the caller ends it; to have a scope of your own, open one with `own.begin_borrow`"),
        Misuse::Ended(op, value) => {
            let message = format!(
                "{} is a projection, and has no borrow scope to end",
                verifier.describe(value)
            );
            let label =
                if OwnOp::of(body, op).is_some() { "ended here" } else { "reborrowed here" };
            Diagnostic::error("clave::own::ended_projection", message)
                .at(Place::Operand(op, value), label)
                .at(value, "a part of another borrowed value")
                .help(
                    "end the scope that it comes from, or give it its own with `own.begin_borrow`",
                )
        }
        Misuse::Captured(op, value, owner) => {
            let name = verifier.describe(value);
            let kind = Kind::of(body, value);
            let message = format!(
                "{name} is {kind}, so a region of `{}` cannot use it",
                verifier.op_name(owner)
            );
            Diagnostic::error("clave::own::incompatible_operand", message)
                .at(Place::Operand(op, value), "used here")
                .at(value, "defined outside the region")
                .help(
                    "nothing says when or how often the region runs; use `scf` or `cf` operations",
                )
        }
        Misuse::Returned(op, value) => verifier
            .fault(
                "clave::own::guaranteed_result",
                op,
                "cannot give a guaranteed value or an address",
            )
            .at(value, "nothing guarantees it after the call")
            .help("let the function return an owned copy"),
    }
}

fn is_mixed_tuple(verifier: &Verifier<'_>, op: Op, value: Value) -> bool {
    OwnOp::of(verifier.body, op) == Some(OwnOp::Tuple)
        && Kind::of(verifier.body, value) == Kind::Owned
}

fn mixed_kinds(verifier: &Verifier<'_>, op: Op, value: Value, receiver: Value) -> Diagnostic {
    let given = Kind::of(verifier.body, value);
    let taken = Kind::of(verifier.body, receiver);
    let name = verifier.describe(value);
    let merged = verifier.describe(receiver);
    Diagnostic::error(
        "clave::own::mixed_kinds",
        format!("{name} is {given}, but merges into {merged}, which is {taken}"),
    )
    .at(Place::Operand(op, value), format!("this is {given}"))
    .at(value, format!("defined as {given}"))
    .at(receiver, format!("this is {taken}"))
    .help(conversion(given, taken))
}

fn refused(verifier: &Verifier<'_>, op: Op, value: Value, constraint: Constraint) -> Diagnostic {
    let body = verifier.body;
    let kind = Kind::of(verifier.body, value);
    let kinds = [Kind::Owned, Kind::Guaranteed, Kind::Unowned].into_iter();
    let accepted: Vec<Kind> = kinds.filter(|&kind| constraint.demand(kind).is_some()).collect();
    if constraint == Constraint::CONSUME && Role::of(body, value) == Role::Parameter {
        return consumed_parameter(verifier, op, value).help(conversion(kind, Kind::Owned));
    }
    let words: Vec<String> = accepted.iter().map(Kind::to_string).collect();
    let wanted = if words.is_empty() { Kind::Trivial.to_string() } else { words.join(" or ") };
    let name = verifier.describe(value);
    let user = verifier.op_name(op);
    let message = format!("{name} is {kind}, but `{user}` takes only {wanted} values here");
    let error = Diagnostic::error("clave::own::incompatible_operand", message)
        .at(Place::Operand(op, value), format!("this must be {wanted}"))
        .at(value, format!("defined as {kind}"));
    match (OwnOp::of(body, op), kind, accepted.first()) {
        (Some(OwnOp::EndBorrow), Kind::Owned, _) => {
            error.help("an owned value ends with `own.destroy`")
        }
        (Some(OwnOp::Destroy), Kind::Guaranteed, _) if Role::of(body, value) == Role::Scope => {
            error.help("a borrow scope ends with `own.end_borrow`")
        }
        (.., Some(&wanted)) => error.help(conversion(kind, wanted)),
        _ if body.opcode(op) == Opcode::Return => error.help("return an owned copy"),
        _ => error,
    }
}

fn consumed_parameter(verifier: &Verifier<'_>, op: Op, value: Value) -> Diagnostic {
    let message =
        format!("{} is a guaranteed parameter, and cannot be consumed", verifier.describe(value));
    Diagnostic::error("clave::own::consumed_parameter", message)
        .at(Place::Operand(op, value), "consumed here")
        .at(value, "the caller keeps it")
}

fn conversion(from: Kind, to: Kind) -> &'static str {
    match (from, to) {
        (_, Kind::Unowned) => "convert it with `own.unowned`",
        (Kind::Owned, _) => "borrow it with `own.begin_borrow`",
        (_, Kind::Guaranteed) => "copy it with `own.copy`, and borrow the copy",
        _ => "make an owned value with `own.copy`",
    }
}
