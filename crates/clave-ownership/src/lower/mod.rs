//! Lowers the dialect to pointers, reference counts and the C library's allocator.
//!
//! Borrows and conventions vanish. What is left is to count the references in each value that is
//! copied or destroyed.

mod counts;
mod objects;
mod types;

use clave_ir::lower::{Emitter, lowered_type};
use clave_ir::{Block, Constant, Opcode, Operator, Predicate, Type, Value};
use smallvec::{SmallVec, smallvec};
pub(crate) use types::TYPES;
use types::{PAYLOAD, TAG, is_nullable_pointer};

use crate::OwnOp;
use crate::ops::{field_index, properties};
use crate::types::is_managed;

/// Replaces the emitter's operation, unless one of its types has no size.
pub(crate) fn lower(emitter: &mut Emitter<'_>, sort: OwnOp) -> Option<()> {
    let op = emitter.op;
    let inputs = emitter.inputs();
    let lowered = |emitter: &Emitter<'_>| lowered_type(emitter.result_type(), emitter.declarations);
    let results: SmallVec<[Value; 4]> = match sort {
        OwnOp::Alloc => smallvec![objects::allocate(emitter)?],
        OwnOp::Field => smallvec![objects::field_address(emitter)?],
        OwnOp::Copy => smallvec![counts::retain(emitter, inputs[0])],
        OwnOp::Move | OwnOp::BeginBorrow | OwnOp::Unowned => smallvec![inputs[0]],
        OwnOp::EndBorrow => smallvec![],
        OwnOp::Destroy => {
            counts::release(emitter, inputs[0]);
            smallvec![]
        }
        OwnOp::Tuple => smallvec![aggregate(emitter, lowered(emitter), &inputs)],
        OwnOp::Extract => {
            let index = field_index(properties(emitter, op))?;
            let ty = emitter.result_type();
            smallvec![emitter.extract(inputs[0], &[index as i64], ty)]
        }
        OwnOp::Destructure => {
            let results = emitter.results(op).iter().zip(0..);
            results
                .map(|(result, index)| {
                    let ty = emitter.type_of(result);
                    emitter.extract(inputs[0], &[index], ty)
                })
                .collect()
        }
        OwnOp::Some if is_nullable_pointer(emitter.result_type()) => smallvec![inputs[0]],
        OwnOp::Some => {
            let members = [inputs[0], emitter.constant(Constant::bool(true))];
            smallvec![aggregate(emitter, lowered(emitter), &members)]
        }
        OwnOp::None => smallvec![zero(emitter, emitter.result_type())],
        OwnOp::Switch => smallvec![branch_on_optional(emitter, inputs[0])],
        OwnOp::Load | OwnOp::LoadBorrow | OwnOp::LoadCopy | OwnOp::LoadTake => {
            smallvec![load(emitter, sort, inputs[0])]
        }
        OwnOp::Store | OwnOp::StoreInit | OwnOp::StoreAssign => {
            store(emitter, sort, inputs[0], inputs[1]);
            smallvec![]
        }
    };
    emitter.replace(&results);
    Some(())
}

fn aggregate(emitter: &mut Emitter<'_>, ty: Type, members: &[Value]) -> Value {
    let empty = emitter.poison(ty);
    members
        .iter()
        .zip(0..)
        .fold(empty, |whole, (&member, index)| emitter.insert(whole, &[index], member))
}

fn zero(emitter: &mut Emitter<'_>, ty: Type) -> Value {
    let ty = lowered_type(ty, emitter.declarations);
    emitter.constant(Constant::zero(ty))
}

fn is_not_null(emitter: &mut Emitter<'_>, pointer: Value) -> Value {
    let null = zero(emitter, Type::PTR);
    emitter.compare(Predicate::Ne, pointer, null)
}

/// Puts a branch in the place of a switch, and gives the payload.
fn branch_on_optional(emitter: &mut Emitter<'_>, optional: Value) -> Value {
    let ty = emitter.result_type();
    let (payload, is_full) = if is_nullable_pointer(emitter.type_of(optional)) {
        (optional, is_not_null(emitter, optional))
    } else {
        (emitter.extract(optional, &[PAYLOAD], ty), emitter.extract(optional, &[TAG], Type::I1))
    };
    // The branch must be the last that is emitted.
    let payload = emitter.retype(payload, ty);
    let edges = emitter.edges(emitter.op).iter();
    let edges: Vec<(Block, Vec<Value>)> = edges
        .map(|edge| (emitter.edge_target(edge), emitter.edge_arguments(edge).into()))
        .collect();
    let branch = emitter.emit_op(Operator::new(Opcode::Branch), &[is_full], &[]);
    emitter.set_successors(branch, &[(edges[0].0, &edges[0].1), (edges[1].0, &edges[1].1)]);
    payload
}

/// A take leaves zeros behind, so that the object can be freed at any time.
fn load(emitter: &mut Emitter<'_>, sort: OwnOp, address: Value) -> Value {
    let ty = emitter.result_type();
    let value = emitter.emit(Opcode::Load, &[address], ty);
    if sort == OwnOp::LoadTake && is_managed(ty) {
        let empty = zero(emitter, ty);
        emitter.emit_op(Opcode::Store, &[empty, address], &[]);
    }
    if sort == OwnOp::LoadCopy { counts::retain(emitter, value) } else { value }
}

/// The old value is released last, since its destructor may look at the field.
fn store(emitter: &mut Emitter<'_>, sort: OwnOp, value: Value, address: Value) {
    let ty = emitter.type_of(value);
    let old = (sort == OwnOp::StoreAssign && is_managed(ty))
        .then(|| emitter.emit(Opcode::Load, &[address], ty));
    emitter.emit_op(Opcode::Store, &[value, address], &[]);
    if let Some(old) = old {
        counts::release(emitter, old);
    }
}
