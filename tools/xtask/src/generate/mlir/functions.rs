//! Functions and calls.

use super::builder::Builder;
use super::memory::Buffer;
use super::values::{Type, Value, list, parameters, typed};

/// How many operations a function may run before it makes no more calls. It keeps run times from
/// multiplying.
const BUDGET: u64 = 50_000;
/// How many operations `@print` runs.
const PRINT_COST: u64 = 120;
/// How often `main` calls each function.
const ROUNDS: usize = 3;

/// What a caller knows of a function.
pub struct Signature {
    parameters: Vec<Type>,
    takes_buffer: bool,
    results: Vec<Type>,
    cost: u64,
}

impl Builder<'_> {
    /// Writes the function that follows the callees, with at least `bytes` of text.
    pub fn function(mut self, visibility: &str, bytes: usize) -> (String, Signature) {
        let mut kinds = vec![Type::I32, Type::I64];
        kinds.extend((0..self.random.usize(..3)).map(|_| self.number_type()));
        let arguments = self.fresh_values(&kinds);
        let results = self.outcome_types();
        let buffer = self.one_in(3).then(|| self.buffer_parameter());
        let buffer_parameter = buffer.map(|buffer| format!("{buffer}: {}", Buffer::PARAMETER_TYPE));
        let all_parameters = list([parameters(&arguments)].into_iter().chain(buffer_parameter));
        let opening = format!(
            "func.func {visibility}@f{}({all_parameters}) -> ({})",
            self.callees.len(),
            list(&results)
        );
        self.region(opening, true, |builder| {
            builder.scope(&arguments, 1, |builder| {
                builder.buffers.extend(buffer);
                for _ in 0..builder.random.usize(..4) {
                    builder.stack_buffer();
                }
                builder.statement();
                while builder.text.len() < bytes {
                    builder.statement();
                }
                let outcome = builder.outcome(&results);
                builder.line(format_args!("return {}", typed(&outcome)));
            });
        });
        self.line("}");
        let takes_buffer = buffer.is_some();
        (self.text, Signature { parameters: kinds, takes_buffer, results, cost: self.cost })
    }

    /// Writes `main`, which calls every callee and prints the results.
    pub fn main(mut self) -> String {
        self.region("func.func @main() -> i32", true, |builder| {
            let seed = builder.random_constant(Type::I64);
            let unknown = builder.print_value(seed);
            builder.offer(&[seed, unknown]);
            let count = builder.callees.len();
            for callee in (0..count).cycle().take(ROUNDS * count) {
                let digest = builder.call(callee);
                builder.print_value(digest);
                builder.arithmetic();
            }
            let success = builder.integer(Type::I32, 0);
            builder.line(format_args!("return {success} : i32"));
        });
        self.line("}");
        self.text
    }

    /// A statement: a call of an earlier function, if the budget allows it.
    pub fn random_call(&mut self) {
        if let Some(callee) = self.random.choice(0..self.callees.len())
            && self.can_afford(self.callees[callee].cost)
        {
            self.call(callee);
        }
    }

    /// A statement: a call of `@print`, if the budget allows it.
    pub fn print(&mut self) {
        if self.can_afford(PRINT_COST) {
            let number = self.variable(Type::I64);
            self.print_value(number);
        }
    }

    fn can_afford(&self, cost: u64) -> bool {
        self.cost + self.repeats * cost <= BUDGET
    }

    fn print_value(&mut self, number: Value) -> Value {
        self.cost += self.repeats * PRINT_COST;
        self.define(Type::I32, format_args!("func.call @print({number}) : (i64) -> i32"))
    }

    /// Writes a call, offers its results, and returns the digest among them.
    fn call(&mut self, callee: usize) -> Value {
        let signature = &self.callees[callee];
        let mut arguments = list(self.operands(&signature.parameters));
        let mut kinds = list(&signature.parameters);
        if signature.takes_buffer {
            arguments += &format!(", {}", self.buffer_argument());
            kinds += &format!(", {}", Buffer::PARAMETER_TYPE);
        }
        let results = self.fresh_values(&signature.results);
        let names = list(&results);
        let result_kinds = list(&signature.results);
        self.line(format_args!(
            "{names} = func.call @f{callee}({arguments}) : ({kinds}) -> ({result_kinds})"
        ));
        self.cost += self.repeats * signature.cost;
        self.offer(&results);
        results[0]
    }
}
