//! Replaces built functions in running code, at a cost that does not depend on the module's size.
//!
//! A build visits the memos of every item, if only to find them valid. A patch is a small module of
//! its own: the functions to replace, what they may inline or fold, and declarations of whatever
//! else they mention. Its symbols are those of the whole module.
//!
//! That is right because [`Options::replaces_functions`](crate::Options) has kept every built item
//! with its header, and has let no pass look into a public function. So only the users of a private
//! function can have relied on its body, and they are replaced with it. Any other edit, and any
//! error, is left to a whole build.

use std::sync::Arc;

use clave_ir::machine::{Program, ProgramItem};
use clave_ir::{Declaration, Diagnostic, Flags, Name, Opcode, Symbol, name};
use rustc_hash::{FxHashMap, FxHashSet};
use salsa::Setter;

use crate::build::Queries;
use crate::built::BuiltSource;
use crate::inputs::Inputs;
use crate::link::{Member, Module, linked};
use crate::read::{self, Listed, SourceFile};
use crate::{Build, Fallback, Snapshot};

/// A patch with more bodies than this is tried only if it is also a small share of its source.
const ALWAYS_SMALL: usize = 64;
const SMALL_SHARE: usize = 8;

/// What a loader is given.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Delivery {
    /// The whole program.
    Whole,
    /// Replacements for some of its functions, and new items. The rest is at most declared.
    Patch,
}

/// How a built source stands to the code that was last loaded.
pub(crate) struct Loaded {
    /// The input that the whole module has for it.
    file: SourceFile,
    /// The items that linking has left as they are, so that a patch may define or declare them.
    pub settled: FxHashSet<Name>,
    /// The functions that have a new body, and the new items.
    pub changed: FxHashSet<Name>,
    /// The new items alone.
    pub added: FxHashSet<Name>,
}

/// What one patch leaves to the next. It uses the same inputs again.
#[derive(Default)]
pub(crate) struct Patch {
    module: Option<Module>,
    files: Vec<SourceFile>,
    /// The public names that some source defines or declares. Another item of such a name would
    /// have to be linked with that one.
    taken: FxHashSet<Name>,
}

/// What a patch has of one source.
struct Part {
    listing: Arc<[Listed]>,
    /// The items whose code is loaded. The others are there to be seen.
    replaced: FxHashSet<Name>,
}

impl Patch {
    /// Compiles what has changed since `whole` was loaded, and gives that to `load`. There is no
    /// result if a whole build is needed.
    pub(crate) fn deliver(
        &mut self,
        db: &mut Queries,
        inputs: &mut Inputs,
        whole: Module,
        fallback: Fallback,
        load: impl Fn(&Program<'_>) -> Result<(), Diagnostic> + Sync,
    ) -> Option<Build<()>> {
        let mut files = Vec::new();
        let mut is_replaced = FxHashMap::<Symbol, bool>::default();
        for source in inputs.sources.values().filter_map(|source| source.built.as_ref()) {
            let loaded = source.loaded.as_ref()?;
            if loaded.changed.is_empty() {
                continue;
            }
            for &name in &loaded.added {
                if !source.get(name)?.header.linkage().is_local() && !self.taken.insert(name) {
                    return None;
                }
            }
            let Part { listing, replaced } = Part::of(source, loaded)?;
            let file = self.file(db, files.len(), loaded.file);
            source.fill(db, file, listing);
            for entry in read::tables(db, file).tables.entries() {
                *is_replaced.entry(entry.symbol).or_default() |= replaced.contains(&entry.name);
            }
            files.push(file);
        }
        if files.is_empty() {
            let (outputs, reports, activity) = Default::default();
            return Some(Build { outputs, reports, functions: 0, activity });
        }
        let module = *self.module.get_or_insert_with(|| inputs.new_module(db, None));
        let options = whole.options(db).clone();
        let boundary = whole.boundary(db).clone();
        module.update(db, files, options, &boundary);

        let snapshot = Snapshot { queries: db.clone(), modules: vec![module] };
        let build = snapshot.compile_with(fallback, |machined| {
            // What passes have made is in no listing.
            let is_loaded = |item: &&ProgramItem<'_>| is_replaced.get(&item.symbol) != Some(&false);
            let declared = machined.program.items.iter().filter(|item| !is_loaded(item));
            let declared = declared.map(|item| ProgramItem { code: None, ..*item });
            let loaded = machined.program.items.iter().filter(is_loaded).copied();
            load(&Program {
                target: machined.program.target,
                items: loaded.chain(declared).collect(),
            })
        });
        let build = build.ok().filter(Build::is_ok)?;
        for &file in module.files(db) {
            let loaded = inputs.built_mut(file.path(db))?.loaded.as_mut()?;
            let added = std::mem::take(&mut loaded.added);
            let settled = settled_items(db, module, file);
            loaded.settled.extend(settled.filter(|name| added.contains(name)));
            loaded.changed.clear();
        }
        Some(build)
    }

    /// Takes the built sources of `whole`, which has no faults, for loaded as they are.
    pub(crate) fn start_from(&mut self, db: &Queries, inputs: &mut Inputs, whole: Module) {
        if whole.boundary(db).exported.is_some() || !whole.boundary(db).overridden.is_empty() {
            return;
        }
        self.taken.clear();
        for &file in whole.files(db) {
            let symbols = read::items(db, file).iter().map(|item| item.symbol(db));
            self.taken.extend(symbols.filter(|symbol| symbol.tag() == 0).map(Symbol::stem));
            if let Some(source) = inputs.built_mut(file.path(db)) {
                let settled = settled_items(db, whole, file).collect();
                let (changed, added) = Default::default();
                source.loaded = Some(Loaded { file, settled, changed, added });
            }
        }
        inputs.is_loaded = true;
    }

    /// The input at `index`, as one that has the symbols of `model`.
    fn file(&mut self, db: &mut Queries, index: usize, model: SourceFile) -> SourceFile {
        let path = model.path(db).clone();
        let reading = model.reading(db);
        if index == self.files.len() {
            let (member, text) = Default::default();
            self.files.push(SourceFile::new(
                db,
                path.clone(),
                member,
                model.kind(db),
                text,
                reading,
            ));
        }
        let file = self.files[index];
        if *file.path(db) != path || file.reading(db) != reading {
            file.set_path(db).to(path);
            file.set_reading(db).to(reading);
        }
        file
    }
}

impl Part {
    fn of(source: &BuiltSource, loaded: &Loaded) -> Option<Self> {
        let most = ALWAYS_SMALL.max(source.len() / SMALL_SHARE);
        let replaced = stale_items(source, loaded, most)?;
        let mut listed = FxHashMap::default();
        let mut bodies = 0;
        let mut pending: Vec<Name> = replaced.iter().copied().collect();
        while let Some(name) = pending.pop() {
            if listed.contains_key(&name) {
                continue;
            }
            if !loaded.settled.contains(&name) && !loaded.added.contains(&name) {
                return None;
            }
            let held = source.get(name)?;
            let header = held.header;
            let has_body = replaced.contains(&name) || !header.defined || is_transparent(&header);
            listed.insert(name, Listed { name, header, input: has_body.then_some(held.input) });
            if has_body {
                pending.extend(&held.mentions);
                bodies += usize::from(header.is_defined_function());
            }
            if bodies > most {
                return None;
            }
        }
        let mut listing: Vec<Listed> = listed.into_values().collect();
        listing.sort_by_key(|item| item.name.bytes());
        Some(Self { listing: listing.into(), replaced })
    }
}

/// The changed items, and those whose code may rely on one of them.
fn stale_items(source: &BuiltSource, loaded: &Loaded, most: usize) -> Option<FxHashSet<Name>> {
    let mut stale = loaded.changed.clone();
    let mut pending: Vec<Name> = stale.iter().copied().collect();
    while let Some(name) = pending.pop() {
        let header = source.get(name)?.header;
        if !is_transparent(&header) || loaded.added.contains(&name) {
            continue;
        }
        if !header.linkage().is_local() || stale.len() > most {
            return None;
        }
        for user in source.users(name) {
            let header = source.get(user)?.header;
            if header.is_function() {
                pending.extend(stale.insert(user).then_some(user));
            } else if is_transparent(&header) && !loaded.added.contains(&user) {
                // Whoever reads this constant may have inlined the function that it points at.
                return None;
            }
        }
    }
    Some(stale)
}

/// Whether passes on other items may rely on the definition with this header.
fn is_transparent(header: &Declaration) -> bool {
    if header.is_function() {
        header.linkage().is_local() || header.has(name!("alwaysinline"))
    } else {
        header.operator.flags.contains(Flags::CONSTANT)
    }
}

/// The names of those items of a built `file` that are [settled](is_settled) in `module`.
fn settled_items(db: &Queries, module: Module, file: SourceFile) -> impl Iterator<Item = Name> {
    let items = read::items(db, file).iter().zip(file.listing(db).iter());
    let settled =
        items.filter(move |(item, listed)| is_settled(db, module, **item, &listed.header));
    settled.map(|(_, listed)| listed.name)
}

/// Whether the symbol of `item` stands for just what `header` says, and is sure to be loaded if the
/// module defines it. Templates, definitions that have lost to others and those for one target are
/// not.
fn is_settled<'db>(
    db: &'db Queries,
    module: Module,
    item: read::Item<'db>,
    header: &Declaration,
) -> bool {
    let Some(member) = linked(db, module).find(item.symbol(db)) else { return false };
    let chosen = member.header(db);
    let is_plain = chosen.decorations.is_empty()
        && (header.is_function() || header.operator.opcode == Opcode::Global);
    if header.defined {
        is_plain && member == Member::Read(item) && header.linkage().is_exact()
    } else {
        is_plain && (!chosen.defined || chosen.is_exported())
    }
}
