//! Finds the debug types that are described more than once, so that an output describes each once.
//!
//! Types with one identifier are the same, and linking merges them. Units go further: they only
//! declare a named structure, and a unit of its own defines it. A debugger finds the definition by
//! its name, so a name that means two types is defined wherever it is used.

use clave_ir::format::in_parallel;
use rustc_hash::{FxHashMap, FxHashSet};

use super::File;
use crate::metadata::Composite;

/// A file's position and the number of one of its nodes.
type Numbered = (u32, u32);

/// The composite types of all `files`, each with its place. Each file finds its own only once.
fn composites<'a>(
    files: &'a [File<'a>],
    threads: usize,
) -> impl Iterator<Item = (Numbered, &'a Composite)> + Clone {
    let unread: Vec<_> = files.iter().filter(|file| !file.tables.knows_composites()).collect();
    in_parallel(unread.chunks(unread.len().div_ceil(threads.max(1)).max(1)), |files| {
        for file in files {
            file.tables.composites();
        }
    });
    files.iter().flat_map(|file| {
        file.tables
            .composites()
            .iter()
            .map(|composite| ((file.position, composite.number), composite))
    })
}

/// For each type with an identifier, the first definition with that identifier, or else the first
/// declaration. Those that are themselves the first are left out.
pub(super) fn merge(files: &[File<'_>], threads: usize) -> FxHashMap<Numbered, Numbered> {
    if files.len() < 2 {
        return FxHashMap::default();
    }
    let identified = composites(files, threads).filter(|(_, composite)| composite.has_identifier);
    let mut firsts = FxHashMap::default();
    for (place, composite) in identified.clone() {
        let first = firsts.entry(composite.identity).or_insert((place, composite.is_definition));
        if composite.is_definition && !first.1 {
            *first = (place, true);
        }
    }
    let pairs = identified.map(|(place, composite)| (place, firsts[&composite.identity].0));
    pairs.filter(|(place, first)| place != first).collect()
}

/// Where the units of a program define its named structures.
#[derive(Default)]
pub(crate) struct Homes {
    /// The types that units with code only declare.
    pub declared: FxHashSet<Numbered>,
    /// For each file that has any, the types that its unit of types defines.
    pub defined: Vec<(u32, Vec<u32>)>,
}

impl Homes {
    /// Unless the files are a whole program, other objects may give a name that is private to one
    /// source file another meaning.
    pub fn of(files: &[File<'_>], is_whole_program: bool, threads: usize) -> Self {
        let definitions =
            composites(files, threads).filter(|(_, composite)| composite.is_definition);
        let named =
            definitions.filter_map(|(place, composite)| Some((place, composite.name?, composite)));
        let mut meanings = FxHashMap::default();
        for (_, name, composite) in named.clone() {
            let meaning = meanings.entry(name).or_insert(Some(composite.identity));
            if *meaning != Some(composite.identity) {
                *meaning = None;
            }
        }
        // A type must be listed in a compile unit of its own language.
        let has_one_unit = |file: &&File<'_>| file.tables.compile_units().count() == 1;
        let homes: FxHashSet<_> =
            files.iter().filter(has_one_unit).map(|file| file.position).collect();
        let mut homed = FxHashSet::default();
        let mut all = Self::default();
        for ((file, number), name, composite) in named {
            let is_findable =
                meanings[&name].is_some() && (is_whole_program || !composite.is_private);
            if !is_findable || !homes.contains(&file) {
                continue;
            }
            all.declared.insert((file, number));
            if !homed.insert(name) {
                continue;
            }
            match all.defined.last_mut() {
                Some((last, numbers)) if *last == file => numbers.push(number),
                _ => all.defined.push((file, vec![number])),
            }
        }
        all
    }
}
