//! Where a pointer points: its base and offset, the object behind it, and what may be assumed of
//! that memory.

mod address;
mod object;

pub use address::{Address, Base, Extension, Term, constant_offset};
use clave_ir::{Align, Attr, Attributes, Body, DataLayout, Linkage, Op, Opcode, Value, key, name};
pub use object::{Object, is_derivation};

use super::{Behavior, Facts};
use crate::Environment;

/// The number of bytes of a stack slot, if that is a constant.
pub fn slot_size(body: &Body, alloca: Op, layout: DataLayout) -> Option<u64> {
    let count = body.as_int(*body.operands(alloca).first()?)?.to_u64()?;
    layout.allocation_size(body.operator(alloca).subject)?.checked_mul(count)
}

/// Whether `size` bytes can be loaded through `pointer` with this alignment wherever the pointer is
/// defined. Under a sanitizer none can, since it would report the load.
pub fn is_dereferenceable(
    body: &Body,
    pointer: Value,
    size: u64,
    align: Align,
    environment: &dyn Environment,
) -> bool {
    if Behavior::facts_of(body).contains(Facts::SANITIZED) {
        return false;
    }
    let address = Address::of(body, pointer, environment.layout());
    let extent = Extent::of(body, address.base, environment);
    let end = address.constant().and_then(|offset| u64::try_from(offset).ok()?.checked_add(size));
    end.is_some_and(|end| end <= extent.size) && address.align(extent.align) >= align
}

/// The alignment that `pointer` is known to have.
pub fn known_alignment(body: &Body, pointer: Value, environment: &dyn Environment) -> Align {
    let address = Address::of(body, pointer, environment.layout());
    address.align(Extent::of(body, address.base, environment).align)
}

/// The index of the function's parameter that `value` is.
pub fn parameter_index(body: &Body, value: Value) -> Option<usize> {
    let clave_ir::Definition::Argument(block, index) = body.definition(value) else { return None };
    (Some(block) == body.entry() && body.opcode(body.root()).is(clave_ir::Traits::FUNCTION))
        .then_some(index as usize)
}

/// What is certain of the memory from a base onwards.
struct Extent {
    size: u64,
    align: Align,
}

impl Extent {
    const NOTHING: Self = Self { size: 0, align: Align::ONE };

    fn of(body: &Body, base: Base, environment: &dyn Environment) -> Self {
        let layout = environment.layout();
        let value = match base {
            Base::Value(value) => value,
            Base::Symbol(symbol) => {
                let global = environment.declaration(symbol).filter(|global| {
                    global.operator.opcode == Opcode::Global
                        && global.linkage() != Linkage::ExternWeak
                });
                return global.map_or(Self::NOTHING, |global| Self {
                    size: layout.store_size(global.operator.subject).unwrap_or(0),
                    align: global
                        .operator
                        .align
                        .or(layout.align(global.operator.subject))
                        .unwrap_or(Align::ONE),
                });
            }
        };
        if let Some(index) = parameter_index(body, value) {
            let promised =
                Self::promised(body.operator(body.root()).attributes.of_argument(index), layout);
            // While a coroutine is suspended, its caller may free the memory.
            let may_be_freed = Behavior::facts_of(body).contains(Facts::SUSPENDS);
            return if may_be_freed { Self { size: 0, ..promised } } else { promised };
        }
        let Some(op) = body.defining_op(value) else { return Self::NOTHING };
        let operator = body.operator(op);
        match operator.opcode {
            Opcode::Alloca => Self {
                size: slot_size(body, op, layout).unwrap_or(0),
                align: operator.align.unwrap_or(Align::ONE),
            },
            _ if operator.attributes.has(key::RESULT_ATTRIBUTES) && body.results(op).len() == 1 => {
                // What a call returns may be freed later, so only its alignment lasts.
                Self { size: 0, ..Self::promised(operator.attributes.of_result(0), layout) }
            }
            _ => Self::NOTHING,
        }
    }

    fn promised(attributes: Attributes, layout: DataLayout) -> Self {
        let number = |key| {
            attributes.get(key).and_then(Attr::as_int).and_then(|number| u64::try_from(number).ok())
        };
        let pointee = attributes
            .get(name!("byval"))
            .or(attributes.get(name!("sret")))
            .and_then(Attr::as_type);
        Self {
            size: number(name!("dereferenceable"))
                .max(pointee.and_then(|ty| layout.store_size(ty)))
                .unwrap_or(0),
            align: number(name!("align")).and_then(Align::new).unwrap_or(Align::ONE),
        }
    }
}
