//! One unit: its definitions and declarations, and what tells it from others.

use clave_ir::format::Encoded;
use clave_ir::{
    Attr, Declaration, Diagnostic, Flags, Name, Opcode, Operator, Symbol, TypeKind, key, name,
};
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use super::Units;
use crate::encoded::BYTES_PER_INSTRUCTION;
use crate::keys;
use crate::metadata::FLAGS;
use crate::module::assembler::{Outline, outline_of};
use crate::module::{File, Member, Module, NamedList};

/// About how many instructions cost as much to compile as a debug type with its members.
const INSTRUCTIONS_PER_TYPE: usize = 4;

/// What a unit holds beside its definitions.
#[derive(Clone, Copy, PartialEq)]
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
    assembled: Vec<u32>,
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
        let program = &self.units.program;
        match self.role {
            Role::Whole => Module::whole(program)?.write(),
            _ => Module::of_unit(program, self)?.write(),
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

    /// A hash that costs far less than [writing](Self::write) it. Within one process, units with
    /// the same hash have the same bytes.
    pub fn fingerprint(&self) -> Result<u128, Diagnostic> {
        let units = self.units;
        let program = &units.program;
        let mut hasher = Xxh3::new();
        hasher.update(&self.common_hash()?.to_le_bytes());
        let mut files: Vec<u32> = self.assembled.clone();
        let mut symbols = Vec::new();
        for &index in &self.members {
            let item = program.item(index);
            self.hash_item(&mut hasher, index);
            symbols.extend(item.symbols());
            let declaration = &program.assembly.items[index].declaration;
            if item.has_nodes() || declaration.operator.attributes.has(key::COMDAT) {
                files.push(program.assembly.items[index].file);
                files.extend(&item.inlined_files);
            }
        }
        // Debug types lead from any file to any other.
        let has_debug_information =
            program.files.iter().any(|file| file.tables.compile_units().next().is_some());
        if self.role != Role::Other || has_debug_information {
            files.extend(program.files.iter().map(|file| file.position));
        }
        files.sort_unstable();
        files.dedup();
        for tables in files.iter().filter_map(|&file| program.tables(file)) {
            hasher.update(&tables.serial.0.to_le_bytes());
        }
        for &file in &files {
            symbols.extend(program.assembly.files[file as usize].kept());
        }
        let mut seen = FxHashSet::default();
        for symbol in symbols.into_iter().filter(|&symbol| seen.insert(symbol)) {
            match program.position(symbol) {
                Some(index) => self.hash_item(&mut hasher, index),
                None => hasher.update(&[0]),
            }
        }
        let (role, file) = match self.role {
            Role::Whole => (0, 0),
            Role::First => (1, 0),
            Role::Other => (2, 0),
            Role::Types { file, .. } => (3, file),
        };
        let declared = units.homes.get().map_or(0, |homes| homes.declared.len() as u32);
        for number in
            [role, file, declared, self.members.len() as u32].iter().chain(&self.assembled)
        {
            hasher.update(&number.to_le_bytes());
        }
        if self.role == Role::First {
            let mut described: Vec<_> =
                units.described.iter().map(|&(file, number)| [file, number]).collect();
            described.sort_unstable();
            for number in described.as_flattened() {
                hasher.update(&number.to_le_bytes());
            }
        }
        Ok(hasher.digest128())
    }

    /// A hash of the target, the flags, and whatever else a unit with no items holds.
    fn common_hash(&self) -> Result<u128, Diagnostic> {
        if let Some(&known) = self.units.common.get() {
            return Ok(known);
        }
        let empty = Unit::new(self.units, Role::Other, Vec::new(), Vec::new()).write()?;
        Ok(*self.units.common.get_or_init(|| xxh3_128(&empty)))
    }

    fn hash_item(&self, hasher: &mut Xxh3, index: usize) {
        let member = self.units.program.member(index);
        hasher.update(&member.item.serial.0.to_le_bytes());
        hasher.update(&member.file.to_le_bytes());
        // A promoted item is named by its symbol, which its serial implies.
        if self.role == Role::Whole || !self.units.is_promoted(index) {
            hasher.update(member.name.bytes());
        }
        hasher.update(&[0]);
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
