//! Finds the machine code of an object that its embedded bitcode does not stand for.
//!
//! `ld -r` joins objects that have bitcode with others that have none. The result has more source
//! files than modules, or a public symbol that no module defines.

use memchr::memmem;
use object::{BinaryFormat, Object, ObjectSymbol, SymbolKind};
use rustc_hash::FxHashSet;

use super::codes::module;
use super::container;
use super::operands::characters;
use super::stream::Block;
use crate::syntax::Parse;

/// The directives with which assembly can define a name that it does not spell.
const GENERATORS: [&str; 3] = [".macro", ".irp", ".include"];

/// The name of a symbol, or else of a source file, that `object` has and `bitcode` lacks. Damaged
/// bitcode is left to its reader.
pub(super) fn uncovered(object: &object::File<'_>, bitcode: &[u8]) -> Option<String> {
    let defined = Defined::of(bitcode).ok()?;
    let has_prefix = matches!(object.format(), BinaryFormat::MachO | BinaryFormat::Coff);
    let mut sources = Vec::new();
    for symbol in object.symbols() {
        let Ok(name) = symbol.name_bytes() else { continue };
        if symbol.kind() == SymbolKind::File {
            sources.push(name);
        } else if symbol.is_global() && !symbol.is_undefined() {
            let plain = name.strip_prefix(b"_").filter(|_| has_prefix).unwrap_or(name);
            if !defined.has(name) && !defined.has(plain) && !may_be_generated(plain) {
                return Some(String::from_utf8_lossy(name).into_owned());
            }
        }
    }
    if sources.len() <= defined.sources.len() || defined.spells(b".file") {
        return None;
    }
    let is_known = |name: &[u8]| defined.sources.iter().any(|path| path.ends_with(name));
    let stranger = sources.iter().find(|name| !is_known(name)).or(sources.last())?;
    Some(String::from_utf8_lossy(stranger).into_owned())
}

/// Whether a code generator may have made up or decorated `name`, as in `DW.ref.personality`.
fn may_be_generated(name: &[u8]) -> bool {
    name.starts_with(b"__") || name.iter().any(|byte| b".@$".contains(byte))
}

/// What the modules of a stream define.
#[derive(Default)]
struct Defined<'a> {
    names: FxHashSet<&'a [u8]>,
    /// The source file of each module.
    sources: Vec<Vec<u8>>,
    assembly: Vec<u8>,
}

impl<'a> Defined<'a> {
    fn of(bitcode: &'a [u8]) -> Parse<Self> {
        let stream = &bitcode[container::stream(bitcode)?];
        let mut defined = Self::default();
        let mut operands = Vec::new();
        for blocks in container::modules(stream)? {
            let strings = blocks.strings.map(|extent| container::blob(stream, extent));
            let strings = &stream[strings.transpose()?.unwrap_or(0..0)];
            let mut source = Vec::new();
            let mut block = Block::new(stream, blocks.module, &[]);
            while let Some(code) = block.record(&mut operands)? {
                match code {
                    module::SOURCE => source = characters(&operands).to_vec(),
                    module::ASSEMBLY => defined.assembly.extend(characters(&operands)),
                    _ => defined.names.extend(definition(code, &operands, strings)),
                }
            }
            defined.sources.push(source);
        }
        Ok(defined)
    }

    fn has(&self, name: &[u8]) -> bool {
        self.names.contains(name)
            || self.spells(name)
            || GENERATORS.iter().any(|directive| self.spells(directive.as_bytes()))
    }

    /// Whether `word` stands in the assembly, and not as a part of a longer word.
    fn spells(&self, word: &[u8]) -> bool {
        let is_letter = |at: usize| {
            self.assembly.get(at).is_some_and(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
        };
        memmem::find_iter(&self.assembly, word)
            .any(|at| !is_letter(at.wrapping_sub(1)) && !is_letter(at + word.len()))
    }
}

/// The name that a record of a module defines, if it does.
fn definition<'a>(code: u32, operands: &[u64], strings: &'a [u8]) -> Option<&'a [u8]> {
    let &[offset, length, _, _, content, ..] = operands else { return None };
    let is_defined = match code {
        module::FUNCTION => content == 0,
        module::VARIABLE => content != 0,
        _ => matches!(code, module::ALIAS | module::INDIRECT_FUNCTION),
    };
    let name = strings.get(offset as usize..)?.get(..length as usize)?;
    is_defined.then(|| name.strip_prefix(b"\x01").unwrap_or(name))
}
