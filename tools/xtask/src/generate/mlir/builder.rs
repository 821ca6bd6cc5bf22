//! The state of one function while it is written: its text, what is in scope, and what running it
//! costs.

use std::fmt::{Display, Write};

use fastrand::Rng;

use super::functions::Signature;
use super::memory::Buffer;
use super::values::{Type, Value};

/// How deep statements nest.
const DEEPEST: usize = 3;
/// How many of the latest values of a type an operand is drawn from.
const RECENT: usize = 5;

type Statement<'a> = fn(&mut Builder<'a>);

/// Writes one function.
pub struct Builder<'a> {
    /// The source of every choice.
    pub random: Rng,
    /// The functions that may be called.
    pub callees: &'a [Signature],
    /// The text so far.
    pub text: String,
    /// The memory in scope.
    pub buffers: Vec<Buffer>,
    /// The pure expressions in scope, which may be written again.
    pub expressions: Vec<(Type, String)>,
    /// How often the current place runs per call, at most.
    pub repeats: u64,
    /// How many operations a call runs so far, at most.
    pub cost: u64,
    /// Whether the current region may have several blocks.
    pub allows_blocks: bool,
    /// The values in scope, each with whether anything reads it.
    values: Vec<(Value, bool)>,
    /// Where the values of each open scope start.
    scopes: Vec<usize>,
    indentation: usize,
    names: u32,
}

impl<'a> Builder<'a> {
    /// A builder at the top level of a module.
    pub fn new(random: Rng, callees: &'a [Signature]) -> Self {
        Self {
            random,
            callees,
            text: "\n".to_owned(),
            buffers: Vec::new(),
            expressions: Vec::new(),
            repeats: 1,
            cost: 0,
            allows_blocks: true,
            values: Vec::new(),
            scopes: Vec::new(),
            indentation: 1,
            names: 0,
        }
    }

    /// Writes a line.
    pub fn line(&mut self, line: impl Display) {
        self.cost += self.repeats;
        _ = writeln!(self.text, "{:width$}{line}", "", width = 2 * self.indentation);
    }

    /// Writes the label of a block.
    pub fn label(&mut self, label: impl Display) {
        self.indentation -= 1;
        self.line(format_args!("{label}:"));
        self.indentation += 1;
    }

    /// A number that no other name in the function has.
    pub fn fresh_number(&mut self) -> u32 {
        self.names += 1;
        self.names
    }

    /// A value of each of `types`, not yet defined.
    pub fn fresh_values(&mut self, types: &[Type]) -> Vec<Value> {
        types.iter().map(|&kind| Value { number: self.fresh_number(), kind }).collect()
    }

    /// Writes an operation with one result.
    pub fn define(&mut self, kind: Type, operation: impl Display) -> Value {
        let value = Value { number: self.fresh_number(), kind };
        self.line(format_args!("{value} = {operation}"));
        value
    }

    /// Lets later statements read `values`.
    pub fn offer(&mut self, values: &[Value]) {
        self.values.extend(values.iter().map(|&value| (value, false)));
    }

    /// One of `choices`.
    pub fn choose<Choice: Copy>(&mut self, choices: &[Choice]) -> Choice {
        choices[self.random.usize(..choices.len())]
    }

    /// One of `choices`, each as likely as its weight says.
    pub fn choose_weighted<Choice: Copy>(&mut self, choices: &[(Choice, u32)]) -> Choice {
        let mut rest = self.random.u32(..choices.iter().map(|&(_, weight)| weight).sum::<u32>());
        for &(choice, weight) in choices {
            if rest < weight {
                return choice;
            }
            rest -= weight;
        }
        unreachable!("the draw is below the sum of the weights")
    }

    /// True once in `times`.
    pub fn one_in(&mut self, times: u32) -> bool {
        self.random.u32(..times) == 0
    }

    /// A type of arithmetic.
    pub fn number_type(&mut self) -> Type {
        self.choose_weighted(&Type::NUMBERS)
    }

    /// A constant now and then, and otherwise a [`Self::variable`].
    pub fn operand(&mut self, kind: Type) -> Value {
        if self.one_in(4) { self.random_constant(kind) } else { self.variable(kind) }
    }

    /// An [`Self::operand`] of each of `types`.
    pub fn operands(&mut self, types: &[Type]) -> Vec<Value> {
        types.iter().map(|&kind| self.operand(kind)).collect()
    }

    /// A recent value of type `kind`, or another value converted to it.
    pub fn variable(&mut self, kind: Type) -> Value {
        let matching =
            (0..self.values.len()).rev().filter(|&index| self.values[index].0.kind == kind);
        let recent: Vec<_> = matching.take(RECENT).collect();
        let index = if recent.is_empty() {
            self.random.usize(..self.values.len())
        } else {
            self.choose(&recent)
        };
        self.values[index].1 = true;
        self.convert(self.values[index].0, kind)
    }

    /// Runs `write` in a scope that starts with `values` and runs up to `repeats` times.
    pub fn scope<Output>(
        &mut self,
        values: &[Value],
        repeats: u64,
        write: impl FnOnce(&mut Self) -> Output,
    ) -> Output {
        let outer_values = self.values.len();
        let outer_buffers = self.buffers.len();
        let outer_expressions = self.expressions.len();
        let outer_repeats = self.repeats;
        self.scopes.push(outer_values);
        self.repeats *= repeats;
        self.offer(values);
        let output = write(self);
        self.scopes.pop();
        self.values.truncate(outer_values);
        self.buffers.truncate(outer_buffers);
        self.expressions.truncate(outer_expressions);
        self.repeats = outer_repeats;
        output
    }

    /// Writes `opening {` and the inside of a region, which the caller closes.
    pub fn region(
        &mut self,
        opening: impl Display,
        allows_blocks: bool,
        write: impl FnOnce(&mut Self),
    ) {
        self.line(format_args!("{opening} {{"));
        let outer = std::mem::replace(&mut self.allows_blocks, allows_blocks);
        self.indentation += 1;
        write(self);
        self.indentation -= 1;
        self.allows_blocks = outer;
    }

    /// The types of what a body hands on: its digest, and perhaps one more value.
    pub fn outcome_types(&mut self) -> Vec<Type> {
        if self.one_in(3) { vec![Type::I64, self.number_type()] } else { vec![Type::I64] }
    }

    /// Writes a few statements in a [`Self::scope`], and returns their outcome.
    pub fn body(&mut self, values: &[Value], repeats: u64, types: &[Type]) -> Vec<Value> {
        self.scope(values, repeats, |builder| {
            for _ in 0..builder.random.usize(1..5) {
                builder.statement();
            }
            builder.outcome(types)
        })
    }

    /// Values of the [`Self::outcome_types`]. The first is a digest of most unread values of the
    /// scope, so that a wrong one shows; the rest of those are dead code.
    pub fn outcome(&mut self, types: &[Type]) -> Vec<Value> {
        let others = self.operands(&types[1..]);
        let mut digest = self.variable(Type::I64);
        for index in self.scopes.last().map_or(0, |&start| start)..self.values.len() {
            let (value, is_read) = self.values[index];
            if !is_read && !self.one_in(8) {
                let bits = self.convert(value, Type::I64);
                let operation = self.choose(&["addi", "subi", "xori"]);
                digest = self.binary(operation, digest, bits);
            }
        }
        [vec![digest], others].concat()
    }

    /// Writes a random statement.
    pub fn statement(&mut self) {
        let nests = u32::from(self.scopes.len() <= DEEPEST);
        let branches = nests * u32::from(self.allows_blocks);
        let statements: [(Statement<'a>, u32); 19] = [
            (Self::arithmetic, 100),
            (Self::repetition, 25),
            (Self::identity, 15),
            (Self::constant_expression, 15),
            (Self::selection, 12),
            (Self::conversion, 8),
            (Self::load, 16),
            (Self::store, 14),
            (Self::random_call, 8),
            (Self::print, 2),
            (Self::heap_buffer, nests),
            (Self::conditional, 8 * nests),
            (Self::for_loop, 6 * nests),
            (Self::while_loop, 2 * nests),
            (Self::index_switch, nests),
            (Self::execute_region, nests),
            (Self::diamond, 4 * branches),
            (Self::block_loop, 3 * branches),
            (Self::switch, 2 * branches),
        ];
        self.choose_weighted(&statements)(self);
    }
}
