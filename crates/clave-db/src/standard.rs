//! The dialects and passes that come with clave, from all its crates.

use clave_ir::{Dialects, Stage};
use clave_passes::{Level, Pass, Pipeline, table};

/// The dialects that inputs may use by default, besides the built-in ones.
pub fn standard_dialects() -> Dialects {
    Dialects::default()
        .with(&clave_lower::BUILT_IN_TYPES)
        .with(&clave_decorations::DIALECT)
        .with(&clave_generics::DIALECT)
        .with(&clave_ownership::DIALECT)
}

/// Every pass that can be asked for by name.
pub fn standard_passes() -> impl Iterator<Item = &'static Pass> + Clone {
    table::ALL.iter().chain(clave_lower::passes::ALL).copied().chain([&clave_ownership::OPTIMIZE])
}

/// The passes of `level`, with those of the standard dialects, which come before any lowering.
pub fn standard_pipeline(level: Level) -> Pipeline {
    let mut pipeline = Pipeline::from(level);
    if level > Level::O0 {
        let simplifying = pipeline.stage(Stage::Simplified).len();
        pipeline.passes.insert(simplifying, &clave_ownership::OPTIMIZE);
    }
    pipeline
}
