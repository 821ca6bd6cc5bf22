//! Lowers the accesses to one element of a buffer. An atomic update is one instruction if LLVM has
//! it, and else a loop.

use clave_ir::lower::{Emitter, lowered_type};
use clave_ir::{
    AtomicOrdering, Attr, BlockPosition, Constant, Op, Opcode, Operator, Region, Type, Value, key,
    name,
};
use clave_mlir::attributes::{with_annotation, without_property};
use clave_mlir::type_name;

use crate::query::{Outcome, Query};

/// LLVM's word for each kind of `memref.atomic_rmw`, by MLIR's numbers. It has none for products.
#[rustfmt::skip]
const ATOMIC_OPERATIONS: [&str; 16] = [
    "fadd", "add", "and", "xchg", "fmaximum", "fmax", "max", "umax",
    "fminimum", "fmin", "min", "umin", "", "", "or", "xor",
];

pub(crate) fn load(emitter: &mut Emitter<'_>) -> Outcome {
    let inputs = emitter.inputs();
    let address = emitter.address_in(inputs[0], &inputs[1..])?;
    become_access(emitter, Opcode::Load, &[address]);
    Ok(())
}

pub(crate) fn store(emitter: &mut Emitter<'_>) -> Outcome {
    let inputs = emitter.inputs();
    let address = emitter.address_in(inputs[1], &inputs[2..])?;
    become_access(emitter, Opcode::Store, &[inputs[0], address]);
    Ok(())
}

fn become_access(emitter: &mut Emitter<'_>, opcode: Opcode, operands: &[Value]) {
    let op = emitter.op;
    let mut operator = Operator { opcode, ..*emitter.operator(op) };
    if let Some(is_nontemporal) = emitter.property("nontemporal") {
        operator = without_property(operator, name!("nontemporal"));
        if is_nontemporal.as_int() != Some(0) {
            operator = with_annotation(operator, name!("nontemporal"), Attr::UNIT);
        }
    }
    emitter.set_operator(op, operator);
    emitter.set_operands(op, operands);
}

pub(crate) fn prefetch(emitter: &mut Emitter<'_>) -> Outcome {
    let inputs = emitter.inputs();
    let address = emitter.address_in(inputs[0], &inputs[1..])?;
    let mut arguments = vec![address];
    for name in ["isWrite", "localityHint", "isDataCache"] {
        // `true` reads as -1.
        let number = emitter.required(name)?.as_int().unwrap_or(0).abs();
        arguments.push(emitter.integer(Type::I32, number));
    }
    emitter.intrinsic("prefetch", &[emitter.type_of(address)], &arguments, &[]);
    emitter.replace(&[]);
    Ok(())
}

pub(crate) fn atomic_update(emitter: &mut Emitter<'_>) -> Outcome {
    let inputs = emitter.inputs();
    let ty = emitter.result_type();
    let bits = atomic_bits(emitter)?;
    let kind = emitter.required("kind")?.as_int().unwrap_or(-1);
    let word = ATOMIC_OPERATIONS.get(kind as usize).ok_or("its kind is not known")?;
    let value = inputs[0];
    let address = emitter.address_in(inputs[1], &inputs[2..])?;
    if word.is_empty() {
        let product = if ty.is_int() { Opcode::Mul } else { Opcode::FMul };
        return exchange_in_loop(emitter, address, bits, |round, old| {
            Ok(round.binary(product, old, value))
        });
    }
    let update = Operator { ordering: AtomicOrdering::AcquireRelease, ..Opcode::AtomicRmw.into() }
        .with_attribute(key::OPERATION, Attr::text(word));
    let old = emitter.emit(update, &[address, value], ty);
    emitter.becomes(old)
}

pub(crate) fn generic_atomic_update(emitter: &mut Emitter<'_>) -> Outcome {
    let inputs = emitter.inputs();
    let bits = atomic_bits(emitter)?;
    let region = emitter.regions(emitter.op).get(0);
    let address = emitter.address_in(inputs[0], &inputs[1..])?;
    exchange_in_loop(emitter, address, bits, |round, old| {
        let end = round.inline(region, &[old], round.op)?;
        Ok(round.operands(end)[0])
    })
}

/// The integer type as wide as the operation's result, if an atomic instruction can take that.
fn atomic_bits(emitter: &Emitter<'_>) -> Outcome<Type> {
    let ty = emitter.result_type();
    let lowered = lowered_type(ty, emitter.declarations);
    let is_number = ty.is_int() || ty.float_kind().is_some();
    match emitter.declarations.layout().bit_size(lowered) {
        Some(width @ 8..) if is_number && width.is_power_of_two() => Ok(Type::int(width as u32)),
        _ => Err(format!("no instruction updates a `{}` atomically", type_name(ty))),
    }
}

/// Tries to replace the value at `address` with what `compute` makes of it, until no other thread
/// has come between. The operation's result is the value that was replaced. The instruction
/// compares only integers, whose type is `bits`.
fn exchange_in_loop(
    emitter: &mut Emitter<'_>,
    address: Value,
    bits: Type,
    compute: impl FnOnce(&mut Emitter<'_>, Value) -> Outcome<Value>,
) -> Outcome {
    let ty = emitter.result_type();
    let convert = |emitter: &mut Emitter<'_>, value, to: Type| {
        if ty.is_int() {
            emitter.retype(value, to)
        } else {
            emitter.emit(Opcode::Bitcast, &[value], to)
        }
    };
    let load = Operator { ordering: AtomicOrdering::Monotonic, ..Opcode::Load.into() };
    let first = emitter.emit(load, &[address], bits);
    let repeat = emitter.emit_op(Opcode::While, &[first], &[bits]);
    let regions = emitter.add_regions(repeat, 2);
    let (test, expected) = forwarding_block(emitter, regions.get(0), Opcode::Condition, bits);
    forwarding_block(emitter, regions.get(1), Opcode::Yield, bits);

    let mut round = emitter.at(test);
    let old = convert(&mut round, expected, ty);
    let new = compute(&mut round, old)?;
    let new = convert(&mut round, new, bits);
    let exchange =
        Operator { ordering: AtomicOrdering::AcquireRelease, ..Opcode::CompareExchange.into() }
            .with_attribute(key::FAILURE_ORDERING, Attr::text("monotonic"));
    let outcome =
        round.emit(exchange, &[address, expected, new], Type::structure(&[bits, Type::I1]));
    let found = round.extract(outcome, &[0], bits);
    let succeeded = round.extract(outcome, &[1], Type::I1);
    let always = round.constant(Constant::bool(true));
    let failed = round.binary(Opcode::Xor, succeeded, always);
    emitter.set_operands(test, &[failed, found]);

    let replaced = convert(emitter, emitter.result(repeat), ty);
    emitter.becomes(replaced)
}

/// Gives `region` a block that hands its one argument to a terminator, and returns those two.
fn forwarding_block(
    emitter: &mut Emitter<'_>,
    region: Region,
    terminator: Opcode,
    ty: Type,
) -> (Op, Value) {
    let block = emitter.create_block(BlockPosition::End(region));
    let argument = emitter.add_bare_argument(block, ty);
    (emitter.end_block(block, terminator, &[argument]), argument)
}
