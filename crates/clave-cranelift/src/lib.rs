//! Compiles functions to machine code with Cranelift.
