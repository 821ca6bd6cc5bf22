//! Lowers the atomic updates of a buffer's element: to one instruction if LLVM has it, and else to
//! a loop.

use clave_ir::lower::Emitter;
use clave_ir::{
    AtomicOrdering, Attr, BlockPosition, Constant, Opcode, Operator, Position, Type, Value, key,
};

use crate::control::splice;
use crate::table::{finish, get};

/// LLVM's word for each kind of `memref.atomic_rmw`, by MLIR's numbers. It has none for products.
#[rustfmt::skip]
const ATOMIC_OPERATIONS: [&str; 16] = [
    "fadd", "add", "and", "xchg", "fmaximum", "fmax", "max", "umax", "fminimum", "fmin", "min", "umin", "", "", "or",
    "xor",
];

pub(crate) fn update(emitter: &mut Emitter<'_>) -> Option<()> {
    let inputs = emitter.inputs();
    let ty = emitter.result_type();
    let word = ATOMIC_OPERATIONS.get(get(emitter, "kind")?.as_int()? as usize)?;
    let value = inputs[0];
    let address = emitter.element_address(inputs[1], &inputs[2..])?;
    if word.is_empty() {
        let product = if ty.is_int() { Opcode::Mul } else { Opcode::FMul };
        return exchange_in_loop(emitter, address, |round, old| {
            Some(round.binary(product, old, value))
        });
    }
    let operator =
        Operator { ordering: AtomicOrdering::AcquireRelease, ..Opcode::AtomicRmw.into() };
    let old = emitter.emit(
        operator.with_attribute(key::OPERATION, Attr::text(word)),
        &[address, value],
        ty,
    );
    finish(emitter, old)
}

pub(crate) fn generic_update(emitter: &mut Emitter<'_>) -> Option<()> {
    let inputs = emitter.inputs();
    let region = emitter.regions(emitter.op).first()?;
    let address = emitter.element_address(inputs[0], &inputs[1..])?;
    exchange_in_loop(emitter, address, |round, old| {
        let end = splice(round, region, &[old], round.op)?;
        Some(round.operands(end)[0])
    })
}

/// Tries to replace the value at `address` with what `compute` makes of it, until no other thread
/// has come between. The operation's result is the value that was replaced.
fn exchange_in_loop(
    emitter: &mut Emitter<'_>,
    address: Value,
    compute: impl FnOnce(&mut Emitter<'_>, Value) -> Option<Value>,
) -> Option<()> {
    let ty = emitter.result_type();
    let declarations = emitter.declarations;
    // The instruction compares only integers.
    let bits = Type::int(
        ty.int_width()
            .or(ty.float_kind().map(|kind| kind.width()))
            .filter(|width| width.is_power_of_two() && *width >= 8)?,
    );
    let convert = |emitter: &mut Emitter<'_>, value, to: Type| match ty.is_int() {
        true => emitter.retype(value, to),
        false => emitter.emit(Opcode::Bitcast, &[value], to),
    };
    let first = emitter.emit(
        Operator { ordering: AtomicOrdering::Monotonic, ..Opcode::Load.into() },
        &[address],
        bits,
    );
    let repeat = emitter.emit_op(Opcode::While, &[first], &[bits]);
    let regions = emitter.add_regions(repeat, 2);
    let [(test, expected), _] =
        [(0, Opcode::Condition), (1, Opcode::Yield)].map(|(index, opcode)| {
            let block = emitter.create_block(BlockPosition::End(regions.get(index)));
            let argument = emitter.add_bare_argument(block, bits);
            (emitter.create_like(repeat, Position::End(block), opcode, &[argument], &[]), argument)
        });

    let mut round = Emitter::new(emitter, test, declarations);
    let old = convert(&mut round, expected, ty);
    let new = compute(&mut round, old)?;
    let new = convert(&mut round, new, bits);
    let exchange =
        Operator { ordering: AtomicOrdering::AcquireRelease, ..Opcode::CompareExchange.into() };
    let exchange = exchange.with_attribute(key::FAILURE_ORDERING, Attr::text("monotonic"));
    let outcome =
        round.emit(exchange, &[address, expected, new], Type::structure(&[bits, Type::I1]));
    let found = round.extract(outcome, &[0], bits);
    let succeeded = round.extract(outcome, &[1], Type::I1);
    let always = round.constant(Constant::bool(true));
    let failed = round.binary(Opcode::Xor, succeeded, always);
    emitter.set_operands(test, &[failed, found]);

    let replaced = emitter.result(repeat);
    let replaced = convert(emitter, replaced, ty);
    finish(emitter, replaced)
}
