//! Dissolves a nested module, for which LLVM IR has no form, into items of the outermost one.
//!
//! A public symbol keeps its name. A private one becomes local, so that it is renamed if it
//! clashes.

use std::convert::Infallible;

use clave_ir::lower::Emitter;
use clave_ir::{
    Attr, AttrKind, BlockPosition, Body, Builder, Constant, ConstantKind, Declaration, Editor,
    Fingerprint, Linkage, Mapping, Name, Op, Opcode, Parts, Stage, Substitution, Symbol, key, name,
};
use clave_mlir::attributes::{property, symbol_name_key, without_property};
use clave_passes::Environment;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::query::Outcome;
use crate::translate::become_nothing;

pub(crate) fn dissolve(editor: &mut Editor, environment: &dyn Environment) {
    let root = editor.root();
    if editor.opcode(root) != Opcode::Module {
        return;
    }
    let module = editor.snapshot().0;
    let mut items = Vec::new();
    let mut outcome = collect(&module, module.fingerprint() as u64, &mut items);
    let mut defined = FxHashSet::default();
    for &(symbol, _) in items.iter().filter(|item| Declaration::of(&item.1).defined) {
        let is_outside = environment.declaration(symbol).is_some_and(|known| known.defined);
        if is_outside || !defined.insert(symbol) {
            outcome = Err(format!("another module defines its `@{}` too", symbol.stem()));
        }
    }
    let mut emitter = Emitter::new(editor, root, environment);
    if let Err(reason) = outcome {
        return emitter.refuse(&reason);
    }
    become_nothing(&mut emitter);
    // A declaration must not stand in the way of a definition.
    items.sort_by_key(|item| !Declaration::of(&item.1).defined);
    for (symbol, body) in items {
        editor.add_item(symbol, body);
    }
}

/// Adds the operations of `module` and of the modules in it. `tag` tells its private symbols from
/// all others.
fn collect(module: &Body, tag: u64, items: &mut Vec<(Symbol, Body)>) -> Outcome {
    let ops: Vec<Op> = module.child_blocks(module.root()).flat_map(|it| module.ops(it)).collect();
    let name_of = |op| property(module, op, symbol_name_key()).and_then(Attr::as_name);
    let mut renaming = Renaming::default();
    let mut members = Vec::new();
    for (op, position) in ops.into_iter().zip(1..) {
        let body = extract(module, op);
        if module.opcode(op) == Opcode::Module {
            collect(&body, tag.wrapping_mul(31).wrapping_add(position), items)?;
            continue;
        }
        let opcode = module.opcode(op);
        let name = name_of(op).ok_or_else(|| format!("its `{}` is no symbol", opcode.name()))?;
        if module.operator(op).attributes.has(name!("func.varargs")) {
            return Err(format!("its `@{name}` has `func.varargs`"));
        }
        let symbol = Symbol::tagged(name, if is_local(&body) { tag | 2 } else { 0 });
        renaming.0.insert(name, symbol);
        members.push((symbol, body));
    }
    for (symbol, body) in members {
        let Ok(body) = body.substituted(&mut renaming);
        items.push((symbol, as_item(body, symbol)));
    }
    Ok(())
}

/// `op` as a body of its own.
fn extract(module: &Body, op: Op) -> Body {
    let mut builder = Builder::new(*module.operator(op));
    let root = builder.root();
    let regions = builder.add_regions(root, module.regions(op).len());
    let constants = module.operands(op).iter().filter_map(|&operand| module.as_constant(operand));
    let operands: Vec<_> = constants.map(|constant| builder.constant(constant.clone())).collect();
    builder.set_operands(root, &operands);
    let mut editor = Editor::new(builder.finish());
    let source = (Symbol::external(name!("")), Stage::Source, module);
    for (new, old) in regions.iter().zip(module.regions(op)) {
        let blocks: Vec<_> = module.blocks(old).collect();
        editor.import_blocks(
            source,
            root,
            &blocks,
            BlockPosition::End(new),
            &mut Mapping::default(),
        );
    }
    editor.finish().0
}

fn is_local(member: &Body) -> bool {
    let header = Declaration::of(member);
    let get = |name| property(member, member.root(), name);
    let is_declared_buffer = header.operator.opcode.info().mlir == "memref.global"
        && get(name!("initial_value")).is_none();
    let is_private = get(name!("sym_visibility")) == Some(Attr::string("private"));
    header.linkage().is_local() || is_private && header.defined && !is_declared_buffer
}

/// `member` as the reader gives an item: without its name, and with the linkage of its symbol.
fn as_item(member: Body, symbol: Symbol) -> Body {
    let mut editor = Editor::new(member);
    let root = editor.root();
    let mut operator = without_property(*editor.operator(root), symbol_name_key());
    if symbol.tag() != 0 && !operator.attributes.has(key::LINKAGE) {
        operator = operator.with_attribute(key::LINKAGE, Attr::text(Linkage::Internal.word()));
    }
    editor.set_operator(root, operator);
    editor.finish().0
}

/// What the names of a module's symbols stand for from now on.
#[derive(Default)]
struct Renaming(FxHashMap<Name, Symbol>);

impl Renaming {
    fn symbol(&mut self, old: Symbol) -> Symbol {
        // An earlier pass may have made an item for the module, which is outside it already.
        let unknown = if clave_mlir::is_nested(old) { Symbol::external(old.stem()) } else { old };
        self.0.get(&old.stem()).copied().unwrap_or(unknown)
    }
}

impl Substitution for Renaming {
    type Error = Infallible;

    fn attr(&mut self, attr: Attr) -> Result<Attr, Infallible> {
        rename_in_attr(self, attr, Self::symbol)
    }

    fn constant(&mut self, constant: &Constant) -> Result<Constant, Infallible> {
        rename_in_constant(self, constant, Self::symbol)
    }
}

/// [`Substitution::attr`] for one that only replaces symbols.
pub(crate) fn rename_in_attr<S: Substitution>(
    substitution: &mut S,
    attr: Attr,
    rename: fn(&mut S, Symbol) -> Symbol,
) -> Result<Attr, S::Error> {
    match attr.kind() {
        AttrKind::Symbol(symbol) => Ok(rename(substitution, symbol).into()),
        _ => Parts(substitution).attr(attr),
    }
}

/// The same for [`Substitution::constant`].
pub(crate) fn rename_in_constant<S: Substitution>(
    substitution: &mut S,
    constant: &Constant,
    rename: fn(&mut S, Symbol) -> Symbol,
) -> Result<Constant, S::Error> {
    match constant.kind {
        ConstantKind::Symbol(symbol) => {
            let kind = ConstantKind::Symbol(rename(substitution, symbol));
            Ok(Constant { ty: constant.ty, kind })
        }
        _ => Parts(substitution).constant(constant),
    }
}
