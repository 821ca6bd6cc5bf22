//! Tells an older LLVM's data layout for a target from the layout of another target.

use clave_ir::Name;
use clave_ir::format::Tables;

/// The components that targets have gained since LLVM 15. LLVM adds them when it reads a module.
#[rustfmt::skip]
const GAINED: &[&str] = &[
    "i128:128", "i256:256", "v128:64", "S64", "G1", "Fn32", "Fi32", "Fi64",
    "p270:32:32", "p271:32:32", "p272:64:64",
    "p6:32:32", "p7:160:256:256:32", "p8:128:128", "p9:192:256:256:32",
];

/// The components that have been replaced, each with its successor.
const REPLACED: &[(&str, &str)] = &[
    ("n64", "n32:64"),
    ("p8:128:128", "p8:128:128:128:48"),
    ("ni:7", "ni:7:8:9"),
    ("ni:7:8", "ni:7:8:9"),
];

/// Whether the data layout `new` is what a later LLVM has made of `old`.
pub fn is_layout_upgrade(old: Name, new: Name) -> bool {
    if old == new {
        return false;
    }
    let (old, new) = (old.text(), new.text());
    let old: Vec<&str> = old.split('-').collect();
    let new: Vec<&str> = new.split('-').collect();
    let is_replaced = |before: &str, after: &str| REPLACED.contains(&(before, after));
    let stays =
        |before: &&str| new.iter().any(|after| before == after || is_replaced(before, after));
    let is_explained = |after: &&str| {
        old.contains(after)
            || old.iter().chain(GAINED).any(|before| is_replaced(before, after))
            || GAINED.contains(after)
    };
    old.iter().all(stays) && new.iter().all(is_explained)
}

/// The file whose layout a module gets: the first that has one, or one that has its upgrade.
pub(super) fn deciding_file<'a>(files: &[&'a dyn Tables]) -> Option<&'a dyn Tables> {
    let stated = files.iter().filter_map(|&file| Some((file, file.layout_text()?)));
    let newest = stated.reduce(|old, new| if is_layout_upgrade(old.1, new.1) { new } else { old });
    Some(newest?.0)
}
