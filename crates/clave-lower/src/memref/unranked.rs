//! Buffers of unknown rank: a rank, and the address of a descriptor on the stack.
//!
//! An operation that makes such a descriptor uses the same slot each time it runs, so that a loop
//! does not grow the stack. It takes a new one only if an earlier result may still be needed.

use clave_ir::lower::{Emitter, lowered_type};
use clave_ir::{Attr, Opcode, Operator, Predicate, Traits, Type, Value, limits};
use clave_mlir::types::{self, Shaped};

use super::allocation::malloc;
use super::pointers;
use super::views::listed_size;
use crate::functions::pack;
use crate::query::{Outcome, Query};

/// The highest rank for which a slot is set aside before the rank is known.
const RESERVED_RANK: i64 = 16;

pub(crate) fn is_unranked(emitter: &Emitter<'_>, ty: Type) -> bool {
    emitter.part_types(ty).is_some_and(|parts| parts.len() == 2)
}

#[derive(Clone, Copy)]
pub(super) struct Unranked {
    pub rank: Value,
    /// Where the descriptor is.
    pub address: Value,
    /// The type of the pointers in it.
    pointer: Type,
}

impl Unranked {
    /// The parts of `buffer`, unless it is ranked.
    pub(super) fn of(emitter: &mut Emitter<'_>, buffer: Value) -> Outcome<Option<Self>> {
        let ty = emitter.type_of(buffer);
        if !is_unranked(emitter, ty) {
            return Ok(None);
        }
        let parts = emitter.parts(buffer).ok_or("it works on no buffer")?;
        Ok(Some(Self { rank: parts[0], address: parts[1], pointer: pointer_type(ty)? }))
    }

    /// The allocated and the aligned pointer.
    pub(super) fn pointers(self, emitter: &mut Emitter<'_>) -> [Value; 2] {
        [0, 1].map(|field| {
            let address = self.field_address(emitter, field);
            emitter.emit(Opcode::Load, &[address], self.pointer)
        })
    }

    /// Where the size of `dimension` is. The strides follow the sizes.
    pub(super) fn size_address(self, emitter: &mut Emitter<'_>, dimension: Value) -> Value {
        let sizes = self.field_address(emitter, 3);
        emitter.advance(sizes, Type::INDEX, dimension)
    }

    fn field_address(self, emitter: &mut Emitter<'_>, field: i64) -> Value {
        if field == 0 {
            return self.address;
        }
        let operator = Operator::new(Opcode::GetElementPtr).with_subject(layout(self.pointer, 0));
        let [whole, field] = [0, field].map(|index| emitter.integer(Type::I32, index));
        emitter.emit(operator, &[self.address, whole, field], Type::PTR)
    }

    /// The size of the descriptor in bytes.
    fn size(self, emitter: &mut Emitter<'_>) -> Outcome<Value> {
        descriptor_size(emitter, self.pointer, self.rank)
    }
}

fn pointer_type(buffer: Type) -> Outcome<Type> {
    let space = Shaped::of(buffer).and_then(|shaped| shaped.space);
    match space.map_or(Some(0), Attr::as_int) {
        Some(space @ 0..0x100_0000) => Ok(Type::pointer(space as u32)),
        _ => Err("its memory space is no number".into()),
    }
}

/// A descriptor with the sizes and the strides in one array.
fn layout(pointer: Type, rank: i64) -> Type {
    Type::structure(&[pointer, pointer, Type::INDEX, Type::array(Type::INDEX, 2 * rank as u64)])
}

fn descriptor_size(emitter: &mut Emitter<'_>, pointer: Type, rank: Value) -> Outcome<Value> {
    let head = emitter.size_of(layout(pointer, 0))?;
    let per_dimension = emitter.size_of(Type::array(Type::INDEX, 2))?;
    let extents = emitter.multiply(rank, per_dimension);
    Ok(emitter.add(head, extents))
}

/// Whether `buffer` may still be needed when the operation that makes it runs again: it is carried
/// to another block or round, or goes into memory.
fn may_outlive_its_round(emitter: &Emitter<'_>, buffer: Value, depth: usize) -> bool {
    let is_forwarded_on = |result| may_outlive_its_round(emitter, result, depth + 1);
    let holds_buffers = |&argument: &Value| {
        let ty = emitter.type_of(argument);
        types::element(ty) != ty && is_unranked(emitter, types::element(ty))
    };
    depth > limits::NESTING.ilog2() as usize
        || emitter.users(buffer).any(|user| match emitter.opcode(user) {
            Opcode::Return | Opcode::ExtractValue | Opcode::MemRefDealloc => false,
            Opcode::Call => emitter.operands(user).iter().any(holds_buffers),
            Opcode::Select => is_forwarded_on(emitter.result(user)),
            Opcode::Yield => emitter.parent_op(user).is_none_or(|parent| {
                let mut handed = emitter.operands(user).iter().zip(emitter.results(parent));
                !emitter.opcode(parent).is(Traits::STRUCTURED)
                    || emitter.opcode(parent).is(Traits::LOOP)
                    || handed.any(|(&value, result)| value == buffer && is_forwarded_on(result))
            }),
            opcode => {
                let gives_unranked = |result| is_unranked(emitter, emitter.type_of(result));
                !matches!(opcode, Opcode::Dialect(_))
                    || !opcode.info().mlir.starts_with("memref.")
                    || emitter.results(user).iter().any(gives_unranked)
            }
        })
}

/// A slot for a descriptor of `rank` dimensions, which is to stand for the result `buffer`.
fn descriptor_slot(emitter: &mut Emitter<'_>, buffer: Value, rank: Value) -> Outcome<Unranked> {
    let pointer = pointer_type(emitter.type_of(buffer))?;
    let is_reused = !may_outlive_its_round(emitter, buffer, 0);
    if let Some(known @ 0..) = emitter.known(rank) {
        let ty = layout(pointer, known);
        let address = if is_reused { emitter.scratch(ty) } else { emitter.slot(ty) };
        return Ok(Unranked { rank, address, pointer });
    }
    let head = lowered_type(layout(pointer, 0), emitter.declarations);
    let align = emitter.declarations.layout().align(head);
    let allocation = Operator { align, subject: Type::I8, ..Opcode::Alloca.into() };
    let bytes = descriptor_size(emitter, pointer, rank)?;
    let allocate = |emitter: &mut Emitter<'_>| emitter.emit(allocation, &[bytes], Type::PTR);
    let address = if is_reused {
        let reserved = emitter.scratch(layout(pointer, RESERVED_RANK));
        let limit = emitter.index(RESERVED_RANK);
        let fits = emitter.compare(Predicate::Ule, rank, limit);
        emitter.choose(fits, Type::PTR, |_| reserved, allocate)
    } else {
        allocate(emitter)
    };
    Ok(Unranked { rank, address, pointer })
}

/// The ranked `buffer` as the unranked result of the operation.
pub(super) fn erase_rank(emitter: &mut Emitter<'_>, buffer: Value) -> Outcome<Value> {
    let descriptor = emitter.descriptor_of(buffer)?;
    let whole = emitter.describe(&descriptor, emitter.type_of(buffer));
    let rank = emitter.index(descriptor.sizes.len() as i64);
    let slot = descriptor_slot(emitter, emitter.result(emitter.op), rank)?;
    emitter.emit_op(Opcode::Store, &[whole, slot.address], &[]);
    Ok(emitter.gather(&[rank, slot.address], emitter.result_type()))
}

/// A descriptor leaves its function through the heap.
pub(crate) fn copy_to_heap(emitter: &mut Emitter<'_>, buffer: Value) -> Outcome<Value> {
    let old = Unranked::of(emitter, buffer)?.ok_or("it gives no buffer")?;
    let bytes = old.size(emitter)?;
    let address = malloc(emitter, bytes);
    emitter.copy_bytes(address, old.address, bytes);
    Ok(emitter.gather(&[old.rank, address], emitter.type_of(buffer)))
}

/// Takes the descriptor that a call has `returned` off the heap. It is to stand for `result`.
pub(crate) fn move_to_stack(
    emitter: &mut Emitter<'_>,
    returned: Value,
    result: Value,
) -> Outcome<Value> {
    let old = Unranked::of(emitter, returned)?.ok_or("it gives no buffer")?;
    let new = descriptor_slot(emitter, result, old.rank)?;
    let bytes = old.size(emitter)?;
    emitter.copy_bytes(new.address, old.address, bytes);
    emitter.call("free", &[old.address], &[]);
    Ok(emitter.gather(&[new.rank, new.address], emitter.type_of(returned)))
}

/// Calls `memrefCopy`, which takes the size of an element and the address of each buffer.
pub(super) fn copy(emitter: &mut Emitter<'_>, source: Value, target: Value) -> Outcome {
    let size = emitter.size_of(types::element(emitter.type_of(source)))?;
    let mut arguments = vec![size];
    for buffer in [source, target] {
        let parts = match Unranked::of(emitter, buffer)? {
            Some(unranked) => [unranked.rank, unranked.address],
            None => {
                let descriptor = emitter.descriptor_of(buffer)?;
                let whole = emitter.describe(&descriptor, emitter.type_of(buffer));
                [emitter.index(descriptor.sizes.len() as i64), lend(emitter, whole)]
            }
        };
        let whole = pack(emitter, &parts);
        arguments.push(lend(emitter, whole));
    }
    emitter.call("memrefCopy", &arguments, &[]);
    Ok(())
}

/// An address at which `value` stays until the operation runs again.
fn lend(emitter: &mut Emitter<'_>, value: Value) -> Value {
    let slot = emitter.scratch(emitter.type_of(value));
    emitter.emit_op(Opcode::Store, &[value, slot], &[]);
    slot
}

/// A contiguous buffer with the memory of `source` and the sizes that `shape` lists.
pub(super) fn reshape(emitter: &mut Emitter<'_>, source: Value, shape: Value) -> Outcome {
    let rank = emitter.descriptor_of(shape)?.sizes[0];
    let [allocated, aligned] = pointers(emitter, source)?;
    let new = descriptor_slot(emitter, emitter.result(emitter.op), rank)?;
    let zero = emitter.index(0);
    let one = emitter.index(1);
    for (field, value) in (0..).zip([allocated, aligned, zero]) {
        let address = new.field_address(emitter, field);
        emitter.emit_op(Opcode::Store, &[value, address], &[]);
    }

    // From the last dimension to the first, since each stride is the product of the later sizes.
    let last = emitter.binary(Opcode::Sub, rank, one);
    let nest = emitter.nest([[zero, rank, one]], &[one]);
    let mut round = emitter.at(nest.end);
    let dimension = round.binary(Opcode::Sub, last, nest.counters[0]);
    let stride = nest.carried[0];
    let size = listed_size(&mut round, shape, dimension);
    let size_address = new.size_address(&mut round, dimension);
    round.emit_op(Opcode::Store, &[size, size_address], &[]);
    let stride_address = round.advance(size_address, Type::INDEX, rank);
    round.emit_op(Opcode::Store, &[stride, stride_address], &[]);
    let next = round.multiply(stride, size);
    emitter.set_operands(nest.end, &[next]);

    let result = emitter.gather(&[rank, new.address], emitter.result_type());
    emitter.becomes(result)
}
