//! One unit: its definitions and declarations.

use clave_ir::format::Encoded;
use clave_ir::{
    Attr, Declaration, Diagnostic, Flags, Name, Opcode, Operator, Symbol, TypeKind, key, name,
};
use rustc_hash::FxHashSet;

use super::Units;
use crate::encoded::BYTES_PER_INSTRUCTION;
use crate::keys;
use crate::metadata::FLAGS;
use crate::module::assembler::{Outline, outline_of};
use crate::module::{File, Member, Module, NamedList};

/// About how many instructions cost as much to compile as a debug type with its members.
const INSTRUCTIONS_PER_TYPE: usize = 4;

/// What a unit holds beside its definitions.
#[derive(Clone, Copy, PartialEq, Hash)]
pub(super) enum Role<'a> {
    /// It is the module as it is.
    Whole,
    /// What belongs to the module as a whole.
    First,
    Other,
    /// These debug types of a file.
    Types {
        file: u32,
        types: &'a [u32],
    },
}

/// A part of a module that compiles on its own.
pub struct Unit<'a> {
    pub(super) units: &'a Units<'a>,
    pub(super) role: Role<'a>,
    members: Vec<usize>,
    /// The positions of the files whose assembly it holds.
    pub(super) assembled: Vec<u32>,
    /// The debug descriptions of its variables.
    pub(super) variables: FxHashSet<(u32, u32)>,
}

impl<'a> Unit<'a> {
    pub(super) fn new(
        units: &'a Units<'a>,
        role: Role<'a>,
        members: Vec<usize>,
        assembled: Vec<u32>,
    ) -> Self {
        let mut variables = FxHashSet::default();
        for &index in &members {
            let item = &units.program.assembly.items[index];
            if !item.declaration.is_function() {
                let descriptions = &units.program.item(index).descriptions;
                variables.extend(descriptions.iter().map(|&number| (item.file, number)));
            }
        }
        Self { units, role, members, assembled, variables }
    }

    /// The indices of its items.
    pub fn members(&self) -> &[usize] {
        &self.members
    }

    /// About how many bytes its text has, which tells how long it takes to compile.
    pub fn size(&self) -> usize {
        if let Role::Types { types, .. } = self.role {
            return types.len() * INSTRUCTIONS_PER_TYPE * BYTES_PER_INSTRUCTION;
        }
        self.members.iter().map(|&index| self.units.program.item(index).size()).sum()
    }

    /// Its text or its bitcode, whichever its items are encoded as.
    pub fn write(&self) -> Result<Vec<u8>, Diagnostic> {
        self.module()?.write()
    }

    pub(super) fn module(&self) -> Result<Module<'_>, Diagnostic> {
        let program = &self.units.program;
        match self.role {
            Role::Whole => Module::whole(program),
            _ => Module::of_unit(program, self),
        }
    }

    /// Whether its assembly may take in a file, so that its bytes do not decide its object.
    pub fn may_read_files(&self) -> bool {
        let program = &self.units.program;
        let mut inline =
            self.members.iter().flat_map(|&index| &program.item(index).ties().assembly);
        inline.any(|(_, code)| Outline::of(code.bytes()).may_read_files)
            || self.assembled_files().iter().any(|file| outline_of(file.tables).may_read_files)
    }

    /// What it calls `symbol`.
    pub(crate) fn name(&self, symbol: Symbol) -> Name {
        self.units.name(symbol)
    }

    /// Its own items. A local one is hidden instead, so that other units can refer to it.
    pub(crate) fn definitions(&self) -> Vec<Member<'a>> {
        self.members.iter().map(|&index| self.member(index)).collect()
    }

    fn member(&self, index: usize) -> Member<'a> {
        let mut member = self.units.program.member(index);
        member.name = self.name(member.symbol);
        if self.units.is_promoted(index) {
            let attributes = &mut member.declaration.operator.attributes;
            let linked = attributes.filter(|key, _| !matches!(key, key::LINKAGE | key::DSO_LOCAL));
            *attributes = linked.with(key::VISIBILITY, Attr::text("hidden"));
            member.is_relinked = true;
        }
        member
    }

    /// The declaration of the item at `index`, which it mentions and does not define.
    pub(crate) fn declaration(&self, index: usize) -> Result<Member<'a>, Diagnostic> {
        let member = self.member(index);
        let has_fresh_nodes = member.item.as_text().is_some_and(|text| text.fresh > 0);
        if !member.declaration.defined && !has_fresh_nodes {
            return Ok(member);
        }
        let declared =
            self.units.program.make(member.symbol, declared_header(&member.declaration), None)?;
        Ok(Member { name: member.name, ..declared })
    }

    pub(crate) fn assembled_files(&self) -> Vec<File<'a>> {
        let files = self.units.program.files.iter().copied();
        files.filter(|file| self.assembled.contains(&file.position)).collect()
    }

    pub(crate) fn is_first(&self) -> bool {
        self.role == Role::First
    }

    pub(crate) fn named_metadata(&self) -> Vec<NamedList> {
        let is_wanted = |list: &&NamedList| {
            self.role == Role::First
                || [FLAGS, "!llvm.ident"].map(str::as_bytes).contains(&list.name.bytes())
        };
        self.units.named.iter().filter(is_wanted).cloned().collect()
    }
}

/// The header that declares a symbol, with all that decides how code reaches or calls it.
fn declared_header(declaration: &Declaration) -> Operator {
    let defined = declaration.operator;
    let is_function = matches!(defined.subject.kind(), TypeKind::Function { .. });
    let is_kept = |key, value| match key {
        key::LINKAGE => !declaration.defined,
        key::DSO_LOCAL | key::VISIBILITY | key::UNNAMED_ADDRESS | key::ADDRESS_SPACE => true,
        key::CONVENTION | key::RESULT_ATTRIBUTES | key::ARGUMENT_ATTRIBUTES => true,
        key::FUNCTION_ATTRIBUTES => true,
        // A section's name may say that a variable is out of the reach of short addresses.
        key::THREAD_LOCAL | key::SECTION => !is_function,
        _ if key == keys::dll_storage() => value != Attr::text("dllexport"),
        _ => [keys::code_model(), keys::sanitizers(), name!("!absolute_symbol")].contains(&key),
    };
    Operator {
        flags: defined.flags & Flags::CONSTANT,
        align: defined.align,
        attributes: defined.attributes.filter(is_kept),
        ..Operator::new(if is_function { Opcode::Function } else { Opcode::Global })
            .with_subject(defined.subject)
    }
}
