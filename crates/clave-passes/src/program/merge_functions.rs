//! Keeps one of the local functions that are equal, and leads the users of the others to it.
//!
//! Only a function whose address means nothing (`unnamed_addr`) takes part. One that an attribute
//! or a block address names stays, and so does one in a comdat, which the linker may drop without
//! its new users.

use std::convert::Infallible;

use clave_ir::{
    Attr, Body, Constant, ConstantKind, Editor, Fingerprint, Op, Opcode, Parts, Substitution,
    Symbol, Type, key, name,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Environment;
use crate::plan::{Note, Plan, Planner, Survey};

/// The planner of `mergefunc`.
pub static MERGE_FUNCTIONS: Planner = Planner { facts: Some(gather), plan };

#[derive(PartialEq, Eq)]
struct Facts {
    /// The fingerprint of its body, if it may be merged.
    content: Option<u128>,
    /// The symbols that it names where the rewrite does not look.
    pinned: Vec<Symbol>,
}

/// The function that takes the place of another.
#[derive(PartialEq, Eq)]
struct Representative(Symbol);

fn gather(body: &Body, environment: &dyn Environment) -> Note {
    let root = body.operator(body.root());
    let unnamed = root.attributes.get(key::UNNAMED_ADDRESS).and_then(Attr::as_name);
    let may_merge = environment.writes_llvm()
        && root.opcode == Opcode::Function
        && body.entry().is_some()
        && unnamed == Some(name!("unnamed_addr"))
        && !root.attributes.has(key::COMDAT)
        && body.all_blocks().into_iter().all(|block| body.label(block).is_none())
        && !body.all_ops().chain([body.root()]).any(|op| hides_a_promise(body, op));
    let mut pinned = body.symbols_in_attributes();
    for constant in body.constants() {
        if let ConstantKind::Other(_) = constant.kind {
            pinned.extend(constant.symbols());
        }
    }
    Note::new(Facts { content: may_merge.then(|| body.fingerprint()), pinned })
}

/// Whether `op` refers to metadata that only the source map has, and that is more than a name for a
/// loop or for debuggers. Equal bodies may differ there, as in their alias scopes.
fn hides_a_promise(body: &Body, op: Op) -> bool {
    let harmless = [key::LOOP, name!("!dbg"), name!("!DIAssignID"), name!("!heapallocsite")];
    let entries = body.operator(op).attributes.entries();
    entries.iter().any(|(key, value)| value.is_opaque() && !harmless.contains(key))
}

fn plan(survey: &Survey<'_>) -> Plan {
    let facts = |position| -> &Facts {
        (survey.facts)(position).and_then(Note::get).expect("all items have facts")
    };
    let positions = 0..survey.items.len();
    let pinned: FxHashSet<_> = positions.clone().flat_map(|item| &facts(item).pinned).collect();
    let mut classes = FxHashMap::<u128, Vec<usize>>::default();
    for (position, item) in survey.items.iter().enumerate() {
        let is_hidden = item.header.linkage().is_local() && !item.is_root;
        if let Some(content) = facts(position).content
            && is_hidden
            && !pinned.contains(&item.symbol)
        {
            classes.entry(content).or_default().push(position);
        }
    }

    let mut plan = Plan::default();
    for mut class in classes.into_values() {
        // The choice by name stays the same when functions move.
        class.sort_by_key(|&position| survey.items[position].symbol.stem().bytes());
        let representative = Note::new(Representative(survey.items[class[0]].symbol));
        for &position in &class[1..] {
            plan.dropped.insert(position);
            plan.decisions.insert(survey.items[position].symbol, representative.clone());
        }
    }
    for position in positions {
        if (survey.mentions)(position).iter().any(|symbol| plan.decisions.contains_key(symbol)) {
            plan.rewritten.insert(survey.items[position].symbol);
        }
    }
    plan
}

/// The rewrite of `mergefunc`.
pub fn use_representatives(editor: &mut Editor, environment: &dyn Environment) {
    let mut users: Vec<Op> = std::iter::once(editor.root()).chain(editor.all_ops()).collect();
    users.extend(users.iter().flat_map(|&op| editor.decorations(op)).collect::<Vec<_>>());
    for op in users {
        for slot in editor.input_uses(op).collect::<Vec<_>>() {
            let Some(old) = editor.as_constant(editor.used_value(slot)) else { continue };
            let Ok(new) = Representatives(environment).constant(old);
            if new != *old {
                let new = editor.constant(new);
                editor.set_use(slot, new);
            }
        }
    }
}

struct Representatives<'a>(&'a dyn Environment);

impl Substitution for Representatives<'_> {
    type Error = Infallible;

    fn ty(&mut self, ty: Type) -> Result<Type, Infallible> {
        Ok(ty)
    }

    fn constant(&mut self, constant: &Constant) -> Result<Constant, Infallible> {
        match constant.as_symbol().and_then(|symbol| self.0.decision(symbol)?.get()) {
            Some(&Representative(symbol)) => {
                Ok(Constant { ty: constant.ty, kind: ConstantKind::Symbol(symbol) })
            }
            None => Parts(self).constant(constant),
        }
    }
}
