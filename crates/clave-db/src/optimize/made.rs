//! The items that passes add to a module.

use clave_ir::{Body, Declaration, Diagnostic, Place, Symbol};
use clave_mlir::attributes::{property, symbol_name_key};
use rustc_hash::FxHashMap;

use super::version::{Making, Stock};
use super::{Db, Stage, Version, outputs};
use crate::link::Member;

/// What the passes of one stage have made.
#[derive(PartialEq, salsa::SalsaValue)]
pub(crate) struct Made<'db> {
    /// The items that the module did not define yet.
    pub versions: Vec<Version<'db>>,
    pub clashes: Vec<Clash<'db>>,
}

/// What the stage before `stage` has made. Of several items with one symbol, the first definition
/// counts.
#[salsa::tracked]
pub(crate) fn made_versions<'db>(db: &'db dyn Db, stage: Stage<'db>) -> Made<'db> {
    let previous = stage.previous(db).expect("nothing is made before the first stage");
    let roster = outputs(db, previous);
    let mut positions = FxHashMap::default();
    let mut chosen: Vec<(Symbol, Version<'db>)> = Vec::new();
    let mut clashes = Vec::new();
    for &maker in &roster.all {
        if maker.stage(db) != previous || maker.input(db).is_none() {
            continue;
        }
        for &symbol in maker.made_symbols(db) {
            if roster.find(symbol).is_some_and(|known| known.header(db).defined) {
                continue;
            }
            let position = *positions.entry(symbol).or_insert(chosen.len());
            if position == chosen.len() {
                chosen.push((symbol, maker));
                continue;
            }
            // A local item is named by its content.
            if symbol.tag() != 0 {
                continue;
            }
            let Some(later) = definition(db, maker, symbol) else { continue };
            match definition(db, chosen[position].1, symbol) {
                None => chosen[position].1 = maker,
                Some(earlier) if earlier != later => {
                    let [first, second] = [chosen[position].1, maker].map(|it| it.stock(db).member);
                    clashes.push(Clash { symbol, first, second });
                }
                Some(_) => {}
            }
        }
    }
    let version = |(symbol, maker): (Symbol, Version<'db>)| {
        let stock = Stock { member: maker.stock(db).member, is_made: true };
        Version::new(db, stage, symbol, Making::Made(maker), stock, None)
    };
    Made { versions: chosen.into_iter().map(version).collect(), clashes }
}

/// The item that `maker` has made for `symbol`, unless it is only a declaration.
fn definition<'db>(db: &'db dyn Db, maker: Version<'db>, symbol: Symbol) -> Option<&'db Body> {
    let item = maker.edited(db)?.made.iter().find(|item| item.symbol == symbol)?;
    Declaration::of(&item.body).defined.then_some(&item.body)
}

/// A public symbol that two makers define differently, with the members that those stem from.
#[derive(PartialEq, salsa::SalsaValue)]
pub(crate) struct Clash<'db> {
    symbol: Symbol,
    first: Member<'db>,
    pub second: Member<'db>,
}

impl<'db> Clash<'db> {
    /// The error, whose places are those of the second member.
    pub(crate) fn error(&self, db: &'db dyn Db) -> Diagnostic {
        let name = self.symbol.stem();
        let body = self.second.body(db);
        let name_of = |op| property(body, op, symbol_name_key())?.as_name();
        let definition = body.all_ops().find(|&op| name_of(op) == Some(name));
        Diagnostic::error("clave::redefined", format!("`@{name}` is defined twice in the output"))
            .at(Place::Op(definition.unwrap_or(body.root())), "defined again")
            .at(self.first.symbol(db), "first defined in here")
            .help("nested modules share their public names; rename one, or make it private")
    }
}
