//! Turns the eight rounds in which a cyclic redundancy check takes a byte into one look-up.
//!
//! However the loop is written, each of its [`bits`] is an exclusive or of bits that enter it. So
//! it is run on those symbols, and is a check if the result is the state shifted by a byte, plus
//! what one byte of the inputs picks.

mod bits;

use std::sync::Arc;

use clave_ir::{Constant, ConstantKind, Editor, Flags, Opcode, Operator, Type, Value, name};

use self::bits::{Bit, Symbols};
use super::delete::is_idle;
use super::evolution::Widening;
use super::{Carried, Emitter, Evolution};
use crate::Environment;
use crate::rewrite::add_table;

const ROUNDS: usize = 8;
/// The most operations of a loop that is examined.
const LARGEST_LOOP: usize = 24;

/// What a loop of eight rounds does to its state.
struct Checksum {
    state: Carried,
    /// `Shl` or `LShr`.
    shift: Opcode,
    /// Each value that has a byte in the index, with the position of that byte.
    bytes: Vec<(Value, usize)>,
    /// What each bit of the index adds to the state.
    columns: Vec<u64>,
}

/// Leaves the loop without results, if it is a check.
pub(super) fn replace_checksum(
    editor: &mut Editor,
    evolution: &mut Evolution<'_>,
    environment: &dyn Environment,
) {
    let Some(checksum) = Checksum::of(editor, evolution, environment) else { return };
    let subject = evolution.subject;
    let mut emitter = Emitter::before(editor, environment, subject.preheader_end(editor));
    let result = checksum.emit(&mut emitter);
    subject.replace_result(editor, checksum.state.next, result);
}

impl Checksum {
    fn of(
        editor: &Editor,
        evolution: &mut Evolution<'_>,
        environment: &dyn Environment,
    ) -> Option<Self> {
        let subject = evolution.subject;
        let is_small =
            subject.blocks().len() == 1 && subject.ops(editor).nth(LARGEST_LOOP).is_none();
        if !is_small
            || !subject.ops(editor).any(|op| editor.opcode(op) == Opcode::Xor)
            || !environment.writes_llvm()
            || !is_idle(editor, &subject, environment)
        {
            return None;
        }
        let rounds = evolution.rounds(editor).filter(|rounds| rounds.is_exact)?;
        let [result] = subject.results(editor)[..] else { return None };
        if rounds.constant_bound()? != ROUNDS as u64 - 1 {
            return None;
        }
        let mut inputs = subject.carried(editor);
        inputs.retain(|input| evolution.of(editor, input.current).is_none());
        // The state gets the first symbols.
        inputs.sort_by_key(|input| input.next != result);
        let state = *inputs.first().filter(|state| state.next == result && inputs.len() <= 2)?;
        let mut symbols = Symbols::new(editor, &inputs)?;
        for _ in 0..ROUNDS {
            symbols.run_round(&subject, &inputs)?;
        }
        let outcome = symbols.of(state.current)?;
        let width = outcome.len();
        if !matches!(width, 8 | 16 | 32 | 64) || outcome.iter().any(|bit| bit.is_flipped) {
            return None;
        }
        let column = |symbol| column_of(&outcome, symbol);
        let (shift, position) = [(Opcode::LShr, 0), (Opcode::Shl, width - 8)]
            .into_iter()
            .find(|&(shift, position)| shifts_the_rest(&outcome, shift, position))?;
        let columns: Vec<u64> = (position..position + 8).map(column).collect();
        let mut bytes = vec![(state.start, position)];
        if let Some(data) = inputs.get(1) {
            let data_width = editor.type_of(data.current).int_width()? as usize;
            let is_byte_at = |&position: &usize| {
                let expected =
                    |bit: usize| columns.get(bit.wrapping_sub(position)).copied().unwrap_or(0);
                (0..data_width).all(|bit| column(width + bit) == expected(bit))
            };
            bytes.push((data.start, (0..=data_width.checked_sub(8)?).find(is_byte_at)?));
        }
        Some(Self { state, shift, bytes, columns })
    }

    fn emit(&self, emitter: &mut Emitter<'_>) -> Value {
        let ty = emitter.editor.type_of(self.state.start);
        let mut byte = emitter.editor.integer(Type::I8, 0);
        for &(value, position) in &self.bytes {
            let shifted = emitter.with_constant(Opcode::LShr, value, position as i64);
            let own = emitter.resize(shifted, 8, Widening::None);
            byte = emitter.binary(Opcode::Xor, own, byte);
        }
        let entry = |index: usize| {
            let picked =
                self.columns.iter().enumerate().filter(|column| index >> column.0 & 1 == 1);
            Constant::integer(ty, picked.fold(0, |sum, column| sum ^ column.1) as i64)
        };
        let entries: Arc<[Constant]> = (0..256).map(entry).collect();
        let entries = Constant { ty: Type::array(ty, 256), kind: ConstantKind::Aggregate(entries) };
        let layout = emitter.environment.layout();
        let table = add_table(emitter.editor, name!("crc.table"), &entries, layout);

        // Poison only made the loop's result poison, and must not become an address.
        let byte = emitter.freeze(byte);
        let index = emitter.resize(byte, layout.index_width(0), Widening::Unsigned);
        let step =
            Operator::new(Opcode::GetElementPtr).with_subject(ty).with_flags(Flags::IN_BOUNDS);
        let address = emitter.compute(step, &[table, index], emitter.editor.type_of(table));
        let load = Operator { align: layout.align(ty), ..Opcode::Load.into() };
        let picked = emitter.compute(load, &[address], ty);
        if ty == Type::I8 {
            return picked;
        }
        let rest = emitter.with_constant(self.shift, self.state.start, 8);
        emitter.binary(Opcode::Xor, rest, picked)
    }
}

/// The bits of `outcome` that `symbol` flips.
fn column_of(outcome: &[Bit], symbol: usize) -> u64 {
    let flipped = outcome.iter().enumerate().filter(|(_, bit)| bit.symbols >> symbol & 1 == 1);
    flipped.fold(0, |column, (position, _)| column | 1 << position)
}

/// Whether the state's bits but for the byte at `position` are only shifted by a byte.
fn shifts_the_rest(outcome: &[Bit], shift: Opcode, position: usize) -> bool {
    let mut rest = (0..outcome.len()).filter(|bit| !(position..position + 8).contains(bit));
    rest.all(|bit| {
        column_of(outcome, bit) == 1 << if shift == Opcode::Shl { bit + 8 } else { bit - 8 }
    })
}
