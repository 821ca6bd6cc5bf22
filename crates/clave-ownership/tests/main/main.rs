//! Tests of the `own` dialect. Its diagnostics and the text of its passes are snapshots under
//! `testdata`.

mod dialects;
mod module;
mod random;
