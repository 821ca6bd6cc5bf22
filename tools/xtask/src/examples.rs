//! The example programs in `testdata/examples`.

use anyhow::{Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};

use crate::files;

/// The generics example: a folder that is one program.
pub const GENERICS: &str = "testdata/examples/generics";
/// The program in the language of `clave-calc`.
pub const CALC: &str = "testdata/examples/calc/fractions.calc";
const OWNERSHIP: &str = "testdata/examples/ownership";

/// The ownership examples: a file for each program.
pub fn ownership() -> Result<Vec<Utf8PathBuf>> {
    let examples = files::with_extension(Utf8Path::new(OWNERSHIP), "mlir")?;
    ensure!(!examples.is_empty(), "{OWNERSHIP} has no example");
    Ok(examples)
}

/// What `example` prints: a folder's file `expected`, or `NAME.expected` beside `NAME.mlir`.
pub fn expected_output(example: &Utf8Path) -> Result<Vec<u8>> {
    files::read(&if example.is_dir() {
        example.join("expected")
    } else {
        example.with_extension("expected")
    })
}
