//! The names of intrinsics, apart from the types that they are called with.

use clave_ir::{Body, Op};

/// The intrinsic that `op` calls: `memcpy` for `llvm.memcpy.p0.p0.i64`.
pub(crate) fn called(body: &Body, op: Op) -> Option<&'static str> {
    let name = body.as_call(op)?.symbol?.external_name()?.strip_prefix(b"llvm.")?;
    let mut name = std::str::from_utf8(name).ok()?;
    while let Some((start, last)) = name.rsplit_once('.')
        && is_type(last)
    {
        name = start;
    }
    Some(name)
}

fn is_type(word: &str) -> bool {
    let rest = word.trim_start_matches(|letter: char| letter.is_ascii_lowercase());
    let prefix = &word[..word.len() - rest.len()];
    !rest.is_empty() && matches!(prefix, "i" | "f" | "bf" | "p" | "v" | "nxv" | "ppcf")
}

/// The intrinsics that have no effect on what a program computes.
const HINTS: [&str; 15] = [
    "lifetime.start",
    "lifetime.end",
    "assume",
    "experimental.noalias.scope.decl",
    "invariant.end",
    "donothing",
    "sideeffect",
    "prefetch",
    "va_end",
    "var.annotation",
    "codeview.annotation",
    "pseudoprobe",
    "fake.use",
    "x86.avx.vzeroupper",
    "aarch64.hint",
];

/// Whether a call of the intrinsic `name` needs no code.
pub(crate) fn is_hint(name: &str) -> bool {
    HINTS.contains(&name)
}
