//! Joins the named metadata of the files.

use clave_ir::format::Hole;
use clave_ir::{Attr, Constant, Diagnostic, Name, Type};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{File, Program, flags};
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

/// The named metadata of the files whose names are wanted. Linking merges the module flags, and
/// drops repeated content.
pub(crate) fn named_metadata(
    program: &Program<'_>,
    is_wanted: impl Fn(&[u8]) -> bool,
) -> Result<Vec<NamedList>, Diagnostic> {
    let files = &program.files;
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
            lists.push(NamedList { name, operands: flags::merge(&members, program.version)? });
            continue;
        }
        if is_linked {
            let mut seen = FxHashSet::default();
            members.retain(|member| member.content().is_none_or(|content| seen.insert(content)));
        }
        lists.push(NamedList { name, operands: members.into_iter().map(Listed::hole).collect() });
    }
    add_contents(&mut lists, program);
    Ok(lists)
}

/// Adds what the files of other formats give by content. A flag that is there already stays.
fn add_contents(lists: &mut Vec<NamedList>, program: &Program<'_>) {
    let flags = Name::new(FLAGS);
    let mut entries: Vec<(Name, Attr)> = Vec::new();
    for described in program.described() {
        entries.extend(described.named_metadata());
    }
    if (0..program.assembly.items.len()).any(|index| program.item(index).description.is_some()) {
        let number = |number| Attr::from(&Constant::integer(Type::I32, number));
        entries
            .push((flags, Attr::list(&[number(2), Attr::string("Debug Info Version"), number(3)])));
    }
    if entries.is_empty() {
        return;
    }
    let mut seen = FxHashSet::default();
    for file in &program.files {
        for flag in file.tables.metadata.operands_of(FLAGS) {
            let Some(flag) = file.tables.follow(flag) else { continue };
            seen.insert((flags, flag.operands.get(1).and_then(Operand::string).map(Attr::string)));
        }
    }
    for (name, content) in entries {
        let identity = if name == flags { content.items().get(1).copied() } else { Some(content) };
        if !seen.insert((name, identity)) {
            continue;
        }
        match lists.iter_mut().find(|list| list.name == name) {
            Some(list) => list.operands.push(Hole::Attr(content)),
            None => lists.push(NamedList { name, operands: vec![Hole::Attr(content)] }),
        }
    }
}
