//! What calls do to memory and to the pointers that they are given.

use clave_ir::{Attr, Attributes, Editor, Effects, Op, name};

use super::{Area, Escape, Location, Size};
use crate::Environment;
use crate::analysis::{Behavior, Facts, Intrinsic, Transfer};

/// What the call `op` lets the rest of the program do later, through the pointer at `index` among
/// its arguments.
pub fn argument_escape(
    editor: &Editor,
    op: Op,
    index: usize,
    environment: &dyn Environment,
) -> Escape {
    if !Behavior::of_call(editor, op, environment).captures(index) {
        return Escape::None;
    }
    let Some(call) = editor.as_call(op) else { return Escape::Full };
    if call.symbol.and_then(Intrinsic::named).is_some() {
        return Escape::Full;
    }
    let declared = call.symbol.and_then(|symbol| environment.declaration(symbol));
    let declared = declared.filter(|callee| callee.operator.subject == call.operator.subject);
    let promised = |attributes: Attributes| promised_escape(attributes.of_argument(index));
    promised(call.operator.attributes)
        .min(declared.map_or(Escape::Full, |callee| promised(callee.operator.attributes)))
}

/// Reads `captures(...)`. What only the result captures is counted too.
fn promised_escape(argument: Attributes) -> Escape {
    let Some(text) = argument.get(name!("captures")).and_then(Attr::as_name) else {
        return Escape::Full;
    };
    let escape_of = |word: &[u8]| match word {
        b"" | b"ret" | b"none" | b"address" | b"address_is_null" => Escape::None,
        b"read_provenance" => Escape::ReadOnly,
        _ => Escape::Full,
    };
    text.bytes().split(|byte| b",: ".contains(byte)).map(escape_of).max().unwrap_or(Escape::Full)
}

/// The memory that the call `op` may access in the way that `mode` says.
pub(super) fn area(
    editor: &Editor,
    op: Op,
    mode: Effects,
    environment: &dyn Environment,
) -> Option<Area> {
    let writes = mode == Effects::WRITE;
    match Intrinsic::of(editor, op) {
        Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd) => {
            if !writes {
                return None;
            }
            let slot = *editor.operands(op).last()?;
            return Some(Area::At(Location::at(editor, slot, Size::Anywhere, environment)));
        }
        Some(Intrinsic::StackRestore | Intrinsic::FrameBound | Intrinsic::Coroutine) => {
            return Some(Area::Everything);
        }
        Some(_) if let Some(transfer) = Transfer::of(editor, op) => {
            let pointer = if writes {
                transfer.destination
            } else if transfer.fills() {
                return None;
            } else {
                transfer.source
            };
            return Some(Area::At(Location::at(
                editor,
                pointer,
                Size::of(transfer.size),
                environment,
            )));
        }
        _ => {}
    }
    let behavior = Behavior::of_call(editor, op, environment);
    if behavior.facts.contains(Facts::RETURNS_TWICE) {
        return Some(Area::Everything);
    }
    (behavior.memory.arguments | behavior.memory.errno | behavior.memory.other)
        .contains(mode)
        .then_some(Area::Call(op, behavior))
}
