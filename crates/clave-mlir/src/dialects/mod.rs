//! The operations of the dialects that this crate knows, and the choice among those that mean the
//! same.

mod arith;
mod cf;
mod constants;
mod func;
mod index;
mod llvm;
mod math;
mod memref;
mod mirror;
mod scf;

pub(crate) use arith::FAST_MATH;
use clave_ir::{Opcode, Spelling, Type};
pub(crate) use constants::{is_literal, print_number, read_number};
pub(crate) use llvm::SELECTIONS;

use crate::syntax::{Kind, Row, Written};
use crate::{Printer, types};

pub(crate) static ALL: &[&[Row]] = &[
    func::ROWS,
    constants::ROWS,
    arith::ROWS,
    math::ROWS,
    index::ROWS,
    cf::ROWS,
    scf::ROWS,
    scf::PARALLEL_ROWS,
    memref::ROWS,
    llvm::ARITHMETIC_ROWS,
    llvm::CALL_ROWS,
    llvm::INTRINSIC_ROWS,
    llvm::MEMORY_ROWS,
    llvm::MODULE_ROWS,
    llvm::SYMBOL_ROWS,
    llvm::VECTOR_ROWS,
];

/// The name for an operation whose opcode and spelling do not decide it.
#[inline]
pub(crate) fn special_spelling(printer: &Printer<'_>, written: &Written) -> Option<&'static str> {
    match written.operator.opcode {
        Opcode::Constant => constants::spelling(printer, written),
        Opcode::Call => Some(func::call_spelling(printer, written)),
        Opcode::Return
            if printer.item.trace.is_some() && printer.parent()?.opcode == Opcode::Function =>
        {
            Some(if printer.function == Spelling::Llvm { "llvm.return" } else { "func.return" })
        }
        _ => None,
    }
}

/// Whether `kind` can spell an operation that the passes have made or changed.
#[inline]
pub(crate) fn suits(printer: &Printer<'_>, kind: &Kind, written: &Written) -> bool {
    let operands = || written.operands.iter().map(|&operand| printer.type_of(operand));
    match (kind.spelling, kind.opcode) {
        (Spelling::Llvm, _) => {
            let passed = written
                .successors
                .iter()
                .flat_map(|successor| &successor.arguments)
                .map(|&value| printer.type_of(value));
            operands().chain(passed).chain(written.results.iter().copied()).all(types::suits_llvm)
        }
        (Spelling::Index, Opcode::IndexCast | Opcode::IndexCastUnsigned) => {
            operands().all(Type::is_int)
        }
        (Spelling::Index, _) => operands().all(|ty| ty == Type::INDEX),
        (Spelling::Default, Opcode::IntCompare) => operands().all(|ty| !ty.scalar().is_pointer()),
        (Spelling::Default, Opcode::Bitcast) => operands().all(|ty| {
            !ty.scalar().is_pointer()
                && ty.with_scalar(written.results[0].scalar()) == written.results[0]
        }),
        (Spelling::Default, _) => true,
    }
}
