//! Writes static libraries, in the format of GNU `ar`, with an index and with no dates or owners.

use std::io::Write;

use clave_ir::Diagnostic;
use object::{Object, ObjectSymbol};

const HEADER_SIZE: usize = 60;

/// An archive of `members`, which are names and contents.
pub(crate) fn write(members: &[(&[u8], &[u8])]) -> Result<Vec<u8>, Diagnostic> {
    let mut names = Vec::new();
    let mut contents = Vec::new();
    let mut symbols = Vec::new();
    for &(name, bytes) in members {
        symbols.extend(definitions(bytes).into_iter().map(|symbol| (symbol, contents.len())));
        append(&mut contents, &format!("/{}", names.len()), bytes);
        names.extend([name, b"/\n"].concat());
    }
    let symbol_names: Vec<u8> =
        symbols.iter().flat_map(|(name, _)| [name, &b"\0"[..]].concat()).collect();
    let index_size = 4 * (1 + symbols.len()) + symbol_names.len();
    let first_member = object::archive::MAGIC.len()
        + 2 * HEADER_SIZE
        + index_size.next_multiple_of(2)
        + names.len().next_multiple_of(2);
    if u32::try_from(first_member + contents.len()).is_err() {
        return Err(Diagnostic::error("clave::limit", "an archive cannot be larger than 4 GiB"));
    }
    let mut index = (symbols.len() as u32).to_be_bytes().to_vec();
    for (_, offset) in &symbols {
        index.extend(((first_member + offset) as u32).to_be_bytes());
    }
    index.extend(symbol_names);
    let mut archive = object::archive::MAGIC.to_vec();
    append(&mut archive, "/", &index);
    append(&mut archive, "//", &names);
    archive.extend(contents);
    Ok(archive)
}

/// The global symbols that a member defines. One that is no object has none.
fn definitions(member: &[u8]) -> Vec<&[u8]> {
    let Ok(file) = object::File::parse(member) else { return Vec::new() };
    let defined = file.symbols().filter(|symbol| symbol.is_global() && !symbol.is_undefined());
    defined.filter_map(|symbol| symbol.name_bytes().ok()).collect()
}

fn append(archive: &mut Vec<u8>, name: &str, bytes: &[u8]) {
    _ = writeln!(archive, "{name:<16}{0:<12}{0:<6}{0:<6}{1:<8}{2:<10}`", 0, 644, bytes.len());
    archive.extend(bytes);
    if bytes.len() % 2 == 1 {
        archive.push(b'\n');
    }
}
