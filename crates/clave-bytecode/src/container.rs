//! The outermost layer of a file: its header, and where its sections are.

use clave_ir::Diagnostic;
use xxhash_rust::xxh3::xxh3_64;

/// Like PNG's, it is not text, and is changed by anything that converts line endings.
const MAGIC: &[u8; 8] = b"\x89CLB\r\n\x1a\n";
const VERSION: u32 = 1;
/// The magic number, the version and the checksum.
const HEADER_SIZE: usize = 20;

/// The text format whose rules a file's contents follow.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Origin {
    /// LLVM IR.
    Llvm,
    /// MLIR.
    Mlir,
}

/// Whether `file` starts as bytecode does.
pub fn is_bytecode(file: &[u8]) -> bool {
    file.starts_with(&MAGIC[..4])
}

/// The origin that `file` claims. It is only right if the file is sound, which reading it finds
/// out.
pub fn origin(file: &[u8]) -> Origin {
    if file.get(HEADER_SIZE) == Some(&(Origin::Mlir as u8)) { Origin::Mlir } else { Origin::Llvm }
}

/// A file with this payload.
pub(crate) fn seal(payload: &[u8]) -> Vec<u8> {
    [&MAGIC[..], &VERSION.to_le_bytes(), &xxh3_64(payload).to_le_bytes(), payload].concat()
}

/// The payload of a file whose header is sound.
pub(crate) fn open(file: &[u8]) -> Result<&[u8], Diagnostic> {
    let Some(rest) = file.strip_prefix(MAGIC) else {
        if is_bytecode(file) || MAGIC.starts_with(file) {
            return Err(damaged("its first bytes are cut off or changed"));
        }
        let error = Diagnostic::error("clave::bytecode", "this is not clave's bytecode");
        return Err(error.help("if it is text, give it the extension .ll or .mlir"));
    };
    let too_short = || damaged("it ends too early");
    let (version, rest) = rest.split_first_chunk().ok_or_else(too_short)?;
    let version = u32::from_le_bytes(*version);
    if version > VERSION {
        let message = format!(
            "the bytecode has format version {version}, and this clave reads up to {VERSION}"
        );
        return Err(Diagnostic::error("clave::bytecode", message).help("use a newer clave"));
    }
    let (checksum, payload) = rest.split_first_chunk().ok_or_else(too_short)?;
    if version != VERSION || u64::from_le_bytes(*checksum) != xxh3_64(payload) {
        return Err(damaged("its checksum is wrong"));
    }
    Ok(payload)
}

pub(crate) fn damaged(cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error("clave::bytecode", format!("the bytecode is truncated or damaged: {cause}"))
        .help("build it again from its source")
}
