//! Joins the named metadata of the files.

use clave_ir::format::Hole;
use clave_ir::{Attr, Diagnostic, Name};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{File, flags};
use crate::metadata::{FLAGS, Operand};

/// Named metadata as it is written.
#[derive(Clone)]
pub(crate) struct NamedList {
    /// The name as text spells it, with its sigil.
    pub name: Name,
    pub operands: Vec<Hole>,
}

/// An operand of named metadata in one of the files.
#[derive(Clone, Copy)]
pub(super) struct Listed<'a> {
    pub file: File<'a>,
    pub operand: &'a Operand<'static>,
}

impl Listed<'_> {
    pub fn hole(self) -> Hole {
        match self.operand.reference() {
            Some(number) => Hole::Node { file: self.file.position, number },
            None => Hole::Attr(self.content().unwrap_or_else(|| Attr::list(&[]))),
        }
    }

    /// What it is, if that has no identity.
    pub fn content(self) -> Option<Attr> {
        self.file.tables.content(self.operand)
    }
}

/// The named metadata of `files` whose names are wanted. Linking merges the module flags, and drops
/// repeated content.
pub(crate) fn named_metadata(
    files: &[File<'_>],
    is_wanted: impl Fn(&[u8]) -> bool,
) -> Result<Vec<NamedList>, Diagnostic> {
    let mut all = IndexMap::<Name, Vec<Listed<'_>>, FxBuildHasher>::default();
    for &file in files {
        for named in file.tables.metadata.named.iter().filter(|named| is_wanted(named.name.bytes()))
        {
            let members = named.operands.iter().map(|operand| Listed { file, operand });
            all.entry(named.name).or_default().extend(members);
        }
    }
    let is_linked = files.len() > 1;
    let mut lists = Vec::new();
    for (name, mut members) in all {
        if is_linked && name.bytes() == FLAGS.as_bytes() {
            lists.push(NamedList { name, operands: flags::merge(&members)? });
            continue;
        }
        if is_linked {
            let mut seen = FxHashSet::default();
            members.retain(|member| member.content().is_none_or(|content| seen.insert(content)));
        }
        lists.push(NamedList { name, operands: members.into_iter().map(Listed::hole).collect() });
    }
    Ok(lists)
}
