//! Spells views as `memref.reinterpret_cast`, which stays in the `memref` dialect. Lowering does
//! not need this, but MLIR's own `finalize-memref-to-llvm` does.

use clave_ir::lower::{Descriptor, Emitter, Parts};
use clave_ir::{Operator, Type, Value, name};
use clave_mlir::attributes::{int_array, with_property};
use clave_mlir::types::{DYNAMIC, Shaped};

use super::views::{self, View};
use crate::query::{Outcome, Query};
use crate::table::built_in;

/// Expands a view whose offset, sizes and strides follow from those of its source.
pub(crate) fn expand_view(emitter: &mut Emitter<'_>) -> Outcome {
    let view: View = match emitter.opcode(emitter.op).info().mlir {
        "memref.subview" => views::subview,
        "memref.expand_shape" => views::expand,
        "memref.collapse_shape" => views::collapse,
        _ => return Ok(()),
    };
    let source = extract_metadata(emitter, emitter.operands(emitter.op)[0])?;
    let descriptor = view(emitter, source)?;
    reinterpret(emitter, &descriptor)
}

/// Expands a `memref.reshape` to a ranked buffer.
pub(crate) fn expand_reshape(emitter: &mut Emitter<'_>) -> Outcome {
    if emitter.opcode(emitter.op).info().mlir != "memref.reshape" {
        return Ok(());
    }
    let [source, shape] = emitter.exactly()?;
    emitter.ranked(emitter.result_type())?;
    let sizes = views::listed_sizes(emitter, shape)?;
    let (strides, _) = emitter.contiguous_strides(&sizes);
    let offset = emitter.index(0);
    reinterpret(emitter, &Descriptor { allocated: source, aligned: source, offset, sizes, strides })
}

/// The offset, then the sizes and the strides that `ty` states, each a number or dynamic.
fn stated_numbers(ty: Type) -> Outcome<Vec<i64>> {
    let shaped = Shaped::of(ty).ok_or("it works on no buffer")?;
    let (strides, offset) = shaped.strides().ok_or("its layout is not strided")?;
    Ok([&[offset], shaped.extents(), &strides].concat())
}

/// A descriptor that has the base buffer in place of its pointers.
fn extract_metadata(emitter: &mut Emitter<'_>, buffer: Value) -> Outcome<Descriptor> {
    let ty = emitter.type_of(buffer);
    let stated = stated_numbers(ty)?;
    let shaped = Shaped::of(ty).ok_or("it works on no buffer")?;
    let mut types = vec![Type::INDEX; 1 + stated.len()];
    types[0] = Shaped { shape: Some(Default::default()), layout: None, ..shaped }.to_type();
    let extraction =
        emitter.emit_op(built_in("memref.extract_strided_metadata"), &[buffer], &types);
    let results = emitter.results(extraction);
    let mut numbers = Parts::new();
    for (number, result) in stated.into_iter().zip(results.iter().skip(1)) {
        numbers.push(if number == DYNAMIC { result } else { emitter.index(number) });
    }
    let (sizes, strides) = numbers[1..].split_at(numbers.len() / 2);
    let base = results.get(0);
    Ok(Descriptor {
        allocated: base,
        aligned: base,
        offset: numbers[0],
        sizes: sizes.into(),
        strides: strides.into(),
    })
}

/// Replaces the operation with a cast of the buffer that `descriptor` has in place of its pointers.
fn reinterpret(emitter: &mut Emitter<'_>, descriptor: &Descriptor) -> Outcome {
    let ty = emitter.result_type();
    let mut stated = stated_numbers(ty)?.into_iter();
    let groups = [
        (name!("static_offsets"), &[descriptor.offset][..]),
        (name!("static_sizes"), &descriptor.sizes),
        (name!("static_strides"), &descriptor.strides),
    ];
    let mut cast = Operator::new(built_in("memref.reinterpret_cast"));
    let mut operands = vec![descriptor.aligned];
    let mut counts = vec![1];
    for (name, values) in groups {
        let numbers: Vec<i64> = stated.by_ref().take(values.len()).collect();
        let before = operands.len();
        for (&number, &value) in numbers.iter().zip(values) {
            if number == DYNAMIC {
                operands.push(value);
            }
        }
        counts.push((operands.len() - before) as i64);
        cast = with_property(cast, name, int_array(Type::I64, numbers));
    }
    cast = with_property(cast, name!("operandSegmentSizes"), int_array(Type::I32, counts));
    let result = emitter.emit(cast, &operands, ty);
    emitter.becomes(result)
}
