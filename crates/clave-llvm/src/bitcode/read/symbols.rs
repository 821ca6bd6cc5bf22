//! The records of variables, functions, aliases and ifuncs.

use clave_ir::{
    Attr, AttrKind, Attributes, Constant, Flags, Linkage, Name, Opcode, Operator, Reference, Span,
    Type, TypeKind, key, name,
};

use super::constants::Constants;
use super::nodes::Numbering;
use super::types::address_space;
use super::{Module, function};
use crate::attributes::Entries;
use crate::bitcode::codes::module;
use crate::bitcode::damaged;
use crate::bitcode::numbers::{
    CODE_MODELS, LINKAGES, SANITIZERS, STORAGE_CLASSES, THREAD_LOCAL, THREAD_MODELS,
    UNNAMED_ADDRESSES, VISIBILITIES, decode_alignment, meaning,
};
use crate::bitcode::operands::{Operands, element, unknown};
use crate::draft::Draft;
use crate::keys;
use crate::metadata::Operand;
use crate::parse::{Role, mismatch};
use crate::syntax::{Parse, words};
use crate::tables::{Contents, FileTables};

/// The sorts of symbol, in the order in which text has them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Sort {
    Variable,
    Alias,
    IndirectFunction,
    Declaration,
    Definition,
}

/// Where the fields of a sort's record are, after its name. Zero is the type's, so here it says
/// that the sort has no such field.
struct Positions {
    attributes: usize,
    align: usize,
    section: usize,
    visibility: usize,
    thread_local: usize,
    unnamed_address: usize,
    storage: usize,
    comdat: usize,
    dso_local: usize,
    partition: usize,
}

#[rustfmt::skip]
const VARIABLE: Positions = Positions {
    align: 4, section: 5, visibility: 6, thread_local: 7, unnamed_address: 8,
    storage: 10, comdat: 11, attributes: 12, dso_local: 13, partition: 14,
};
const EXTERNALLY_INITIALIZED: usize = 9;
const SANITIZER_BITS: usize = 16;
const CODE_MODEL: usize = 17;

#[rustfmt::skip]
const FUNCTION: Positions = Positions {
    attributes: 4, align: 5, section: 6, visibility: 7, unnamed_address: 9,
    storage: 11, comdat: 12, dso_local: 15, partition: 17, thread_local: 0,
};
const CONVENTION: usize = 1;
const COLLECTOR: usize = 8;
const PROLOGUE: usize = 10;
const PREFIX: usize = 13;
const PERSONALITY: usize = 14;
const FUNCTION_SPACE: usize = 16;
const PREFERRED_ALIGN: usize = 19;

#[rustfmt::skip]
const ALIAS: Positions = Positions {
    visibility: 4, storage: 5, thread_local: 6, unnamed_address: 7, dso_local: 8,
    partition: 9, attributes: 0, align: 0, section: 0, comdat: 0,
};

#[rustfmt::skip]
const INDIRECT_FUNCTION: Positions = Positions {
    visibility: 4, dso_local: 5, partition: 6,
    storage: 0, thread_local: 0, unnamed_address: 0, attributes: 0, align: 0, section: 0, comdat: 0,
};

/// A symbol, with the fields that the tables need. The others are looked into with its item.
pub(super) struct Global {
    /// Its number as a value.
    pub value: u64,
    pub sort: Sort,
    pub name: Name,
    pub subject: Type,
    pub linkage: Linkage,
    pub space: u32,
    pub is_constant: bool,
    /// The value that is its initializer or target.
    pub operand: Option<u64>,
    pub code: Option<function::Code>,
    /// A kind and a node for each attachment, unless it has code.
    pub attachments: Vec<u64>,
    fields: Box<[u64]>,
}

impl Global {
    pub fn new(code: u32, mut record: Operands<'_>, module: &Module) -> Parse<Self> {
        let name = Name::new(module.string(&mut record)?);
        let fields: Box<[u64]> = record.0.into();
        let subject = module.subject(record.next()?)?;
        let second = record.next()?;
        let third = record.next()?;
        let linkage = record.among(&LINKAGES, "linkage")?;
        let (sort, space, operand) = match code {
            module::VARIABLE if second & 2 != 0 => {
                (Sort::Variable, second >> 2, third.checked_sub(1))
            }
            module::ALIAS => (Sort::Alias, second, Some(third)),
            module::INDIRECT_FUNCTION => (Sort::IndirectFunction, second, Some(third)),
            module::FUNCTION if matches!(subject.kind(), TypeKind::Function { .. }) => {
                let sort = if third == 0 { Sort::Definition } else { Sort::Declaration };
                (sort, fields.get(FUNCTION_SPACE).copied().unwrap_or(0), None)
            }
            _ => return Err(unknown("kind of symbol", code.into())),
        };
        Ok(Self {
            value: module.globals.len() as u64,
            sort,
            name,
            subject,
            linkage,
            space: address_space(space)?,
            is_constant: sort == Sort::Variable && second & 1 == 1,
            operand,
            code: None,
            attachments: Vec::new(),
            fields,
        })
    }

    fn positions(&self) -> &'static Positions {
        match self.sort {
            Sort::Variable => &VARIABLE,
            Sort::Alias => &ALIAS,
            Sort::IndirectFunction => &INDIRECT_FUNCTION,
            Sort::Declaration | Sort::Definition => &FUNCTION,
        }
    }

    /// A field, which is zero if the record has none at this position.
    fn field(&self, position: usize) -> u64 {
        if position == 0 { 0 } else { self.fields.get(position).copied().unwrap_or(0) }
    }
}

/// Reads an item that has no code.
pub(super) fn read(
    draft: &mut Draft,
    global: &Global,
    module: &Module,
    tables: &FileTables,
) -> Parse<()> {
    let (operator, operand) = root(global, module)?;
    draft.builder.set_operator(draft.builder.root(), operator);
    // Text has the attachments of a declaration first, and those of a variable before its
    // attributes.
    let entries = operator.attributes.entries();
    let before = match global.sort {
        Sort::Declaration => 0,
        _ => entries.len() - usize::from(operator.attributes.has(key::FUNCTION_ATTRIBUTES)),
    };
    draft.entries.extend_from_slice(&entries[..before]);
    attach(draft, &global.attachments, module.nodes.shared, module, tables)?;
    draft.entries.extend_from_slice(&entries[before..]);
    draft.set_root(operator);
    let root = draft.builder.root();
    if global.sort == Sort::Declaration {
        draft.builder.add_regions(root, 1);
    } else {
        let operand = operand.map(|operand| draft.builder.constant(operand));
        draft.builder.set_operands(root, operand.as_slice());
    }
    Ok(())
}

/// Adds the attachments of a symbol, which are `pairs` of a kind and a node.
pub(super) fn attach(
    draft: &mut Draft,
    pairs: &[u64],
    numbering: Numbering,
    module: &Module,
    tables: &FileTables,
) -> Parse<()> {
    for pair in pairs.chunks(2) {
        let (key, number) = module.attachment(pair, numbering)?;
        let node = if key == name!("!dbg") {
            draft.locate(Reference::Node(number))
        } else {
            node(draft, number, tables)
        };
        draft.entries.push((key, node));
    }
    Ok(())
}

/// The node `number`, by content if it has no identity.
#[inline]
pub(super) fn node(draft: &mut Draft, number: u32, tables: &FileTables) -> Attr {
    let content = Contents::new(tables).of(&Operand::Node(number));
    content.unwrap_or_else(|| draft.opaque(Reference::Node(number)))
}

impl Module {
    /// The key and the node of an attachment.
    #[inline]
    pub(super) fn attachment(&self, pair: &[u64], numbering: Numbering) -> Parse<(Name, u32)> {
        let mut pair = Operands(pair);
        let kind = pair.next()?;
        let key = *self.kinds.get(&kind).ok_or_else(|| unknown("kind of attachment", kind))?;
        Ok((key, self.node_number(numbering, pair.next()?)?))
    }
}

/// A symbol's operator without its attachments, and its operand.
pub(super) fn root(global: &Global, module: &Module) -> Parse<(Operator, Option<Constant>)> {
    let mut root = Root { global, module, at: global.positions(), entries: Entries::new() };
    root.linkage()?;
    let operand = global.operand.map(|value| Constants::new(module).get(value)).transpose()?;
    let (opcode, expected) = match global.sort {
        Sort::Variable => {
            root.variable()?;
            (Opcode::Global, Role::Variable.check(global.subject, Span::default())?)
        }
        Sort::Alias | Sort::IndirectFunction => {
            root.qualifiers()?;
            root.partition()?;
            let is_alias = global.sort == Sort::Alias;
            (
                if is_alias { Opcode::Alias } else { Opcode::IndirectFunction },
                Type::pointer(global.space),
            )
        }
        Sort::Declaration | Sort::Definition => {
            root.function()?;
            (Opcode::Function, Type::VOID)
        }
    };
    if let Some(operand) = operand.as_ref().filter(|operand| operand.ty != expected) {
        return Err(mismatch("its value", Span::default(), operand.ty, expected));
    }
    let mut operator = Operator::new(opcode).with_subject(global.subject);
    operator.flags.set(Flags::CONSTANT, global.is_constant);
    operator.align = alignment(global.field(root.at.align))?;
    operator.attributes = Attributes::new(&root.entries);
    Ok((operator, operand))
}

#[inline]
pub(super) fn alignment(number: u64) -> Parse<Option<clave_ir::Align>> {
    decode_alignment(number).ok_or_else(|| unknown("alignment", number))
}

/// The calling convention `number`, as a body holds it.
#[inline]
pub(super) fn convention(number: u64) -> Parse<Option<Attr>> {
    if number > words::LAST_CONVENTION {
        return Err(unknown("calling convention", number));
    }
    Ok(words::convention(number))
}

/// Gathers a symbol's attributes, in the order in which text has them.
struct Root<'a> {
    global: &'a Global,
    module: &'a Module,
    at: &'static Positions,
    entries: Entries,
}

impl Root<'_> {
    fn add(&mut self, key: Name, value: Option<Attr>) {
        self.entries.extend(value.map(|value| (key, value)));
    }

    /// Adds the word that the field at `position` stands for, unless it is zero.
    fn word(&mut self, key: Name, position: usize, table: &[(u64, &'static str)]) -> Parse<()> {
        let number = self.global.field(position);
        if number != 0 {
            let word = meaning(table, number).ok_or_else(|| unknown("keyword", number))?;
            self.entries.push((key, Attr::text(word)));
        }
        Ok(())
    }

    /// The element of `list` that the field at `position` names by one more than its index.
    fn listed<T: Copy>(&self, position: usize, list: &[T], what: &str) -> Parse<Option<T>> {
        match self.global.field(position).checked_sub(1) {
            Some(index) => Ok(Some(*element(list, index, what)?)),
            None => Ok(None),
        }
    }

    fn linkage(&mut self) -> Parse<()> {
        let Global { linkage, operand, sort, .. } = *self.global;
        if linkage != Linkage::External {
            self.entries.push((key::LINKAGE, Attr::text(linkage.word())));
        }
        let is_declaration = matches!(linkage, Linkage::External | Linkage::ExternWeak);
        if sort == Sort::Variable && operand.is_none() && !is_declaration {
            return Err(damaged("a variable that is not external has no initializer"));
        }
        // Text leaves it out where it goes without saying.
        let is_hidden = self.global.field(self.at.visibility) != 0;
        let is_implied = linkage.is_local() || is_hidden && linkage != Linkage::ExternWeak;
        if self.global.field(self.at.dso_local) != 0 && !is_implied {
            self.entries.push((key::DSO_LOCAL, Attr::UNIT));
        }
        self.word(key::VISIBILITY, self.at.visibility, &VISIBILITIES)?;
        self.word(keys::dll_storage(), self.at.storage, &STORAGE_CLASSES)
    }

    fn qualifiers(&mut self) -> Parse<()> {
        if self.global.field(self.at.thread_local) == THREAD_LOCAL {
            self.entries.push((key::THREAD_LOCAL, Attr::UNIT));
        } else {
            self.word(key::THREAD_LOCAL, self.at.thread_local, &THREAD_MODELS)?;
        }
        self.word(key::UNNAMED_ADDRESS, self.at.unnamed_address, &UNNAMED_ADDRESSES)?;
        if self.global.space != 0 {
            self.entries.push((key::ADDRESS_SPACE, Attr::int(self.global.space.into())));
        }
        Ok(())
    }

    fn section(&mut self) -> Parse<()> {
        self.add(key::SECTION, self.listed(self.at.section, &self.module.sections, "section")?);
        self.partition()
    }

    fn partition(&mut self) -> Parse<()> {
        let fields = self.global.fields.get(self.at.partition..).unwrap_or_default();
        if fields.get(1).is_some_and(|&length| length > 0) {
            let partition = self.module.string(&mut Operands(fields))?;
            self.entries.push((keys::partition(), Attr::string(partition)));
        }
        Ok(())
    }

    fn comdat(&mut self) -> Parse<()> {
        let comdat = self.listed(self.at.comdat, &self.module.comdats, "comdat")?;
        self.add(key::COMDAT, comdat.map(|name| Attr::new(AttrKind::String(name))));
        Ok(())
    }

    fn variable(&mut self) -> Parse<()> {
        self.qualifiers()?;
        if self.global.field(EXTERNALLY_INITIALIZED) != 0 {
            self.entries.push((key::EXTERNALLY_INITIALIZED, Attr::UNIT));
        }
        self.section()?;
        if let number @ 1.. = self.global.field(CODE_MODEL) {
            let model =
                meaning(&CODE_MODELS, number).ok_or_else(|| unknown("code model", number))?;
            self.entries.push((keys::code_model(), Attr::string(model)));
        }
        self.comdat()?;
        let bits = self.global.field(SANITIZER_BITS);
        let sanitizers: Vec<_> = SANITIZERS
            .iter()
            .filter(|row| bits & row.0 != 0)
            .map(|row| Attr::text(row.1))
            .collect();
        if !sanitizers.is_empty() {
            self.entries.push((keys::sanitizers(), Attr::list(&sanitizers)));
        }
        let attributes = self.module.attribute_list(self.global.field(self.at.attributes))?;
        self.add(key::FUNCTION_ATTRIBUTES, attributes.function);
        Ok(())
    }

    fn function(&mut self) -> Parse<()> {
        let global = self.global;
        self.add(key::CONVENTION, convention(global.field(CONVENTION))?);
        let attributes = self.module.attribute_list(global.field(self.at.attributes))?;
        for (key, value) in attributes.of_values(global.subject.parameters().len())? {
            self.add(key, value);
        }
        self.qualifiers()?;
        self.add(key::FUNCTION_ATTRIBUTES, attributes.function);
        self.section()?;
        self.comdat()?;
        let preferred = alignment(global.field(PREFERRED_ALIGN))?;
        self.add(keys::preferred_align(), preferred.map(|align| Attr::int(align.bytes() as i64)));
        let collector = self.listed(COLLECTOR, &self.module.collectors, "garbage collector")?;
        self.add(key::GARBAGE_COLLECTOR, collector);
        for (key, position) in [
            (keys::prefix(), PREFIX),
            (keys::prologue(), PROLOGUE),
            (key::PERSONALITY, PERSONALITY),
        ] {
            if let Some(value) = global.field(position).checked_sub(1) {
                self.entries.push((key, Attr::from(&Constants::new(self.module).get(value)?)));
            }
        }
        Ok(())
    }
}
