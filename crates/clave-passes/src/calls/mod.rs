//! The passes that look across calls.

mod always_inline;
mod function_attrs;
mod inline;
mod inlining;

pub use always_inline::always_inline;
pub use function_attrs::function_attrs;
pub use inline::inline;
