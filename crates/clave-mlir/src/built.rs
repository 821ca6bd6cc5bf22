//! What the reader would give for items that a program has built, and that have no text.

use clave_ir::format::{Key, Tables};
use clave_ir::lower::SourcePosition;
use clave_ir::{Name, Op, Reference, SourceMap};

use crate::Text;
use crate::file::{self, FileTables};

/// The tables of a file of these items, each with whether other files cannot name it. The piece of
/// an item is its position.
pub fn tables(items: impl Iterator<Item = (Name, bool)>, salt: u64) -> Box<dyn Tables> {
    Box::new(FileTables::of_built(items, salt))
}

/// What the symbol called `name` is looked up by.
pub fn symbol_key(name: Name) -> Key {
    file::key(b'@', name.bytes())
}

/// The source map of the item `name`, which gives each operation its position as a location.
pub fn source_map(name: Name, positions: &[Option<SourcePosition>]) -> SourceMap {
    let mut map = SourceMap::default();
    let mut text = Text::default();
    let mut last = None;
    for (&position, op) in positions.iter().zip((0..).map(Op::from_u32)) {
        let Some(position) = position else { continue };
        if last != Some(position) {
            text.bytes.clear();
            if op.as_u32() == 0 {
                // A back end finds the name of the subprogram here.
                text.string(name.bytes());
                text.write("(");
                write_position(position, &mut text);
                text.write(")");
            } else {
                write_position(position, &mut text);
                last = Some(position);
            }
            let span = map.store(&text.bytes);
            map.references.push(Reference::Text(span));
        }
        map.ops[op].location = Some(map.references.len() as u32 - 1);
    }
    map
}

fn write_position(position: SourcePosition, text: &mut Text) {
    text.string(position.file.bytes());
    for number in [position.line, position.column] {
        text.write(":");
        text.integer(number.into());
    }
}
