//! The ways to get the constant for an index, from the cheapest.

use clave_ir::{
    Constant, ConstantKind, DataLayout, Editor, Flags, Opcode, Operator, Type, Value, key, name,
};

use super::Code;
use crate::Environment;
use crate::analysis::Bits;
use crate::rewrite::add_table;

/// The values that one argument of the join gets.
pub(super) enum Column {
    Same(Value),
    /// `start + index * step`.
    Line {
        start: Bits,
        step: Bits,
    },
    /// The integers side by side in one word.
    Packed(u64, Type),
    /// An array, which goes into a constant global.
    Table(Constant),
}

impl Column {
    /// The best way to get `entries`. Those that are missing are never asked for.
    pub fn of(
        editor: &Editor,
        entries: &[Option<Value>],
        allows_memory: bool,
        environment: &dyn Environment,
    ) -> Option<Self> {
        let first = entries[0]?;
        if entries.iter().flatten().all(|&entry| entry == first) {
            return Some(Self::Same(first));
        }
        let ty = editor.type_of(first);
        let mut constants = Vec::new();
        for entry in entries {
            constants.push(match *entry {
                Some(value) => {
                    Some(editor.as_constant(value)?).filter(|constant| !constant.is_undefined())
                }
                None => None,
            });
        }
        if !constants.iter().flatten().all(|constant| is_static(constant, environment)) {
            return None;
        }
        if let Some(width @ ..=64) = Bits::width_of(ty) {
            let numbers: Vec<Option<Bits>> =
                constants.iter().map(|&constant| Bits::of_int(constant?.as_int()?)).collect();
            if let Some(line) = Self::line(&numbers) {
                return Some(line);
            }
            if width as usize * entries.len() <= 64 && environment.layout().is_native_width(64) {
                let append = |word: u64, number: &Option<Bits>| {
                    word.unbounded_shl(width) | number.map_or(0, |number| number.unsigned() as u64)
                };
                return Some(Self::Packed(numbers.iter().rev().fold(0, append), ty));
            }
        }
        if !allows_memory || !environment.layout().bit_size(ty)?.is_power_of_two() {
            return None;
        }
        let members = constants
            .into_iter()
            .map(|constant| constant.map_or_else(|| Constant::zero(ty), Constant::clone));
        let kind = ConstantKind::Aggregate(members.collect());
        Some(Self::Table(Constant { ty: Type::array(ty, entries.len() as u64), kind }))
    }

    fn line(numbers: &[Option<Bits>]) -> Option<Self> {
        let start = numbers[0]?;
        let step = numbers[1]? - start;
        let fits = |(number, index): (&Option<Bits>, u32)| {
            number.is_none_or(|number| number == start + step * index)
        };
        numbers.iter().zip(0..).all(fits).then_some(Self::Line { start, step })
    }

    /// Appends the code that gives the entry at `index`.
    pub fn read(&self, code: &mut Code<'_>, index: Value, layout: DataLayout) -> Value {
        match *self {
            Self::Same(value) => value,
            Self::Line { start, step } => {
                let ty = Type::int(start.width());
                let mut value = code.resize(index, ty);
                for (opcode, operand, identity) in [(Opcode::Mul, step, 1), (Opcode::Add, start, 0)]
                {
                    if operand != identity {
                        let operand = code.editor.constant(Constant::int(ty, operand.into()));
                        value = code.compute(opcode, &[value, operand], ty);
                    }
                }
                value
            }
            Self::Packed(word, ty) => bit_field(code, word, index, ty),
            Self::Table(ref entries) => load_entry(code, entries, index, layout),
        }
    }
}

/// Whether `constant` can stand in the initializer of a global.
fn is_static(constant: &Constant, environment: &dyn Environment) -> bool {
    match constant.kind {
        ConstantKind::Int(_) | ConstantKind::Float(_) => constant.ty != Type::INDEX,
        ConstantKind::Zero => constant.ty.is_pointer(),
        ConstantKind::Symbol(symbol) => {
            environment.declaration(symbol).is_some_and(|declaration| {
                // A table is in no comdat, so it would outlive a local symbol that is in one.
                let attributes = declaration.operator.attributes;
                let may_vanish = declaration.linkage().is_local() && attributes.has(key::COMDAT);
                let varies =
                    attributes.has(key::THREAD_LOCAL) || attributes.has(name!("$dll_storage"));
                !(may_vanish || varies)
            })
        }
        _ => false,
    }
}

/// The integer of type `ty` at `index` in `word`.
pub(super) fn bit_field(code: &mut Code<'_>, word: u64, index: Value, ty: Type) -> Value {
    let mut amount = code.resize(index, Type::I64);
    if let Some(width @ 2..) = ty.int_width() {
        let width = code.editor.integer(Type::I64, width.into());
        amount = code.compute(Opcode::Mul, &[amount, width], Type::I64);
    }
    let word = code.editor.integer(Type::I64, word as i64);
    let shifted = code.compute(Opcode::LShr, &[word, amount], Type::I64);
    code.resize(shifted, ty)
}

fn load_entry(code: &mut Code<'_>, entries: &Constant, index: Value, layout: DataLayout) -> Value {
    let ty = entries.ty.member(0).expect("a table is an array");
    let align = layout.align(ty).expect("an entry has a size");
    let space = layout.default_space(b'G');
    let table = add_table(code.editor, name!("switch.table"), entries, layout);
    let pointer = Type::pointer(space);
    let operands = [table, code.resize(index, Type::int(layout.index_width(space)))];
    let step = Operator::new(Opcode::GetElementPtr).with_subject(ty).with_flags(Flags::IN_BOUNDS);
    let address = code.compute(step, &operands, pointer);
    code.compute(Operator::new(Opcode::Load).with_align(align), &[address], ty)
}
