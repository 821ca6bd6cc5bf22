//! Refuses what no reader would put in a body, and what the verifier therefore takes for granted.

use std::sync::Arc;

use clave_db::BuiltItem;
use clave_ir::lower::SourcePosition;
use clave_ir::{Builder, Constant, ConstantKind, Diagnostic, Name, Op, Type, TypeKind, limits};
use clave_mlir::type_name;

/// An error is what to tell the author.
pub(crate) type Check = Result<(), String>;

pub(crate) fn fault(message: String, op: Op) -> Diagnostic {
    Diagnostic::error("clave::builder", message).at(op, "")
}

/// A variable or a declaration, with the fault that `check` has found.
pub(crate) fn item_without_code(
    name: Name,
    builder: Builder,
    position: Option<SourcePosition>,
    check: Check,
) -> BuiltItem {
    let faults = check.err().map(|message| fault(message, builder.root())).into_iter().collect();
    let body = Arc::new(builder.finish());
    BuiltItem { name, body, positions: vec![position], faults, literals: Vec::new() }
}

pub(crate) fn name(name: Name) -> Check {
    if name.bytes().is_empty() || name.bytes().contains(&0) {
        return Err("a name must not be empty or hold a zero byte".into());
    }
    Ok(())
}

pub(crate) fn signature(signature: Type) -> Check {
    if !matches!(signature.kind(), TypeKind::Function { .. }) {
        return Err(format!("`{}` is not the type of a function", type_name(signature)));
    }
    signature.parameters().iter().chain(signature.results()).copied().try_for_each(value_type)
}

/// Checks that a value can have the type `ty`.
pub(crate) fn value_type(ty: Type) -> Check {
    nested_type(ty, 0)
}

fn nested_type(ty: Type, depth: usize) -> Check {
    if depth > limits::NESTING {
        return Err("this type is nested too deeply".into());
    }
    match ty.kind() {
        TypeKind::Void => Err("no value has the type `void`; leave it out".into()),
        TypeKind::Int(width) if !(1..=limits::INTEGER_WIDTH).contains(&width) => {
            Err(format!("an integer has from 1 to {} bits, not {width}", limits::INTEGER_WIDTH))
        }
        TypeKind::Label | TypeKind::Metadata | TypeKind::Named { body: None, .. } => {
            Err(format!("no value has the type `{}`", type_name(ty)))
        }
        TypeKind::Vector { element, length, .. } if length == 0 || element.is_aggregate() => {
            Err("a vector needs at least one lane, of a scalar type".into())
        }
        TypeKind::Array { element, .. }
        | TypeKind::Vector { element, .. }
        | TypeKind::Named { body: Some(element), .. } => nested_type(element, depth + 1),
        TypeKind::Struct { fields, .. } => {
            fields.iter().try_for_each(|&field| nested_type(field, depth + 1))
        }
        _ => Ok(()),
    }
}

/// Checks that `constant` fits its type.
pub(crate) fn constant(constant: &Constant) -> Check {
    value_type(constant.ty)?;
    content(constant)
}

fn content(constant: &Constant) -> Check {
    let ty = constant.ty;
    let (fits, what) = match &constant.kind {
        // Only its dialect knows what suits such a type.
        _ if matches!(ty.kind(), TypeKind::Other { .. }) => return Ok(()),
        ConstantKind::Int(value) => (ty.int_width() == Some(value.width()), "this integer"),
        ConstantKind::Float(bits) => {
            (ty.float_kind().is_some_and(|kind| kind.width() == bits.width()), "this float")
        }
        ConstantKind::Symbol(_) => {
            (ty.is_pointer() || matches!(ty.kind(), TypeKind::Function { .. }), "an address")
        }
        ConstantKind::Bytes(bytes) => {
            (ty == Type::array(Type::I8, bytes.len() as u64), "these bytes")
        }
        ConstantKind::Aggregate(members) => {
            let has_type = |(member, index): (&Constant, u64)| ty.member(index) == Some(member.ty);
            let fits = ty.member_count() == Some(members.len() as u64)
                && members.iter().zip(0..).all(has_type);
            if fits {
                return members.iter().try_for_each(content);
            }
            (false, "these members")
        }
        _ => return Ok(()),
    };
    if fits {
        Ok(())
    } else {
        Err(format!("a constant of type `{}` cannot be {what}", type_name(ty)))
    }
}
