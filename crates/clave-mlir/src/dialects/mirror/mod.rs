//! Repeats what MLIR says about an operation under the keys that LLVM bodies have, where the passes
//! and the LLVM writers look. The properties themselves stay, and are what MLIR's text shows.

mod functions;
mod parameters;

use clave_ir::{Attr, Name, Type, key, name};
pub(super) use functions::mirror_hints;
pub(super) use parameters::mirror_passing;

use crate::attributes::as_linkage;
use crate::metadata::attachment;
use crate::syntax::{Conversion, Written};

/// What `mlir-opt` would hand on from a `func.func` to LLVM, and clave does not.
const ONLY_ON_LLVM_FUNCTIONS: [&str; 7] =
    ["CConv", "alignment", "comdat", "garbageCollector", "personality", "section", "visibility_"];

pub(super) fn mirror(written: &mut Written, key: Name, value: Option<Attr>) {
    if let Some(value) = value {
        written.operator = written.operator.with_attribute(key, value);
    }
}

/// For an operation that needs nothing else.
pub(super) const ANNOTATED: Conversion = Conversion {
    to_ir: |_, written| {
        mirror_annotations(written);
        Ok(true)
    },
    from_ir: |_, _| {},
};

/// Mirrors the properties that are metadata attachments.
pub(super) fn mirror_annotations(written: &mut Written) {
    for &(property, value) in &written.properties {
        if let Some((key, content)) = attachment(property, value) {
            written.operator = written.operator.with_attribute(key, content);
        }
    }
}

/// Mirrors a `func.func`, with the attributes that its lowering hands to LLVM.
pub(super) fn mirror_function(written: &mut Written) {
    mirror_hints(written);
    for &(name, _) in &written.attributes {
        if ONLY_ON_LLVM_FUNCTIONS.iter().any(|word| word.as_bytes() == name.bytes()) {
            let reason = format!("`{name}` is translated only on an `llvm.func`");
            written.operator = written.operator.refused(&reason);
        }
    }
    let signature =
        written.get(name!("function_type")).and_then(Attr::as_type).unwrap_or(Type::VOID);
    let only_result = if signature.results().len() == 1 { signature.results() } else { &[] };
    mirror_passing(written, [signature.parameters(), only_result]);
    let linkage = written.attributes.iter().find(|entry| entry.0 == name!("llvm.linkage"));
    if let Some(linkage) = linkage.and_then(|entry| as_linkage(entry.1))
        && linkage.is_replaceable()
    {
        mirror(written, key::LINKAGE, Some(Attr::text(linkage.word())));
    }
}
