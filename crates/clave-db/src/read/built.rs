//! Items that a program has built. They back `tables` and `parsed` in place of a file's bytes.
//!
//! ```text
//! listing ─┬─ tables ─ items
//!          └─ listed ─┬─ parsed
//! item input ─────────┘
//! ```
//!
//! A built source is MLIR to every other query, so it can hold any dialect.

use std::sync::Arc;

use clave_ir::format::{Binding, Parsed, Scope, Tables};
use clave_ir::lower::SourcePosition;
use clave_ir::{
    Attr, AttrKind, Body, Builder, Constant, ConstantKind, Declaration, Diagnostic, Name, Op,
    Parts, Place, SourceMap, Spelling, Substitution, Symbol, key, name,
};
use clave_mlir::attributes::with_property;
use clave_mlir::built::{source_map, symbol_key};

use super::{Db, Item, SourceFile};

/// A function or a variable that a program has built, for
/// [`Database::set_item`](crate::Database::set_item). `clave-builder` makes them.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct BuiltItem {
    /// Its name, without a sigil.
    pub name: Name,
    /// Its body. It names each item of its source, a private one too, by the external symbol.
    pub body: Arc<Body>,
    /// The position of each operation in the author's files.
    pub positions: Vec<Option<SourcePosition>>,
    /// What has gone wrong in building it that the body cannot show.
    pub faults: Vec<Diagnostic>,
    /// The private constants that it brings along, named by their content. Each stays in the source
    /// for as long as some item mentions it.
    pub literals: Vec<BuiltItem>,
}

impl BuiltItem {
    /// The same item, `lines` further down in its files.
    pub fn moved_down(mut self, lines: u32) -> Self {
        for position in self.positions.iter_mut().flatten() {
            position.line = position.line.saturating_add(lines);
        }
        self
    }

    /// The position of `place`, or else of the item as a whole.
    pub(crate) fn position(&self, place: Option<Place>) -> Option<SourcePosition> {
        let body = &self.body;
        let start =
            |block| body.first_op(block).or(Some(body.region_parent(body.region_of(block)?)));
        let op = match place {
            Some(Place::Op(op) | Place::Operand(op, _) | Place::Incoming(op, ..)) => Some(op),
            Some(Place::Block(block)) => start(block),
            // Resolving the symbols has given the constants new handles.
            Some(Place::Value(value)) if (value.as_u32() as usize) < body.value_count() => {
                body.defining_op(value).or_else(|| {
                    let block = body.defining_block(value)?;
                    if body.entry() == Some(block) { None } else { start(block) }
                })
            }
            _ => None,
        };
        let of = |op: Op| *self.positions.get(op.as_u32() as usize)?;
        op.and_then(of).or_else(|| of(body.root()))
    }
}

/// One built item. Setting it touches nothing else.
#[salsa::input]
pub(crate) struct ItemInput {
    pub item: Arc<BuiltItem>,
}

/// An item of a built source, as far as the other items know it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Listed {
    pub name: Name,
    pub header: Declaration,
    /// Without one, the file only declares the item, as a [patch](crate::patch) does.
    pub input: Option<ItemInput>,
}

pub(super) fn tables(db: &dyn Db, file: SourceFile) -> Box<dyn Tables> {
    let items = file.listing(db).iter().map(|item| (item.name, item.header.linkage().is_local()));
    clave_mlir::built::tables(items, file.reading(db).salt)
}

#[salsa::tracked(returns(copy))]
fn listed<'db>(db: &'db dyn Db, item: Item<'db>) -> Listed {
    item.file(db).listing(db)[item.entry(db).piece as usize]
}

/// What the author has given for an item of a built source.
pub(crate) fn built_item<'db>(db: &'db dyn Db, item: Item<'db>) -> Option<&'db BuiltItem> {
    Some(listed(db, item).input?.item(db))
}

/// The body of `item` with the symbols of its file, and its source map.
pub(super) fn read<'db>(db: &'db dyn Db, item: Item<'db>, scope: &dyn Scope) -> Parsed {
    let Some(built) = built_item(db, item) else {
        let body = declaration(listed(db, item).header);
        return Parsed { body, map: SourceMap::default(), diagnostics: Vec::new() };
    };
    let mut diagnostics = built.faults.clone();
    let body = match built.body.substituted(&mut Resolution(scope)) {
        Ok(body) => body,
        Err((op, name)) => {
            let known = scope.tables().similar(symbol_key(name));
            let error = Diagnostic::error("clave::undefined", format!("`@{name}` is not defined"))
                .at(op, "used here")
                .help("define or declare it in the module")
                .suggest(&name.text(), known.iter().map(|name| name.text()));
            diagnostics.push(error);
            Body::clone(&built.body)
        }
    };
    Parsed { body, map: source_map(built.name, &built.positions), diagnostics }
}

/// The declaration of what has this header.
fn declaration(header: Declaration) -> Body {
    let mut root = header.operator;
    root.attributes = root.attributes.without(key::LINKAGE);
    if header.is_function() && root.spelling != Spelling::Llvm {
        root = with_property(root, name!("sym_visibility"), Attr::string("private"));
    }
    let mut builder = Builder::new(root);
    if header.is_function() {
        builder.add_regions(builder.root(), 1);
    }
    builder.finish()
}

/// Looks each symbol up by its name. An error is the name of one that the file lacks.
struct Resolution<'a>(&'a dyn Scope);

impl Resolution<'_> {
    fn symbol(&self, symbol: Symbol) -> Result<Symbol, Name> {
        match self.0.lookup(symbol_key(symbol.stem())) {
            Some(Binding::Symbol(resolved, _)) => Ok(resolved),
            _ => Err(symbol.stem()),
        }
    }
}

impl Substitution for Resolution<'_> {
    type Error = Name;

    fn attr(&mut self, attr: Attr) -> Result<Attr, Name> {
        match attr.kind() {
            AttrKind::Symbol(symbol) => Ok(self.symbol(symbol)?.into()),
            _ => Parts(self).attr(attr),
        }
    }

    fn constant(&mut self, constant: &Constant) -> Result<Constant, Name> {
        match constant.kind {
            ConstantKind::Symbol(symbol) => {
                Ok(Constant { ty: constant.ty, kind: ConstantKind::Symbol(self.symbol(symbol)?) })
            }
            _ => Parts(self).constant(constant),
        }
    }
}
