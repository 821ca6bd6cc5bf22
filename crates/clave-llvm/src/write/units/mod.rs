//! Writes a module as several files that compile on their own and link into the same program.
//!
//! A unit holds some definitions, and declares what those mention. It numbers its metadata, groups
//! and types in the order in which it mentions them, and calls local symbols by their identity. So
//! its text says nothing about the rest of the module, and stays the same when that is edited or
//! renumbered.

mod debug;
mod groups;
mod inline_assembly;

use clave_ir::format::{Assembly, Hole, OutputItem};
use clave_ir::{Attr, Diagnostic, Flags, Linkage, Name, Symbol, TypeKind, key};
use rustc_hash::{FxHashMap, FxHashSet};

use self::inline_assembly::InlineAssembly;
pub(super) use self::inline_assembly::check_names;
use super::Writer;
use super::holes::Spellings;
use crate::print::Text;

/// A module that is about to be cut into units.
pub struct Units<'a> {
    assembly: &'a Assembly<'a>,
    positions: FxHashMap<Symbol, usize>,
    /// The local symbols that stay local and keep their names, and so share a unit with their
    /// users.
    pinned: FxHashSet<Symbol>,
    inline_assembly: InlineAssembly<'a>,
    /// The functions whose numbered labels have become names.
    pub(super) renumbered: FxHashSet<Symbol>,
    /// The debug descriptions of variables that some global still has.
    described: FxHashSet<Hole>,
}

impl<'a> Units<'a> {
    /// Prepares to cut `assembly`. It fails if linking has changed what a name in assembly means.
    pub fn new(assembly: &'a Assembly<'a>) -> Result<Self, Diagnostic> {
        check_names(assembly)?;
        let inline_assembly = InlineAssembly::of(assembly.items);
        let used = groups::used(assembly);
        let variables = assembly.items.iter().filter(|item| !item.declaration.is_function());
        Ok(Self {
            assembly,
            positions: assembly.items.iter().map(|item| item.entry.symbol).zip(0..).collect(),
            pinned: groups::pinned(assembly, used, &inline_assembly),
            inline_assembly,
            renumbered: super::holes::renumbered(assembly),
            described: variables.flat_map(debug::nodes_of).collect(),
        })
    }

    /// The names that local symbols have been given so that other units can refer to them.
    pub fn promoted(&self) -> Vec<Name> {
        self.assembly
            .items
            .iter()
            .filter(|item| self.is_promoted(item))
            .map(|item| self.name(item.entry.symbol))
            .collect()
    }

    /// The unit with the items at these indices, which are whole [groups](Self::groups), in order.
    /// The first unit holds the first group, and also gets what belongs to the module as a whole.
    pub fn write(&self, members: &[usize], is_first: bool) -> Result<Vec<u8>, Diagnostic> {
        let items: Vec<_> = members.iter().map(|&index| self.assembly.items[index]).collect();
        let assembly = Assembly { items: &items, ..*self.assembly };
        let mut writer = Writer::new(&assembly, |_| Spellings::of_unit(&assembly, self));
        writer.comdats();
        writer.items()?;
        let mut debug = debug::Closure::new(self, &mut writer, is_first);
        let named = crate::module::named_metadata(&writer.files, |name| {
            name != b"!llvm.dbg.cu"
                && (is_first || matches!(name, b"!llvm.module.flags" | b"!llvm.ident"))
        })?;
        writer.named_metadata(&named);
        writer.fresh_nodes();
        // Metadata mentions symbols, and declarations have metadata.
        loop {
            writer.new_nodes(|file, number, node| debug.adapt(file, number, node))?;
            if writer.spellings.mentioned.is_empty() {
                break;
            }
            for symbol in std::mem::take(&mut writer.spellings.mentioned) {
                self.declare(&mut writer, &self.assembly.items[self.positions[&symbol]]);
            }
        }
        debug.list_compile_units(&mut writer);
        writer.declarations();
        writer.groups();
        // A type must be defined before it is used, and only now is it known which are.
        let rest = std::mem::take(&mut writer.output);
        writer.target();
        if is_first {
            writer.module_assembly();
        }
        writer.types();
        Ok([writer.output, rest].concat())
    }

    pub(super) fn has(&self, symbol: Symbol) -> bool {
        self.positions.contains_key(&symbol)
    }

    pub(super) fn is_promoted(&self, item: &OutputItem<'_>) -> bool {
        item.declaration.linkage().is_local() && !self.pinned.contains(&item.entry.symbol)
    }

    /// What every unit calls `symbol`.
    pub(super) fn name(&self, symbol: Symbol) -> Name {
        let item = self.positions.get(&symbol).map(|&index| &self.assembly.items[index]);
        match item.filter(|item| !self.is_promoted(item) && !item.entry.name.bytes().is_empty()) {
            Some(item) => self.assembly.renamed.get(&symbol).copied().unwrap_or(item.entry.name),
            None if symbol.tag() == 0 => symbol.stem(),
            None => Name::new(
                [symbol.stem().bytes(), format!(".clave.{:016x}", symbol.tag()).as_bytes()]
                    .concat(),
            ),
        }
    }

    /// Declares an item that this unit mentions and does not define.
    fn declare(&self, writer: &mut Writer<'_>, item: &OutputItem<'_>) {
        if !item.declaration.defined {
            return writer.spellings.fill_item(&mut writer.output, item.printed);
        }
        let operator = item.declaration.operator;
        let mut text = Text::default();
        let attributes = operator.attributes;
        let ty = operator.subject;
        let name = Hole::Symbol(item.entry.symbol);
        let space = attributes.get(key::ADDRESS_SPACE).and_then(Attr::as_int).unwrap_or(0) as u32;
        let is_function = matches!(ty.kind(), TypeKind::Function { .. });
        if !is_function {
            text.hole(name);
        }
        text.push(if is_function { "declare" } else { " = external" });
        match item.declaration.linkage().is_local() {
            true => text.push(" hidden"),
            false => text.keywords(attributes, &[key::DSO_LOCAL, key::VISIBILITY]),
        }
        if is_function {
            text.keywords(attributes, &[key::CONVENTION]);
            text.attributes(attributes.of_result(0));
            text.byte(b' ');
            text.result_type(ty);
            text.byte(b' ');
            text.hole(name);
            text.byte(b'(');
            text.list(ty.parameters().iter().enumerate(), |text, (index, &parameter)| {
                text.ty(parameter);
                text.attributes(attributes.of_argument(index));
            });
            text.close_parameters(ty.is_variadic(), ty.parameters().len());
            text.byte(b' ');
            text.address_space(space);
            text.group(attributes.of_function());
        } else {
            text.keywords(attributes, &[key::THREAD_LOCAL]);
            text.byte(b' ');
            text.address_space(space);
            text.push(if operator.flags.contains(Flags::CONSTANT) {
                " constant "
            } else {
                " global "
            });
            text.ty(ty);
            text.push(
                &operator
                    .align
                    .map(|align| format!(", align {}", align.bytes()))
                    .unwrap_or_default(),
            );
        }
        text.byte(b'\n');
        writer.emit(&text);
    }
}

/// Whether an item gives code or data to some unit.
fn is_compiled(item: &OutputItem<'_>) -> bool {
    item.declaration.defined && item.declaration.linkage() != Linkage::AvailableExternally
}

/// Turns the local definition that starts at `start` of `output` into a hidden one.
pub(super) fn promote(output: &mut Vec<u8>, start: usize) {
    let tokens = crate::syntax::Scanner::new(output, start).tokens();
    let mut words = tokens.skip_while(|token| !matches!(token.1, b"internal" | b"private"));
    let Some((linkage, _)) = words.next() else { return };
    let end = words
        .take_while(|token| matches!(token.1, b"dso_local" | b"default"))
        .last()
        .map_or(linkage.end, |token| token.0.end);
    output.splice(linkage.start as usize..end as usize, *b"hidden");
}
