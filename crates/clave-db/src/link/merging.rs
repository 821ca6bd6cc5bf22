//! What the LLVM items that lose a symbol leave to the one that wins it.
//!
//! The winner gets the narrowest visibility of all, keeps its address if any needs it, and is as
//! aligned as every common symbol asks. A constructor that is tied to a symbol goes when its file's
//! definition of that symbol does.

use std::convert::Infallible;

use clave_ir::{
    Attr, Body, Builder, Constant, ConstantKind, Declaration, Flags, Linkage, Name, Opcode,
    Operator, Substitution, Symbol, Type, TypeKind, key,
};

use crate::Language;
use crate::read::{self, Db, Item};

/// The words of each keyword that is merged, from the one that prevails. The empty word stands for
/// none.
const KEYWORDS: [(Name, [&str; 3]); 2] = [
    (key::VISIBILITY, ["hidden", "protected", ""]),
    (key::UNNAMED_ADDRESS, ["", "local_unnamed_addr", "unnamed_addr"]),
];

/// What a declaration keeps of a definition's attributes.
const DECLARED: [Name; 6] = [
    key::ARGUMENT_ATTRIBUTES,
    key::RESULT_ATTRIBUTES,
    key::CONVENTION,
    key::VISIBILITY,
    key::ADDRESS_SPACE,
    key::THREAD_LOCAL,
];

/// How an item differs from what its file says.
#[derive(Clone, Copy, PartialEq, Eq, Hash, salsa::SalsaValue)]
pub(crate) struct Merge {
    root: Operator,
    /// A `Constant` that replaces the initializer.
    initializer: Option<Attr>,
}

impl Merge {
    /// What `losers` make of `winner`, unless they leave it as it is.
    pub(super) fn of_rivals(
        winner: Declaration,
        losers: impl Iterator<Item = Declaration>,
    ) -> Option<Self> {
        let mut root = winner.operator;
        for loser in losers {
            for (key, words) in KEYWORDS {
                if rank(loser.operator, key, &words) < rank(root, key, &words) {
                    root = with_keyword_of(root, key, loser.operator);
                }
            }
            if winner.linkage() == Linkage::Common && loser.linkage() == Linkage::Common {
                root.align = root.align.max(loser.operator.align);
            }
            if !winner.defined && !loser.operator.flags.contains(Flags::CONSTANT) {
                root.flags.remove(Flags::CONSTANT);
            }
        }
        (root != winner.operator).then_some(Self { root, initializer: None })
    }

    /// `item` without the entries that are tied to a lost symbol, if it lists constructors or
    /// destructors and has any.
    pub(super) fn of_constructors<'db>(
        db: &'db dyn Db,
        item: Item<'db>,
        is_lost: impl Fn(Symbol) -> bool,
    ) -> Option<Self> {
        let name = item.symbol(db).external_name()?;
        if !matches!(name, b"llvm.global_ctors" | b"llvm.global_dtors") {
            return None;
        }
        let ConstantKind::Aggregate(entries) = &read::initializer(read::body(db, item))?.kind
        else {
            return None;
        };
        let tie = |entry: &Constant| entry.member(2)?.as_symbol();
        let kept: Vec<_> =
            entries.iter().filter(|entry| !tie(entry).is_some_and(&is_lost)).cloned().collect();
        let ty = Type::array(entries.first()?.ty, kept.len() as u64);
        let list = match kept.len() {
            count if count == entries.len() => return None,
            0 => Constant::zero(ty),
            _ => Constant { ty, kind: ConstantKind::Aggregate(kept.into()) },
        };
        let root = read::header(db, item).operator.with_subject(ty);
        Some(Self { root, initializer: Some((&list).into()) })
    }

    /// The item's header, given the one in its file.
    pub(super) fn header(self, original: Declaration) -> Declaration {
        Declaration { operator: self.root, ..original }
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
        if operator.opcode != self.root.opcode {
            return Ok(operator);
        }
        let mut root = Operator { attributes: operator.attributes, ..self.root };
        for (key, _) in KEYWORDS {
            root = with_keyword_of(root, key, self.root);
        }
        Ok(root)
    }
}

fn rank(operator: Operator, key: Name, words: &[&str]) -> usize {
    let word = operator.attributes.get(key).and_then(Attr::as_name).map_or(&b""[..], Name::bytes);
    words.iter().position(|known| known.as_bytes() == word).unwrap_or(words.len())
}

fn with_keyword_of(operator: Operator, key: Name, model: Operator) -> Operator {
    match model.attributes.get(key) {
        Some(word) => operator.with_attribute(key, word),
        None => Operator { attributes: operator.attributes.without(key), ..operator },
    }
}

/// A declaration of what is defined with this header, which promises nothing of its behavior.
pub(super) fn declaration_like(header: Declaration, language: Language) -> Body {
    let Operator { subject, attributes, .. } = header.operator;
    if language == Language::Mlir {
        return clave_mlir::declaration(subject);
    }
    let is_function = matches!(subject.kind(), TypeKind::Function { .. });
    let opcode = if is_function { Opcode::Function } else { Opcode::Global };
    let attributes = attributes.filter(|key, _| DECLARED.contains(&key));
    let mut builder = Builder::new(Operator { subject, attributes, ..Operator::new(opcode) });
    if is_function {
        builder.add_regions(builder.root(), 1);
    }
    builder.finish()
}
