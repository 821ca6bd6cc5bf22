//! Tells whether buffers share memory: from where they come from, or else at run time.

use clave_ir::lower::Emitter;
use clave_ir::{Body, Definition, Opcode, Predicate, Traits, Type, Value, limits};
use clave_mlir::types::{Shaped, is_memref};

use crate::emit::Emit;
use crate::inspect::Inspect;
use crate::operation::standard;

/// The operations whose result lies in the memory of their first operand.
pub(crate) const VIEWS: [&str; 9] = [
    "memref.assume_alignment",
    "memref.cast",
    "memref.collapse_shape",
    "memref.expand_shape",
    "memref.reinterpret_cast",
    "memref.reshape",
    "memref.subview",
    "memref.transpose",
    "memref.view",
];

/// The condition that `output` shares no memory with any of `inputs`, unless that is certain.
pub(super) fn is_apart(
    emitter: &mut Emitter<'_>,
    output: Value,
    inputs: &[Value],
) -> Option<Value> {
    let mut condition = None;
    let mut written = None;
    for &input in inputs {
        if !is_memref(emitter.type_of(input)) || are_distinct(emitter, input, output) {
            continue;
        }
        let written = *written.get_or_insert_with(|| addresses(emitter, output));
        let own = match written.zip(addresses(emitter, input)) {
            Some(([start, end], [input_start, input_end])) => {
                let is_before = emitter.compare(Predicate::Ule, input_end, start);
                let is_after = emitter.compare(Predicate::Ule, end, input_start);
                emitter.binary(Opcode::Or, is_before, is_after)
            }
            None => emitter.integer(Type::I1, 0),
        };
        condition = emitter.both(condition, own);
    }
    condition
}

/// Where the memory of a buffer comes from.
#[derive(PartialEq)]
enum Origin {
    Allocation(Value),
    Global(Option<clave_ir::Attr>),
    Parameter,
    Unknown,
}

fn are_distinct(body: &Body, first: Value, second: Value) -> bool {
    match (origin(body, first), origin(body, second)) {
        (Origin::Unknown, _) | (_, Origin::Unknown) => false,
        (Origin::Parameter, Origin::Global(_)) | (Origin::Global(_), Origin::Parameter) => false,
        (first, second) => first != second,
    }
}

fn origin(body: &Body, mut buffer: Value) -> Origin {
    for _ in 0..limits::NESTING {
        let source = match body.definition(buffer) {
            Definition::Result(source) => source,
            Definition::Argument(block, _)
                if body.is_entry(block)
                    && let Some(region) = body.region_of(block)
                    && body.opcode(body.region_parent(region)).is(Traits::FUNCTION) =>
            {
                return Origin::Parameter;
            }
            _ => break,
        };
        match body.opcode(source).info().mlir {
            "memref.alloc" | "memref.alloca" => return Origin::Allocation(buffer),
            "memref.get_global" => return Origin::Global(body.property(source, "name")),
            name if VIEWS.contains(&name) => buffer = body.operands(source)[0],
            _ => break,
        }
    }
    Origin::Unknown
}

/// The lowest address of a strided buffer, and the one after its highest.
fn addresses(emitter: &mut Emitter<'_>, buffer: Value) -> Option<[Value; 2]> {
    let shaped = Shaped::of(emitter.type_of(buffer)).filter(|shaped| shaped.strides().is_some())?;
    let bytes = emitter.declarations.layout().allocation_size(shaped.element)?;
    let rank = shaped.rank();
    let mut types = vec![Type::INDEX; 2 + 2 * rank];
    types[0] = Shaped { shape: Some(Default::default()), layout: None, ..shaped }.to_type();
    let metadata = emitter.emit_op(standard("memref.extract_strided_metadata"), &[buffer], &types);
    let parts = emitter.results(metadata);
    let [back, zero, one] = [-1, 0, 1].map(|number| emitter.index(number));
    let mut ends = [parts.get(1), emitter.add(parts.get(1), one)];
    for dimension in 0..rank {
        let last = emitter.add(parts.get(2 + dimension), back);
        let reach = emitter.multiply(last, parts.get(2 + rank + dimension));
        // A stride may be negative.
        for (end, opcode) in ends.iter_mut().zip([Opcode::SMin, Opcode::SMax]) {
            let part = emitter.binary(opcode, reach, zero);
            *end = emitter.add(*end, part);
        }
    }
    let base =
        emitter.emit(standard("memref.extract_aligned_pointer_as_index"), &[buffer], Type::INDEX);
    let bytes = emitter.index(bytes as i64);
    Some(ends.map(|end| {
        let offset = emitter.multiply(end, bytes);
        emitter.add(base, offset)
    }))
}
