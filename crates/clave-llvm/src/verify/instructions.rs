//! The rules for instructions other than calls and exception pads.

use clave_ir::verify::{Check, Verifier};
use clave_ir::{
    AtomicOrdering, Diagnostic, Edge, Flags, Opcode, Place, Shape, Type, TypeKind, key, name,
};
use smallvec::SmallVec;

use super::calls::is_error_slot;
use super::subject::{Subject, ensure};
use super::types::{holds_floats, is_float, is_scalable, is_sized, is_tile, lane_width};

const CODE: &str = "clave::instruction";

#[inline]
pub(super) fn check(subject: Subject<'_>) -> Check {
    let operator = subject.operator();
    let output = subject.output();
    let input = |index: usize| subject.body.type_of(subject.inputs()[index]);
    if operator.flags.intersects(Flags::FAST) && operator.opcode.info().shape == Shape::Special {
        ensure!(
            subject,
            holds_floats(output),
            "gives {}, so it cannot have fast-math flags",
            subject.quoted(output)
        );
    }
    match operator.opcode {
        Opcode::Load => {
            check_access(subject, output, [AtomicOrdering::Release, AtomicOrdering::AcquireRelease])
        }
        Opcode::Store => check_access(
            subject,
            input(0),
            [AtomicOrdering::Acquire, AtomicOrdering::AcquireRelease],
        ),
        Opcode::Alloca => check_slot(subject),
        Opcode::GetElementPtr => {
            let ty = operator.subject;
            ensure!(
                subject,
                is_sized(ty),
                "cannot step over {}, which has no size",
                subject.quoted(ty)
            );
            let has_offsets =
                !matches!(ty.structural_kind(), TypeKind::Struct { .. }) || !is_scalable(ty);
            ensure!(
                subject,
                has_offsets,
                "cannot step over a structure that holds scalable vectors"
            );
            Ok(())
        }
        Opcode::Fence | Opcode::CompareExchange | Opcode::AtomicRmw => check_atomic(subject),
        Opcode::Switch => subject.expect_distinct_cases(subject.op),
        Opcode::Select => {
            let is_value =
                output != Type::TOKEN && output != Type::LABEL && output != Type::METADATA;
            ensure!(subject, is_value, "cannot give {}", subject.quoted(output));
            Ok(())
        }
        Opcode::ByteSwap => {
            ensure!(
                subject,
                lane_width(output).is_multiple_of(16),
                "needs an even number of bytes"
            );
            Ok(())
        }
        opcode if opcode.info().shape == Shape::Cast => {
            match cast_fault(&subject, opcode, input(0), output) {
                Some(rule) => {
                    Err(subject.complain("clave::cast", format_args!("converts only {rule}")))
                }
                None => Ok(()),
            }
        }
        opcode => {
            let is_opaque = opcode.info().shape != Shape::Special && is_target_type(input(0));
            ensure!(subject, !is_opaque, "cannot compute with {}", subject.quoted(input(0)));
            Ok(())
        }
    }
}

fn is_target_type(ty: Type) -> bool {
    matches!(ty.scalar().kind(), TypeKind::Other { .. })
}

/// Like [`clave_ir::verify::cast_fault`], for what only LLVM can judge.
pub(super) fn cast_fault(
    verifier: &Verifier<'_>,
    opcode: Opcode,
    from: Type,
    to: Type,
) -> Option<&'static str> {
    if is_target_type(from) || is_target_type(to) {
        let fills_tile =
            |tile, ty| is_tile(tile) && verifier.declarations.layout().bit_size(ty) == Some(8192);
        let fits = opcode == Opcode::Bitcast
            && (from == to || fills_tile(from, to) || fills_tile(to, from));
        return (!fits).then_some("numbers and pointers, and not the types of a target");
    }
    if opcode != Opcode::PointerToAddress {
        return None;
    }
    let space = from.scalar().address_space()?;
    (verifier.declarations.layout().index_width(space) != lane_width(to))
        .then_some("to an integer as wide as an address")
}

fn check_slot(subject: Subject<'_>) -> Check {
    let ty = subject.operator().subject;
    ensure!(
        subject,
        is_sized(ty) && !is_tile(ty),
        "cannot hold {}, which has no size in memory",
        subject.quoted(ty)
    );
    if subject.operator().flags.contains(Flags::SWIFT_ERROR) {
        let is_single =
            subject.body.as_int(subject.inputs()[0]).is_some_and(|count| count.is_one());
        ensure!(
            subject,
            ty.is_pointer() && is_single,
            "is `swifterror`, so it must hold one pointer"
        );
    }
    Ok(())
}

#[inline]
fn check_access(subject: Subject<'_>, ty: Type, barred: [AtomicOrdering; 2]) -> Check {
    ensure!(subject, is_sized(ty), "cannot access {}, which has no size", subject.quoted(ty));
    let ordering = subject.operator().ordering;
    if ordering == AtomicOrdering::NotAtomic {
        return Ok(());
    }
    let direction = if barred[0] == AtomicOrdering::Release { "release" } else { "acquire" };
    ensure!(
        subject,
        !barred.contains(&ordering),
        "cannot have an ordering with `{direction}` semantics"
    );
    let is_scalar = ty.scalar().is_int() || ty.scalar().is_pointer() || is_float(ty);
    check_atomic_type(subject, ty, is_scalar, "integers, pointers or floats")
}

fn check_atomic(subject: Subject<'_>) -> Check {
    let opcode = subject.operator().opcode;
    let ordering = subject.operator().ordering;
    let Some(ty) = subject.inputs().get(1).map(|&value| subject.body.type_of(value)) else {
        ensure!(
            subject,
            ordering > AtomicOrdering::Monotonic,
            "needs `acquire`, `release`, `acq_rel` or `seq_cst`"
        );
        return Ok(());
    };
    ensure!(
        subject,
        ordering > AtomicOrdering::Unordered,
        "needs an ordering of at least `monotonic`"
    );
    if opcode == Opcode::CompareExchange {
        let failure = subject.word(key::FAILURE_ORDERING);
        ensure!(
            subject,
            !matches!(failure, "unordered" | "release" | "acq_rel"),
            "cannot be `{failure}` when it fails"
        );
        return check_atomic_type(
            subject,
            ty,
            ty.is_int() || ty.is_pointer(),
            "an integer or a pointer",
        );
    }
    match subject.word(key::OPERATION) {
        "xchg" => check_atomic_type(
            subject,
            ty,
            !ty.is_vector() && (lane_width(ty) > 0 || ty.is_pointer()),
            "a scalar",
        ),
        operation if operation.starts_with('f') => {
            check_atomic_type(subject, ty, is_float(ty), "floats")
        }
        _ => check_atomic_type(subject, ty, ty.is_int(), "an integer"),
    }
}

fn check_atomic_type(subject: Subject<'_>, ty: Type, fits: bool, wanted: &str) -> Check {
    ensure!(subject, fits, "is atomic and needs {wanted} here, not {}", subject.quoted(ty));
    let is_whole = subject
        .declarations
        .layout()
        .bit_size(ty)
        .is_some_and(|bits| bits >= 8 && bits.is_power_of_two());
    ensure!(
        subject,
        is_whole,
        "is atomic, so the bytes of {} must be a power of two",
        subject.quoted(ty)
    );
    Ok(())
}

/// Checks the phis of the block that a terminator ends, and what it gives to those of others.
pub(super) fn check_block(terminator: Subject<'_>) -> Check {
    let body = terminator.body;
    for &phi in body
        .block_of(terminator.op)
        .filter(|&block| !body.is_entry(block))
        .map_or(&[][..], |block| body.arguments(block))
    {
        let ty = body.type_of(phi);
        let is_fast = body.argument_details(phi).0.intersects(Flags::FAST);
        let complaint = match ty {
            Type::TOKEN | Type::LABEL | Type::METADATA => "cannot merge",
            _ if is_fast && !holds_floats(ty) => "cannot have fast-math flags on",
            _ => continue,
        };
        return Err(Diagnostic::error(
            CODE,
            format!("a phi {complaint} {}", terminator.quoted(ty)),
        )
        .at(phi, ""));
    }
    let mut edges: SmallVec<[Edge; 4]> = body
        .edges(terminator.op)
        .iter()
        .filter(|&edge| !body.edge_arguments(edge).is_empty())
        .collect();
    edges.sort_unstable_by_key(|&edge| body.edge_target(edge));
    for &[first, second] in edges.array_windows() {
        let target = body.edge_target(first);
        let differs = target == body.edge_target(second)
            && body.edge_arguments(first) != body.edge_arguments(second);
        ensure!(
            terminator,
            !differs,
            "leads to `{}` twice, with different values for its phis",
            terminator.names.block(target)
        );
    }
    Ok(())
}

/// Checks that `swifterror` slots are only loaded, stored to, and passed as such.
pub(super) fn check_error_slots(verifier: &Verifier<'_>) -> Check {
    let body = verifier.body;
    let root = Subject::new(verifier, verifier.body.root());
    let Some(entry) = body.entry() else { return Ok(()) };
    let has_slot = body.arguments(entry).iter().any(|&parameter| is_error_slot(root, parameter))
        || (0..body.op_count() as u32)
            .any(|op| body.operator(clave_ir::Op::from_u32(op)).flags.contains(Flags::SWIFT_ERROR));
    for op in body.all_ops().take_while(|_| has_slot) {
        let operator = body.operator(op);
        for (index, value) in
            body.inputs(op).enumerate().filter(|&(_, value)| is_error_slot(root, value))
        {
            let is_proper = match (operator.opcode, index) {
                (Opcode::Load, 0) | (Opcode::Store, 1) => true,
                (Opcode::Call | Opcode::Invoke, 1..) => {
                    operator.attributes.of_argument(index - 1).has(name!("swifterror"))
                }
                _ => false,
            };
            if !is_proper {
                let message = format!(
                    "{} is `swifterror`, so it can only be loaded, stored to, or passed as `swifterror`",
                    verifier.describe(value)
                );
                return Err(Diagnostic::error(CODE, message)
                    .at(Place::Operand(op, value), "used here")
                    .at(value, "defined here"));
            }
        }
    }
    Ok(())
}
