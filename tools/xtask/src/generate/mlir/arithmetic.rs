//! Constants and the operations of `arith` on them, with operands masked wherever some would be
//! undefined.

use super::builder::Builder;
use super::values::{Type, Value};

const TOTAL: [&str; 6] = ["addi", "subi", "muli", "xori", "andi", "ori"];
const EXTREMES: [&str; 4] = ["minsi", "maxsi", "minui", "maxui"];
const SHIFTS: [&str; 3] = ["shli", "shrsi", "shrui"];
const DIVISIONS: [&str; 4] = ["divsi", "divui", "remsi", "remui"];
const FLOAT: [&str; 6] = ["addf", "subf", "mulf", "divf", "minimumf", "maximumf"];
const INTEGER_PREDICATES: [&str; 10] =
    ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
const FLOAT_PREDICATES: [&str; 10] =
    ["oeq", "one", "olt", "ole", "ogt", "ord", "une", "ult", "uge", "uno"];
const FLOAT_CONSTANTS: [f64; 8] = [0.0, -0.0, 1.0, -1.0, 0.5, 2.0, 0.1, 1000.25];
/// Operations that give their left operand when this is the right one.
const IDENTITIES: [(&str, i64); 7] =
    [("addi", 0), ("subi", 0), ("muli", 1), ("ori", 0), ("xori", 0), ("andi", -1), ("shli", 0)];

impl Builder<'_> {
    /// The constant `number`, which must fit the integer or index type `kind`.
    pub fn integer(&mut self, kind: Type, number: i64) -> Value {
        self.define(kind, format_args!("arith.constant {number} : {kind}"))
    }

    /// The constant `number` of the float type `kind`.
    pub fn float(&mut self, kind: Type, number: f64) -> Value {
        self.define(kind, format_args!("arith.constant {number:.6e} : {kind}"))
    }

    /// Mostly a small constant, and sometimes an extreme or arbitrary one.
    pub fn random_constant(&mut self, kind: Type) -> Value {
        if let Type::Float(_) = kind {
            let number = self.choose(&FLOAT_CONSTANTS);
            return self.float(kind, number);
        }
        let unused_bits = 64 - kind.width();
        let number = match self.random.u32(..8) {
            0 => self.choose(&[i64::MIN, i64::MAX]) >> unused_bits,
            1 => self.random.i64(..) >> unused_bits,
            _ => self.random.i64(-2..17),
        };
        self.integer(kind, number)
    }

    /// `arith.OPERATION left, right`.
    pub fn binary(&mut self, operation: &str, left: Value, right: Value) -> Value {
        let expression = format!("arith.{operation} {left}, {right} : {}", left.kind);
        let value = self.define(left.kind, &expression);
        self.expressions.push((left.kind, expression));
        value
    }

    /// `arith.OPERATION left, number`.
    pub fn with_constant(&mut self, operation: &str, left: Value, number: i64) -> Value {
        let right = self.integer(left.kind, number);
        self.binary(operation, left, right)
    }

    /// A value from 0 to `mask`, which must be one less than a power of two.
    pub fn up_to(&mut self, kind: Type, mask: i64) -> Value {
        if self.random.bool() {
            let number = self.random.i64(0..=mask);
            return self.integer(kind, number);
        }
        let value = self.variable(kind);
        self.with_constant("andi", value, mask)
    }

    /// `arith.cmpi` or `arith.cmpf`.
    pub fn compare(&mut self, predicate: &str, left: Value, right: Value) -> Value {
        let operation = if let Type::Float(_) = left.kind { "cmpf" } else { "cmpi" };
        self.define(
            Type::I1,
            format_args!("arith.{operation} {predicate}, {left}, {right} : {}", left.kind),
        )
    }

    /// `arith.select`.
    pub fn select(&mut self, condition: Value, when_true: Value, when_false: Value) -> Value {
        let kind = when_true.kind;
        self.define(
            kind,
            format_args!("arith.select {condition}, {when_true}, {when_false} : {kind}"),
        )
    }

    /// A comparison, or a combination of several.
    pub fn condition(&mut self) -> Value {
        if self.one_in(6) {
            let operation = self.choose(&["andi", "ori", "xori"]);
            let left = self.condition();
            let right = self.condition();
            return self.binary(operation, left, right);
        }
        let kind = self.number_type();
        let predicate = self.choose(if let Type::Float(_) = kind {
            &FLOAT_PREDICATES
        } else {
            &INTEGER_PREDICATES
        });
        let left = self.operand(kind);
        let right = self.operand(kind);
        self.compare(predicate, left, right)
    }

    /// A statement: an operation on a variable.
    pub fn arithmetic(&mut self) {
        let kind = self.number_type();
        let left = self.variable(kind);
        let result = if let Type::Float(_) = kind {
            self.float_operation(left)
        } else {
            self.integer_operation(left)
        };
        self.offer(&[result]);
    }

    fn float_operation(&mut self, left: Value) -> Value {
        if self.one_in(8) {
            return self.define(left.kind, format_args!("arith.negf {left} : {}", left.kind));
        }
        let operation = self.choose(&FLOAT);
        let right = self.operand(left.kind);
        self.binary(operation, left, right)
    }

    fn integer_operation(&mut self, left: Value) -> Value {
        let kind = left.kind;
        let (operations, right): (&[&str], _) = match self.random.u32(..16) {
            0 => (&EXTREMES, self.operand(kind)),
            1 | 2 => (&SHIFTS, self.up_to(kind, i64::from(kind.width()) - 1)),
            3 | 4 => {
                // A positive divisor rules out both division by zero and overflow.
                let small = self.up_to(kind, 63);
                (&DIVISIONS, self.with_constant("addi", small, 1))
            }
            5..10 => (&TOTAL, self.operand(kind)),
            // These lose the fewest bits, which keeps values from decaying to 0 or -1.
            _ => (&TOTAL[..4], self.operand(kind)),
        };
        let operation = self.choose(operations);
        self.binary(operation, left, right)
    }

    /// A statement: an earlier expression once more.
    pub fn repetition(&mut self) {
        if let Some((kind, expression)) = self.random.choice(&self.expressions).cloned() {
            let value = self.define(kind, expression);
            self.offer(&[value]);
        }
    }

    /// A statement: an operation that changes nothing.
    pub fn identity(&mut self) {
        let kind = self.choose(&[Type::I32, Type::I64]);
        let (operation, neutral) = self.choose(&IDENTITIES);
        let left = self.variable(kind);
        let value = self.with_constant(operation, left, neutral);
        self.offer(&[value]);
    }

    /// A statement: an operation on constants, whose result goes into one on a variable.
    pub fn constant_expression(&mut self) {
        let kind = self.choose(&[Type::I32, Type::I64]);
        let operation = self.choose(&TOTAL);
        let left = self.random_constant(kind);
        let right = self.random_constant(kind);
        let constant = self.binary(operation, left, right);
        let variable = self.variable(kind);
        let value = self.binary("addi", variable, constant);
        self.offer(&[value]);
    }

    /// A statement: a choice between two values.
    pub fn selection(&mut self) {
        let kind = self.number_type();
        let condition = self.condition();
        let when_true = self.operand(kind);
        let when_false = self.operand(kind);
        let value = self.select(condition, when_true, when_false);
        self.offer(&[value]);
    }
}
