//! Moves what passes have added for a nested module into it.
//!
//! In MLIR a name means a symbol of the nearest module. So each module gets its own copy of the
//! items that it mentions, and a declaration of each function that passes call without one.

use std::convert::Infallible;

use clave_ir::{
    Attr, Block, BlockPosition, Body, Builder, Constant, Editor, MadeItem, Name, Op, Opcode,
    Operator, Position, Spelling, Substitution, Symbol, Type, Value,
};
use clave_mlir::attributes::{property, symbol_name_key, with_property};
use clave_mlir::nested_symbol;
use clave_passes::Environment;
use rustc_hash::{FxHashMap, FxHashSet};

/// Ends an edit of a nested module that stays MLIR. Other edits are left as they are.
pub fn adopt_made_items(editor: &mut Editor, environment: &dyn Environment) {
    let root = editor.root();
    if editor.opcode(root) != Opcode::Module || editor.revision() == 0 || environment.writes_llvm()
    {
        return;
    }
    let made = editor.take_made_items();
    let modules = editor.nested_ops(root).filter(|&op| op != root);
    let mut modules: Vec<Op> = modules.filter(|&op| editor.opcode(op) == Opcode::Module).collect();
    modules.push(root);
    let mut adopted = FxHashSet::default();
    for module in modules {
        adopted.extend(adopt(editor, module, &made).into_keys());
    }
    for MadeItem { symbol, body } in made {
        if !adopted.contains(&symbol) {
            editor.add_item(symbol, body);
        }
    }
}

/// Adds to `module` what its operations lack, and gives the names that those symbols have there.
fn adopt(editor: &mut Editor, module: Op, made: &[MadeItem]) -> FxHashMap<Symbol, Name> {
    let Some(block) = editor.child_blocks(module).next() else { return FxHashMap::default() };
    let name_of = |op| property(editor, op, symbol_name_key()).and_then(Attr::as_name);
    let taken = editor.ops(block).filter_map(name_of).collect();
    let mut scope = Scope { made, taken, names: FxHashMap::default(), missing: Vec::new() };
    let mut pending: Vec<Op> = editor.ops(block).collect();
    while !pending.is_empty() {
        pending.reverse();
        while let Some(op) = pending.pop() {
            if editor.opcode(op) != Opcode::Module {
                scope.visit(editor, op);
                let inner: Vec<Op> =
                    editor.child_blocks(op).flat_map(|it| editor.ops(it)).collect();
                pending.extend(inner.into_iter().rev());
            }
        }
        for (name, body) in std::mem::take(&mut scope.missing) {
            let op = copy(editor, &body, block);
            let name = Attr::string(name.bytes());
            editor.set_operator(op, with_property(*editor.operator(op), symbol_name_key(), name));
            pending.push(op);
        }
    }
    scope.names
}

/// The symbols of one module.
struct Scope<'a> {
    made: &'a [MadeItem],
    taken: FxHashSet<Name>,
    /// The name of each symbol that a pass has brought in.
    names: FxHashMap<Symbol, Name>,
    /// The items that have a name, and are not in the module yet.
    missing: Vec<(Name, Body)>,
}

impl Scope<'_> {
    /// Makes `op` refer to symbols of the module.
    fn visit(&mut self, editor: &mut Editor, op: Op) {
        if let Some(call) = editor.as_call(op)
            && let Some(callee) = call.symbol.filter(|callee| callee.tag() == 0)
            && self.made.iter().all(|item| item.symbol != callee)
        {
            self.admit(callee, || declaration(editor, op));
        }
        let Ok(operator) = self.operator(*editor.operator(op));
        if operator != *editor.operator(op) {
            editor.set_operator(op, operator);
        }
        for (index, operand) in editor.operands(op).to_vec().into_iter().enumerate() {
            let Some(old) = editor.as_constant(operand) else { continue };
            let Ok(new) = self.constant(old);
            if new != *old {
                let new = editor.constant(new);
                editor.set_operand(op, index, new);
            }
        }
    }

    /// Gives `symbol` a name. A public one may be in the module already, and a local one is new.
    fn admit(&mut self, symbol: Symbol, body: impl FnOnce() -> Body) {
        if self.names.contains_key(&symbol) {
            return;
        }
        let mut name = symbol.stem();
        while symbol.tag() != 0 && self.taken.contains(&name) {
            name = Name::new(format!("{name}_{}", self.taken.len()));
        }
        self.names.insert(symbol, name);
        if self.taken.insert(name) {
            self.missing.push((name, body()));
        }
    }

    fn symbol(&mut self, symbol: Symbol) -> Symbol {
        if let Some(item) = self.made.iter().find(|item| item.symbol == symbol) {
            self.admit(symbol, || item.body.clone());
        }
        self.names.get(&symbol).map_or(symbol, |&name| nested_symbol(name))
    }
}

impl Substitution for Scope<'_> {
    type Error = Infallible;

    fn attr(&mut self, attr: Attr) -> Result<Attr, Infallible> {
        crate::modules::rename_in_attr(self, attr, Self::symbol)
    }

    fn constant(&mut self, constant: &Constant) -> Result<Constant, Infallible> {
        crate::modules::rename_in_constant(self, constant, Self::symbol)
    }
}

/// A declaration of what `call` calls, in the dialect that the call is written in.
fn declaration(body: &Body, call: Op) -> Body {
    let signature = body.operator(call).subject;
    let function = body.ancestors(call).find(|&op| body.opcode(op) == Opcode::Function);
    let is_llvm = |op| body.operator(op).spelling == Spelling::Llvm;
    if !is_llvm(call) && !function.is_some_and(is_llvm) && !signature.is_variadic() {
        return clave_mlir::declaration(signature);
    }
    let root = Operator { spelling: Spelling::Llvm, subject: signature, ..Opcode::Function.into() };
    let mut builder = Builder::new(root);
    builder.add_regions(builder.root(), 1);
    builder.finish()
}

/// Copies `item` to the end of `block`. It has no source map, so it cannot be imported as a frame.
fn copy(editor: &mut Editor, item: &Body, block: Block) -> Op {
    let mut values = FxHashMap::<Value, Value>::default();
    let mut blocks = FxHashMap::default();
    let mut copies = Vec::new();
    let mut pending = std::collections::VecDeque::from([(item.root(), block)]);
    while let Some((old, block)) = pending.pop_front() {
        let types: Vec<Type> = item.results(old).iter().map(|it| item.type_of(it)).collect();
        let new = editor.create(Position::End(block), *item.operator(old), &[], &types);
        editor.drop_location(new);
        values.extend(item.results(old).iter().zip(editor.results(new)));
        let regions = editor.add_regions(new, item.regions(old).len());
        for (old_region, region) in item.regions(old).iter().zip(regions) {
            for old_block in item.blocks(old_region) {
                let block = editor.create_block(BlockPosition::End(region));
                blocks.insert(old_block, block);
                for &argument in item.arguments(old_block) {
                    values
                        .insert(argument, editor.add_bare_argument(block, item.type_of(argument)));
                }
                pending.extend(item.ops(old_block).map(|op| (op, block)));
            }
        }
        copies.push((old, new));
    }
    let translate = |editor: &mut Editor, old: &[Value]| -> Vec<Value> {
        let value = |old: &Value| match item.as_constant(*old) {
            Some(constant) => editor.constant(constant.clone()),
            None => values[old],
        };
        old.iter().map(value).collect()
    };
    for &(old, new) in &copies {
        let operands = translate(editor, item.operands(old));
        editor.set_operands(new, &operands);
        let edge =
            |edge| (blocks[&item.edge_target(edge)], translate(editor, item.edge_arguments(edge)));
        let edges: Vec<_> = item.edges(old).iter().map(edge).collect();
        let edges: Vec<_> = edges.iter().map(|(target, values)| (*target, &values[..])).collect();
        editor.set_successors(new, &edges);
    }
    copies[0].1
}
