//! The operations of `memref`. Memory is filled when it is allocated, and subscripts stay in
//! bounds.

use super::builder::Builder;
use super::values::{Type, Value, list};

/// The shapes of stack memory.
const STACK_SHAPES: [&[Option<i64>]; 5] = [&[], &[], &[], &[Some(8)], &[Some(3), Some(4)]];
/// The greatest length of a dimension.
const LONGEST: u64 = 8;

/// A value of `memref` type.
#[derive(Clone, Copy)]
pub struct Buffer {
    number: u32,
    element: Type,
    /// The length of each dimension, if it is static. No dimension is empty.
    shape: &'static [Option<i64>],
}

impl Buffer {
    /// The type in which functions take memory.
    pub const PARAMETER_TYPE: &str = "memref<?xi32>";

    fn kind(self) -> String {
        let dimension =
            |length: &Option<i64>| length.map_or("?x".to_owned(), |length| format!("{length}x"));
        format!("memref<{}{}>", self.shape.iter().map(dimension).collect::<String>(), self.element)
    }
}

impl std::fmt::Display for Buffer {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "%m{}", self.number)
    }
}

impl Builder<'_> {
    /// A buffer of [`Buffer::PARAMETER_TYPE`], not yet defined.
    pub fn buffer_parameter(&mut self) -> Buffer {
        self.fresh_buffer(Type::I32, &[None])
    }

    /// A buffer to pass to a function: one in scope, or the global table.
    pub fn buffer_argument(&mut self) -> Buffer {
        let fits = |buffer: &&Buffer| buffer.element == Type::I32 && buffer.shape.len() == 1;
        let source =
            self.buffers.iter().rfind(fits).copied().unwrap_or_else(|| self.global_table());
        if source.shape == [None] {
            return source;
        }
        let argument = self.buffer_parameter();
        self.line(format_args!(
            "{argument} = memref.cast {source} : {} to {}",
            source.kind(),
            argument.kind()
        ));
        argument
    }

    /// Allocates memory on the stack, for the rest of the scope.
    pub fn stack_buffer(&mut self) {
        let element = self.number_type();
        let shape = self.choose(&STACK_SHAPES);
        let buffer = self.fresh_buffer(element, shape);
        self.line(format_args!("{buffer} = memref.alloca() : {}", buffer.kind()));
        self.fill(buffer, &[]);
        self.buffers.push(buffer);
    }

    /// A statement: others, with memory of a dynamic size at hand.
    pub fn heap_buffer(&mut self) {
        let element = self.number_type();
        let last = self.up_to(Type::Index, LONGEST.cast_signed() - 1);
        let buffer = self.fresh_buffer(element, &[None]);
        let length = self.with_constant("addi", last, 1);
        self.line(format_args!("{buffer} = memref.alloc({length}) : {}", buffer.kind()));
        self.fill(buffer, &[]);
        self.buffers.push(buffer);
        let outcome = self.body(&[], 1, &[Type::I64]);
        self.offer(&outcome);
        self.buffers.pop();
        self.load_from(buffer);
        self.line(format_args!("memref.dealloc {buffer} : {}", buffer.kind()));
    }

    /// A statement: a load.
    pub fn load(&mut self) {
        let buffer = self.some_buffer();
        self.load_from(buffer);
    }

    /// A statement: a store.
    pub fn store(&mut self) {
        let buffer = self.some_buffer();
        let subscripts = self.subscripts(buffer);
        self.store_to(buffer, &subscripts);
    }

    fn fresh_buffer(&mut self, element: Type, shape: &'static [Option<i64>]) -> Buffer {
        Buffer { number: self.fresh_number(), element, shape }
    }

    fn global_table(&mut self) -> Buffer {
        let table = self.fresh_buffer(Type::I32, &[Some(8)]);
        self.line(format_args!("{table} = memref.get_global @table : {}", table.kind()));
        table
    }

    fn some_buffer(&mut self) -> Buffer {
        match self.random.choice(&self.buffers).copied() {
            Some(buffer) if !self.one_in(8) => buffer,
            _ => self.global_table(),
        }
    }

    fn load_from(&mut self, buffer: Buffer) {
        let subscripts = list(self.subscripts(buffer));
        let value = self.define(
            buffer.element,
            format_args!("memref.load {buffer}[{subscripts}] : {}", buffer.kind()),
        );
        self.offer(&[value]);
    }

    fn store_to(&mut self, buffer: Buffer, subscripts: &[Value]) {
        let value = self.operand(buffer.element);
        self.line(format_args!(
            "memref.store {value}, {buffer}[{}] : {}",
            list(subscripts),
            buffer.kind()
        ));
    }

    /// Stores to every element whose subscripts start with `outer`.
    fn fill(&mut self, buffer: Buffer, outer: &[Value]) {
        if outer.len() == buffer.shape.len() {
            return self.store_to(buffer, outer);
        }
        let zero = self.integer(Type::Index, 0);
        let one = self.integer(Type::Index, 1);
        let length = self.length(buffer, outer.len());
        let counter = self.fresh_values(&[Type::Index]);
        self.region(
            format_args!("scf.for {} = {zero} to {length} step {one}", counter[0]),
            false,
            |builder| {
                builder.scope(&counter, LONGEST, |builder| {
                    builder.fill(buffer, &[outer, &counter].concat())
                });
            },
        );
        self.line("}");
    }

    fn length(&mut self, buffer: Buffer, dimension: usize) -> Value {
        if let Some(length) = buffer.shape[dimension] {
            return self.integer(Type::Index, length);
        }
        let dimension = self.integer(Type::Index, dimension as i64);
        self.define(
            Type::Index,
            format_args!("memref.dim {buffer}, {dimension} : {}", buffer.kind()),
        )
    }

    fn subscripts(&mut self, buffer: Buffer) -> Vec<Value> {
        let subscript = |dimension: usize| {
            if self.random.bool() {
                let position = self.random.i64(0..buffer.shape[dimension].unwrap_or(1));
                return self.integer(Type::Index, position);
            }
            let position = self.variable(Type::Index);
            let length = self.length(buffer, dimension);
            self.binary("remui", position, length)
        };
        (0..buffer.shape.len()).map(subscript).collect()
    }
}
