//! Lowers the operations that give another view of a buffer's memory. Each only computes a new
//! descriptor.

use clave_ir::lower::{Descriptor, Emitter, Parts};
use clave_ir::{Opcode, Predicate, Type, Value};

use super::pointers;
use crate::table::{get, mixed};
use clave_mlir::attributes::ints;
use clave_mlir::types::{DYNAMIC, Shaped};

pub(crate) fn lower(emitter: &mut Emitter<'_>, word: &str) -> Option<()> {
    let inputs = emitter.inputs();
    let result = emitter.buffer(emitter.results(emitter.op).first()?)?;
    let (&source, rest) = inputs.split_first()?;
    let dynamic = &mut rest.iter().copied();
    let descriptor = match word {
        "subview" => subview(emitter, source, result.shape, dynamic)?,
        "expand_shape" => expand(emitter, source, dynamic)?,
        "collapse_shape" => collapse(emitter, source)?,
        "transpose" => transpose(emitter, source)?,
        "reinterpret_cast" => {
            let [offsets, sizes, strides] = window(emitter, dynamic)?;
            let [allocated, aligned] = pointers(emitter, source)?;
            Descriptor { allocated, aligned, offset: *offsets.first()?, sizes, strides }
        }
        "memory_space_cast" => {
            let old = emitter.descriptor(source)?;
            let is_same = emitter.type_of(old.aligned) == result.pointer;
            let [allocated, aligned] = [old.allocated, old.aligned].map(|pointer| {
                if is_same {
                    pointer
                } else {
                    emitter.emit(Opcode::AddressSpaceCast, &[pointer], result.pointer)
                }
            });
            Descriptor { allocated, aligned, ..old }
        }
        "view" => {
            let (&shift, sizes) = rest.split_first()?;
            let [allocated, aligned] = pointers(emitter, source)?;
            let aligned = emitter.advance(aligned, Type::I8, shift);
            let sizes = emitter.sizes(result, sizes);
            return contiguous(emitter, [allocated, aligned], sizes);
        }
        "reshape" => {
            let indices: Parts =
                (0..result.shape.len()).map(|index| emitter.index(index as i64)).collect();
            let sizes = indices
                .into_iter()
                .map(|index| listed_size(emitter, *rest.first()?, index))
                .collect::<Option<_>>()?;
            let pointers = pointers(emitter, source)?;
            return contiguous(emitter, pointers, sizes);
        }
        _ => return None,
    };
    emitter.replace_with_buffer(&descriptor);
    Some(())
}

/// Replaces the operation with a buffer that has no offset and no gaps.
pub(crate) fn contiguous(
    emitter: &mut Emitter<'_>,
    [allocated, aligned]: [Value; 2],
    sizes: Parts,
) -> Option<()> {
    let offset = emitter.index(0);
    let (strides, _) = emitter.contiguous_strides(&sizes);
    emitter.replace_with_buffer(&Descriptor { allocated, aligned, offset, sizes, strides });
    Some(())
}

/// The offsets, sizes and strides that the operation gives.
fn window(
    emitter: &mut Emitter<'_>,
    dynamic: &mut impl Iterator<Item = Value>,
) -> Option<[Parts; 3]> {
    let [offsets, sizes, strides] = ["static_offsets", "static_sizes", "static_strides"]
        .map(|name| mixed(emitter, name, dynamic));
    Some([offsets?, sizes?, strides?])
}

fn subview(
    emitter: &mut Emitter<'_>,
    source: Value,
    shape: &[Option<u64>],
    dynamic: &mut impl Iterator<Item = Value>,
) -> Option<Descriptor> {
    let [offsets, sizes, steps] = window(emitter, dynamic)?;
    let old = emitter.descriptor(source)?;
    let mut new = Descriptor {
        offset: emitter.offset_of(&old, &offsets),
        sizes: Parts::new(),
        strides: Parts::new(),
        ..old
    };
    // The result may leave out dimensions of size one. Which of two neighbours it is makes no
    // difference to an address.
    for (index, written) in ints(get(emitter, "static_sizes")?).into_iter().enumerate() {
        if shape
            .get(new.sizes.len())
            .is_some_and(|extent| extent.map_or(DYNAMIC, |extent| extent as i64) == written)
        {
            new.sizes.push(sizes[index]);
            new.strides.push(emitter.multiply(*old.strides.get(index)?, *steps.get(index)?));
        }
    }
    (new.sizes.len() == shape.len()).then_some(new)
}

/// How many dimensions of the longer shape stand for each of the shorter.
fn group_lengths(emitter: &Emitter<'_>) -> Option<impl Iterator<Item = usize> + use<>> {
    Some(get(emitter, "reassociation")?.items().iter().map(|group| group.items().len()))
}

fn expand(
    emitter: &mut Emitter<'_>,
    source: Value,
    dynamic: &mut impl Iterator<Item = Value>,
) -> Option<Descriptor> {
    let old = emitter.descriptor(source)?;
    let sizes = mixed(emitter, "static_output_shape", dynamic)?;
    let mut rest = &sizes[..];
    let mut strides = Parts::new();
    for (length, &unit) in group_lengths(emitter)?.zip(&old.strides) {
        let (within, _) = emitter.contiguous_strides(rest.split_off(..length)?);
        strides.extend(within.into_iter().map(|stride| emitter.multiply(stride, unit)));
    }
    // A buffer of rank zero has no groups.
    strides.resize(sizes.len(), emitter.index(1));
    Some(Descriptor { sizes, strides, ..old })
}

fn collapse(emitter: &mut Emitter<'_>, source: Value) -> Option<Descriptor> {
    let old = emitter.descriptor(source)?;
    let one = emitter.index(1);
    let mut new = Descriptor { sizes: Parts::new(), strides: Parts::new(), ..old };
    let mut dimensions = old.sizes.iter().zip(&old.strides);
    for length in group_lengths(emitter)? {
        let (&(mut size), &(mut stride)) = dimensions.next()?;
        // The stride is that of the innermost dimension whose size is not one.
        for (&inner_size, &inner_stride) in dimensions.by_ref().take(length.checked_sub(1)?) {
            size = emitter.multiply(size, inner_size);
            stride = match emitter.known(inner_size) {
                Some(1) => stride,
                Some(_) => inner_stride,
                None => {
                    let is_unit = emitter.compare(Predicate::Eq, inner_size, one);
                    emitter.select(is_unit, stride, inner_stride)
                }
            };
        }
        new.sizes.push(size);
        new.strides.push(stride);
    }
    Some(new)
}

fn transpose(emitter: &mut Emitter<'_>, source: Value) -> Option<Descriptor> {
    let old = emitter.descriptor(source)?;
    let order =
        clave_mlir::affine::AffineMap::of(get(emitter, "permutation")?)?.picked_dimensions()?;
    let permuted = |values: &[Value]| {
        order.iter().map(|&index| values.get(index).copied()).collect::<Option<Parts>>()
    };
    Some(Descriptor { sizes: permuted(&old.sizes)?, strides: permuted(&old.strides)?, ..old })
}

/// The size at `index` of a buffer that lists a shape.
pub(crate) fn listed_size(emitter: &mut Emitter<'_>, shape: Value, index: Value) -> Option<Value> {
    let element = Shaped::of(emitter.type_of(shape))?.element;
    let address = emitter.element_address(shape, &[index])?;
    let size = emitter.emit(Opcode::Load, &[address], element);
    Some(emitter.resize(size, Type::INDEX, Opcode::SExt))
}
