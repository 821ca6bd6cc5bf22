//! A source whose items a program sets one by one.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytes::Bytes;
use clave_ir::{Declaration, Name, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};
use salsa::Setter;

use crate::BuiltItem;
use crate::build::Queries;
use crate::patch::Loaded;
use crate::read::{ItemInput, Listed, SourceFile};

#[derive(Default)]
pub(crate) struct BuiltSource {
    /// In the order of their names, so that no output depends on the order of the edits.
    items: BTreeMap<&'static [u8], Held>,
    /// The items that mention each name.
    users: FxHashMap<Name, FxHashSet<Name>>,
    /// It is made again only when a build needs it.
    listing: Option<Arc<[Listed]>>,
    originals: Arc<FxHashMap<Name, Bytes>>,
    /// The inputs of removed items.
    spare: Vec<ItemInput>,
    /// What running code has of this source, unless an edit since then needs a whole build.
    pub loaded: Option<Loaded>,
}

pub(crate) struct Held {
    pub name: Name,
    pub header: Declaration,
    pub input: ItemInput,
    pub mentions: Vec<Name>,
    is_literal: bool,
}

impl BuiltSource {
    pub(crate) fn get(&self, name: Name) -> Option<&Held> {
        self.items.get(name.bytes())
    }

    pub(crate) fn len(&self) -> usize {
        self.items.len()
    }

    /// The names of the items that the author has set.
    pub(crate) fn names(&self) -> impl Iterator<Item = Name> {
        self.items.values().filter(|held| !held.is_literal).map(|held| held.name)
    }

    pub(crate) fn users(&self, name: Name) -> impl Iterator<Item = Name> {
        self.users.get(&name).into_iter().flatten().copied()
    }

    /// Adds or replaces an item, and says whether that changed anything.
    pub(crate) fn set(&mut self, db: &mut Queries, mut item: BuiltItem) -> bool {
        for literal in std::mem::take(&mut item.literals) {
            if self.get(literal.name).is_none() {
                self.add(db, literal, true);
            }
        }
        let name = item.name;
        let Some(held) = self.items.get_mut(name.bytes()) else {
            self.add(db, item, false);
            return true;
        };
        let old = held.input.item(db);
        if **old == item {
            return false;
        }
        let has_only_moved = old.body == item.body && old.faults == item.faults;
        let header = Declaration::of(&item.body);
        let mentions = mentions_of(&item);
        held.input.set_item(db).to(Arc::new(item));
        if has_only_moved {
            return true;
        }
        let keeps_header = std::mem::replace(&mut held.header, header) == header;
        let former = std::mem::replace(&mut held.mentions, mentions.clone());
        if !keeps_header {
            self.listing = None;
        }
        match &mut self.loaded {
            Some(loaded) if keeps_header && header.is_defined_function() => {
                loaded.changed.insert(name);
            }
            _ => self.loaded = None,
        }
        self.change_mentions(name, &former, &mentions);
        true
    }

    fn add(&mut self, db: &mut Queries, item: BuiltItem, is_literal: bool) {
        let name = item.name;
        let header = Declaration::of(&item.body);
        let mentions = mentions_of(&item);
        let input = match self.spare.pop() {
            Some(input) => {
                input.set_item(db).to(Arc::new(item));
                input
            }
            None => ItemInput::new(db, Arc::new(item)),
        };
        self.listing = None;
        if let Some(loaded) = &mut self.loaded {
            loaded.changed.insert(name);
            loaded.added.insert(name);
        }
        self.change_mentions(name, &[], &mentions);
        self.items.insert(name.bytes(), Held { name, header, input, mentions, is_literal });
    }

    /// Removes an item, and says whether there was one.
    pub(crate) fn remove(&mut self, name: Name) -> bool {
        let Some(held) = self.items.remove(name.bytes()) else { return false };
        self.spare.push(held.input);
        self.listing = None;
        match &mut self.loaded {
            Some(loaded) if held.is_literal => {
                loaded.changed.remove(&name);
                loaded.added.remove(&name);
                loaded.settled.remove(&name);
            }
            _ => self.loaded = None,
        }
        self.change_mentions(name, &held.mentions, &[]);
        true
    }

    /// Keeps `users` true, and removes the literals that have lost their last.
    fn change_mentions(&mut self, user: Name, former: &[Name], present: &[Name]) {
        for name in former {
            self.users.entry(*name).or_default().remove(&user);
        }
        for name in present {
            self.users.entry(*name).or_default().insert(user);
        }
        for &name in former {
            if self.users(name).next().is_some() {
                continue;
            }
            self.users.remove(&name);
            if self.get(name).is_some_and(|held| held.is_literal) {
                self.remove(name);
            }
        }
    }

    pub(crate) fn set_original(&mut self, file: Name, text: Bytes) {
        if self.originals.get(&file) != Some(&text) {
            Arc::make_mut(&mut self.originals).insert(file, text);
        }
    }

    /// Brings one of the inputs that stand for this source up to date.
    pub(crate) fn update(&mut self, db: &mut Queries, file: SourceFile) {
        let list =
            |held: &Held| Listed { name: held.name, header: held.header, input: Some(held.input) };
        let listing = self.listing.get_or_insert_with(|| self.items.values().map(list).collect());
        let listing = Arc::clone(listing);
        self.fill(db, file, listing);
    }

    /// Makes `file` one of these items of the source.
    pub(crate) fn fill(&self, db: &mut Queries, file: SourceFile, listing: Arc<[Listed]>) {
        if !file.is_built(db) {
            file.set_is_built(db).to(true);
        }
        if !Arc::ptr_eq(file.listing(db), &listing) && *file.listing(db) != listing {
            file.set_listing(db).to(listing);
        }
        if !Arc::ptr_eq(file.originals(db), &self.originals) {
            file.set_originals(db).to(Arc::clone(&self.originals));
        }
    }
}

fn mentions_of(item: &BuiltItem) -> Vec<Name> {
    item.body.symbols().into_iter().map(Symbol::stem).collect()
}
