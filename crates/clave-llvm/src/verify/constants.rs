//! The rules for constants. Each is judged once, and a fault is reported where it is used.

use clave_ir::verify::{Check, Verifier, cast_fault, lanes};
use clave_ir::{
    AttrKind, Constant, ConstantKind, Definition, Diagnostic, Expression, Opcode, Place, Shape,
    Traits, Type, Value,
};

use super::assembly::constraints_of;
use super::subject::{Subject, intrinsic_name};
use super::types::{is_scalable, is_sized, is_tile};
use super::{bundles, instructions};
use crate::draft::retired;

const CODE: &str = "clave::constant";
const NO_ADDRESS: &str = "an intrinsic or inline assembly has no address, so it can only be called";

/// The verdict on each constant of a body, or nothing if all are free to use.
#[derive(Default)]
pub(super) struct Constants(Vec<Verdict>);

#[derive(PartialEq, Eq)]
enum Verdict {
    Free,
    /// It has no address, so it can only be called.
    OnlyCalled,
    Faulty(Box<str>),
}

impl Constants {
    pub fn new(verifier: &Verifier<'_>) -> Self {
        let judge = |constant: &Constant| {
            if lacks_address(verifier, constant) {
                return Verdict::OnlyCalled;
            }
            fault(verifier, constant).map_or(Verdict::Free, |fault| Verdict::Faulty(fault.into()))
        };
        let verdicts: Vec<Verdict> = verifier.body.constants().iter().map(judge).collect();
        if verdicts.iter().all(|verdict| *verdict == Verdict::Free) {
            Self::default()
        } else {
            Self(verdicts)
        }
    }

    #[inline]
    pub fn check(&self, subject: Subject<'_>) -> Check {
        let body = subject.body;
        let op = subject.op;
        let is_free = |&value: &Value| match body.definition(value) {
            Definition::Constant(index) => self.0[index as usize] == Verdict::Free,
            _ => true,
        };
        let are_free = |values: &[Value]| values.iter().all(is_free);
        if self.0.is_empty()
            || are_free(body.operands(op))
                && body.edges(op).iter().all(|edge| are_free(body.edge_arguments(edge)))
        {
            return Ok(());
        }
        let is_call = body.opcode(op).is(Traits::CALL);
        let callee = if is_call { body.operand_uses(op).first() } else { None };
        for slot in body.input_uses(op) {
            let value = body.used_value(slot);
            let Definition::Constant(index) = body.definition(value) else { continue };
            let message = match &self.0[index as usize] {
                Verdict::Free => continue,
                Verdict::OnlyCalled
                    if Some(slot) == callee || bundles::has(subject, "clang.arc.attachedcall") =>
                {
                    continue;
                }
                Verdict::OnlyCalled => NO_ADDRESS,
                Verdict::Faulty(message) => message,
            };
            return Err(Diagnostic::error(CODE, message).at(Place::Operand(op, value), ""));
        }
        Ok(())
    }
}

fn lacks_address(verifier: &Verifier<'_>, constant: &Constant) -> bool {
    match constant.as_symbol().filter(|&symbol| intrinsic_name(symbol).is_some()) {
        Some(symbol) => {
            verifier.declarations.declaration(symbol).is_none_or(|found| found.is_function())
        }
        None => constraints_of(constant).is_some(),
    }
}

/// It recurses as deep as constants are nested, which `clave_ir::limits::NESTING` bounds.
fn fault(verifier: &Verifier<'_>, constant: &Constant) -> Option<String> {
    let first = |parts: &[Constant]| parts.iter().find_map(|part| fault(verifier, part));
    match &constant.kind {
        ConstantKind::Int(_) | ConstantKind::Float(_) | ConstantKind::Bytes(_) => None,
        _ if is_tile(constant.ty) => Some("there are no constants of the type `x86_amx`".into()),
        ConstantKind::Aggregate(members) => first(members),
        ConstantKind::Splat(lane) => fault(verifier, lane),
        ConstantKind::Expression(expression) => first(&expression.operands)
            .or_else(|| expression_fault(verifier, expression, constant.ty)),
        ConstantKind::Other(attr) => match attr.kind() {
            AttrKind::Tagged(tag, parts) if tag.bytes() == b"ptrauth" => signing_fault(
                &parts.iter().filter_map(|part| part.as_constant()).collect::<Vec<_>>(),
            )
            .map(String::from),
            _ => None,
        },
        _ => lacks_address(verifier, constant).then(|| NO_ADDRESS.into()),
    }
}

fn expression_fault(verifier: &Verifier<'_>, expression: &Expression, ty: Type) -> Option<String> {
    let opcode = expression.operator.opcode;
    let subject = expression.operator.subject;
    let word = opcode.info().llvm;
    let types = || expression.operands.iter().map(|operand| operand.ty);
    let from = types().next()?;
    match (opcode, opcode.info().shape) {
        // Reading makes instructions of those that are no member of another constant.
        _ if retired::is_retired(opcode) => Some(retired::refusal(opcode)),
        (_, Shape::Cast) => {
            let rule = cast_fault(opcode, from, ty)
                .or_else(|| instructions::cast_fault(verifier, opcode, from, ty))?;
            Some(format!(
                "`{word}` cannot convert {} to {}; it converts {rule}",
                verifier.quoted(from),
                verifier.quoted(ty)
            ))
        }
        (_, Shape::Int(_)) if !from.scalar().is_int() || types().any(|other| other != from) => {
            Some(format!("`{word}` needs two integers of one type"))
        }
        (Opcode::GetElementPtr, _) => {
            let mut widths = types().filter_map(lanes);
            let first = widths.next();
            let needs_size = expression.operands.len() > 1;
            let reason = match () {
                () if !from.scalar().is_pointer() => "needs a pointer to start from",
                () if !types().skip(1).all(|index| index.scalar().is_int()) => {
                    "needs integers as indices"
                }
                () if widths.any(|other| Some(other) != first) => {
                    "needs the same number of lanes in all its vectors"
                }
                () if needs_size && !is_sized(subject) || is_scalable(subject) => {
                    "needs a type of a fixed size"
                }
                () => return None,
            };
            Some(format!("a constant `getelementptr` {reason}"))
        }
        _ => None,
    }
}

fn signing_fault(parts: &[&Constant]) -> Option<&'static str> {
    let fits = |(index, part): (usize, &&Constant)| match index {
        1 => part.ty == Type::I32 && part.as_int().is_some(),
        2 => part.ty == Type::I64 && part.as_int().is_some(),
        _ => part.ty.is_pointer(),
    };
    let rule = "`ptrauth` takes a pointer, an `i32` key, and perhaps an `i64` and a pointer to discriminate by";
    (!parts.iter().enumerate().all(fits)).then_some(rule)
}
