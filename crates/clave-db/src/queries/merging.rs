//! What the LLVM items that lose a symbol leave to the one that wins it.
//!
//! The winner gets the narrowest visibility of all, keeps its address if any needs it, and is as
//! aligned as every common symbol asks. A constructor that is tied to a symbol goes when its file's
//! definition of that symbol does.

use std::convert::Infallible;

use clave_ir::{
    Attr, Body, Constant, ConstantKind, Declaration, Flags, Linkage, Name, Operator, Substitution,
    Symbol, Type, key,
};

use super::reading::initializer;
use super::{Db, Item, header};

/// The words of each keyword that is merged, from the one that prevails. The empty word stands for
/// none.
const KEYWORDS: [(Name, [&str; 3]); 2] = [
    (key::VISIBILITY, ["hidden", "protected", ""]),
    (key::UNNAMED_ADDRESS, ["", "local_unnamed_addr", "unnamed_addr"]),
];

/// How an item differs from what its file says.
#[derive(Clone, Copy, PartialEq, Eq, Hash, salsa::SalsaValue)]
pub(super) struct Merge {
    header: Operator,
    /// A `Constant` that replaces the initializer.
    initializer: Option<Attr>,
}

impl Merge {
    /// What `losers` make of `winner`, unless they leave it as it is.
    pub(super) fn of_rivals(
        winner: Declaration,
        losers: impl Iterator<Item = Declaration>,
    ) -> Option<Self> {
        let header = losers.fold(winner.operator, |mut merged, loser| {
            for (key, words) in KEYWORDS {
                let rank = |operator: Operator| {
                    let word = operator
                        .attributes
                        .get(key)
                        .and_then(Attr::as_name)
                        .map_or(&b""[..], Name::bytes);
                    words.iter().position(|known| known.as_bytes() == word).unwrap_or(words.len())
                };
                if rank(loser.operator) < rank(merged) {
                    merged = with_keyword_of(merged, key, loser.operator);
                }
            }
            if winner.linkage() == Linkage::Common && loser.linkage() == Linkage::Common {
                merged.align = merged.align.max(loser.operator.align);
            }
            if !winner.defined && !loser.operator.flags.contains(Flags::CONSTANT) {
                merged.flags.remove(Flags::CONSTANT);
            }
            merged
        });
        (header != winner.operator).then_some(Self { header, initializer: None })
    }

    /// `item` without the entries that are tied to a lost symbol, if it lists constructors or
    /// destructors and has any.
    pub(super) fn of_constructors<'db>(
        db: &'db dyn Db,
        item: Item<'db>,
        is_lost: impl Fn(Symbol) -> bool,
    ) -> Option<Self> {
        let is_list =
            matches!(item.symbol(db).external_name()?, b"llvm.global_ctors" | b"llvm.global_dtors");
        let ConstantKind::Aggregate(entries) = &is_list.then(|| initializer(db, item))??.kind
        else {
            return None;
        };
        let tie = |entry: &Constant| match &entry.kind {
            ConstantKind::Aggregate(fields) => fields.get(2)?.as_symbol(),
            _ => None,
        };
        let kept: Vec<_> =
            entries.iter().filter(|entry| !tie(entry).is_some_and(&is_lost)).cloned().collect();
        let ty = Type::array(entries.first()?.ty, kept.len() as u64);
        let list = match kept.len() {
            count if count == entries.len() => return None,
            0 => Constant::zero(ty),
            _ => Constant { ty, kind: ConstantKind::Aggregate(kept.into()) },
        };
        Some(Self {
            header: header(db, item).operator.with_subject(ty),
            initializer: Some((&list).into()),
        })
    }

    /// The item's body, with the same handles.
    pub(super) fn apply(mut self, body: &Body) -> Body {
        let Ok(merged) = body.substituted(&mut self);
        merged
    }
}

impl Substitution for Merge {
    type Error = Infallible;

    fn ty(&mut self, ty: Type) -> Result<Type, Infallible> {
        Ok(ty)
    }

    fn constant(&mut self, constant: &Constant) -> Result<Constant, Infallible> {
        Ok(self.initializer.and_then(Attr::as_constant).unwrap_or(constant).clone())
    }

    fn operator(&mut self, operator: Operator) -> Result<Operator, Infallible> {
        if operator.opcode != self.header.opcode {
            return Ok(operator);
        }
        let root = Operator { attributes: operator.attributes, ..self.header };
        Ok(KEYWORDS.iter().fold(root, |root, &(key, _)| with_keyword_of(root, key, self.header)))
    }
}

fn with_keyword_of(operator: Operator, key: Name, model: Operator) -> Operator {
    match model.attributes.get(key) {
        Some(word) => operator.with_attribute(key, word),
        None => Operator { attributes: operator.attributes.without(key), ..operator },
    }
}
