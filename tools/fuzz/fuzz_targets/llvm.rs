//! Fuzzes the reader of LLVM's text.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &[u8]| clave_fuzz::build("input.ll", text.to_vec()));
