//! Fuzzes the reader of MLIR's text.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &[u8]| clave_fuzz::build("input.mlir", text.to_vec()));
