//! The sizes past which input is refused. Each is far above what compilers emit.

/// The largest file, in bytes. Spans are 32 bits wide.
pub const FILE_SIZE: usize = 2 << 30;

/// The deepest nesting of types, constants, attributes or regions.
pub const NESTING: usize = 256;

/// The widest integer type, in bits. It is LLVM's own limit.
pub const INTEGER_WIDTH: u32 = 1 << 23;

/// The longest chain of specializations, each asked for by the one before.
pub const SPECIALIZATION_DEPTH: usize = 64;
