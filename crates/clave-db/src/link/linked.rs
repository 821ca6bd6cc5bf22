//! The members of a module once its target is picked and its templates are specialized.

use clave_decorations::Fit;
use clave_ir::{Declaration, Diagnostic};
use clave_passes::plan::Surveyed;
use rustc_hash::{FxHashMap, FxHashSet};

use super::instances::expand;
use super::resolution::{chosen, fit};
use super::symbols::Members;
use super::{Clash, Member, Module, ModuleSymbol, form};
use crate::read::{self, Db};

pub(crate) fn linked(db: &dyn Db, module: Module) -> &Members<'_> {
    if form(db, module).is_resolved { resolved(db, module) } else { chosen(db, module) }
}

#[salsa::tracked(returns(copy))]
pub(crate) fn resolve<'db>(db: &'db dyn Db, symbol: ModuleSymbol<'db>) -> Option<Member<'db>> {
    linked(db, symbol.module(db)).find(symbol.symbol(db))
}

#[salsa::tracked]
fn resolved(db: &dyn Db, module: Module) -> Members<'_> {
    let chosen = chosen(db, module);
    if !chosen.clashes.is_empty() {
        return chosen.clone();
    }
    let members = match expand(db, module, &chosen.all) {
        Ok(members) => members,
        Err(clash) => return Members::new(db, Vec::new(), FxHashSet::default(), vec![*clash]),
    };
    let clashes = contested_exports(db, &members);
    let expanded = Members::new(db, members, chosen.spares.clone(), clashes);
    if expanded.clashes.is_empty() { without_foreign(db, module, expanded) } else { expanded }
}

/// The private definitions that are exported under a name that another of `members` has too.
/// Neither can yield it.
fn contested_exports<'db>(db: &'db dyn Db, members: &[Member<'db>]) -> Vec<Clash<'db>> {
    let is_visible = |member: Member<'db>| {
        !member.header(db).linkage().is_local() && !member.entry(db).name.bytes().is_empty()
    };
    let mut exports = FxHashMap::default();
    for &member in members {
        if member.symbol(db).tag() != 0 && is_visible(member) {
            exports.insert(member.entry(db).name, member);
        }
    }
    let mut clashes = Vec::new();
    if exports.is_empty() {
        return clashes;
    }
    for &rival in members {
        let name = rival.entry(db).name;
        let Some(&export) = exports.get(&name) else { continue };
        if export != rival && is_visible(rival) {
            let message = format!("`@{name}` would name two symbols");
            let error = Diagnostic::error("clave::duplicate_symbol", message)
                .at(export.symbol(db), "this is exported, and private to its file")
                .at(rival.symbol(db), "this is another")
                .help("remove `private` to let other files use it, or rename one of them");
            clashes.push(Clash { error, members: [export, rival] });
        }
    }
    clashes
}

/// `members` without the definitions for other targets and what only they need. It is an error if
/// the rest needs one.
fn without_foreign<'db>(db: &'db dyn Db, module: Module, members: Members<'db>) -> Members<'db> {
    let is_foreign =
        |header: Declaration| header.defined && fit(db, module, &header) == Fit::Foreign;
    if !members.all.iter().any(|member| is_foreign(member.header(db))) {
        return members;
    }
    let kept: FxHashSet<_> =
        module.files(db).iter().flat_map(|&file| read::kept(db, file)).collect();
    let is_root = |item: &Surveyed| {
        let is_own = !is_foreign(item.header) && !members.spares.contains(&item.symbol);
        is_own && item.header.is_exported() || kept.contains(&item.symbol)
    };
    let needed = members.select(&members.reached(db, is_root, |_| true));

    let target = form(db, module).machine.target();
    let mut clashes = Vec::new();
    for &user in &needed {
        for definition in user.mentions(db).iter().filter_map(|&symbol| members.find(symbol)) {
            if is_foreign(definition.header(db)) {
                let name = definition.name(db);
                let message = format!("`@{name}` is not defined for the target `{target}`");
                let error = Diagnostic::error("clave::target", message)
                    .at(user.symbol(db), "this needs it")
                    .at(definition.symbol(db), "it is only for other targets")
                    .help("add a definition for this target, or one with none");
                clashes.push(Clash { error, members: [user, definition] });
            }
        }
    }
    Members::new(db, needed, members.spares, clashes)
}
