//! Text, LLVM's bitcode or clave's bytecode.

use std::sync::LazyLock;

use camino::Utf8Path;
use clave_bytecode::{Bytecode, Origin};

use crate::Language;

/// How a module in some [`Language`] is stored.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Encoding {
    /// As the language's own text.
    Text,
    /// As clave's bytecode, `.clb`.
    Bytecode,
    /// As LLVM's bitcode, `.bc`.
    Bitcode,
}

const BYTECODE_EXTENSION: &str = "clb";
const BITCODE_EXTENSION: &str = "bc";

impl Encoding {
    /// The encoding that the extension of `path` stands for. It is `None` for a file that is no
    /// module.
    pub fn of_path(path: &Utf8Path) -> Option<Self> {
        match &*path.extension()?.to_ascii_lowercase() {
            BYTECODE_EXTENSION => Some(Self::Bytecode),
            BITCODE_EXTENSION => Some(Self::Bitcode),
            _ => Language::of_path(path).map(|_| Self::Text),
        }
    }

    /// The usual extension, without the dot.
    pub fn extension(self, language: Language) -> &'static str {
        match self {
            Self::Text => language.extension(),
            Self::Bytecode => BYTECODE_EXTENSION,
            Self::Bitcode => BITCODE_EXTENSION,
        }
    }
}

/// What a file holds, by its first bytes where those are not text, and else by its extension.
pub fn identify(path: &Utf8Path, bytes: &[u8]) -> (Language, Encoding) {
    // An empty file is one that a compiler has yet to write, and no module.
    let is_unwritten = bytes.is_empty() && Encoding::of_path(path) == Some(Encoding::Bitcode);
    if clave_llvm::bitcode::is_bitcode(bytes) || is_unwritten {
        return (Language::Llvm, Encoding::Bitcode);
    }
    if !clave_bytecode::is_bytecode(bytes) && Encoding::of_path(path) != Some(Encoding::Bytecode) {
        return (
            Language::of_path(path).unwrap_or_else(|| Language::of_text(bytes)),
            Encoding::Text,
        );
    }
    let language = match clave_bytecode::origin(bytes) {
        Origin::Llvm => Language::Llvm,
        Origin::Mlir => Language::Mlir,
    };
    (language, Encoding::Bytecode)
}

impl Language {
    pub(crate) fn bytecode(self) -> &'static Bytecode {
        static FORMATS: LazyLock<[Bytecode; 2]> = LazyLock::new(|| {
            [(Origin::Llvm, Language::Llvm), (Origin::Mlir, Language::Mlir)]
                .map(|(origin, language)| Bytecode { origin, text: language.format(), own_opcode })
        });
        &FORMATS[self as usize]
    }
}

/// The operations that the text formats define themselves.
pub(crate) fn own_opcode(name: &[u8]) -> Option<clave_ir::Opcode> {
    clave_mlir::opcode(std::str::from_utf8(name).ok()?)
}
