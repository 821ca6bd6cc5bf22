//! What several lowerings emit: loops from zero, accesses of buffers, and affine expressions.

use clave_ir::lower::{Emitter, Nest, Parts};
use clave_ir::{Align, BlockPosition, Opcode, Operator, Predicate, Type, Value};
use clave_mlir::affine::{AffineMap, Arithmetic, Expression, Node};
use clave_mlir::types::{Container, DYNAMIC, Shaped, count_dynamic, is_tensor};

use crate::inspect::Inspect;
use crate::operation::standard;
use crate::tensor::{Mixed, TensorOp};

/// What a lowering gives, or why it has left its operation as it is.
pub(crate) type Outcome<T = ()> = Result<T, &'static str>;

/// The reason for what the verifier rules out.
pub(crate) const MALFORMED: &str = "it is malformed";

/// The alignment of the buffers that lowering makes: a line of the cache.
pub(crate) const ALIGNMENT: Align = Align::new(64).unwrap();

pub(crate) trait Emit {
    /// The extent of a dimension of a ranked buffer or tensor.
    fn extent(&mut self, shaped: Value, dimension: usize) -> Value;

    /// Those extents of a ranked buffer or tensor that its type does not have.
    fn dynamic_extents(&mut self, shaped: Value) -> Parts;

    /// Loops that count from zero up to these `lengths`, and carry values that start as `initial`.
    fn count(&mut self, lengths: &[Value], initial: &[Value]) -> Nest;

    /// The values that `emit` gives if `condition` holds, and else `otherwise`.
    fn guard(
        &mut self,
        condition: Option<Value>,
        otherwise: &[Value],
        emit: impl FnOnce(&mut Emitter<'_>) -> Parts,
    ) -> Parts;

    /// Both conditions, of which the first may be absent.
    fn both(&mut self, first: Option<Value>, second: Value) -> Option<Value>;

    /// A new buffer on the heap, with no layout.
    fn allocate(&mut self, element: Type, extents: &[i64], dynamic: &[Value]) -> Value;

    fn load(&mut self, buffer: Value, indices: &[Value]) -> Value;

    fn store(&mut self, value: Value, buffer: Value, indices: &[Value]);

    fn mixed(&mut self, item: Mixed) -> Value;

    /// The results of `map` for these operands.
    fn apply(&mut self, map: AffineMap, operands: &[Value]) -> Parts;

    /// The quotient of two indices, rounded down. The divisor is positive.
    fn floor_divide(&mut self, dividend: Value, divisor: Value) -> Value;

    /// The remainder that goes with [`floor_divide`](Self::floor_divide).
    fn modulo(&mut self, dividend: Value, divisor: Value) -> Value;
}

impl Emit for Emitter<'_> {
    fn extent(&mut self, shaped: Value, dimension: usize) -> Value {
        let extents = self.extents(shaped);
        if extents[dimension] != DYNAMIC {
            return self.index(extents[dimension]);
        }
        if let Some(source) = self.defining_op(shaped)
            && (self.opcode(source) == Opcode::MemRefAlloc
                || TensorOp::of(self, source) == Some(TensorOp::Empty))
        {
            return self.operands(source)[count_dynamic(&extents[..dimension])];
        }
        let opcode = if is_tensor(self.type_of(shaped)) {
            TensorOp::Dim.into()
        } else {
            standard("memref.dim")
        };
        let dimension = self.index(dimension as i64);
        self.emit(opcode, &[shaped, dimension], Type::INDEX)
    }

    fn dynamic_extents(&mut self, shaped: Value) -> Parts {
        let extents = self.extents(shaped);
        let dynamic = (0..extents.len()).filter(|&dimension| extents[dimension] == DYNAMIC);
        dynamic.map(|dimension| self.extent(shaped, dimension)).collect()
    }

    fn count(&mut self, lengths: &[Value], initial: &[Value]) -> Nest {
        let zero = self.index(0);
        let one = self.index(1);
        self.nest(lengths.iter().map(|&length| [zero, length, one]), initial)
    }

    fn guard(
        &mut self,
        condition: Option<Value>,
        otherwise: &[Value],
        emit: impl FnOnce(&mut Emitter<'_>) -> Parts,
    ) -> Parts {
        let Some(condition) = condition else { return emit(self) };
        let types: Vec<Type> = otherwise.iter().map(|&value| self.type_of(value)).collect();
        let choice = self.emit_op(Opcode::If, &[condition], &types);
        let regions = self.add_regions(choice, 2);
        let block = self.create_block(BlockPosition::End(regions.get(0)));
        let end = self.end_block(block, Opcode::Yield, &[]);
        let values = emit(&mut self.at(end));
        self.set_operands(end, &values);
        if !otherwise.is_empty() {
            let block = self.create_block(BlockPosition::End(regions.get(1)));
            self.end_block(block, Opcode::Yield, otherwise);
        }
        self.results(choice).iter().collect()
    }

    fn both(&mut self, first: Option<Value>, second: Value) -> Option<Value> {
        Some(first.map_or(second, |first| self.binary(Opcode::And, first, second)))
    }

    fn allocate(&mut self, element: Type, extents: &[i64], dynamic: &[Value]) -> Value {
        let ty = Shaped::new(Container::MemRef, element, extents).to_type();
        self.emit(Operator::new(Opcode::MemRefAlloc).with_align(ALIGNMENT), dynamic, ty)
    }

    fn load(&mut self, buffer: Value, indices: &[Value]) -> Value {
        let element = self.element(buffer);
        self.emit(Opcode::MemRefLoad, &[&[buffer], indices].concat(), element)
    }

    fn store(&mut self, value: Value, buffer: Value, indices: &[Value]) {
        self.emit_op(Opcode::MemRefStore, &[&[value, buffer], indices].concat(), &[]);
    }

    fn mixed(&mut self, item: Mixed) -> Value {
        match item {
            Mixed::Number(number) => self.index(number),
            Mixed::Value(value) => value,
        }
    }

    fn apply(&mut self, map: AffineMap, operands: &[Value]) -> Parts {
        let (dimensions, symbols) = operands.split_at(map.dimensions());
        map.results().map(|result| evaluate(self, result, dimensions, symbols)).collect()
    }

    fn floor_divide(&mut self, dividend: Value, divisor: Value) -> Value {
        let Some(bits) = exponent(self, divisor) else {
            return self.binary(Opcode::FloorSDiv, dividend, divisor);
        };
        let bits = self.index(bits.into());
        self.binary(Opcode::AShr, dividend, bits)
    }

    fn modulo(&mut self, dividend: Value, divisor: Value) -> Value {
        if let Some(bits) = exponent(self, divisor) {
            let low_bits = self.index((1 << bits) - 1);
            return self.binary(Opcode::And, dividend, low_bits);
        }
        let remainder = self.binary(Opcode::SRem, dividend, divisor);
        let zero = self.index(0);
        let is_negative = self.compare(Predicate::Slt, remainder, zero);
        let corrected = self.add(remainder, divisor);
        self.select(is_negative, corrected, remainder)
    }
}

/// The power of two that `value` is, if an index of any width can shift by that.
fn exponent(emitter: &Emitter<'_>, value: Value) -> Option<u32> {
    let number = u16::try_from(emitter.known(value)?).ok()?;
    number.is_power_of_two().then(|| number.ilog2())
}

fn evaluate(
    emitter: &mut Emitter<'_>,
    expression: Expression,
    dimensions: &[Value],
    symbols: &[Value],
) -> Value {
    let (arithmetic, left, right) = match expression.node() {
        Node::Constant(number) => return emitter.index(number),
        Node::Dimension(position) => return dimensions[position],
        Node::Symbol(position) => return symbols[position],
        Node::Binary(arithmetic, left, right) => (arithmetic, left, right),
    };
    let left = evaluate(emitter, left, dimensions, symbols);
    let right = evaluate(emitter, right, dimensions, symbols);
    match arithmetic {
        Arithmetic::Add => emitter.add(left, right),
        Arithmetic::Multiply => emitter.multiply(left, right),
        Arithmetic::Modulo => emitter.modulo(left, right),
        Arithmetic::FloorDivide => emitter.floor_divide(left, right),
        Arithmetic::CeilDivide => emitter.binary(Opcode::CeilSDiv, left, right),
    }
}
