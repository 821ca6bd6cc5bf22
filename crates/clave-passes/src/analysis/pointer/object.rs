//! The allocation that a pointer is based on.

use clave_ir::{ConstantKind, Definition, Editor, Flags, Opcode, Symbol, Traits, Value, name};
use smallvec::{SmallVec, smallvec};

use super::{Base, parameter_index};
use crate::Environment;
use crate::analysis::{Behavior, Facts};

/// How many values are visited in search of an object.
const BUDGET: usize = 16;

/// What is known of the allocation behind a pointer.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Object {
    /// A stack slot of this function.
    Slot(Value),
    /// Fresh memory from an allocator.
    Allocation(Value),
    /// A `noalias` or `byval` parameter.
    Exclusive(Value),
    /// A global variable.
    Global(Symbol),
    /// A global variable that never changes.
    Constant(Symbol),
    /// Any other parameter, which is older than all that the function allocates.
    Parameter(Value),
    /// A pointer that was loaded, returned or made from an integer. It can reach a local object
    /// only if that escapes.
    Foreign(Value),
    /// One of several objects, or one that was too far to find.
    Unknown,
}

impl Object {
    /// The object behind `base`. Selects and block arguments are looked through if all their inputs
    /// agree.
    pub fn of(editor: &Editor, base: Base, environment: &dyn Environment) -> Self {
        let start = match base {
            Base::Value(value) => value,
            Base::Symbol(symbol) => return Self::of_symbol(symbol, environment),
        };
        let mut seen: SmallVec<[Value; BUDGET]> = smallvec![start];
        let mut found = None;
        let mut done = 0;
        while let Some(&value) = seen.get(done) {
            done += 1;
            let mut follow = |input| {
                let known = seen.contains(&input);
                let fits = known || seen.len() < BUDGET;
                seen.extend((fits && !known).then_some(input));
                fits
            };
            let followed = match editor.definition(value) {
                Definition::Result(op) if editor.is_erased(op) => false,
                Definition::Result(op) if is_derivation(editor.opcode(op)) => {
                    follow(editor.operands(op)[0])
                }
                Definition::Result(op) if editor.opcode(op) == Opcode::Select => {
                    editor.operands(op)[1..].iter().all(|&arm| follow(arm))
                }
                Definition::Argument(block, index) if !editor.is_entry(block) => {
                    let inputs = editor
                        .incoming(block)
                        .map(|edge| editor.edge_arguments(edge).get(index as usize));
                    inputs.enumerate().all(|(nth, input)| {
                        nth < BUDGET && input.is_some_and(|&input| follow(input))
                    })
                }
                Definition::Removed => false,
                _ => {
                    let object = Self::of_source(editor, value, environment);
                    *found.get_or_insert(object) == object
                }
            };
            if !followed {
                return Self::Unknown;
            }
        }
        found.unwrap_or(Self::Unknown)
    }

    /// The value that stands for an object which no other code can know of at first.
    #[inline]
    pub fn local(self) -> Option<Value> {
        if let Self::Slot(value) | Self::Allocation(value) | Self::Exclusive(value) = self {
            Some(value)
        } else {
            None
        }
    }

    /// Whether this is one certain object, apart from every other of which that is true.
    #[inline]
    pub fn is_identified(self) -> bool {
        !matches!(self, Self::Parameter(_) | Self::Foreign(_) | Self::Unknown)
    }

    fn of_symbol(symbol: Symbol, environment: &dyn Environment) -> Self {
        match environment.declaration(symbol).map(|declaration| declaration.operator) {
            Some(global) if global.opcode != Opcode::Global => Self::Unknown,
            Some(global) if global.flags.contains(Flags::CONSTANT) => Self::Constant(symbol),
            Some(_) => Self::Global(symbol),
            None => Self::Unknown,
        }
    }

    fn of_source(editor: &Editor, value: Value, environment: &dyn Environment) -> Self {
        if let Some(index) = parameter_index(editor, value) {
            let attributes = editor.operator(editor.root()).attributes.of_argument(index);
            // While a coroutine is suspended, its caller may use the memory in any way.
            let is_alone = attributes.has(name!("noalias"))
                && !Behavior::facts_of(editor).contains(Facts::SUSPENDS);
            let exclusive = is_alone || attributes.has(name!("byval"));
            return if exclusive { Self::Exclusive(value) } else { Self::Parameter(value) };
        }
        if let Some(mut constant) = editor.as_constant(value) {
            while let ConstantKind::Expression(expression) = &constant.kind
                && is_derivation(expression.operator.opcode)
            {
                constant = &expression.operands[0];
            }
            return constant
                .as_symbol()
                .map_or(Self::Foreign(value), |symbol| Self::of_symbol(symbol, environment));
        }
        let Some(op) = editor.defining_op(value) else { return Self::Foreign(value) };
        match editor.opcode(op) {
            Opcode::Alloca | Opcode::MemRefAlloca => Self::Slot(value),
            Opcode::MemRefAlloc => Self::Allocation(value),
            opcode if opcode.is(Traits::CALL) && editor.results(op).len() == 1 => {
                let fresh =
                    Behavior::of_call(editor, op, environment).facts.contains(Facts::FRESH_RESULT);
                if fresh { Self::Allocation(value) } else { Self::Foreign(value) }
            }
            _ => Self::Foreign(value),
        }
    }
}

/// Whether the result points into the same object as the first operand.
pub fn is_derivation(opcode: Opcode) -> bool {
    matches!(opcode, Opcode::GetElementPtr | Opcode::AddressSpaceCast)
}
