//! Finds the spellings of operations, by name and by opcode.

use std::any::Any;
use std::sync::{LazyLock, Mutex, PoisonError};

use clave_ir::{
    Body, Constant, Dialects, Editor, Effects, Flags, Folded, Op, OpDefinition, OpInfo, Opcode,
    Spelling, Traits, recent,
};
use rustc_hash::FxHashMap;

use super::{Kind, Syntax, Written};
use crate::verify::Rule;
use crate::{Parser, Printer, Result};

/// The dialects of which every operation is known.
const COMPLETE_DIALECTS: [&str; 9] =
    ["builtin", "func", "arith", "cf", "scf", "memref", "math", "index", "ub"];

/// One operation of the dialects that this crate knows.
#[derive(Clone, Copy)]
pub(crate) struct Row {
    name: &'static str,
    syntax: Syntax,
    built_in: Option<Opcode>,
    effects: Effects,
    traits: Traits,
    conversion: Option<Conversion>,
    fold: Fold,
    canonicalize: fn(&mut Editor, Op),
}

type Fold = fn(&Body, Op, &[Option<&Constant>]) -> Option<Folded>;

/// How an operation's text differs from what its built-in opcode takes.
#[derive(Clone, Copy)]
pub(crate) struct Conversion {
    /// Says whether the opcode can hold the operation, and changes nothing if not.
    pub to_ir: fn(&mut Parser<'_>, &mut Written) -> Result<bool>,
    pub from_ir: fn(&mut Printer<'_>, &mut Written),
}

impl Row {
    /// An operation with an opcode of its own and no effects.
    pub(crate) const fn new(name: &'static str, syntax: Syntax) -> Self {
        Self {
            name,
            syntax,
            built_in: None,
            effects: Effects::empty(),
            traits: Traits::empty(),
            conversion: None,
            fold: |_, _, _| None,
            canonicalize: |_, _| {},
        }
    }

    /// A spelling of a built-in opcode.
    pub(crate) const fn built_in(opcode: Opcode, name: &'static str, syntax: Syntax) -> Self {
        Self { built_in: Some(opcode), ..Self::new(name, syntax) }
    }

    pub(crate) const fn effects(self, effects: Effects) -> Self {
        Self { effects: self.effects.union(effects), ..self }
    }

    pub(crate) const fn traits(self, traits: Traits) -> Self {
        Self { traits: self.traits.union(traits), ..self }
    }

    pub(crate) const fn conversion(self, conversion: Conversion) -> Self {
        Self { conversion: Some(conversion), ..self }
    }

    /// With a rule beyond its signature. It is not applied to a built-in opcode, which has its own.
    pub(crate) const fn rule(self, rule: Rule) -> Self {
        Self { syntax: self.syntax.rule(rule), ..self }
    }

    /// With these answers to [`OpDefinition::fold`] and [`OpDefinition::canonicalize`].
    pub(crate) const fn simplified(self, fold: Fold, canonicalize: fn(&mut Editor, Op)) -> Self {
        Self { fold, canonicalize, ..self }
    }

    fn kind(&'static self) -> Kind {
        let built_in = self.built_in.map_or(&OpInfo::PURE, Opcode::info);
        let info = OpInfo {
            mlir: self.name,
            flags: Flags::all(),
            effects: self.effects | built_in.effects,
            traits: self.traits
                | built_in.traits & (Traits::TERMINATOR | Traits::ISOLATED | Traits::UNIQUE),
            ..OpInfo::PURE
        };
        let fallback = Opcode::of(Box::leak(Box::new(Definition {
            info,
            row: self,
            interfaces: [&self.syntax],
        })));
        let mut kind = Kind::new(self.name, self.built_in.unwrap_or(fallback), self.syntax);
        kind.spelling = match self.name.split('.').next() {
            Some("llvm") => Spelling::Llvm,
            Some("index") => Spelling::Index,
            _ => Spelling::Default,
        };
        kind.fallback = fallback;
        kind.conversion = self.conversion;
        kind
    }
}

struct Definition {
    info: OpInfo,
    row: &'static Row,
    interfaces: [&'static (dyn Any + Sync); 1],
}

impl OpDefinition for Definition {
    fn info(&self) -> &OpInfo {
        &self.info
    }

    fn fold(&self, body: &Body, op: Op, operands: &[Option<&Constant>]) -> Option<Folded> {
        (self.row.fold)(body, op, operands)
    }

    fn canonicalize(&self, editor: &mut Editor, op: Op) {
        (self.row.canonicalize)(editor, op);
    }

    fn interfaces(&self) -> &[&(dyn Any + Sync)] {
        &self.interfaces
    }
}

#[derive(Default)]
pub(crate) struct Catalog {
    by_name: FxHashMap<&'static [u8], &'static Kind>,
    /// The first row of each opcode in each dialect.
    by_opcode: FxHashMap<(Opcode, Spelling), &'static Kind>,
    /// The operations of added dialects that have been met.
    added: Mutex<FxHashMap<Opcode, &'static Kind>>,
}

#[inline]
pub(crate) fn catalog() -> &'static Catalog {
    static CATALOG: LazyLock<Catalog> = LazyLock::new(|| {
        let mut catalog = Catalog::default();
        for row in crate::dialects::ALL.iter().copied().flatten() {
            let kind: &Kind = Box::leak(Box::new(row.kind()));
            catalog.by_name.insert(kind.name.as_bytes(), kind);
            catalog.by_opcode.entry((kind.opcode, kind.spelling)).or_insert(kind);
            catalog.by_opcode.insert((kind.fallback, Spelling::Default), kind);
            if let Some(short) =
                kind.name.strip_prefix("builtin.").or(kind.name.strip_prefix("func."))
            {
                catalog.by_name.insert(short.as_bytes(), kind);
            }
        }
        catalog
    });
    &CATALOG
}

/// The kind of an opcode that is not built in. Threads rarely meet at the lock, as each remembers
/// the answers.
#[inline]
fn of_dialect(opcode: Opcode) -> Option<&'static Kind> {
    recent!(Opcode => Option<&'static Kind>, opcode, |opcode| {
        let catalog = catalog();
        if let Some(&own) = catalog.by_opcode.get(&(opcode, Spelling::Default)) {
            return Some(own);
        }
        let syntax = opcode.interface::<Syntax>()?;
        let compile = || &*Box::leak(Box::new(Kind::new(opcode.info().mlir, opcode, *syntax)));
        let mut added = catalog.added.lock().unwrap_or_else(PoisonError::into_inner);
        Some(*added.entry(opcode).or_insert_with(compile))
    })
}

impl Catalog {
    /// The operation that a custom form calls `name`.
    #[inline]
    pub(crate) fn find(&self, name: &[u8], dialects: &Dialects) -> Option<&'static Kind> {
        match self.own(name) {
            Some(kind) => Some(kind),
            None => of_dialect(dialects.opcode(name)?),
        }
    }

    #[inline]
    pub(crate) fn own(&self, name: &[u8]) -> Option<&'static Kind> {
        self.by_name.get(name).copied()
    }

    /// How one dialect spells `opcode`.
    #[inline]
    pub(crate) fn spelled(&self, opcode: Opcode, spelling: Spelling) -> Option<&'static Kind> {
        match opcode {
            Opcode::Dialect(_) => of_dialect(opcode),
            _ => self.by_opcode.get(&(opcode, spelling)).copied(),
        }
    }

    /// The name of every known operation, in no order.
    pub(crate) fn names(&self, dialects: &Dialects) -> impl Iterator<Item = &'static str> {
        let added = dialects.all().iter().flat_map(|dialect| dialect.ops).map(|op| op.info().mlir);
        self.by_name.values().map(|kind| kind.name).chain(added)
    }

    /// Whether `name` has the prefix of a dialect whose operations are all known.
    pub(crate) fn is_complete_dialect(&self, name: &[u8], dialects: &Dialects) -> bool {
        let mut prefixes =
            COMPLETE_DIALECTS.into_iter().chain(dialects.all().iter().map(|dialect| dialect.name));
        prefixes.any(|prefix| {
            name.strip_prefix(prefix.as_bytes()).is_some_and(|rest| rest.starts_with(b"."))
        })
    }
}
