//! How a step says that an item needs another code generator.

pub(crate) use clave_ir::machine::Unsupported;

/// The result of a step that may meet what Cranelift cannot express.
pub(crate) type Result<T> = std::result::Result<T, Unsupported>;

/// Refuses `construct`, which is a noun phrase.
pub(crate) fn refuse<T>(construct: impl Into<String>) -> Result<T> {
    Err(Unsupported::new(construct))
}

/// Refuses a construct whose handling needs all of the module.
pub(crate) fn refuse_module<T>(construct: impl Into<String>) -> Result<T> {
    Err(Unsupported { spreads: true, ..Unsupported::new(construct) })
}
