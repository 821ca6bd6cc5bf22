//! Keeps the older form of an intrinsic apart from today's, so that files from different versions
//! of LLVM can be linked.
//!
//! LLVM upgrades an intrinsic by the start of its name and by its number of parameters, so the end
//! of the name is free.

use clave_ir::Name;

/// The intrinsics that have lost a parameter and kept their name, with the number of parameters
/// that they had.
const CHANGED: [(&str, usize); 5] = [
    ("llvm.lifetime.", 2),
    ("llvm.masked.load.", 4),
    ("llvm.masked.store.", 4),
    ("llvm.masked.gather.", 4),
    ("llvm.masked.scatter.", 4),
];

const SUFFIX: &[u8] = b".older";

fn older_count(name: Name) -> Option<usize> {
    let row = CHANGED.iter().find(|(start, _)| name.bytes().starts_with(start.as_bytes()))?;
    Some(row.1)
}

/// Whether the function called `name` has had several forms.
pub(super) fn has_changed(name: Name) -> bool {
    older_count(name).is_some()
}

/// The name that a function with this many parameters has in a linked module.
pub(super) fn linked_name(name: Name, parameters: usize) -> Name {
    if older_count(name) != Some(parameters) || name.bytes().ends_with(SUFFIX) {
        return name;
    }
    Name::new([name.bytes(), SUFFIX].concat())
}
