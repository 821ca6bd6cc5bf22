//! Lowers the operations that give another view of a buffer's memory. Each only computes a new
//! descriptor.

use clave_ir::lower::{Descriptor, Emitter, Parts};
use clave_ir::{Opcode, Predicate, Type, Value};
use clave_mlir::affine::AffineMap;
use clave_mlir::attributes::ints;
use clave_mlir::types::{self, DYNAMIC, Shaped};

use super::unranked::{self, Unranked};
use super::{become_contiguous, into_space, pointers};
use crate::query::{Outcome, Query};

/// Computes the offset, sizes and strides of a view from those of its source.
pub(crate) type View = fn(&mut Emitter<'_>, Descriptor) -> Outcome<Descriptor>;

pub(crate) fn derive(emitter: &mut Emitter<'_>, view: View) -> Outcome {
    let source = emitter.descriptor_of(emitter.operands(emitter.op)[0])?;
    let descriptor = view(emitter, source)?;
    emitter.replace_with_buffer(&descriptor);
    Ok(())
}

/// An operation that only promises something about its operands.
pub(crate) fn identity(emitter: &mut Emitter<'_>) -> Outcome {
    emitter.replace(&emitter.inputs());
    Ok(())
}

pub(crate) fn cast(emitter: &mut Emitter<'_>) -> Outcome {
    let [buffer] = emitter.exactly()?;
    let ty = emitter.result_type();
    let result = match Unranked::of(emitter, buffer)? {
        Some(_) if unranked::is_unranked(emitter, ty) => buffer,
        Some(source) => emitter.emit(Opcode::Load, &[source.address], ty),
        None if unranked::is_unranked(emitter, ty) => unranked::erase_rank(emitter, buffer)?,
        None => return derive(emitter, |_, descriptor| Ok(descriptor)),
    };
    emitter.becomes(result)
}

pub(crate) fn cast_space(emitter: &mut Emitter<'_>) -> Outcome {
    derive(emitter, |emitter, old| {
        let pointer = emitter.ranked(emitter.result_type())?.pointer;
        let allocated = into_space(emitter, old.allocated, pointer);
        let aligned = into_space(emitter, old.aligned, pointer);
        Ok(Descriptor { allocated, aligned, ..old })
    })
}

pub(crate) fn reinterpret(emitter: &mut Emitter<'_>) -> Outcome {
    let Window { offsets, sizes, steps: strides } = Window::of(emitter)?;
    let [allocated, aligned] = pointers(emitter, emitter.operands(emitter.op)[0])?;
    let offset = *offsets.first().ok_or("it has no offset")?;
    emitter.replace_with_buffer(&Descriptor { allocated, aligned, offset, sizes, strides });
    Ok(())
}

/// A buffer of any type inside one of bytes.
pub(crate) fn view(emitter: &mut Emitter<'_>) -> Outcome {
    let inputs = emitter.inputs();
    let result = emitter.ranked(emitter.result_type())?;
    let [allocated, aligned] = pointers(emitter, inputs[0])?;
    let aligned = emitter.advance(aligned, Type::I8, inputs[1]);
    let sizes = emitter.sizes(result, &inputs[2..]);
    become_contiguous(emitter, [allocated, aligned], sizes)
}

pub(crate) fn reshape(emitter: &mut Emitter<'_>) -> Outcome {
    let [source, shape] = emitter.exactly()?;
    if unranked::is_unranked(emitter, emitter.result_type()) {
        return unranked::reshape(emitter, source, shape);
    }
    let sizes = listed_sizes(emitter, shape)?;
    let pointers = pointers(emitter, source)?;
    become_contiguous(emitter, pointers, sizes)
}

/// The sizes of the ranked result. Those that its type leaves open are in the buffer `shape`.
pub(super) fn listed_sizes(emitter: &mut Emitter<'_>, shape: Value) -> Outcome<Parts> {
    let result = Shaped::of(emitter.result_type()).ok_or("it gives no buffer")?;
    let mut sizes = Parts::new();
    for (&extent, dimension) in result.extents().iter().zip(0..) {
        sizes.push(if extent == DYNAMIC {
            let dimension = emitter.index(dimension);
            listed_size(emitter, shape, dimension)
        } else {
            emitter.index(extent)
        });
    }
    Ok(sizes)
}

/// The size at `index` of a buffer that lists a shape.
pub(super) fn listed_size(emitter: &mut Emitter<'_>, shape: Value, index: Value) -> Value {
    let element = types::element(emitter.type_of(shape));
    let size = emitter.emit(Opcode::MemRefLoad, &[shape, index], element);
    if element == Type::INDEX {
        size
    } else {
        emitter.emit(Opcode::IndexCast, &[size], Type::INDEX)
    }
}

/// What an operation lists after its source.
struct Window {
    offsets: Parts,
    sizes: Parts,
    steps: Parts,
}

impl Window {
    fn of(emitter: &mut Emitter<'_>) -> Outcome<Self> {
        let dynamic = &mut emitter.inputs().into_iter().skip(1);
        Ok(Self {
            offsets: emitter.mixed("static_offsets", dynamic)?,
            sizes: emitter.mixed("static_sizes", dynamic)?,
            steps: emitter.mixed("static_strides", dynamic)?,
        })
    }
}

pub(crate) fn subview(emitter: &mut Emitter<'_>, old: Descriptor) -> Outcome<Descriptor> {
    let window = Window::of(emitter)?;
    let result = Shaped::of(emitter.result_type()).ok_or("it gives no buffer")?;
    let offset = emitter.offset_of(&old, &window.offsets);
    let mut new = Descriptor { offset, sizes: Parts::new(), strides: Parts::new(), ..old };
    // The result may leave out dimensions of size one. Which of two neighbours it is makes no
    // difference to an address.
    for (index, written) in ints(emitter.required("static_sizes")?).into_iter().enumerate() {
        if result.extents().get(new.sizes.len()) == Some(&written) {
            new.sizes.push(window.sizes[index]);
            new.strides.push(emitter.multiply(old.strides[index], window.steps[index]));
        }
    }
    if new.sizes.len() != result.extents().len() {
        return Err("its sizes do not fit its result".into());
    }
    Ok(new)
}

/// How many dimensions of the longer shape stand for each of the shorter.
fn group_lengths(emitter: &Emitter<'_>) -> Outcome<impl Iterator<Item = usize> + use<>> {
    Ok(emitter.required("reassociation")?.items().iter().map(|group| group.items().len()))
}

const UNEVEN_GROUPS: &str = "its groups do not fit its shapes";

pub(crate) fn expand(emitter: &mut Emitter<'_>, old: Descriptor) -> Outcome<Descriptor> {
    let dynamic = &mut emitter.inputs().into_iter().skip(1);
    let sizes = emitter.mixed("static_output_shape", dynamic)?;
    let mut rest = &sizes[..];
    let mut strides = Parts::new();
    for (length, &unit) in group_lengths(emitter)?.zip(&old.strides) {
        let (within, _) =
            emitter.contiguous_strides(rest.split_off(..length).ok_or(UNEVEN_GROUPS)?);
        strides.extend(within.into_iter().map(|stride| emitter.multiply(stride, unit)));
    }
    // A buffer of rank zero has no groups.
    strides.resize(sizes.len(), emitter.index(1));
    Ok(Descriptor { sizes, strides, ..old })
}

pub(crate) fn collapse(emitter: &mut Emitter<'_>, old: Descriptor) -> Outcome<Descriptor> {
    let one = emitter.index(1);
    let mut new = Descriptor { sizes: Parts::new(), strides: Parts::new(), ..old };
    let mut dimensions = old.sizes.iter().copied().zip(old.strides.iter().copied());
    for length in group_lengths(emitter)? {
        let mut group = dimensions.by_ref().take(length);
        let (mut size, mut stride) = group.next().ok_or(UNEVEN_GROUPS)?;
        // The stride is that of the innermost dimension whose size is not one.
        for (inner_size, inner_stride) in group {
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
    Ok(new)
}

pub(crate) fn transpose(emitter: &mut Emitter<'_>, old: Descriptor) -> Outcome<Descriptor> {
    let map = AffineMap::of(emitter.required("permutation")?);
    let order = map.and_then(|map| map.picked_dimensions()).ok_or("its map is no permutation")?;
    let permuted = |values: &[Value]| order.iter().map(|&index| values[index]).collect();
    Ok(Descriptor { sizes: permuted(&old.sizes), strides: permuted(&old.strides), ..old })
}
