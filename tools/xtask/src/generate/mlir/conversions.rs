//! Conversions between any two scalar types.

use super::builder::Builder;
use super::values::{Type, Value};

/// Floats within this bound fit an `i32`.
const CONVERTIBLE: f64 = 1e9;

impl Builder<'_> {
    /// A statement: a number or a condition, as another type.
    pub fn conversion(&mut self) {
        let from = self.number_type();
        let to = self.number_type();
        let source = if from == to { self.condition() } else { self.variable(from) };
        let value = self.convert(source, to);
        self.offer(&[value]);
    }

    /// A value of type `to` that depends on `value`.
    pub fn convert(&mut self, value: Value, to: Type) -> Value {
        let operations: &[&str] = match (value.kind, to) {
            (from, to) if from == to => return value,
            (Type::Integer(from), Type::Integer(to)) if from < to => &["extsi", "extui"],
            (Type::Integer(_), Type::Integer(_)) => &["trunci"],
            (Type::Integer(_), Type::Index) | (Type::Index, Type::Integer(_)) => {
                &["index_cast", "index_castui"]
            }
            (Type::Integer(_), Type::Float(_)) => &["sitofp", "uitofp"],
            (Type::Float(from), Type::Float(to)) if from < to => &["extf"],
            (Type::Float(_), Type::Float(_)) => &["truncf"],
            (Type::Float(_), _) => {
                let integer =
                    if self.random.bool() { self.bits(value) } else { self.whole_part(value) };
                return self.convert(integer, to);
            }
            (Type::Index, _) => {
                let integer = self.convert(value, Type::I64);
                return self.convert(integer, to);
            }
        };
        let operation = self.choose(operations);
        self.cast(operation, value, to)
    }

    fn cast(&mut self, operation: &str, value: Value, to: Type) -> Value {
        self.define(to, format_args!("arith.{operation} {value} : {} to {to}", value.kind))
    }

    /// The bits of a float. Those of a NaN are not specified, so it counts as 0.
    fn bits(&mut self, float: Value) -> Value {
        let is_number = self.compare("ord", float, float);
        let number = self.or_zero(is_number, float);
        self.cast("bitcast", number, Type::Integer(float.kind.width()))
    }

    /// The whole part of a float, or 0 if that might not fit.
    fn whole_part(&mut self, float: Value) -> Value {
        let lowest = self.float(float.kind, -CONVERTIBLE);
        let highest = self.float(float.kind, CONVERTIBLE);
        let is_above = self.compare("ogt", float, lowest);
        let is_below = self.compare("olt", float, highest);
        let fits = self.binary("andi", is_above, is_below);
        let number = self.or_zero(fits, float);
        self.cast("fptosi", number, Type::I32)
    }

    fn or_zero(&mut self, condition: Value, float: Value) -> Value {
        let zero = self.float(float.kind, 0.0);
        self.select(condition, float, zero)
    }
}
