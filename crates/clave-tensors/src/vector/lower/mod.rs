//! Lowers `vector` to operations on vectors of one dimension.
//!
//! A vector of several dimensions is nested arrays of [rows]. No intrinsic for masks or reductions
//! is used, so the result suits any code generator and any version of LLVM.

mod arithmetic;
mod lanes;
mod memory;
pub(super) mod rows;

use clave_ir::lower::Emitter;
use clave_ir::{Attr, FloatKind, Opcode, Type};
use clave_mlir::types::{self, Sign, is_tensor, is_vector};

use super::{PUNCTUATION, VectorOp, unroll};
use crate::bufferization::NOT_BUFFERIZED;
use crate::emit::Outcome;
use crate::inspect::Inspect;

pub(crate) fn lower(emitter: &mut Emitter<'_>) -> Outcome {
    use VectorOp::*;
    let Some(kind) = VectorOp::of(emitter, emitter.op) else { return Ok(()) };
    if kind != Yield && emitter.inputs().iter().any(|&input| is_tensor(emitter.type_of(input))) {
        return Err(NOT_BUFFERIZED);
    }
    let result = match kind {
        Broadcast => lanes::broadcast(emitter)?,
        FromElements => rows::from_lanes(emitter, emitter.result_type(), &emitter.inputs())?,
        Step => lanes::step(emitter, emitter.result_type())?,
        VScale => lanes::scale(emitter),
        ConstantMask | CreateMask => lanes::mask(emitter)?,
        Extract => lanes::extract(emitter),
        Insert => lanes::insert(emitter),
        ScalableExtract | ScalableInsert => lanes::scalable_part(emitter),
        ExtractStridedSlice | InsertStridedSlice | Shuffle | Interleave | Transpose | ShapeCast => {
            lanes::rearrange(emitter, kind, 0)?
        }
        Bitcast => lanes::bitcast(emitter)?,
        Fma => arithmetic::multiply_add(emitter)?,
        Reduction => arithmetic::reduction(emitter)?,
        MultiReduction => arithmetic::multi_reduction(emitter)?,
        OuterProduct => arithmetic::outer_product(emitter)?,
        Contract => arithmetic::contraction(emitter)?,
        ToElements => {
            let lanes = rows::lanes(emitter, emitter.inputs()[0])?;
            emitter.replace(&lanes);
            return Ok(());
        }
        Deinterleave => {
            let halves = [lanes::rearrange(emitter, kind, 0)?, lanes::rearrange(emitter, kind, 1)?];
            emitter.replace(&halves);
            return Ok(());
        }
        Scan => return arithmetic::scan(emitter),
        Load | Store | MaskedLoad | MaskedStore | ExpandLoad | CompressStore | Gather | Scatter => {
            return memory::access(emitter, kind);
        }
        TransferRead | TransferWrite => return memory::transfer(emitter),
        TypeCast => return memory::type_cast(emitter),
        Mask => return unroll::unmask(emitter),
        Print => return print(emitter),
        Yield => return Ok(()),
    };
    emitter.replace(&[result]);
    Ok(())
}

/// The function of MLIR's run time that prints each kind of punctuation.
const PUNCTUATORS: [(&str, &str); 4] = [
    ("newline", "printNewline"),
    ("comma", "printComma"),
    ("open", "printOpen"),
    ("close", "printClose"),
];

fn print(emitter: &mut Emitter<'_>) -> Outcome {
    let op = emitter.op;
    if emitter.inputs().iter().any(|&input| is_vector(emitter.type_of(input))) {
        unroll::unroll(emitter)?;
    }
    if let [number] = emitter.inputs()[..] {
        let ty = emitter.type_of(number);
        let (function, argument) = match (ty.float_kind(), types::integer(ty)) {
            (Some(FloatKind::Single), _) => ("printF32", number),
            (Some(FloatKind::Double), _) => ("printF64", number),
            (Some(FloatKind::Half), _) => {
                ("printF16", emitter.emit(Opcode::Bitcast, &[number], Type::I16))
            }
            (Some(FloatKind::BFloat), _) => {
                ("printBF16", emitter.emit(Opcode::Bitcast, &[number], Type::I16))
            }
            _ if ty == Type::INDEX => ("printU64", emitter.resize(number, Type::I64, Opcode::ZExt)),
            (_, Some((Sign::Unsigned, ..=64) | (_, 1))) => {
                ("printU64", emitter.resize(number, Type::I64, Opcode::ZExt))
            }
            (_, Some((_, ..=64))) => ("printI64", emitter.resize(number, Type::I64, Opcode::SExt)),
            _ => return Err("the run time cannot print its type"),
        };
        let ty = if argument == number && ty.float_kind().is_none() {
            Type::I64
        } else {
            emitter.type_of(argument)
        };
        let argument = emitter.retype(argument, ty);
        emitter.call(function, &[argument], &[]);
    }
    let word = emitter.property(op, "punctuation").map_or("newline", |word| PUNCTUATION.word(word));
    if let Some(text) = emitter.property(op, "stringLiteral").and_then(Attr::as_name) {
        let text = emitter.string(text.bytes());
        emitter.call("printString", &[text], &[]);
    } else if let Some((_, function)) = PUNCTUATORS.iter().find(|entry| entry.0 == word) {
        emitter.call(function, &[], &[]);
    }
    emitter.replace(&[]);
    Ok(())
}
