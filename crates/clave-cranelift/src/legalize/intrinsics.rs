//! The intrinsics that are no instruction of the machine, or not for their types.

use clave_ir::{Body, Op, Opcode, Shape, Type, Value};

use super::{Expansion, Rewrite, floats, integers, memory, vectors};
use crate::parts::{Packed, width};
use crate::unsupported::Result;

/// The intrinsics that call the C library's function of their name.
const LIBRARY: [&str; 26] = [
    "sin",
    "cos",
    "tan",
    "asin",
    "acos",
    "atan",
    "atan2",
    "sinh",
    "cosh",
    "tanh",
    "exp",
    "exp2",
    "exp10",
    "log",
    "log2",
    "log10",
    "pow",
    "powi",
    "ldexp",
    "rint",
    "nearbyint",
    "lrint",
    "llrint",
    "lround",
    "llround",
    "cbrt",
];

pub(super) fn expansion(body: &Body, op: Op, name: &str) -> Option<Expansion> {
    let operand =
        body.as_call(op)?.arguments.first().map_or(Type::VOID, |&first| body.type_of(first));
    let result = body.results(op).first().map_or(Type::VOID, |result| body.type_of(result));
    let is_word = |ty: Type| matches!(ty.int_width(), Some(8 | 16 | 32 | 64));
    let is_float = |ty: Type| ty == Type::F32 || ty == Type::F64;
    let has_small_lanes =
        Packed::of(operand).is_some_and(|packed| !packed.is_mask && packed.lane.bits() <= 16);
    Some(match name {
        _ if crate::intrinsic::is_hint(name) || name.starts_with("mem") => return None,
        _ if opcode_named(name).is_some() => as_operation,
        "fmuladd" if is_float(operand.scalar()) => return None,
        "fmuladd" => multiply_and_add,
        "uadd.sat" | "usub.sat" | "sadd.sat" | "ssub.sat" if has_small_lanes => return None,
        "uadd.sat" | "usub.sat" | "sadd.sat" | "ssub.sat" | "ushl.sat" | "sshl.sat" => {
            integers::saturate
        }
        "scmp" | "ucmp" => integers::order,
        "minimumnum" | "maximumnum" => floats::extreme,
        "is.fpclass" => floats::classify,
        "bitreverse" | "fptosi.sat" | "fptoui.sat" | "ptrmask" if result.is_vector() => {
            vectors::each_lane
        }
        "bitreverse" if is_word(operand) || operand == Type::int(128) => return None,
        "bitreverse" if width(operand) < 128 => integers::reverse_bits,
        "fptosi.sat" | "fptoui.sat" if is_float(operand) && matches!(width(result), 32 | 64) => {
            return None;
        }
        "fptosi.sat" | "fptoui.sat" => floats::convert_saturating,
        "ptrmask" => mask_pointer,
        "frexp" | "modf" | "sincos" if is_float(operand) => split_in_library,
        "canonicalize" => |rewrite| {
            let one = rewrite.number(Type::I8, 1);
            let one = rewrite.compute(Opcode::SignedToFloat, &[one], rewrite.result.scalar());
            let ones = vec![one; crate::parts::length(rewrite.result) as usize];
            let factor = if rewrite.result.is_vector() {
                rewrite.vector(rewrite.result, &ones)
            } else {
                one
            };
            Ok(rewrite.binary(Opcode::FMul, rewrite.inputs::<1>()?[0], factor))
        },
        "launder.invariant.group"
        | "strip.invariant.group"
        | "ssa.copy"
        | "annotation"
        | "ptr.annotation"
        | "arithmetic.fence" => |rewrite| Ok(rewrite.inputs::<1>()?[0]),
        "invariant.start" => |rewrite| Ok(rewrite.editor.poison(rewrite.result)),
        "is.constant" => |rewrite| Ok(rewrite.number(rewrite.result, 0)),
        "allow.runtime.check" | "allow.ubsan.check" => {
            |rewrite| Ok(rewrite.number(rewrite.result, 1))
        }
        "objectsize" => unknown_size,
        "load.relative" => load_relative,
        "vector.reverse" | "vector.interleave2" | "stepvector" => vectors::rearrange,
        "x86.sse2.pmovmskb.128"
        | "x86.avx2.pmovmskb"
        | "x86.sse.movmsk.ps"
        | "x86.sse2.movmsk.pd" => vectors::sign_bits,
        "masked.load"
        | "masked.store"
        | "masked.gather"
        | "masked.scatter"
        | "masked.expandload"
        | "masked.compressstore" => memory::masked,
        _ if name.starts_with("vector.reduce.") => vectors::reduce,
        _ if name.ends_with(".with.overflow") && !is_word(operand) => integers::with_overflow,
        _ if LIBRARY.contains(&name) && result.is_vector() => vectors::each_lane,
        _ if LIBRARY.contains(&name) => |rewrite| {
            let name = crate::intrinsic::called(rewrite.editor, rewrite.op).unwrap_or_default();
            floats::call_library(rewrite, name)
        },
        _ => return None,
    })
}

/// The operation that the intrinsic `name` is. It stays a call until a pass has looked at it.
fn opcode_named(name: &str) -> Option<Opcode> {
    let is_named = |opcode: &Opcode| opcode.info().llvm.strip_prefix("llvm.") == Some(name);
    Opcode::BUILT_IN.iter().copied().find(is_named)
}

fn as_operation(rewrite: &mut Rewrite<'_>) -> Result<Value> {
    let name = crate::intrinsic::called(rewrite.editor, rewrite.op).unwrap_or_default();
    let opcode = opcode_named(name).expect("the expansion is chosen by this name");
    // A further argument only allows poison.
    let mut operands = rewrite.inputs.clone();
    if let Shape::Int(arity) = opcode.info().shape {
        operands.truncate(arity.into());
    }
    Ok(rewrite.compute(opcode, &operands, rewrite.result))
}

fn multiply_and_add(rewrite: &mut Rewrite<'_>) -> Result<Value> {
    let [left, right, addend] = rewrite.inputs()?;
    let product = rewrite.binary(Opcode::FMul, left, right);
    Ok(rewrite.binary(Opcode::FAdd, product, addend))
}

fn mask_pointer(rewrite: &mut Rewrite<'_>) -> Result<Value> {
    let [pointer, mask] = rewrite.inputs()?;
    let bits = rewrite.cast(Opcode::PointerToInt, pointer, rewrite.type_of(mask));
    let masked = rewrite.binary(Opcode::And, bits, mask);
    Ok(rewrite.cast(Opcode::IntToPointer, masked, rewrite.result))
}

/// An intrinsic with two results, of which the C library writes the second to memory.
fn split_in_library(rewrite: &mut Rewrite<'_>) -> Result<Value> {
    let [value] = rewrite.inputs()?;
    let ty = rewrite.type_of(value);
    let suffix = if ty == Type::F32 { "f" } else { "" };
    let stem = crate::intrinsic::called(rewrite.editor, rewrite.op).unwrap_or_default();
    if stem == "sincos" {
        let both =
            ["sin", "cos"].map(|stem| rewrite.call(&format!("{stem}{suffix}"), &[value], ty));
        return Ok(rewrite.aggregate(rewrite.result, &both));
    }
    let stored = if stem == "frexp" { Type::I32 } else { ty };
    let slot = rewrite.slot(stored);
    let first = rewrite.call(&format!("{stem}{suffix}"), &[value, slot], ty);
    let mut second = rewrite.load(slot, stored);
    if let Some(wanted) = rewrite.result.member(1).and_then(Type::int_width) {
        second = rewrite.resize(second, wanted, true);
    }
    Ok(rewrite.aggregate(rewrite.result, &[first, second]))
}

/// `objectsize`, for an object of which nothing is known.
fn unknown_size(rewrite: &mut Rewrite<'_>) -> Result<Value> {
    let [_, wants_least] = rewrite.inputs()?;
    let wants_most = rewrite.with(Opcode::Xor, wants_least, 1);
    Ok(rewrite.resize(wants_most, width(rewrite.result), true))
}

fn load_relative(rewrite: &mut Rewrite<'_>) -> Result<Value> {
    let [base, offset] = rewrite.inputs()?;
    let entry = rewrite.element(base, Type::I8, offset);
    let distance = rewrite.load(entry, Type::I32);
    Ok(rewrite.element(base, Type::I8, distance))
}
