//! The records of functions, variables and aliases, which are written from their declarations.

use clave_ir::{Align, Attr, Attributes, Constant, Diagnostic, Flags, Linkage, Name, Opcode, key};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::records::Place;
use super::{Joiner, bits_of, convention_of};
use crate::bitcode::codes::module as code;
use crate::bitcode::numbers::{
    CODE_MODELS, LINKAGES, SANITIZERS, STORAGE_CLASSES, THREAD_LOCAL, THREAD_MODELS,
    UNNAMED_ADDRESSES, VISIBILITIES, encode_alignment, number,
};
use crate::keys;
use crate::print::name_bytes;

/// The record of one function, variable or alias.
pub(super) struct Header {
    pub code: u32,
    pub operands: Vec<u64>,
    /// The operands that are yet to be increased by the number of a constant.
    pub constants: Vec<(usize, Place)>,
}

/// Names that records refer to by their positions.
pub(super) type NameList = IndexSet<Name, FxBuildHasher>;

/// The number for the keyword under `key`, or 0 if there is none.
fn keyword(table: &[(u64, &str)], attributes: Attributes, key: Name) -> u64 {
    let Some(word) = attributes.get(key).map(name_bytes) else { return 0 };
    table.iter().find(|row| row.1.as_bytes() == word).map_or(0, |row| row.0)
}

/// One more than the position in `list` of the string under `key`, or 0 if there is none.
fn listed(list: &mut NameList, attributes: Attributes, key: Name) -> u64 {
    let name = attributes.get(key).and_then(Attr::as_name);
    name.map_or(0, |name| list.insert_full(name).0 as u64 + 1)
}

/// The operands that all kinds of symbol have, each in another place.
struct Linking {
    space: u64,
    linkage: u64,
    visibility: u64,
    storage: u64,
    thread_model: u64,
    unnamed: u64,
    is_local: u64,
}

impl Linking {
    fn of(attributes: Attributes, linkage: Linkage) -> Self {
        let thread_model = match attributes.get(key::THREAD_LOCAL) {
            Some(Attr::UNIT) => THREAD_LOCAL,
            _ => keyword(&THREAD_MODELS, attributes, key::THREAD_LOCAL),
        };
        Self {
            space: attributes.get(key::ADDRESS_SPACE).and_then(Attr::as_int).unwrap_or(0) as u64,
            linkage: number(&LINKAGES, linkage).unwrap_or(0),
            visibility: keyword(&VISIBILITIES, attributes, key::VISIBILITY),
            storage: keyword(&STORAGE_CLASSES, attributes, keys::dll_storage()),
            thread_model,
            unnamed: keyword(&UNNAMED_ADDRESSES, attributes, key::UNNAMED_ADDRESS),
            is_local: attributes.has(key::DSO_LOCAL).into(),
        }
    }
}

impl Joiner<'_> {
    /// The record of the global at `index`.
    pub(super) fn header(&mut self, index: usize) -> Result<Header, Diagnostic> {
        let global = &self.globals[index];
        let declaration = global.declaration;
        let operand = global.parts().operand.clone();
        let operator = declaration.operator;
        let attributes = operator.attributes;
        let mut header =
            Header { code: 0, operands: Vec::with_capacity(24), constants: Vec::new() };
        header.operands.extend(self.string(global.name.bytes()));
        header.operands.push(self.types.number(operator.subject).into());

        let Linking { space, linkage, visibility, storage, thread_model, unnamed, is_local } =
            Linking::of(attributes, declaration.linkage());
        let align = encode_alignment(operator.align);
        let section = listed(&mut self.sections, attributes, key::SECTION);
        let comdat = self.comdat(attributes);
        let list = u64::from(self.attribute_list(attributes)?);
        let partition = self.string(attributes.get(keys::partition()).map_or(&[], name_bytes));
        match operator.opcode {
            Opcode::Function => {
                let data = |key| attributes.get(key).and_then(Attr::as_constant);
                let collector = listed(&mut self.collectors, attributes, key::GARBAGE_COLLECTOR);
                header.code = code::FUNCTION;
                header.operands.extend([convention_of(attributes), (!declaration.defined).into()]);
                header
                    .operands
                    .extend([linkage, list, align, section, visibility, collector, unnamed]);
                self.optional_constant(&mut header, data(keys::prologue()));
                header.operands.extend([storage, comdat]);
                self.optional_constant(&mut header, data(keys::prefix()));
                self.optional_constant(&mut header, data(key::PERSONALITY));
                header.operands.extend([is_local, space]);
                header.operands.extend(partition);
                let preferred = attributes.get(keys::preferred_align()).and_then(Attr::as_int);
                header
                    .operands
                    .extend(preferred.map(|bytes| encode_alignment(Align::new(bytes as u64))));
            }
            Opcode::Global => {
                let is_constant = u64::from(operator.flags.contains(Flags::CONSTANT));
                let is_set_outside = attributes.has(key::EXTERNALLY_INITIALIZED).into();
                let sanitizers = attributes.get(keys::sanitizers()).map_or(&[][..], Attr::items);
                header.code = code::VARIABLE;
                header.operands.push(space << 2 | 2 | is_constant);
                self.optional_constant(&mut header, operand.as_ref());
                header.operands.extend([
                    linkage,
                    align,
                    section,
                    visibility,
                    thread_model,
                    unnamed,
                ]);
                header.operands.extend([is_set_outside, storage, comdat, list, is_local]);
                header.operands.extend(partition);
                header.operands.push(bits_of(&SANITIZERS, sanitizers));
                header.operands.push(keyword(&CODE_MODELS, attributes, keys::code_model()));
            }
            opcode => {
                header.operands.push(space);
                self.push_constant(&mut header, operand.as_ref(), 0);
                header.operands.extend([linkage, visibility]);
                header.code = code::INDIRECT_FUNCTION;
                if opcode == Opcode::Alias {
                    header.code = code::ALIAS;
                    header.operands.extend([storage, thread_model, unnamed]);
                }
                header.operands.push(is_local);
                header.operands.extend(partition);
            }
        }
        Ok(header)
    }

    /// Adds one more than the number of `constant`, or 0.
    fn optional_constant(&mut self, header: &mut Header, constant: Option<&Constant>) {
        self.push_constant(header, constant, constant.is_some().into());
    }

    fn push_constant(&mut self, header: &mut Header, constant: Option<&Constant>, offset: u64) {
        if let Some(constant) = constant {
            header.constants.push((header.operands.len(), self.constant(constant)));
        }
        header.operands.push(offset);
    }

    /// One more than the position of the comdat among `attributes`, or 0.
    fn comdat(&self, attributes: Attributes) -> u64 {
        let name = attributes.get(key::COMDAT).and_then(Attr::as_name);
        name.and_then(|name| self.comdats.get_index_of(&name)).map_or(0, |index| index as u64 + 1)
    }

    /// Adds `bytes` to the table of strings, and gives their offset and their length.
    pub(super) fn string(&mut self, bytes: &[u8]) -> [u64; 2] {
        if bytes.is_empty() {
            return [0, 0];
        }
        self.strings.extend_from_slice(bytes);
        [(self.strings.len() - bytes.len()) as u64, bytes.len() as u64]
    }
}
