//! Scalar types and values, and how lists of them are spelled.

use std::fmt::{Display, Formatter};

/// A scalar type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Type {
    Integer(u32),
    Index,
    Float(u32),
}

impl Type {
    pub const I1: Self = Self::Integer(1);
    pub const I32: Self = Self::Integer(32);
    pub const I64: Self = Self::Integer(64);

    /// The types of arithmetic, each with its weight.
    pub const NUMBERS: [(Self, u32); 7] = [
        (Self::I32, 12),
        (Self::I64, 9),
        (Self::Index, 2),
        (Self::Integer(8), 1),
        (Self::Integer(16), 1),
        (Self::Float(32), 1),
        (Self::Float(64), 1),
    ];

    /// How many bits a value has.
    pub fn width(self) -> u32 {
        match self {
            Self::Integer(width) | Self::Float(width) => width,
            Self::Index => 64,
        }
    }
}

impl Display for Type {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Integer(width) => write!(formatter, "i{width}"),
            Self::Index => formatter.write_str("index"),
            Self::Float(width) => write!(formatter, "f{width}"),
        }
    }
}

/// A scalar value of the function being built.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Value {
    /// Unique in its function.
    pub number: u32,
    /// Its type.
    pub kind: Type,
}

impl Display for Value {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "%v{}", self.number)
    }
}

/// `a, b`
pub fn list(items: impl IntoIterator<Item: Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// `i32, i64`
pub fn types(values: &[Value]) -> String {
    list(values.iter().map(|value| value.kind))
}

/// `%a, %b : i32, i64`
pub fn typed(values: &[Value]) -> String {
    format!("{} : {}", list(values), types(values))
}

/// `%a: i32, %b: i64`
pub fn parameters(values: &[Value]) -> String {
    list(values.iter().map(|value| format!("{value}: {}", value.kind)))
}

/// `%a = %c, %b = %d`
pub fn assignments(values: &[Value], initial: &[Value]) -> String {
    list(values.iter().zip(initial).map(|(value, initial)| format!("{value} = {initial}")))
}
