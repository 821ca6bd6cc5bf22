//! The rules for calls, invokes and `callbr`.

use clave_ir::verify::Check;
use clave_ir::{Attributes, Call, Definition, Flags, Opcode, Type, Value, key, name};

use super::subject::{Subject, ensure, intrinsic_name};
use super::types::{is_for_intrinsics, is_tile};
use super::{assembly, bundles, intrinsics};

const CODE: &str = "clave::call";

/// The attributes that change how an argument is passed. A `musttail` call must agree with its
/// caller on them.
const PASSING: [&str; 10] = [
    "sret",
    "byval",
    "inalloca",
    "inreg",
    "alignstack",
    "swiftself",
    "swiftasync",
    "swifterror",
    "preallocated",
    "byref",
];

pub(super) fn check(subject: Subject<'_>, call: &Call<'_>) -> Check {
    let operator = call.operator;
    let intrinsic = call.symbol.and_then(intrinsic_name);
    let assembly = assembly::constraints(subject, call.callee);
    match (intrinsic, assembly) {
        (Some(name), _) => intrinsics::check(subject, call, name)?,
        (_, Some(constraints)) => assembly::check(subject, call, constraints)?,
        (None, None) => check_ordinary(subject, call)?,
    }
    if !operator.attributes.is_empty() {
        check_marked_arguments(subject, call, intrinsic.is_some(), assembly.is_some())?;
        check_marks(subject, call, intrinsic)?;
    }
    if operator.flags.contains(Flags::BUNDLES) {
        bundles::check(subject, call, intrinsic)?;
    }
    if operator.flags.contains(Flags::MUST_TAIL) {
        ensure!(subject, assembly.is_none(), "is inline assembly, so it cannot be `musttail`");
        check_tail_position(subject)?;
        check_tail_signature(subject, intrinsic.is_some())?;
    }
    Ok(())
}

fn check_ordinary(subject: Subject<'_>, call: &Call<'_>) -> Check {
    let signature = call.operator.subject;
    ensure!(
        subject,
        call.operator.opcode != Opcode::CallBranch,
        "uses `callbr`, which is only for inline assembly"
    );
    for &ty in signature.parameters() {
        let is_allowed = (is_tile(ty) || !is_for_intrinsics(ty)) && ty != Type::LABEL;
        ensure!(
            subject,
            is_allowed,
            "passes {}, which only an intrinsic can take",
            subject.quoted(ty)
        );
    }
    let ty = subject.output();
    ensure!(
        subject,
        !is_for_intrinsics(ty),
        "gives {}, which only an intrinsic can",
        subject.quoted(ty)
    );
    Ok(())
}

/// Checks the attributes that say something about the callee.
fn check_marks(subject: Subject<'_>, call: &Call<'_>, intrinsic: Option<&str>) -> Check {
    let marks = call.operator.attributes.of_function();
    let convention = subject.word(key::CONVENTION);
    let is_entry_point = convention == "spir_kernel"
        || convention.starts_with("amdgpu_") && !convention.starts_with("amdgpu_gfx");
    ensure!(
        subject,
        !is_entry_point,
        "uses `{convention}`, which is for functions that cannot be called"
    );
    if marks.has(name!("speculatable")) && intrinsic.is_none() {
        let callee = call.symbol.and_then(|symbol| subject.declarations.declaration(symbol));
        ensure!(
            subject,
            callee.is_some_and(|callee| callee.has(name!("speculatable"))),
            "is `speculatable`, but its callee is not"
        );
    }
    let is_slot = intrinsic == Some("call.preallocated.arg");
    ensure!(
        subject,
        marks.has(name!("preallocated")) <= is_slot,
        "has `preallocated`, which is for `llvm.call.preallocated.arg`"
    );
    Ok(())
}

/// Checks the attributes that say where an argument must come from.
fn check_marked_arguments(
    subject: Subject<'_>,
    call: &Call<'_>,
    is_intrinsic: bool,
    is_assembly: bool,
) -> Check {
    let lists = subject.attribute(key::ARGUMENT_ATTRIBUTES).map_or(&[][..], |list| list.items());
    for (&argument, list) in call.arguments.iter().zip(lists) {
        for &(name, _) in list.entries().entries() {
            let slot =
                || subject.source_of(argument).filter(|source| source.opcode == Opcode::Alloca);
            let (holds, needs) = match name.bytes() {
                b"immarg" => (is_intrinsic, "an intrinsic"),
                b"elementtype" => (is_intrinsic || is_assembly, "an intrinsic or inline assembly"),
                b"inalloca" => (
                    slot().is_none_or(|slot| slot.flags.contains(Flags::IN_ALLOCA)),
                    "an `inalloca` slot",
                ),
                b"swifterror" => {
                    (is_error_slot(subject, argument), "a `swifterror` slot or parameter")
                }
                b"preallocated" => {
                    let is_tail = call.operator.flags.contains(Flags::MUST_TAIL);
                    (
                        bundles::has(subject, "preallocated") != is_tail,
                        "either a `preallocated` bundle or `musttail`",
                    )
                }
                _ => continue,
            };
            ensure!(
                subject,
                holds,
                "has `{name}` on {}, but that needs {needs}",
                subject.describe(argument)
            );
        }
    }
    Ok(())
}

/// Whether `value` is a slot or parameter that is marked `swifterror`.
pub(super) fn is_error_slot(subject: Subject<'_>, value: Value) -> bool {
    match subject.body.definition(value) {
        Definition::Result(op) => subject.body.operator(op).flags.contains(Flags::SWIFT_ERROR),
        Definition::Argument(block, index) => {
            subject.body.is_entry(block)
                && subject
                    .root()
                    .operator()
                    .attributes
                    .of_argument(index as usize)
                    .has(name!("swifterror"))
        }
        _ => false,
    }
}

fn check_tail_position(subject: Subject<'_>) -> Check {
    let body = subject.body;
    let mut result = body.results(subject.op).first();
    let mut next = body.next_op(subject.op);
    if let Some(cast) = next.filter(|&op| {
        body.opcode(op) == Opcode::Bitcast && body.operands(op).first() == result.as_ref()
    }) {
        (result, next) = (Some(body.result(cast)), body.next_op(cast));
    }
    let is_result = |&value: &Value| {
        Some(value) == result
            || body.as_constant(value).is_some_and(|constant| constant.is_undefined())
    };
    let Some(next) = next.filter(|&op| {
        body.opcode(op) != Opcode::Return || !body.operands(op).iter().all(is_result)
    }) else {
        return Ok(());
    };
    Err(subject
        .complain(CODE, "is `musttail`, so a `ret` of its result must follow it")
        .at(next, "this follows it"))
}

fn check_tail_signature(subject: Subject<'_>, is_intrinsic: bool) -> Check {
    let call = subject.operator();
    let caller = subject.root().operator();
    let convention = subject.word(key::CONVENTION);
    let agree = |same: bool, what: &str| {
        if same {
            return Ok(());
        }
        let complaint = format!("is `musttail`, so it needs the same {what} as its caller");
        Err(subject.complain(CODE, complaint).at(subject.body.root(), "the caller"))
    };
    agree(call.subject.is_variadic() == caller.subject.is_variadic(), "`...`")?;
    agree(call.subject.results() == caller.subject.results(), "result type")?;
    agree(convention == subject.root().word(key::CONVENTION), "calling convention")?;
    if matches!(convention, "tailcc" | "swifttailcc") {
        ensure!(
            subject,
            !call.subject.is_variadic(),
            "is `musttail` with `{convention}`, so it cannot be variadic"
        );
        for side in [call, caller] {
            for &(name, _) in (0..side.subject.parameters().len())
                .flat_map(|index| side.attributes.of_argument(index).entries())
            {
                let is_barred = matches!(
                    name.bytes(),
                    b"inalloca" | b"inreg" | b"swifterror" | b"preallocated" | b"byref"
                );
                ensure!(
                    subject,
                    !is_barred,
                    "is `musttail` with `{convention}`, so neither it nor its caller can have `{name}`"
                );
            }
        }
        return Ok(());
    }
    agree(
        is_intrinsic || call.subject.parameters() == caller.subject.parameters(),
        "parameter types",
    )?;
    for index in 0..caller.subject.parameters().len() {
        let own = call.attributes.of_argument(index);
        let expected = caller.attributes.of_argument(index);
        let is_copied = |attributes: Attributes| {
            attributes.has(name!("byval")) || attributes.has(name!("byref"))
        };
        for word in PASSING.into_iter().chain(is_copied(own).then_some("align")) {
            let name = clave_ir::Name::new(word);
            agree(
                own.get(name) == expected.get(name),
                &format!("`{word}` on argument {}", index + 1),
            )?;
        }
    }
    Ok(())
}
