//! The names, symbols, types, attributes and operators that bodies refer to by index.
//!
//! A pool is a sequence of records, each of which adds one thing and refers only to earlier ones.
//! So it can be read in one sweep, and extended by appending.

mod reader;
mod writer;

use clave_ir::{AtomicOrdering, Operator, Spelling, Type};
pub use reader::Pool;
use smallvec::SmallVec;
pub use writer::PoolWriter;

/// All about an operation that many others share.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Template {
    pub operator: Operator,
    pub results: SmallVec<[Type; 2]>,
    pub operands: u32,
    pub edges: u32,
    pub regions: u32,
    pub is_decorated: bool,
}

/// The numbers that records and their variants start with. They are part of the format.
mod tag {
    pub const NAME: u8 = 0;
    pub const SYMBOL: u8 = 1;
    pub const TYPE: u8 = 2;
    pub const ATTR: u8 = 3;
    pub const DICTIONARY: u8 = 4;
    pub const TEMPLATE: u8 = 5;

    pub mod opcode {
        pub const BUILT_IN: u8 = 0;
        pub const DEFINED: u8 = 1;
        pub const UNKNOWN: u8 = 2;
    }

    pub mod ty {
        pub const PLAIN: u8 = 0;
        pub const INT: u8 = 1;
        pub const FLOAT: u8 = 2;
        pub const POINTER: u8 = 3;
        pub const VECTOR: u8 = 4;
        pub const ARRAY: u8 = 5;
        pub const STRUCT: u8 = 6;
        pub const NAMED: u8 = 7;
        pub const FUNCTION: u8 = 8;
        pub const MEMREF: u8 = 9;
        pub const OTHER: u8 = 10;
    }

    pub mod attr {
        pub const UNIT: u8 = 0;
        pub const INT: u8 = 1;
        pub const STRING: u8 = 2;
        pub const TEXT: u8 = 3;
        pub const TYPE: u8 = 4;
        pub const CONSTANT: u8 = 5;
        pub const SYMBOL: u8 = 6;
        pub const LIST: u8 = 7;
        pub const DICTIONARY: u8 = 8;
        pub const TAGGED: u8 = 9;
        pub const OPAQUE: u8 = 10;
    }

    pub mod constant {
        pub const NUMBER: u8 = 0;
        pub const ZERO: u8 = 1;
        pub const UNDEF: u8 = 2;
        pub const POISON: u8 = 3;
        pub const SYMBOL: u8 = 4;
        pub const BLOCK_ADDRESS: u8 = 5;
        pub const AGGREGATE: u8 = 6;
        pub const BYTES: u8 = 7;
        pub const SPLAT: u8 = 8;
        pub const EXPRESSION: u8 = 9;
        pub const OTHER: u8 = 10;
    }
}

const PLAIN_TYPES: [Type; 5] = [Type::VOID, Type::INDEX, Type::LABEL, Type::METADATA, Type::TOKEN];
const SPELLINGS: [Spelling; 3] = [Spelling::Default, Spelling::Index, Spelling::Llvm];
const ORDERINGS: [AtomicOrdering; 7] = {
    use AtomicOrdering::*;
    [NotAtomic, Unordered, Monotonic, Acquire, Release, AcquireRelease, SequentiallyConsistent]
};
