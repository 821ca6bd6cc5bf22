//! The passes that look across calls.

mod always_inline;
mod function_attrs;
mod heat;
mod inline;
mod inlining;
mod library;
mod tail_calls;
mod tail_recursion;

pub use always_inline::always_inline;
pub use function_attrs::function_attrs;
pub use inline::inline;
pub use library::simplify_library_calls;
pub use tail_calls::eliminate_tail_calls;
pub use tail_recursion::eliminate_tail_recursion;
