//! Accesses to memory that the machine lacks: of vectors of bits, under a mask, and atomic ones.

use clave_ir::{AtomicOrdering, Body, Op, Opcode, Operator, Position, Predicate, Type, Value};

use super::{Expansion, Rewrite, vectors};
use crate::parts::has_partial_bytes;
use crate::translate::{ATOMIC_UPDATES, update_word};
use crate::unsupported::{Result, refuse};

pub(super) fn expansion(body: &Body, op: Op) -> Option<Expansion> {
    if let Some(access) = body.as_access(op) {
        return if has_partial_bytes(access.ty) { Some(access_bits) } else { None };
    }
    let word = update_word(body, op);
    if ATOMIC_UPDATES.iter().any(|row| row.0.as_bytes() == word) {
        None
    } else {
        Some(update_in_loop)
    }
}

/// A vector whose lanes share bytes lies in memory as one integer.
fn access_bits(rewrite: &mut Rewrite<'_>) -> Result<Value> {
    if let [value, address] = rewrite.inputs[..] {
        let bits = rewrite.cast(Opcode::Bitcast, value, vectors::whole(rewrite.type_of(value))?);
        return Ok(rewrite.again(&[bits, address], Type::VOID));
    }
    let bits = rewrite.again(&[rewrite.inputs[0]], vectors::whole(rewrite.result)?);
    Ok(rewrite.cast(Opcode::Bitcast, bits, rewrite.result))
}

/// The intrinsics `masked.*`. A lane that is off goes to a slot of its own, which needs no branch.
pub(super) fn masked(rewrite: &mut Rewrite<'_>) -> Result<Value> {
    let name = crate::intrinsic::called(rewrite.editor, rewrite.op).unwrap_or_default();
    let loads = rewrite.result != Type::VOID;
    // An alignment may stand between the addresses and the mask.
    let (data, addresses, mask) = match rewrite.inputs[..] {
        [addresses, .., mask, passed] if loads => (passed, addresses, mask),
        [stored, addresses, .., mask] => (stored, addresses, mask),
        _ => return refuse(format!("the intrinsic `llvm.{name}`")),
    };
    let element = rewrite.type_of(data).scalar();
    if has_partial_bytes(rewrite.type_of(data)) {
        return refuse("a masked access to lanes that share bytes");
    }
    let is_dense = matches!(name, "masked.expandload" | "masked.compressstore");
    let pointers =
        if rewrite.type_of(addresses).is_vector() { rewrite.lanes(addresses)? } else { Vec::new() };
    let spare = rewrite.slot(element);
    let mut lanes = rewrite.lanes(data)?;
    let mut next = addresses;
    for (index, (lane, is_on)) in lanes.iter_mut().zip(rewrite.lanes(mask)?).enumerate() {
        let address = rewrite.select(is_on, pointers.get(index).copied().unwrap_or(next), spare);
        if loads {
            let loaded = rewrite.load(address, element);
            *lane = rewrite.select(is_on, loaded, *lane);
        } else {
            rewrite.store(*lane, address);
        }
        if pointers.is_empty() {
            let step = if is_dense {
                rewrite.resize(is_on, 64, false)
            } else {
                rewrite.number(Type::I64, 1)
            };
            next = rewrite.element(next, element, step);
        }
    }
    Ok(if loads { rewrite.vector(rewrite.result, &lanes) } else { data })
}

/// An `atomicrmw` as a loop around `cmpxchg`.
fn update_in_loop(rewrite: &mut Rewrite<'_>) -> Result<Value> {
    let [address, operand] = rewrite.inputs()?;
    let ty = rewrite.result;
    let bits = vectors::whole(ty)?;
    let atomic = |opcode| Operator {
        ordering: AtomicOrdering::SequentiallyConsistent,
        align: rewrite.operator.align,
        ..Operator::new(opcode)
    };
    let load = atomic(Opcode::Load);
    let exchange = atomic(Opcode::CompareExchange);
    let first = rewrite.compute(load, &[address], bits);

    let before = rewrite.editor.block_of(rewrite.op).expect("the operation stands in a block");
    let attempt = rewrite.editor.split_block(rewrite.op);
    let expected = rewrite.editor.add_bare_argument(attempt, bits);
    rewrite.editor.jump(before, attempt, &[first]);
    let old = rewrite.cast(Opcode::Bitcast, expected, ty);
    let new = updated(rewrite, old, operand)?;
    let new = rewrite.cast(Opcode::Bitcast, new, bits);
    let outcome =
        rewrite.compute(exchange, &[address, expected, new], Type::structure(&[bits, Type::I1]));
    let found = rewrite.member(outcome, 0);
    let has_succeeded = rewrite.member(outcome, 1);

    let after = rewrite.editor.split_block(rewrite.op);
    let branch =
        rewrite.editor.create(Position::End(attempt), Opcode::Branch, &[has_succeeded], &[]);
    rewrite.editor.set_successors(branch, &[(after, &[]), (attempt, &[found])]);
    Ok(old)
}

fn updated(rewrite: &mut Rewrite<'_>, old: Value, operand: Value) -> Result<Value> {
    let opcode = match update_word(rewrite.editor, rewrite.op) {
        b"fadd" => Opcode::FAdd,
        b"fsub" => Opcode::FSub,
        b"fmax" => Opcode::MaxNum,
        b"fmin" => Opcode::MinNum,
        b"fmaximum" => Opcode::Maximum,
        b"fminimum" => Opcode::Minimum,
        b"uinc_wrap" => {
            let wraps = rewrite.compare(Predicate::Uge, old, operand);
            let zero = rewrite.number(rewrite.result, 0);
            let next = rewrite.with(Opcode::Add, old, 1);
            return Ok(rewrite.select(wraps, zero, next));
        }
        b"udec_wrap" => {
            let previous = rewrite.with(Opcode::Sub, old, 1);
            return Ok(rewrite.binary(Opcode::UMin, previous, operand));
        }
        b"usub_cond" => {
            let difference = rewrite.binary(Opcode::Sub, old, operand);
            let fits = rewrite.compare(Predicate::Uge, old, operand);
            return Ok(rewrite.select(fits, difference, old));
        }
        b"usub_sat" => return Ok(rewrite.call("llvm.usub.sat", &[old, operand], rewrite.result)),
        _ => return refuse("this kind of `atomicrmw`"),
    };
    Ok(rewrite.binary(opcode, old, operand))
}
