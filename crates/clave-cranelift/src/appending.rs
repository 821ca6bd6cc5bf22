//! Joins the arrays with appending linkage that several files define under one name.

use std::borrow::Cow;
use std::sync::Arc;

use clave_ir::machine::{MachineCode, Program, ProgramItem};
use clave_ir::{Linkage, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::item::Compiled;

/// The whole of each array that a program has in several shares.
pub(crate) struct Joined(FxHashMap<Symbol, MachineCode>);

impl Joined {
    pub fn new(program: &Program<'_>) -> Self {
        let mut arrays = FxHashMap::<Symbol, Vec<&Compiled>>::default();
        for item in &program.items {
            if item.code.is_some() && item.declaration.linkage() == Linkage::Appending {
                arrays.entry(item.symbol).or_default().push(Compiled::of(item));
            }
        }
        arrays.retain(|_, shares| shares.len() > 1);
        Self(arrays.into_iter().map(|(symbol, shares)| (symbol, join(&shares))).collect())
    }

    /// The items of `program`, each symbol once. An array stands where its first share did.
    pub fn items<'a>(&'a self, program: &'a Program<'a>) -> Cow<'a, [ProgramItem<'a>]> {
        if self.0.is_empty() {
            return Cow::Borrowed(&program.items);
        }
        let mut seen = FxHashSet::default();
        let mut items = Vec::with_capacity(program.items.len());
        for &item in &program.items {
            match self.0.get(&item.symbol) {
                None => items.push(item),
                code if seen.insert(item.symbol) => items.push(ProgramItem { code, ..item }),
                _ => {}
            }
        }
        Cow::Owned(items)
    }
}

fn join(shares: &[&Compiled]) -> MachineCode {
    let mut whole = Compiled::Nothing;
    for &share in shares {
        match (&mut whole, share) {
            (Compiled::Nothing, _) => whole = share.clone(),
            (Compiled::Hooks(all), Compiled::Hooks(more)) => all.extend(more),
            (Compiled::Retained(all), Compiled::Retained(more)) => all.extend(more),
            (Compiled::Variable(all), Compiled::Variable(more)) => all.append(more),
            // The name decides the kind, so what is left is a share of metadata.
            _ => {}
        }
    }
    MachineCode { content: Arc::new(whole), key: None, ops: Vec::new() }
}
