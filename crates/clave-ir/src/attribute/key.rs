//! The attribute names that formats and passes agree on.
//!
//! A metadata attachment's key is its name with the `!`. Acyclic, uniqued metadata outside debug
//! information is held by content: a tuple is a `List`, a string a `String`, a value a `Constant`,
//! and `null` is `Unit`. All other metadata is `Opaque`. The debug location is no attribute: it
//! lives in the source map.
//!
//! Inside the dictionaries of LLVM's function, argument and result attributes, a key is LLVM's own
//! word:
//!
//! | Written | Key | Value |
//! |---|---|---|
//! | `nounwind` | `nounwind` | `Unit` |
//! | `align 8`, `dereferenceable(8)` | the word | `Int` |
//! | `byval(%pair)` | the word | `Type` |
//! | `range(i32 0, 4)` | `range` | `List` of two `Constant`s |
//! | `memory(argmem: read)`, `captures(none)`, the rest | the word | `Text`: what the parentheses hold, as LLVM prints it |
//! | `"target-cpu"="x86-64"` | `"target-cpu`, with the opening quote | `String` |

use crate::Name;

macro_rules! keys {
    ($($(#[$doc:meta])* $constant:ident = $text:literal;)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Index { $($constant),* }
        $($(#[$doc])* pub const $constant: Name = Name::from_id(Index::$constant as u32);)*
        pub(crate) const SPELLINGS: &[&str] = &[$($text),*];
    };
}

keys! {
    /// On a function or call: a `Dictionary`. Attribute groups are merged into it.
    FUNCTION_ATTRIBUTES = "$function";
    /// On a function or call: a `List` with a `Dictionary` per argument. It may be shorter than the
    /// arguments.
    ARGUMENT_ATTRIBUTES = "$arguments";
    /// On a function or call: a `List` with a `Dictionary` per result.
    RESULT_ATTRIBUTES = "$results";
    /// On a function or call: `Text` such as `fastcc`. Absent for the C convention.
    CONVENTION = "$convention";
    /// On a call with `Flags::BUNDLES`: a `List` of `Tagged(tag, [Int(operand count)])`. The
    /// operands come last.
    BUNDLES = "$bundles";
    /// On a symbol: `Text` with LLVM's word for a [`Linkage`](crate::Linkage). Absent if external.
    LINKAGE = "$linkage";
    /// On a symbol: `Text`, `hidden` or `protected`.
    VISIBILITY = "$visibility";
    /// On a symbol: `Unit` if it cannot be preempted.
    DSO_LOCAL = "$dso_local";
    /// On a symbol: `Text`, `unnamed_addr` or `local_unnamed_addr`.
    UNNAMED_ADDRESS = "$unnamed_address";
    /// On a symbol: an `Int`. Absent for address space 0.
    ADDRESS_SPACE = "$address_space";
    /// On a symbol: the comdat's name as a `String`.
    COMDAT = "$comdat";
    /// On a symbol: a `String`.
    SECTION = "$section";
    /// On a global: `Unit`, or `Text` with the model.
    THREAD_LOCAL = "$thread_local";
    /// On a global: `Unit` if something else may initialize it.
    EXTERNALLY_INITIALIZED = "$externally_initialized";
    /// On a function: a `Constant`.
    PERSONALITY = "$personality";
    /// On a function: the collector's name as a `String`.
    GARBAGE_COLLECTOR = "$gc";
    /// On `ExtractValue` and `InsertValue`: a `List` of `Int`s.
    INDICES = "$indices";
    /// On `AtomicRmw`: `Text` such as `add`.
    OPERATION = "$operation";
    /// On `CompareExchange`: `Text` with the ordering on failure.
    FAILURE_ORDERING = "$failure_ordering";
    /// On an atomic operation: a `String`.
    SYNC_SCOPE = "$sync_scope";
    /// On a debug record: the variable or label, `Opaque`.
    VARIABLE = "$variable";
    /// On a debug record: `Tagged("DIExpression", ..)` over `Text` operators and `Int` operands.
    EXPRESSION = "$expression";
    /// On an MLIR operation: a `Dictionary` of the properties that no other key or field holds.
    PROPERTIES = "$properties";
    /// The access tag for type-based alias analysis, by content.
    TBAA = "!tbaa";
    /// A loop's identity and hints, on the branches that close it. `Tagged` holds only the hints.
    LOOP = "!llvm.loop";
    /// Beside an `Opaque` [`LOOP`]: a `List` of those of its operands that have content.
    LOOP_HINTS = "$loop_hints";
    /// Branch weights or call counts, by content.
    PROFILE = "!prof";
}

/// Whether `key` names a metadata attachment.
pub fn is_metadata(key: Name) -> bool {
    key.bytes().starts_with(b"!")
}

/// Whether `key` names a part of what an operation is, and not a fact that is merely attached to
/// it.
pub fn is_inherent(key: Name) -> bool {
    key.bytes().starts_with(b"$")
}

/// Whether `key` describes the loop that a branch closes.
pub fn is_about_loop(key: Name) -> bool {
    key == LOOP || key == LOOP_HINTS
}
