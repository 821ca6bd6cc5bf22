//! Functions that match a pattern, for each choice of widths, opcodes, flags, predicates and
//! constants.

use clave_ir::{
    Block, Builder, Constant, Editor, Flags, Opcode, Operator, Predicate, Shape, Traits, Type,
    Value,
};

use super::interpreter::knows;
use super::tree::{Operation, Tree};

/// The most variables that an instance may have, so that all their values can be tried.
const MAX_VARIABLES: usize = 4;

/// A source of decisions.
pub enum Choices {
    /// Every sequence in turn, at widths up to 3. Each entry is a decision, and how many options it
    /// has.
    Exhaustive { decisions: Vec<(usize, usize)>, used: Option<usize> },
    /// Some sequences, at widths up to 4. They also set any flags, swap operands and put
    /// expressions for variables.
    Random { random: fastrand::Rng, left: usize },
}

impl Choices {
    pub fn exhaustive() -> Self {
        Self::Exhaustive { decisions: Vec::new(), used: None }
    }

    pub fn random(count: usize) -> Self {
        Self::Random { random: fastrand::Rng::with_seed(1), left: count }
    }

    /// Starts the next sequence, if there is one.
    pub fn advance(&mut self) -> bool {
        match self {
            Self::Exhaustive { decisions, used } => {
                while decisions.pop_if(|(chosen, count)| *chosen + 1 == *count).is_some() {}
                used.replace(0).is_none() || decisions.last_mut().map(|last| last.0 += 1).is_some()
            }
            Self::Random { left, .. } => left.checked_sub(1).map(|rest| *left = rest).is_some(),
        }
    }

    fn below(&mut self, count: usize) -> usize {
        match self {
            Self::Exhaustive { decisions, used } => {
                let used = used.get_or_insert(0);
                decisions.extend((*used == decisions.len()).then_some((0, count)));
                *used += 1;
                decisions[*used - 1].0
            }
            Self::Random { random, .. } => random.usize(..count),
        }
    }

    fn is_random(&self) -> bool {
        matches!(self, Self::Random { .. })
    }

    fn widest(&self) -> u32 {
        if self.is_random() { 4 } else { 3 }
    }

    fn width(&mut self, widths: std::ops::Range<u32>) -> Option<u32> {
        (!widths.is_empty()).then(|| widths.start + self.below(widths.len()) as u32)
    }
}

/// A function that returns a match of a pattern.
pub struct Instance {
    pub editor: Editor,
    pub root: Value,
}

impl Instance {
    /// There is none if the decisions make the types disagree.
    pub fn new(pattern: &Tree, choices: &mut Choices) -> Option<Self> {
        let mut builder = Builder::new(Opcode::Function);
        let region = builder.add_regions(builder.root(), 1).get(0);
        let block = builder.append_new_block(region);
        let width = if is_boolean(pattern) { 1 } else { choices.width(1..choices.widest() + 1)? };
        let mut writer = Writer { builder, block, choices, variables: Vec::new() };
        let root = writer.write(pattern, width)?;
        writer.builder.append(block, Opcode::Return, &[root], &[]);
        Some(Self { editor: Editor::new(writer.builder.finish()), root })
    }
}

fn is_boolean(tree: &Tree) -> bool {
    let Tree::Operation(operation) = tree else { return false };
    match operation.opcodes[0] {
        Opcode::IntCompare => true,
        Opcode::Select => false,
        _ => operation.operands.iter().any(is_boolean),
    }
}

struct Writer<'a> {
    builder: Builder,
    block: Block,
    choices: &'a mut Choices,
    variables: Vec<(&'static str, Value)>,
}

impl Writer<'_> {
    fn write(&mut self, tree: &Tree, width: u32) -> Option<Value> {
        match tree {
            Tree::Variable(name) => self.variable(name, width),
            Tree::Constant(number) => Some(self.constant(*number, width)),
            Tree::Operation(operation) => self.operation(operation, width),
        }
    }

    fn constant(&mut self, number: Option<i64>, width: u32) -> Value {
        let number = number.unwrap_or_else(|| self.choices.below(1 << width) as i64);
        self.builder.constant(Constant::integer(Type::int(width), number))
    }

    fn variable(&mut self, name: &'static str, width: u32) -> Option<Value> {
        if let Some(&(_, value)) =
            self.variables.iter().find(|entry| entry.0 == name && name != "_")
        {
            return (self.builder.type_of(value) == Type::int(width)).then_some(value);
        }
        // Operands that a pattern ignores are shared at times, since its condition may need them to
        // be related.
        if name == "_" && self.choices.below(2) == 1 {
            let earlier = self
                .variables
                .iter()
                .find(|entry| self.builder.type_of(entry.1) == Type::int(width));
            return Some(match earlier.map(|entry| entry.1) {
                Some(value) if self.choices.below(2) == 0 => value,
                _ => self.constant(None, width),
            });
        }
        if self.variables.len() >= MAX_VARIABLES {
            return None;
        }
        let value =
            if self.choices.is_random() { self.anything(width, 2) } else { self.parameter(width) };
        self.variables.push((name, value));
        Some(value)
    }

    fn parameter(&mut self, width: u32) -> Value {
        self.builder.add_argument(self.block, Type::int(width))
    }

    /// A random expression over at most one new parameter, for conditions to find facts in.
    fn anything(&mut self, width: u32, depth: u32) -> Value {
        let earlier = self
            .variables
            .iter()
            .map(|entry| entry.1)
            .find(|&it| self.builder.type_of(it) == Type::int(width));
        let (opcode, operands) = match self.choices.below(if depth == 0 { 6 } else { 12 }) {
            0 => return self.constant(None, width),
            1 => return earlier.unwrap_or_else(|| self.parameter(width)),
            2..6 => return self.parameter(width),
            6 if width > 1 => (
                [Opcode::ZExt, Opcode::SExt][self.choices.below(2)],
                vec![self.anything(width - 1, depth - 1)],
            ),
            7 if width < 4 => (Opcode::Trunc, vec![self.anything(width + 1, depth - 1)]),
            _ => {
                let is_arithmetic = |opcode: &&Opcode| {
                    knows(opcode) && matches!(opcode.info().shape, Shape::Int(1 | 2))
                };
                let opcodes: Vec<_> = Opcode::BUILT_IN.iter().filter(is_arithmetic).collect();
                let opcode = *opcodes[self.choices.below(opcodes.len())];
                let mut operands = vec![self.anything(width, depth - 1)];
                if opcode.info().shape == Shape::Int(2) {
                    operands.push(match earlier {
                        Some(shared) if self.choices.below(4) == 0 => shared,
                        _ => self.constant(None, width),
                    });
                }
                (opcode, operands)
            }
        };
        self.append(opcode.into(), true, &operands, width)
    }

    fn operation(&mut self, operation: &Operation, width: u32) -> Option<Value> {
        let opcode = operation.opcodes[self.choices.below(operation.opcodes.len())];
        let mut operator = Operator::new(opcode).with_flags(operation.required_flags);
        let widest = self.choices.widest();
        let inner = match opcode {
            Opcode::IntCompare if width != 1 => return None,
            Opcode::IntCompare => self.choices.width(1..widest + 1)?,
            Opcode::ZExt | Opcode::SExt => self.choices.width(1..width)?,
            Opcode::Trunc => self.choices.width(width + 1..widest + 2)?,
            _ => width,
        };
        if opcode == Opcode::IntCompare {
            operator.predicate =
                operation.predicate.or_else(|| Some(Predicate::INT[self.choices.below(10)].0));
        }
        let mut operands = Vec::new();
        for operand in &operation.operands {
            operands.push(self.write(
                operand,
                if opcode == Opcode::Select && operands.is_empty() { 1 } else { inner },
            )?);
        }
        let can_swap = opcode == Opcode::IntCompare || opcode.is(Traits::COMMUTATIVE);
        if can_swap && self.choices.is_random() && self.choices.below(4) == 0 {
            operands.reverse();
            operator.predicate = operator.predicate.map(Predicate::swapped);
        }
        Some(self.append(
            operator,
            operation.reads_flags || self.choices.is_random(),
            &operands,
            width,
        ))
    }

    /// A flag that a rule does not read can only add poison to its pattern, which cannot make it
    /// wrong.
    fn append(
        &mut self,
        mut operator: Operator,
        any_flags: bool,
        operands: &[Value],
        width: u32,
    ) -> Value {
        let optional = if any_flags { operator.opcode.info().flags } else { Flags::empty() };
        for flag in optional.iter() {
            operator.flags |= if self.choices.below(2) == 1 { flag } else { Flags::empty() };
        }
        let op = self.builder.append(self.block, operator, operands, &[Type::int(width)]);
        self.builder.result(op)
    }
}
