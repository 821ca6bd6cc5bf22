//! The rules for operand bundles.

use clave_ir::verify::Check;
use clave_ir::{AttrKind, Call, Opcode, Type, Value, key};

use super::subject::{Subject, ensure, intrinsic_name, spelling};

const CODE: &str = "clave::bundle";

/// The tags that a call may have only once.
#[rustfmt::skip]
const UNIQUE: [&str; 10] = [
    "deopt", "funclet", "gc-transition", "gc-live", "cfguardtarget", "ptrauth", "kcfi", "preallocated",
    "clang.arc.attachedcall", "convergencectrl",
];

/// The tag and operands of each bundle of a call.
pub(super) fn of<'a>(subject: Subject<'a>) -> impl Iterator<Item = (&'static str, &'a [Value])> {
    let body: &'a _ = subject.body;
    let mut rest = body.as_call(subject.op).map_or(&[][..], |call| call.bundle_operands);
    subject.attribute(key::BUNDLES).into_iter().flat_map(|list| list.items()).filter_map(
        move |bundle| {
            let AttrKind::Tagged(tag, [count]) = bundle.kind() else { return None };
            Some((spelling(tag), rest.split_off(..count.as_int()? as usize)?))
        },
    )
}

pub(super) fn has(subject: Subject<'_>, tag: &str) -> bool {
    of(subject).any(|bundle| bundle.0 == tag)
}

pub(super) fn check(subject: Subject<'_>, call: &Call<'_>, intrinsic: Option<&str>) -> Check {
    let body = subject.body;
    ensure!(
        subject,
        call.operator.opcode != Opcode::CallBranch || intrinsic.is_none(),
        "cannot have bundles"
    );
    let mut seen = Vec::new();
    for (tag, operands) in of(subject) {
        if UNIQUE.contains(&tag) {
            ensure!(subject, !seen.contains(&tag), "has more than one `{tag}` bundle");
            seen.push(tag);
        }
        let is_literal = |value| body.as_int(value).is_some_and(|int| int.width() == 32);
        let made_by = |value| {
            let source = body.defining_op(value).and_then(|op| body.as_call(op));
            source.and_then(|call| intrinsic_name(call.symbol?)).unwrap_or_default()
        };
        let (fits, wanted) = match (tag, operands) {
            _ if intrinsic == Some("assume") => assumption(subject, tag, operands),
            ("funclet", _) => {
                let is_pad = |value| {
                    subject.comes_from(value, Opcode::CatchPad)
                        || subject.comes_from(value, Opcode::CleanupPad)
                };
                (matches!(operands, &[pad] if is_pad(pad)), "one `catchpad` or `cleanuppad`")
            }
            ("cfguardtarget", _) => (operands.len() == 1, "one operand"),
            ("kcfi", _) => (matches!(operands, &[id] if is_literal(id)), "one constant `i32`"),
            ("ptrauth", _) => {
                ensure!(
                    subject,
                    call.symbol.is_none(),
                    "is direct, so it cannot have a `ptrauth` bundle"
                );
                let fits = matches!(operands, &[key, extra] if is_literal(key) && body.type_of(extra) == Type::I64);
                (fits, "a constant `i32` and an `i64`")
            }
            ("preallocated", _) => {
                let fits =
                    matches!(operands, &[token] if made_by(token) == "call.preallocated.setup");
                (fits, "one token from `llvm.call.preallocated.setup`")
            }
            ("convergencectrl", _) => {
                let fits = matches!(operands, &[token] if made_by(token).starts_with("experimental.convergence."));
                (fits, "one token from a convergence intrinsic")
            }
            ("clang.arc.attachedcall", _) => {
                let function =
                    operands.first().and_then(|&value| body.as_constant(value)?.as_symbol());
                let claims = function.is_some_and(|function| {
                    function.stem().bytes().ends_with(b"AutoreleasedReturnValue")
                });
                let gives = subject.output().is_pointer() || subject.output() == Type::VOID;
                (
                    operands.is_empty() || claims && gives && operands.len() == 1,
                    "one function that claims a returned pointer",
                )
            }
            _ => continue,
        };
        ensure!(subject, fits, "has a `{tag}` bundle, which needs {wanted}");
    }
    Ok(())
}

/// Whether a bundle of `llvm.assume` is well formed, and what that takes.
fn assumption(subject: Subject<'_>, tag: &str, operands: &[Value]) -> (bool, &'static str) {
    let types: Vec<Type> = operands.iter().map(|&value| subject.body.type_of(value)).collect();
    let pointer_then_ints = types
        .split_first()
        .is_some_and(|(first, rest)| first.is_pointer() && rest.iter().all(|ty| ty.is_int()));
    match tag {
        "ignore" => (true, ""),
        "separate_storage" => {
            (types.len() == 2 && types.iter().all(|ty| ty.is_pointer()), "two pointers")
        }
        "align" => (
            pointer_then_ints && matches!(types.len(), 2 | 3),
            "a pointer, an alignment and perhaps an offset",
        ),
        "dereferenceable" | "dereferenceable_or_null" => {
            (pointer_then_ints && types.len() == 2, "a pointer and a size")
        }
        _ if crate::attributes::Kind::named(tag.as_bytes()).is_some() => {
            (types.len() <= 2, "at most two operands")
        }
        _ => (false, "to be named after an attribute"),
    }
}
