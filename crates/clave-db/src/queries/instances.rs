//! The items that are made and not read: specializations of generics, declarations of a target's
//! own functions, and items that linking has changed.
//!
//! Each specialization is an item of its own, whose body is made from the generic's. So it is
//! memoized, verified, optimized and printed like any other, and shared by all files that ask for
//! it. An item that merely uses generics or target intrinsics is replaced in the same way.

use std::sync::Arc;

use clave_decorations::Target;
use clave_generics::{Definition, Library, Specialization, Specialized, specialize, too_deep};
use clave_ir::format::Entry;
use clave_ir::{Attr, Diagnostic, Name, Symbol, limits};
use rustc_hash::FxHashSet;

use super::link::Clash;
use super::merging::Merge;
use super::reading::{ParsedItem, source_body};
use super::resolution::chosen;
use super::{Db, Item, Mention, Module, header, parsed};
use crate::Language;

/// What an item that was not read is made from.
#[derive(Clone, Copy, PartialEq, Eq, Hash, salsa::SalsaValue)]
pub(crate) struct Instance<'db> {
    pub template: Item<'db>,
    recipe: Recipe,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, salsa::SalsaValue)]
enum Recipe {
    /// With a `List` of arguments, which is empty unless the template is generic.
    Specialize(Attr),
    /// Only a declaration like the template.
    Declare,
    Merge(Merge),
}

impl Instance<'_> {
    pub(super) fn draws_on_other_files(self) -> bool {
        !matches!(self.recipe, Recipe::Merge(_))
    }
}

fn instance<'db>(db: &'db dyn Db, template: Item<'db>, entry: Entry, recipe: Recipe) -> Item<'db> {
    Item::new(db, template.file(db), entry.symbol, Some(Instance { template, recipe }), entry)
}

/// The item that takes the place of `item` after `merge`.
pub(super) fn merged<'db>(db: &'db dyn Db, item: Item<'db>, merge: Merge) -> Item<'db> {
    instance(db, item, item.entry(db), Recipe::Merge(merge))
}

/// `items` without the generics, and with every specialization that the rest need, each after its
/// first user.
pub(super) fn expand<'db>(
    db: &'db dyn Db,
    module: Module,
    items: &[Item<'db>],
) -> (Vec<Item<'db>>, Option<Clash<'db>>) {
    let mut expanded = Vec::new();
    let mut made = FxHashSet::default();
    for &item in items.iter().filter(|&&item| Definition::of(&header(db, item).operator).is_none())
    {
        if let Some(symbol) = intrinsic(db, Mention::new(db, module, item.symbol(db)))
            && definer(db, Mention::new(db, module, symbol)).is_none()
            && made.insert(symbol)
        {
            expanded.push(instance(
                db,
                item,
                Entry { symbol, name: symbol.stem(), ..item.entry(db) },
                Recipe::Declare,
            ));
        }
        if !is_template(db, item) {
            expanded.push(item);
            continue;
        }
        let first = instance(db, item, item.entry(db), Recipe::Specialize(Attr::list(&[])));
        expanded.push(first);
        // Depth first, so that an endless expansion reaches the limit before it has branched much.
        let mut chain = vec![(first, needs(db, first).iter())];
        while let Some((_, rest)) = chain.last_mut() {
            let Some(&Specialization { symbol, generic, arguments }) =
                rest.find(|need| made.insert(need.symbol))
            else {
                chain.pop();
                continue;
            };
            let template = definer(db, Mention::new(db, module, generic))
                .expect("a generic was found where it is used");
            let entry = Entry { symbol, name: symbol.stem(), ..template.entry(db) };
            let next = instance(db, template, entry, Recipe::Specialize(arguments));
            if chain.len() > limits::SPECIALIZATION_DEPTH {
                let names: Vec<_> =
                    chain.iter().take(4).map(|link| format!("`{}`", link.0.name(db))).collect();
                let error = too_deep(&format!("{} needs …", names.join(" needs ")));
                let error = error
                    .at(symbol, "it is specialized again and again")
                    .at(symbol, "the chain starts here");
                return (Vec::new(), Some(Clash { error, items: [template, item] }));
            }
            expanded.push(next);
            chain.push((next, needs(db, next).iter()));
        }
    }
    (expanded, None)
}

#[salsa::tracked(returns(copy))]
fn is_template<'db>(db: &'db dyn Db, item: Item<'db>) -> bool {
    let file = item.file(db);
    let body = source_body(db, item);
    let is_intrinsic = |symbol| intrinsic(db, Mention::new(db, file.module(db), symbol)).is_some();
    file.language(db) == Language::Mlir && clave_generics::has_terms(body)
        || body.symbols().into_iter().any(is_intrinsic)
}

/// Whether `item` has values whose types are not known yet. Such a type may turn out to be owned,
/// which no pass can tell.
#[salsa::tracked(returns(copy))]
pub(super) fn has_open_types<'db>(db: &'db dyn Db, item: Item<'db>) -> bool {
    clave_ownership::has_generic_values(source_body(db, item))
}

#[derive(PartialEq)]
struct Made {
    body: Arc<clave_ir::Body>,
    needs: Vec<Specialization>,
}

#[salsa::tracked]
fn specialized<'db>(db: &'db dyn Db, item: Item<'db>) -> Result<Made, Diagnostic> {
    let Instance { template, recipe } = item.instance(db).expect("only an instance is specialized");
    let Specialized { body, needs } = match recipe {
        Recipe::Specialize(arguments) => {
            let definitions = Definitions { db, module: item.file(db).module(db) };
            specialize(source_body(db, template), arguments.items(), &definitions)?
        }
        Recipe::Declare => Specialized {
            body: clave_mlir::declaration(header(db, template).operator.subject),
            needs: Vec::new(),
        },
        Recipe::Merge(merge) => {
            Specialized { body: merge.apply(source_body(db, template)), needs: Vec::new() }
        }
    };
    Ok(Made { body: Arc::new(body), needs })
}

#[salsa::tracked]
fn needs<'db>(db: &'db dyn Db, item: Item<'db>) -> Vec<Specialization> {
    specialized(db, item).as_ref().map(|made| made.needs.clone()).unwrap_or_default()
}

/// Whether `item` calls a specialization that could not be made. Its own faults would then be
/// echoes of that one's.
pub(super) fn lacks_a_callee<'db>(db: &'db dyn Db, item: Item<'db>) -> bool {
    let made =
        |need: &Specialization| super::resolve(db, Mention::new(db, item.home(db), need.symbol));
    item.instance(db).is_some()
        && needs(db, item).iter().filter_map(made).any(|callee| specialized(db, callee).is_err())
}

/// What stands for the result of reading an instance.
pub(super) fn instantiate<'db>(
    db: &'db dyn Db,
    item: Item<'db>,
    instance: Instance<'db>,
) -> ParsedItem {
    let ParsedItem { body, map, .. } = parsed(db, instance.template);
    match specialized(db, item) {
        Ok(made) => {
            ParsedItem { body: Arc::clone(&made.body), map: map.clone(), diagnostics: Vec::new() }
        }
        Err(error) => ParsedItem {
            body: Arc::clone(body),
            map: map.clone(),
            diagnostics: vec![error.clone()],
        },
    }
}

/// The item that linking chose for a symbol, before any specializing.
#[salsa::tracked(returns(copy))]
fn definer<'db>(db: &'db dyn Db, mention: Mention<'db>) -> Option<Item<'db>> {
    chosen(db, mention.module(db)).find(mention.symbol(db))
}

/// The target's own function that stands for a symbol.
#[salsa::tracked(returns(copy))]
fn intrinsic<'db>(db: &'db dyn Db, mention: Mention<'db>) -> Option<Symbol> {
    Target(&db.settings().triple)
        .intrinsic(&header(db, definer(db, mention)?))
        .map(Symbol::external)
}

#[salsa::tracked(returns(copy))]
fn definition<'db>(db: &'db dyn Db, mention: Mention<'db>) -> Option<Definition> {
    Definition::of(&header(db, definer(db, mention)?).operator)
}

#[salsa::tracked(returns(copy))]
fn entry<'db>(db: &'db dyn Db, table: Mention<'db>, key: Name) -> Option<Attr> {
    Definition::entries(&header(db, definer(db, table)?).operator).get(key)
}

#[salsa::tracked]
fn keys<'db>(db: &'db dyn Db, table: Mention<'db>) -> Vec<Name> {
    let entries = definer(db, table)
        .map(|item| Definition::entries(&header(db, item).operator))
        .unwrap_or_default();
    entries.entries().iter().map(|entry| entry.0).collect()
}

struct Definitions<'db> {
    db: &'db dyn Db,
    module: Module,
}

impl Definitions<'_> {
    fn mention(&self, symbol: Symbol) -> Mention<'_> {
        Mention::new(self.db, self.module, symbol)
    }
}

impl Library for Definitions<'_> {
    fn definition(&self, symbol: Symbol) -> Option<Definition> {
        definition(self.db, self.mention(symbol))
    }

    fn entry(&self, symbol: Symbol, key: Name) -> Option<Attr> {
        entry(self.db, self.mention(symbol), key)
    }

    fn keys(&self, symbol: Symbol) -> Vec<Name> {
        keys(self.db, self.mention(symbol)).clone()
    }

    fn contains(&self, symbol: Symbol) -> bool {
        definer(self.db, self.mention(symbol)).is_some()
    }

    fn stand_in(&self, function: Symbol) -> Symbol {
        intrinsic(self.db, self.mention(function)).unwrap_or(function)
    }
}
