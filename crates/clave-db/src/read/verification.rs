//! Dominance, and the checks of one item.

use std::sync::{Arc, LazyLock};

use clave_ir::extension::BodyRules;
use clave_ir::verify::{Terms, Verifier, Vocabulary};
use clave_ir::{
    Block, Body, Cfg, Constant, Declarations, Diagnostic, DominatorTree, SourceMap, Symbol, Type,
    Value,
};

use super::{Db, FileDeclarations, Item, SourceFile, body, in_file, name_of, parsed, tables};
use crate::{Language, Step};

/// Everything that is wrong with an item. Only the first check that finds anything is heard.
pub(crate) fn faults<'db>(db: &'db dyn Db, item: Item<'db>) -> &'db [Diagnostic] {
    let parsed = parsed(db, item);
    if !parsed.diagnostics.is_empty() {
        return &parsed.diagnostics;
    }
    let faults = verified(db, item);
    if !faults.is_empty() || parsed.map.references.is_empty() {
        return faults;
    }
    dangling_references(db, item)
}

#[salsa::tracked]
fn graph<'db>(db: &'db dyn Db, item: Item<'db>) -> Cfg {
    Cfg::new(body(db, item))
}

/// It reads only the shape of the graph, so an edit that keeps the shape reuses it.
#[salsa::tracked]
pub(crate) fn dominators<'db>(db: &'db dyn Db, item: Item<'db>) -> Arc<DominatorTree> {
    item.note(db, Step::Dominance);
    Arc::new(DominatorTree::new(graph(db, item).clone()))
}

#[salsa::tracked]
fn verified<'db>(db: &'db dyn Db, item: Item<'db>) -> Vec<Diagnostic> {
    item.note(db, Step::Verify);
    let file = item.file(db);
    let subject = Subject {
        db,
        file,
        symbol: item.symbol(db),
        body: body(db, item),
        model: Some(item),
        declarations: &FileDeclarations::new(db, file),
    };
    subject.faults(Some(file.language(db)))
}

#[salsa::tracked]
fn dangling_references<'db>(db: &'db dyn Db, item: Item<'db>) -> Vec<Diagnostic> {
    let parsed = parsed(db, item);
    tables(db, item.file(db)).tables.check(&parsed.body, &parsed.map)
}

/// A body to verify.
pub(crate) struct Subject<'a, 'db> {
    pub db: &'db dyn Db,
    /// The file that it stems from.
    pub file: SourceFile,
    pub symbol: Symbol,
    pub body: &'a Body,
    /// The item whose handles the body has, and so its graph and its names.
    pub model: Option<Item<'db>>,
    pub declarations: &'a dyn Declarations,
}

impl Subject<'_, '_> {
    /// The breaches of the dialects' rules, or else of the general ones and those of `language`.
    pub(crate) fn faults(&self, language: Option<Language>) -> Vec<Diagnostic> {
        let dominators = self.dominators();
        let verifier = || Verifier::new(self.body, &dominators, self.declarations, self);
        let general = verifier().of_symbol(self.symbol).run(|verifier| {
            if let Some(language) = language {
                language.format().verify(verifier);
            }
        });
        if self.file.language(self.db) != Language::Mlir {
            return general;
        }
        for rules in self.db.options().dialects.interfaces::<BodyRules>() {
            if !(rules.concern)(self.body) {
                continue;
            }
            let check = if general.is_empty() { rules.verify } else { rules.verify_malformed };
            let particular = verifier().run_only(check);
            if !particular.is_empty() {
                return particular;
            }
        }
        general
    }

    fn dominators(&self) -> Arc<DominatorTree> {
        static NO_BLOCKS: LazyLock<Arc<DominatorTree>> =
            LazyLock::new(|| Arc::new(DominatorTree::new(Cfg::from_edges(0, Vec::new(), &[]))));
        match self.model {
            _ if self.body.block_count() == 0 => Arc::clone(&NO_BLOCKS),
            Some(item) => Arc::clone(dominators(self.db, item)),
            None => Arc::new(DominatorTree::new(Cfg::new(self.body))),
        }
    }

    /// Only the wording of a fault reads it, so a sound body does not depend on its names.
    fn map(&self) -> Option<&SourceMap> {
        Some(&parsed(self.db, self.model?).map)
    }

    fn constant(&self, constant: &Constant) -> String {
        match (constant.as_symbol(), constant.as_int()) {
            (Some(symbol), _) => self.symbol(symbol),
            (_, Some(value)) => value.to_string(),
            _ => format!("{} constant", self.ty(constant.ty)),
        }
    }
}

impl Vocabulary for Subject<'_, '_> {
    fn value(&self, value: Value) -> String {
        if let Some(constant) = self.body.as_constant(value) {
            return self.constant(constant);
        }
        match self.map().and_then(|map| map.spell(map.values[value])) {
            Some(name) => format!("%{name}"),
            None => format!("%{value}"),
        }
    }

    fn block(&self, block: Block) -> String {
        match self.map().and_then(|map| map.spell(map.blocks[block])) {
            Some(name) => name,
            None if self.body.is_entry(block) => "entry".to_owned(),
            None => block.to_string(),
        }
    }

    fn ty(&self, ty: Type) -> String {
        self.file.format(self.db).type_name(ty)
    }

    fn terms(&self) -> Terms {
        self.file.format(self.db).terms()
    }

    fn symbol(&self, symbol: Symbol) -> String {
        match in_file(self.db, self.file, symbol) {
            Some(item) => format!("@{}", name_of(item.entry(self.db))),
            None => format!("@{}", symbol.stem()),
        }
    }
}
