//! The table of types. Each follows those that it is made of.

use clave_ir::{AttrKind, Name, Type, TypeKind, recent};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{WIDTH, characters};
use crate::bitcode::codes::{block, ty as code};
use crate::bitcode::numbers::{PLAIN_TYPES, number};
use crate::bitcode::stream::Writer;
use crate::print::{Text, name_bytes};

#[derive(Default)]
pub(super) struct Types {
    numbers: FxHashMap<Type, u32>,
    /// The code and the operands of each record.
    records: Vec<(u32, Vec<u64>)>,
    /// The names that the files have for their structures.
    written: FxHashMap<Type, Name>,
    taken: FxHashSet<Vec<u8>>,
    /// The last suffix that was tried for a clashing name.
    suffix: u32,
}

/// What LLVM cannot write in `ty`, such as "the type `index`".
#[inline]
pub(super) fn refusal(ty: Type) -> Option<String> {
    if recent!(Type => bool, ty, |ty| unspellable(ty).is_none()) { None } else { unspellable(ty) }
}

fn unspellable(ty: Type) -> Option<String> {
    let mut text = Text::default();
    text.ty(ty);
    text.unspellable
}

impl Types {
    /// A table whose structures have these names. Any other has its stem.
    pub fn with_names(names: impl Iterator<Item = (Type, Name)>) -> Self {
        let mut types = Self::default();
        for (ty, name) in names {
            types.written.entry(ty).or_insert(name);
        }
        types
    }

    #[inline]
    pub fn number(&mut self, ty: Type) -> u32 {
        if let Some(&known) = self.numbers.get(&ty) {
            return known;
        }
        let record = self.record(ty);
        self.records.push(record);
        let number = self.numbers.len() as u32;
        self.numbers.insert(ty, number);
        number
    }

    /// `first`, then the number of each of `types`.
    fn list(&mut self, first: u64, types: &[Type]) -> Vec<u64> {
        [first].into_iter().chain(types.iter().map(|&ty| self.number(ty).into())).collect()
    }

    fn record(&mut self, ty: Type) -> (u32, Vec<u64>) {
        match ty.kind() {
            TypeKind::Int(width) => (code::INTEGER, vec![width.into()]),
            TypeKind::Pointer(space) => (code::POINTER, vec![space.into()]),
            TypeKind::Array { element, length } => (code::ARRAY, self.list(length, &[element])),
            TypeKind::Vector { element, length, scalable } => {
                let mut operands = self.list(length.into(), &[element]);
                operands.push(scalable.into());
                (code::VECTOR, operands)
            }
            TypeKind::Struct { fields, packed } => {
                (code::STRUCTURE, self.list(packed.into(), fields))
            }
            TypeKind::Function { parameters, results, variadic } => {
                let result = results.first().copied().unwrap_or(Type::VOID);
                (code::FUNCTION, self.list(variadic.into(), &[&[result], parameters].concat()))
            }
            TypeKind::Named { stem, body, .. } => {
                let record = match body.map(Type::kind) {
                    Some(TypeKind::Struct { fields, packed }) => {
                        (code::NAMED_STRUCTURE, self.list(packed.into(), fields))
                    }
                    _ => (code::OPAQUE, vec![0]),
                };
                self.name_structure(self.written.get(&ty).copied().unwrap_or(stem).bytes());
                record
            }
            TypeKind::Other { parameters: [name, parameters @ ..], .. } => {
                let types: Vec<_> = parameters.iter().filter_map(|part| part.as_type()).collect();
                let mut operands = self.list(types.len() as u64, &types);
                for part in parameters {
                    if let AttrKind::Int(number) = part.kind() {
                        operands.push(number as u64);
                    }
                }
                self.records.push((code::NAME, characters(name_bytes(*name))));
                (code::TARGET, operands)
            }
            _ => (number(&PLAIN_TYPES, ty).map_or(code::AMX, |code| code as u32), Vec::new()),
        }
    }

    /// Gives the next structure the name that it asks for, or another if that is taken.
    fn name_structure(&mut self, wanted: &[u8]) {
        if wanted.is_empty() {
            return;
        }
        let mut name = wanted.to_vec();
        while !self.taken.insert(name.clone()) {
            self.suffix += 1;
            name = [wanted, format!(".{}", self.suffix).as_bytes()].concat();
        }
        self.records.push((code::NAME, characters(&name)));
    }

    pub fn write(&self, writer: &mut Writer) {
        writer.enter(block::TYPES, WIDTH);
        writer.record(code::COUNT, &[self.numbers.len() as u64]);
        for (code, operands) in &self.records {
            writer.record(*code, operands);
        }
        writer.exit();
    }
}
