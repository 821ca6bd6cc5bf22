//! What the items of a module share, and how it fills the tables that text has too.

use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use clave_ir::format::{Interface, Key};
use clave_ir::{
    Attr, Attributes, Constant, ConstantKind, DataLayout, Diagnostic, Name, Span, Symbol, Type, key,
};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::constants::Constants;
use super::nodes::Nodes;
use super::outline::{self, Outline};
use super::pool::Pool;
use super::symbols::{Global, Sort};
use super::{function, types};
use crate::Version;
use crate::attributes::{self, FUNCTION, PARAMETER, RESULT};
use crate::bitcode::attributes::{FUNCTION_PLACE, decode};
use crate::bitcode::codes::{attribute, block, metadata, module};
use crate::bitcode::numbers::SELECTIONS;
use crate::bitcode::operands::{Operands, characters, element, unknown};
use crate::bitcode::stream::{Block, BlockInfo};
use crate::bitcode::{container, damaged};
use crate::metadata::Metadata;
use crate::parse::{Role, space};
use crate::syntax::spelling::metadata_name;
use crate::syntax::{Parse, unsupported};
use crate::tables::{FileTables, Header, ModuleAssembly, placeholder};

/// The most parameters that a list of attributes may speak of.
const MOST_PARAMETERS: u64 = 1 << 16;

#[derive(Default)]
pub(crate) struct Module {
    pub(super) stream: Bytes,
    /// Where the names of the symbols are in the stream.
    pub(super) strings: Range<usize>,
    pub(super) version: Version,
    pub(super) layout: DataLayout,
    pub(super) info: BlockInfo,
    types: Vec<Type>,
    attribute_lists: Vec<AttributeList>,
    pub(super) sections: Vec<Attr>,
    pub(super) collectors: Vec<Attr>,
    pub(super) comdats: Vec<Name>,
    pub(super) bundle_tags: Vec<Name>,
    pub(super) sync_scopes: Vec<Name>,
    /// The key of each kind of attachment.
    pub(super) kinds: FxHashMap<u64, Name>,
    /// The first values, and the address of each. The constants are the next.
    pub(super) globals: Vec<Global>,
    pub(super) addresses: Vec<Constant>,
    pub(super) constants: Pool,
    pub(super) nodes: Nodes,
    /// The label of each block whose address is taken, by its function's value and its position.
    pub(super) labels: std::collections::BTreeMap<(u64, u64), Name>,
    by_symbol: FxHashMap<Symbol, u32>,
}

/// The attributes of a function or call, as its operator holds them.
#[derive(Clone, Copy, Default)]
pub(super) struct AttributeList {
    pub result: Option<Attr>,
    pub arguments: Option<Attr>,
    pub function: Option<Attr>,
}

pub(super) fn load(interface: &Interface, salt: u64) -> Parse<(FileTables, Vec<Diagnostic>)> {
    let outline = Outline::of(&interface.text)?;
    let mut tables = FileTables::default();
    tables.version = outline.version;
    let mut module = Module {
        stream: interface.text.slice(outline.offset..outline.offset + outline.stream.len()),
        version: outline.version,
        ..Module::default()
    };
    if let Some(extent) = outline.blocks.strings {
        module.strings = container::blob(outline.stream, extent)?;
    }
    module.read_blocks(&outline, &mut tables)?;
    module.read_records(&outline, &mut tables)?;
    module.layout = tables.settle_layout(interface.target).map_err(|message| damaged(&message))?;
    module.find_code(&outline, interface.threads)?;
    let Outline { info, functions, .. } = outline;
    module.info = info;
    if !functions.is_empty() && outline::shares_code(&interface.pieces) {
        module.labels = function::labels(&module, &functions)?;
    }
    module.identify(&mut tables, salt)?;
    let module = Arc::new(module);
    tables.metadata = Metadata::of_records(Box::new(Arc::clone(&module)), module.named_metadata()?);
    let diagnostics = tables.finish(module.mentioned_symbols());
    tables.bitcode = Some(module);
    Ok((tables, diagnostics))
}

impl Module {
    #[inline]
    pub(super) fn ty(&self, number: u64) -> Parse<Type> {
        element(&self.types, number, "type").copied()
    }

    /// A type that a value can have.
    #[inline]
    pub(super) fn value_type(&self, number: u64) -> Parse<Type> {
        Role::Value.check(self.ty(number)?, Span::default())
    }

    /// What a `getelementptr` or an alias is about.
    #[inline]
    pub(super) fn subject(&self, number: u64) -> Parse<Type> {
        match self.ty(number)? {
            Type::VOID => Err(damaged("only a function's result can be `void`")),
            ty => Ok(ty),
        }
    }

    /// The attributes that a record names by one more than their index.
    #[inline]
    pub(super) fn attribute_list(&self, number: u64) -> Parse<AttributeList> {
        match number.checked_sub(1) {
            Some(index) => element(&self.attribute_lists, index, "list of attributes").copied(),
            None => Ok(AttributeList::default()),
        }
    }

    /// The string whose offset and length come next.
    pub(super) fn string(&self, operands: &mut Operands<'_>) -> Parse<&[u8]> {
        let offset = operands.or_zero() as usize;
        let length = operands.or_zero() as usize;
        let string =
            self.stream[self.strings.clone()].get(offset..).and_then(|rest| rest.get(..length));
        match string {
            Some(string) if !string.contains(&0) => Ok(string),
            _ => Err(damaged("a name is not in its table of strings")),
        }
    }

    /// The number of the first value that belongs to a function.
    #[inline]
    pub(super) fn value_count(&self) -> usize {
        self.globals.len() + self.constants.entries.len()
    }

    pub(super) fn global_of(&self, symbol: Symbol) -> Option<&Global> {
        Some(&self.globals[*self.by_symbol.get(&symbol)? as usize])
    }

    /// Reads the blocks, each kind after those that it refers to.
    fn read_blocks(&mut self, outline: &Outline<'_>, tables: &mut FileTables) -> Parse<()> {
        let blocks = |id: u32| {
            let extents = outline.shared.iter().filter(move |extent| extent.id == id);
            extents.map(|&extent| outline.info.open(outline.stream, extent))
        };
        if let Some(block) = blocks(block::TYPES).next() {
            self.types = types::read(block, tables)?;
        }
        let mut groups = FxHashMap::default();
        each_record(blocks(block::ATTRIBUTE_GROUPS), attribute::GROUP, |mut operands| {
            let number = operands.next()?;
            let index = operands.next()?;
            let place = match index {
                FUNCTION_PLACE => FUNCTION,
                0 => RESULT,
                1..=MOST_PARAMETERS => PARAMETER,
                _ => return Err(unknown("parameter", index)),
            };
            groups.insert(number, (index, decode(operands, place, &self.types, self.version)?));
            Ok(())
        })?;
        each_record(blocks(block::ATTRIBUTE_LISTS), attribute::LIST, |operands| {
            self.attribute_lists.push(AttributeList::new(operands.0, &groups)?);
            Ok(())
        })?;
        each_record(blocks(block::METADATA_KINDS), metadata::KIND, |mut operands| {
            let number = operands.next()?;
            if !operands.is_empty() {
                self.kinds.insert(number, Name::new(metadata_name(&characters(operands.0))));
            }
            Ok(())
        })?;
        for (id, names) in [
            (block::BUNDLE_TAGS, &mut self.bundle_tags),
            (block::SYNC_SCOPES, &mut self.sync_scopes),
        ] {
            each_record(blocks(id), crate::bitcode::codes::list::ENTRY, |operands| {
                names.push(Name::new(characters(operands.0)));
                Ok(())
            })?;
        }
        let mut constants = Pool::default();
        for block in blocks(block::CONSTANTS) {
            constants.read(block, self, &mut Vec::new())?;
        }
        self.constants = constants;
        Ok(())
    }

    /// Reads the records that stand between the blocks.
    fn read_records(&mut self, outline: &Outline<'_>, tables: &mut FileTables) -> Parse<()> {
        let mut block = Block::new(outline.stream, outline.blocks.module, &[]);
        let constants = outline.shared.iter().find(|extent| extent.id == block::CONSTANTS);
        let mut operands = Vec::new();
        let mut assembly = Vec::new();
        let mut properties = Vec::new();
        let mut has_version = false;
        while let Some(code) = block.record(&mut operands)? {
            let mut record = Operands(&operands);
            match code {
                module::VERSION => has_version = operands == [2],
                module::TRIPLE => tables.target.triple = Some(Name::new(characters(&operands))),
                module::LAYOUT => tables.target.layout = Some(Name::new(characters(&operands))),
                module::SOURCE => tables.target.source = Some(Name::new(characters(&operands))),
                module::SECTION => self.sections.push(Attr::string(characters(&operands))),
                module::COLLECTOR => self.collectors.push(Attr::string(characters(&operands))),
                module::ASSEMBLY => {
                    let properties = std::mem::take(&mut properties);
                    tables.set_assembly_properties(
                        &properties,
                        assembly.is_empty(),
                        Span::default(),
                    )?;
                    assembly.extend(characters(&operands));
                    if !assembly.is_empty() && !assembly.ends_with(b"\n") {
                        assembly.push(b'\n');
                    }
                }
                module::ASSEMBLY_PROPERTY => {
                    let key = Name::new(record.terminated()?);
                    properties.push((key, Name::new(characters(record.rest()))));
                }
                module::NAMES_OFFSET | module::HASH | module::IDENTIFIERS => {}
                _ if !has_version => {
                    return Err(unsupported("bitcode from before LLVM 5", Span::default()));
                }
                module::COMDAT => {
                    let name = Name::new(self.string(&mut record)?);
                    self.comdats.push(name);
                    tables.comdats.push((name, record.among(&SELECTIONS, "selection")?));
                }
                _ if constants.is_some_and(|first| first.start as u64 * 8 < block.position()) => {
                    return Err(damaged("a symbol comes after the constants"));
                }
                _ => self.globals.push(Global::new(code, record, self)?),
            }
        }
        tables.assembly = ModuleAssembly::plain(assembly.into());
        Ok(())
    }

    /// Gives each definition its block, indexes all metadata, and finds the symbols' attachments.
    fn find_code(&mut self, outline: &Outline<'_>, threads: usize) -> Parse<()> {
        let own = outline.shared.iter().copied().filter(|extent| extent.id == block::METADATA);
        let mut extents: Vec<_> = own.collect();
        let shared = extents.len();
        let mut definitions =
            self.globals.iter_mut().filter(|global| global.sort == Sort::Definition);
        for (index, code) in outline.functions.iter().enumerate() {
            let global = definitions.next().ok_or_else(|| damaged("some code has no function"))?;
            let segment = code.metadata.map(|_| extents.len());
            global.code = Some(function::Code { index, width: code.extent.width, segment });
            extents.extend(code.metadata);
        }
        if definitions.next().is_some() {
            return Err(damaged("the code of a function is missing"));
        }
        self.nodes = Nodes::index(outline.stream, &outline.info, &extents, shared, threads)?;
        for (code, operands) in &self.nodes.others {
            if let (metadata::SYMBOL_ATTACHMENT, [value, pairs @ ..]) = (*code, &operands[..]) {
                let global = self.globals.get_mut(*value as usize);
                global.ok_or_else(|| unknown("symbol", *value))?.attachments.extend(pairs);
            }
        }
        Ok(())
    }

    /// Gives the symbols their identities, in the order in which text would have them.
    fn identify(&mut self, tables: &mut FileTables, salt: u64) -> Parse<()> {
        let mut order: Vec<usize> = (0..self.globals.len()).collect();
        order.sort_by_key(|&value| self.globals[value].sort.min(Sort::Declaration));
        let mut headers = Vec::with_capacity(order.len());
        let mut names = FxHashSet::with_capacity_and_hasher(order.len(), Default::default());
        let mut unnamed = 0;
        self.addresses = vec![Constant::zero(Type::PTR); order.len()];
        for (index, &value) in order.iter().enumerate() {
            let global = &self.globals[value];
            let mut key = Key { space: space::SYMBOL, name: global.name, number: 0 };
            if global.name.bytes().is_empty() {
                key.number = unnamed;
                unnamed += 1;
            } else if !names.insert(global.name) {
                return Err(damaged(&format!("`@{}` is defined twice", global.name)));
            }
            headers.push(Header {
                key,
                is_local: global.linkage.is_local(),
                is_constant: global.is_constant,
                address_space: global.space,
                parameters: global.subject.parameters().len(),
                piece: global.code.map_or(outline::NO_CODE, |code| outline::piece_of(code.index)),
                name_span: Span::default(),
            });
            let kind = ConstantKind::Symbol(placeholder(index));
            self.addresses[value] = Constant { ty: Type::pointer(global.space), kind };
        }
        let mut initializer =
            |index: usize| Constants::new(self).get(self.globals[order[index]].operand?).ok();
        let symbols = tables.add_symbols(&headers, salt, &mut initializer);
        self.by_symbol.reserve(order.len());
        for (value, symbol) in order.into_iter().zip(symbols) {
            self.addresses[value].kind = ConstantKind::Symbol(symbol);
            self.by_symbol.insert(symbol, value as u32);
        }
        Ok(())
    }
}

impl AttributeList {
    /// The list of the groups with these `numbers`. A group is its place and its attributes.
    fn new(numbers: &[u64], groups: &FxHashMap<u64, (u64, Attributes)>) -> Parse<Self> {
        let mut list = Self::default();
        let mut arguments = SmallVec::<[Attributes; 8]>::new();
        for number in numbers {
            let &(place, group) =
                groups.get(number).ok_or_else(|| unknown("group of attributes", *number))?;
            match place {
                _ if group.is_empty() => {}
                FUNCTION_PLACE => list.function = Some(group.into()),
                0 => list.result = attributes::list(&[group]),
                _ => {
                    let count = arguments.len().max(place as usize);
                    arguments.resize(count, Attributes::EMPTY);
                    arguments[place as usize - 1] = group;
                }
            }
        }
        list.arguments = attributes::list(&arguments);
        Ok(list)
    }

    /// The entries that text has before the name, and around the `count` parameters or arguments.
    #[inline]
    pub fn of_values(self, count: usize) -> Parse<[(Name, Option<Attr>); 2]> {
        if self.arguments.is_some_and(|list| list.items().len() > count) {
            return Err(damaged("an attribute stands after the last parameter"));
        }
        Ok([(key::RESULT_ATTRIBUTES, self.result), (key::ARGUMENT_ATTRIBUTES, self.arguments)])
    }
}

/// Visits the operands of each record of `blocks`, which may hold only records with this `code`.
fn each_record<'a>(
    blocks: impl Iterator<Item = Block<'a>>,
    code: u32,
    mut visit: impl FnMut(Operands<'_>) -> Parse<()>,
) -> Parse<()> {
    let mut operands = Vec::new();
    for mut block in blocks {
        while let Some(found) = block.record(&mut operands)? {
            if found != code {
                return Err(unknown("kind of record", found.into()));
            }
            visit(Operands(&operands))?;
        }
    }
    Ok(())
}
