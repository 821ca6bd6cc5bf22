//! The passes that look across calls.

mod always_inline;
mod function_attrs;
mod inline;
mod inlining;
mod tail_calls;

pub use always_inline::always_inline;
pub use function_attrs::function_attrs;
pub use inline::inline;
pub use tail_calls::mark_tail_calls;
