//! Decides which items of a module go to LLVM: those that the code generator has refused, and
//! those that cannot be in another object than they are.

use clave_ir::format::Entry;
use clave_ir::machine::Unsupported;
use clave_ir::{Attr, Body, Diagnostic, Linkage, Opcode, Symbol, key};
use petgraph::unionfind::UnionFind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Outcome, compiled, made_items};
use crate::emit::written;
use crate::link::Module;
use crate::optimize::{Db, Version, made_entry};
use crate::read::{kept, name_of, tables};

/// What becomes of an item that the code generator cannot compile.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Fallback {
    /// It is an error, with this advice.
    Refuse(&'static str),
    /// It is printed for LLVM.
    Items,
    /// Its whole module is printed for LLVM.
    Module,
}

/// An item of the output.
pub(super) struct Part<'db> {
    /// Its version, or that of its maker.
    pub version: Version<'db>,
    pub entry: Entry,
    /// Its body, if it has no version of its own.
    pub made: Option<&'db Body>,
    pub outcome: &'db Outcome,
}

/// The items of a module, divided between the two code generators.
pub(crate) struct Division<'db> {
    pub(super) parts: Vec<Part<'db>>,
    /// Where the first part with each symbol is.
    pub(super) positions: FxHashMap<Symbol, usize>,
    /// Whether each part goes to LLVM.
    pub(super) is_foreign: Vec<bool>,
    is_whole: bool,
    /// What the module as a whole has that needs LLVM.
    pub(super) module_construct: Option<&'static str>,
}

impl<'db> Part<'db> {
    pub(super) fn body(&self, db: &'db dyn Db) -> &'db Body {
        self.made.unwrap_or_else(|| self.version.body(db))
    }

    pub(super) fn refusal(&self) -> Option<&'db Unsupported> {
        self.outcome.code.as_ref().err()
    }

    /// Whether it is one file's share of an array that the files append to.
    fn is_appended(&self) -> bool {
        self.outcome.declaration.linkage() == Linkage::Appending
    }

    /// Whether it is a share of `llvm.used` or `llvm.compiler.used`.
    pub(super) fn is_used_list(&self) -> bool {
        self.is_appended() && self.entry.name.bytes().ends_with(b".used")
    }
}

impl<'db> Division<'db> {
    /// The division of a module whose items all have been compiled without an error.
    pub(crate) fn new(db: &'db dyn Db, module: Module, fallback: Fallback) -> Self {
        let has_assembly = Self::has_assembly(db, module);
        let mut division = Self {
            parts: Vec::new(),
            positions: FxHashMap::default(),
            is_foreign: Vec::new(),
            is_whole: false,
            module_construct: if has_assembly { Some("assembly outside functions") } else { None },
        };
        let mut made = Vec::new();
        for &version in &written(db, module).all {
            let Ok(item) = compiled(db, version) else { continue };
            if !super::is_dissolved(&item.own.declaration) {
                division.add(Part {
                    version,
                    entry: version.entry(db),
                    made: None,
                    outcome: &item.own,
                });
            }
            if !item.made.is_empty() {
                for (item, outcome) in made_items(db, version).iter().zip(&item.made) {
                    made.push(Part {
                        version,
                        entry: made_entry(item.symbol),
                        made: Some(&item.body),
                        outcome,
                    });
                }
            }
        }
        for part in made {
            division.add(part);
        }
        let spreads = |refusal: &Unsupported| refusal.spreads || fallback == Fallback::Module;
        division.is_whole = division.parts.iter().filter_map(Part::refusal).any(spreads);
        division.is_foreign = division.parts.iter().map(|part| part.refusal().is_some()).collect();
        if has_assembly {
            division.is_whole |= fallback == Fallback::Module;
            division.follow_assembly(db, module);
        }
        if !division.is_whole && division.is_foreign.contains(&true) {
            division.spread_along_ties(db);
        }
        division
    }

    /// Assembly may define what it names, or give it other names, for its own object only. So those
    /// items and their users go with it.
    fn follow_assembly(&mut self, db: &'db dyn Db, module: Module) {
        let named: FxHashSet<Symbol> =
            module.files(db).iter().flat_map(|&file| kept(db, file)).copied().collect();
        for (part, is_foreign) in self.parts.iter().zip(&mut self.is_foreign) {
            let is_named = named.contains(&part.entry.symbol);
            // A local symbol would need another name to be shared.
            self.is_whole |= is_named && part.outcome.declaration.linkage().is_local();
            *is_foreign |=
                is_named || part.version.mentions(db).iter().any(|symbol| named.contains(symbol));
        }
    }

    /// Whether `module` has assembly outside functions.
    pub(crate) fn has_assembly(db: &dyn Db, module: Module) -> bool {
        module.files(db).iter().any(|&file| tables(db, file).of_text().has_assembly())
    }

    /// A made definition takes the place of a declaration, and yields to any other item. All shares
    /// of an appending array stay, for the code generators to join.
    fn add(&mut self, part: Part<'db>) {
        let position = *self.positions.entry(part.entry.symbol).or_insert(self.parts.len());
        if position == self.parts.len() || part.is_appended() {
            self.parts.push(part);
        } else if part.outcome.declaration.defined
            && !self.parts[position].outcome.declaration.defined
        {
            self.parts[position] = part;
        }
    }

    /// Whether all of the module goes to LLVM.
    pub(crate) fn is_whole(&self) -> bool {
        self.is_whole
    }

    /// Whether `symbol` is an item that goes to LLVM.
    pub(super) fn gives_away(&self, symbol: Symbol) -> bool {
        self.positions.get(&symbol).is_some_and(|&position| self.is_foreign[position])
    }

    /// The members of a comdat stay together, and so do the shares of an array, an alias and its
    /// target, and a function and the variables that may hold the addresses of its blocks.
    fn spread_along_ties(&mut self, db: &'db dyn Db) {
        let has_labels = |part: &Part<'db>| {
            part.outcome.declaration.is_defined_function() && !part.body(db).labels().is_empty()
        };
        let labelled: Vec<bool> = self.parts.iter().map(has_labels).collect();
        let mut groups = UnionFind::new(self.parts.len());
        let mut comdats = FxHashMap::default();
        for (index, part) in self.parts.iter().enumerate() {
            let operator = part.outcome.declaration.operator;
            if let Some(comdat) = operator.attributes.get(key::COMDAT).and_then(Attr::as_name) {
                groups.union(index, *comdats.entry(comdat).or_insert(index));
            }
            if part.is_appended() {
                groups.union(index, self.positions[&part.entry.symbol]);
            }
            if operator.opcode == Opcode::Function || part.made.is_some() {
                continue;
            }
            for &target in
                part.version.mentions(db).iter().filter_map(|symbol| self.positions.get(symbol))
            {
                if operator.opcode != Opcode::Global || labelled[target] {
                    groups.union(index, target);
                }
            }
        }
        let roots = groups.into_labeling();
        for (index, &root) in roots.iter().enumerate() {
            self.is_foreign[root] |= self.is_foreign[index];
        }
        for (index, &root) in roots.iter().enumerate() {
            self.is_foreign[index] = self.is_foreign[root];
        }
    }

    /// An error for each refusal, with the version that its place is in. One that holds for the
    /// whole module is told once.
    pub(crate) fn errors(&self, advice: &str) -> Vec<(Option<Version<'db>>, Diagnostic)> {
        let error = |subject: &str, construct: &str| {
            let message =
                format!("{subject} needs LLVM, since Cranelift cannot compile {construct}");
            Diagnostic::error("clave::unsupported", message).help(advice)
        };
        if let Some(construct) = self.module_construct {
            return vec![(None, error("the module", construct))];
        }
        let mut errors = Vec::new();
        for part in &self.parts {
            let Some(refusal) = part.refusal() else { continue };
            let error = error(&format!("`@{}`", name_of(part.entry)), &refusal.construct);
            let error = match refusal.op {
                Some(op) if part.made.is_none() => error.at(op, ""),
                _ => error.at(part.entry.symbol, ""),
            };
            if refusal.spreads {
                return vec![(Some(part.version), error)];
            }
            errors.push((Some(part.version), error));
        }
        errors
    }
}
