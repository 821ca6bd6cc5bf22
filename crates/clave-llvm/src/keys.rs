//! The attribute names that only LLVM's format uses. See [`clave_ir::key`] for those that passes
//! know too.

use clave_ir::{Name, name};

macro_rules! keys {
    ($($(#[$doc:meta])* $function:ident = $text:literal;)*) => {$(
        $(#[$doc])*
        pub(crate) fn $function() -> Name {
            name!($text)
        }
    )*};
}

keys! {
    /// On a symbol: `Text`, `dllimport` or `dllexport`.
    dll_storage = "$dll_storage";
    /// On a symbol: a `String`.
    partition = "$partition";
    /// On a global: a `String`.
    code_model = "$code_model";
    /// On a global: a `List` of `Text` such as `no_sanitize_address`.
    sanitizers = "$sanitizers";
    /// On a function: an `Int`, the alignment that it is given where that costs little.
    preferred_align = "$preferred_align";
    /// On a function: the `Constant` that stands before its code.
    prefix = "$prefix";
    /// On a function: the `Constant` that its code starts with.
    prologue = "$prologue";
    /// On a constant `GetElementPtr`: a `List` of two `Int`s.
    in_range = "$in_range";
    /// On `DebugAssign`: the `DIAssignID`, `Opaque`.
    assign_id = "$assign_id";
    /// On `DebugAssign`: the expression of the address, like `key::EXPRESSION`.
    address_expression = "$address_expression";
}
