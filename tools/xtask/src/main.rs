//! Conformance checks and benchmarks for clave.

fn main() {}
