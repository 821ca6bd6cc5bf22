//! Checks the constraints of inline assembly against the call that runs it.

use clave_ir::verify::{Check, counted};
use clave_ir::{AttrKind, Call, Constant, ConstantKind, Opcode, TypeKind, Value, name};

use super::subject::{Subject, ensure, text};

const CODE: &str = "clave::assembly";

/// The kinds of constraint, in the order in which they must come. Inputs and labels may mix.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Output,
    Input,
    Label,
    Clobber,
}

#[derive(Clone, Copy)]
struct Constraint {
    role: Role,
    /// Whether it takes the address of its operand.
    is_indirect: bool,
    /// Whether an input has been tied to this output.
    is_tied: bool,
}

/// The constraints of `callee`, if that is inline assembly.
pub(super) fn constraints(subject: Subject<'_>, callee: Value) -> Option<&'static str> {
    constraints_of(subject.body.as_constant(callee)?)
}

pub(super) fn constraints_of(constant: &Constant) -> Option<&'static str> {
    let ConstantKind::Other(attr) = constant.kind else { return None };
    let AttrKind::Tagged(tag, [_, constraints, ..]) = attr.kind() else { return None };
    (tag == name!("asm")).then(|| text(*constraints))
}

pub(super) fn check(subject: Subject<'_>, call: &Call<'_>, constraints: &str) -> Check {
    ensure!(
        subject,
        !call.operator.subject.is_variadic(),
        "is inline assembly, so it cannot be variadic"
    );
    let mut parsed: Vec<Constraint> = Vec::new();
    let parts = if constraints.is_empty() { Vec::new() } else { constraints.split(',').collect() };
    for written in parts {
        let constraint = parse(written, &mut parsed);
        let constraint = constraint.ok_or_else(|| {
            subject.complain(CODE, format_args!("has the malformed constraint `{written}`"))
        })?;
        let latest = if constraint.role == Role::Input { Role::Label } else { constraint.role };
        let is_in_order = parsed.last().is_none_or(|previous| previous.role <= latest);
        ensure!(
            subject,
            is_in_order,
            "has `{written}` too late; outputs come first, then inputs and labels, then clobbers"
        );
        parsed.push(constraint);
    }

    let outputs =
        parsed.iter().filter(|found| found.role == Role::Output && !found.is_indirect).count();
    let fits = match subject.output().structural_kind() {
        TypeKind::Void => outputs <= 1,
        TypeKind::Struct { fields, .. } => outputs > 1 && outputs == fields.len(),
        _ => outputs == 1,
    };
    ensure!(
        subject,
        fits,
        "has constraints for {}, but gives {}",
        counted(outputs, "output"),
        subject.quoted(subject.output())
    );

    let inputs = || {
        parsed.iter().filter(|found| {
            found.role == Role::Input || found.role == Role::Output && found.is_indirect
        })
    };
    let wanted = inputs().count();
    let given = call.arguments.len();
    ensure!(
        subject,
        wanted == given,
        "has constraints for {}, but passes {given}",
        counted(wanted, "input")
    );
    for (index, (constraint, &argument)) in inputs().zip(call.arguments).enumerate() {
        let has_type = call.operator.attributes.of_argument(index).has(name!("elementtype"));
        let fits = has_type == constraint.is_indirect;
        ensure!(
            subject,
            fits,
            "needs `elementtype` on {} exactly if its constraint has a `*`",
            subject.describe(argument)
        );
    }

    let labels = parsed.iter().filter(|found| found.role == Role::Label).count();
    let targets = if call.operator.opcode == Opcode::CallBranch {
        subject.body.edges(subject.op).len() - 1
    } else {
        0
    };
    ensure!(
        subject,
        labels == targets,
        "has constraints for {}, but {}",
        counted(labels, "label"),
        counted(targets, "`callbr` target")
    );
    Ok(())
}

/// Reads one constraint, and ties it to the earlier output that it names, if any.
fn parse(written: &str, earlier: &mut [Constraint]) -> Option<Constraint> {
    let (role, rest) = match written.split_at_checked(1)? {
        ("=", rest) => (Role::Output, rest),
        ("!", rest) => (Role::Label, rest),
        ("~", rest) => (Role::Clobber, Some(rest).filter(|rest| rest.starts_with('{'))?),
        _ => (Role::Input, written),
    };
    let modified = rest.strip_prefix('*').unwrap_or(rest);
    let codes = modified.trim_start_matches(['&', '%']);
    let is_early = modified[..modified.len() - codes.len()].contains('&');
    if codes.is_empty()
        || is_early && role != Role::Output
        || codes.starts_with(['#', '*'])
        || codes.rfind('{') > codes.rfind('}')
    {
        return None;
    }
    if let Ok(index) = codes.parse::<usize>() {
        let output = earlier
            .get_mut(index)
            .filter(|output| output.role == Role::Output && role == Role::Input)?;
        if std::mem::replace(&mut output.is_tied, true) {
            return None;
        }
    }
    Some(Constraint { role, is_indirect: rest.starts_with('*'), is_tied: false })
}
