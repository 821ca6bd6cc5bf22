//! Dominance, and the checks of one item.

use std::sync::{Arc, LazyLock};

use clave_ir::verify::{Terms, Verifier, Vocabulary};
use clave_ir::{
    Block, Body, Cfg, Constant, Diagnostic, DominatorTree, SourceMap, Symbol, Type, Value,
};

use super::environment::Surroundings;
use super::reading::source_body;
use super::{Db, Item, Mention, parsed, resolve, tables};
use crate::Language;

/// Everything that is wrong with an item. Only the first check that finds anything is heard.
pub(crate) fn faults<'db>(db: &'db dyn Db, item: Item<'db>) -> &'db [Diagnostic] {
    let first = |faults: &'db [Diagnostic]| Some(faults).filter(|faults| !faults.is_empty());
    // Asking nothing about ownership saves a memo for each item of a format that cannot have any.
    let ownership = || {
        first(if item.file(db).language(db) == Language::Mlir {
            ownership_verified(db, item)
        } else {
            &[]
        })
    };
    let parsed = parsed(db, item);
    first(&parsed.diagnostics)
        .or_else(|| super::instances::lacks_a_callee(db, item).then_some(&[][..]))
        .or_else(ownership)
        .or_else(|| first(verified(db, item)))
        .unwrap_or_else(|| {
            if parsed.map.references.is_empty() { &[] } else { dangling_references(db, item) }
        })
}

#[salsa::tracked]
fn graph<'db>(db: &'db dyn Db, item: Item<'db>) -> Cfg {
    Cfg::new(source_body(db, item))
}

/// It reads only the shape of the graph, so an edit that keeps the shape reuses it.
#[salsa::tracked]
pub(crate) fn dominators<'db>(db: &'db dyn Db, item: Item<'db>) -> Arc<DominatorTree> {
    Arc::new(DominatorTree::new(graph(db, item).clone()))
}

#[salsa::tracked]
fn verified<'db>(db: &'db dyn Db, item: Item<'db>) -> Vec<Diagnostic> {
    static NO_BLOCKS: LazyLock<DominatorTree> =
        LazyLock::new(|| DominatorTree::new(Cfg::from_edges(0, Vec::new(), &[])));
    let file = item.file(db);
    let body = source_body(db, item);
    let dominators = if body.block_count() == 0 { &*NO_BLOCKS } else { dominators(db, item) };
    let surroundings = Surroundings::for_verifier(db, item, item.home(db));
    Verifier::new(body, dominators, &surroundings, &Names { db, item, body, as_read: true })
        .of_symbol(item.symbol(db))
        .run(|verifier| file.format(db).verify(verifier))
}

/// The breaches of ownership. In a body that is not well formed, those are the type errors that
/// only a kind causes.
#[salsa::tracked]
fn ownership_verified<'db>(db: &'db dyn Db, item: Item<'db>) -> Vec<Diagnostic> {
    let body = source_body(db, item);
    if !clave_ownership::uses_ownership(body) {
        return Vec::new();
    }
    let surroundings = Surroundings::for_verifier(db, item, item.home(db));
    let check = if verified(db, item).is_empty() {
        clave_ownership::verify
    } else {
        clave_ownership::verify_conventions
    };
    Verifier::new(
        body,
        dominators(db, item),
        &surroundings,
        &Names { db, item, body, as_read: true },
    )
    .run_only(check)
}

#[salsa::tracked]
fn dangling_references<'db>(db: &'db dyn Db, item: Item<'db>) -> Vec<Diagnostic> {
    let parsed = parsed(db, item);
    tables(db, item.file(db)).tables.check(&parsed.body, &parsed.map)
}

/// What is wrong with a body that passes have made of `item`.
pub(super) fn faults_after_passes<'db>(
    db: &'db dyn Db,
    item: Item<'db>,
    body: &Body,
) -> Vec<Diagnostic> {
    let file = item.file(db);
    let dominators = DominatorTree::new(Cfg::new(body));
    let surroundings = Surroundings::for_verifier(db, item, file.module(db));
    // A body on its way from one format to the other keeps the rules of neither.
    let mut faults =
        Verifier::new(body, &dominators, &surroundings, &Names { db, item, body, as_read: false })
            .of_symbol(item.symbol(db))
            .run(|verifier| {
                if !clave_lower::lowers(file.pipeline(db)) {
                    file.format(db).verify(verifier);
                }
                if verifier.is_clean() {
                    clave_ownership::verify(verifier);
                }
            });
    // A pass may call an intrinsic or the C library, which the writer then declares.
    faults.retain(|fault| fault.code != "clave::undefined");
    faults
}

struct Names<'a, 'db> {
    db: &'db dyn Db,
    item: Item<'db>,
    body: &'a Body,
    /// Whether the body's handles are those of the source map.
    as_read: bool,
}

impl Names<'_, '_> {
    fn map(&self) -> Option<&SourceMap> {
        self.as_read.then(|| &parsed(self.db, self.item).map)
    }

    fn constant(&self, constant: &Constant) -> String {
        match (constant.as_symbol(), constant.as_int()) {
            (Some(symbol), _) => self.symbol(symbol),
            (_, Some(value)) => value.to_string(),
            _ => format!("{} constant", self.ty(constant.ty)),
        }
    }
}

impl Vocabulary for Names<'_, '_> {
    fn value(&self, value: Value) -> String {
        if let Some(constant) = self.body.as_constant(value) {
            return self.constant(constant);
        }
        format!(
            "%{}",
            self.map()
                .and_then(|map| map.spell(map.values[value]))
                .unwrap_or_else(|| value.to_string())
        )
    }

    fn block(&self, block: Block) -> String {
        let unnamed =
            || if self.body.is_entry(block) { "entry".to_owned() } else { block.to_string() };
        self.map().and_then(|map| map.spell(map.blocks[block])).unwrap_or_else(unnamed)
    }

    fn ty(&self, ty: Type) -> String {
        self.item.file(self.db).format(self.db).type_name(ty)
    }

    fn terms(&self) -> Terms {
        self.item.file(self.db).format(self.db).terms()
    }

    fn symbol(&self, symbol: Symbol) -> String {
        let item = resolve(self.db, Mention::new(self.db, self.item.home(self.db), symbol));
        format!("@{}", item.map_or_else(|| symbol.stem().to_string(), |item| item.name(self.db)))
    }
}
