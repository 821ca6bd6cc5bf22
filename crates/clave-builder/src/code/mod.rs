//! The code of one function: handles, positions, and operations of any dialect.

mod control;
mod operations;
mod variables;

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use clave_db::BuiltItem;
use clave_ir::lower::SourcePosition;
use clave_ir::{
    self as ir, Builder, Constant, Diagnostic, Name, Op, Opcode, Operator, Symbol, Type,
};

pub use self::variables::Variable;
use crate::Function;
use crate::checks::{self, Check};

/// Tells the handles of different builders apart. No output depends on it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
struct Owner(u32);

/// A parameter, a constant, a block's argument or an operation's result.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Value(Owner, ir::Value);

/// A run of operations that ends in a branch or a return.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Block(Owner, ir::Block);

/// Appends operations to the current block of a function, which at first is its entry.
///
/// It borrows nothing, so functions can be built on any thread, in any order.
pub struct FunctionBuilder {
    owner: Owner,
    name: Name,
    builder: Builder,
    current: ir::Block,
    position: Option<SourcePosition>,
    /// The position of each operation so far.
    positions: Vec<Option<SourcePosition>>,
    /// The operations of the entry block. They are placed last, behind its stack slots.
    entry_ops: Vec<Op>,
    /// The stack slots that stand for variables.
    variables: Vec<ir::Value>,
    literals: Vec<BuiltItem>,
    faults: Vec<Diagnostic>,
    /// How deep the region of each block is nested.
    depths: Vec<usize>,
}

impl FunctionBuilder {
    pub(crate) fn new(function: Function) -> Self {
        static OWNERS: AtomicU32 = AtomicU32::new(0);
        let mut builder = Builder::new(function.operator(true));
        let region = builder.add_regions(builder.root(), 1).get(0);
        let entry = builder.append_new_block(region);
        for &ty in function.signature().parameters() {
            builder.add_argument(entry, ty);
        }
        let fault = function.check().err().map(|message| checks::fault(message, builder.root()));
        Self {
            owner: Owner(OWNERS.fetch_add(1, Ordering::Relaxed)),
            name: function.name,
            builder,
            current: entry,
            position: function.position,
            positions: vec![function.position],
            entry_ops: Vec::new(),
            variables: Vec::new(),
            literals: Vec::new(),
            faults: fault.into_iter().collect(),
            depths: vec![0],
        }
    }

    /// Gives the operations that follow a place in the author's `file`. Lines and columns count
    /// from 1, and columns count characters. A function that has no place yet takes this one.
    pub fn set_position(&mut self, file: &str, line: u32, column: u32) {
        self.position = crate::position(file, line, column);
        self.positions[0] = self.positions[0].or(self.position);
    }

    /// The parameter at `index`.
    pub fn parameter(&mut self, index: usize) -> Value {
        self.argument(Block(self.owner, self.entry()), index)
    }

    /// The type of `value`.
    pub fn type_of(&mut self, value: Value) -> Type {
        let value = self.own(value);
        self.builder.type_of(value)
    }

    /// Any [constant](crate::constants), one of a dialect's type too.
    pub fn constant(&mut self, constant: Constant) -> Value {
        let check = checks::constant(&constant);
        if self.require(check) {
            Value(self.owner, self.builder.constant(constant))
        } else {
            self.stand_in()
        }
    }

    /// The result of any operation that has one, of type `result`.
    pub fn compute(
        &mut self,
        operator: impl Into<Operator>,
        operands: &[Value],
        result: Type,
    ) -> Value {
        let op = self.append(operator.into(), operands, &[result]);
        Value(self.owner, self.builder.result(op))
    }

    /// The results of any operation that has no regions and no successors.
    pub fn operation(
        &mut self,
        operator: impl Into<Operator>,
        operands: &[Value],
        results: &[Type],
    ) -> Vec<Value> {
        let op = self.append(operator.into(), operands, results);
        self.results(op)
    }

    /// The function. [`ModuleBuilder::set`](crate::ModuleBuilder::set) calls this itself, so it is
    /// for a front end that keeps its items.
    pub fn finish(mut self) -> BuiltItem {
        let entry = self.entry();
        for &op in &self.entry_ops {
            self.builder.place(op, entry);
        }
        let Self { name, builder, mut positions, variables, mut literals, faults, .. } = self;
        let mut body = builder.finish();
        if faults.is_empty() && !variables.is_empty() {
            body = variables::promote(body, &variables, &mut positions);
        }
        if !literals.is_empty() {
            let mentioned: HashSet<Name> = body.symbols().into_iter().map(Symbol::stem).collect();
            literals.retain(|literal| mentioned.contains(&literal.name));
        }
        BuiltItem { name, body: Arc::new(body), positions, faults, literals }
    }

    fn entry(&self) -> ir::Block {
        ir::Block::from_u32(0)
    }

    /// A new operation at the end of the current block.
    fn append(&mut self, operator: Operator, operands: &[Value], results: &[Type]) -> Op {
        let op = self.create(operator, operands, results);
        if self.current == self.entry() {
            self.entry_ops.push(op);
        } else {
            self.builder.place(op, self.current);
        }
        op
    }

    /// A new operation at the current position, which stands nowhere yet.
    fn create(&mut self, operator: Operator, operands: &[Value], results: &[Type]) -> Op {
        self.require_types(results);
        if operator.subject != Type::VOID {
            self.require_types(&[operator.subject]);
        }
        let operands = self.own_all(operands);
        self.positions.push(self.position);
        self.builder.create(operator, &operands, results)
    }

    fn results(&self, op: Op) -> Vec<Value> {
        self.builder.results(op).iter().map(|result| Value(self.owner, result)).collect()
    }

    fn own(&mut self, value: Value) -> ir::Value {
        if self.owns(value.0, "value") { value.1 } else { self.stand_in().1 }
    }

    fn own_all(&mut self, values: &[Value]) -> Vec<ir::Value> {
        values.iter().map(|&value| self.own(value)).collect()
    }

    /// Whether a handle is one of this builder's. It is a fault if not.
    fn owns(&mut self, owner: Owner, kind: &str) -> bool {
        owner == self.owner || self.require(Err(format!("this {kind} belongs to another function")))
    }

    fn require_types(&mut self, types: &[Type]) -> bool {
        self.require(types.iter().copied().try_for_each(checks::value_type))
    }

    /// Whether `check` has passed. Otherwise the function has a fault at the current position.
    /// Only the first is kept, since the others tend to follow from it.
    fn require(&mut self, check: Check) -> bool {
        let Err(message) = check else { return true };
        if self.faults.is_empty() {
            // A body with a fault is never verified, so it may hold an operation that is only a
            // place to point at.
            let place = self.create(Opcode::Unreachable.into(), &[], &[]);
            self.faults.push(checks::fault(message, place));
        }
        false
    }

    /// A value to go on with after a fault.
    fn stand_in(&mut self) -> Value {
        Value(self.owner, self.builder.constant(Constant::poison(Type::I32)))
    }
}

impl From<FunctionBuilder> for BuiltItem {
    fn from(code: FunctionBuilder) -> Self {
        code.finish()
    }
}
