//! Fuzzes the reader of LLVM's bitcode, and of the objects and archives that hold it.
#![no_main]

libfuzzer_sys::fuzz_target!(|file: &[u8]| clave_fuzz::build("input.bc", file.to_vec()));
