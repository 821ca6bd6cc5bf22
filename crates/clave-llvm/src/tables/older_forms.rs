//! Keeps the older form of an intrinsic apart from today's, so that files from different versions
//! of LLVM can be linked.
//!
//! LLVM upgrades an intrinsic by the start of its name and by its number of parameters, so the end
//! of the name is free.

use clave_ir::Name;

use crate::syntax::Scanner;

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

/// The name that the function whose `parameters` come next has in a linked module.
pub(super) fn linked_name(name: Name, mut parameters: Scanner<'_>) -> Name {
    let bytes = name.bytes();
    let Some(&(_, older)) = CHANGED.iter().find(|(start, _)| bytes.starts_with(start.as_bytes()))
    else {
        return name;
    };
    let mut count = 0;
    while parameters.eat(if count == 0 { b'(' } else { b',' }) {
        parameters.skip_operand();
        count += 1;
    }
    if count == older && !bytes.ends_with(SUFFIX) {
        Name::new([bytes, SUFFIX].concat())
    } else {
        name
    }
}
