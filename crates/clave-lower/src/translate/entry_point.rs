//! A `main` that returns nothing is a program that exits with 0. The C library takes the status
//! from a register, so the function has to return it.

use clave_ir::lower::Emitter;
use clave_ir::{Op, Opcode, Operator, Symbol, Type};

fn is_main_without_result(symbol: Symbol, operator: &Operator) -> bool {
    symbol.external_name() == Some(b"main") && operator.subject.results().is_empty()
}

fn with_status(operator: Operator) -> Operator {
    let signature = operator.subject;
    operator.with_subject(Type::function(
        signature.parameters(),
        &[Type::I32],
        signature.is_variadic(),
    ))
}

pub(super) fn give_exit_status(emitter: &mut Emitter<'_>, symbol: Symbol) {
    let function = emitter.op;
    let operator = *emitter.operator(function);
    if !is_main_without_result(symbol, &operator) {
        return;
    }
    emitter.set_operator(function, with_status(operator));
    let exits: Vec<Op> =
        emitter.all_ops().filter(|&op| emitter.opcode(op) == Opcode::Return).collect();
    for exit in exits {
        let success = emitter.integer(Type::I32, 0);
        emitter.set_operands(exit, &[success]);
    }
}

/// Keeps a call of such a `main` in step with it.
pub(super) fn adapt_call(emitter: &mut Emitter<'_>) {
    let call = emitter.op;
    let operator = *emitter.operator(call);
    let callee = emitter.as_call(call).and_then(|call| call.symbol);
    if callee.is_some_and(|callee| is_main_without_result(callee, &operator)) {
        emitter.set_operator(call, with_status(operator));
        emitter.reshape_results(call, |_| true, &[Type::I32]);
    }
}
