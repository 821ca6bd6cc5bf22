//! Text or bytecode.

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
}

const BYTECODE_EXTENSION: &str = "clb";

impl Encoding {
    /// The encoding that the extension of `path` stands for. It is `None` for a file that is no
    /// module.
    pub fn of_path(path: &Utf8Path) -> Option<Self> {
        let is_bytecode = path.extension()?.eq_ignore_ascii_case(BYTECODE_EXTENSION);
        is_bytecode.then_some(Self::Bytecode).or(Language::of_path(path).map(|_| Self::Text))
    }

    /// The usual extension, without the dot.
    pub fn extension(self, language: Language) -> &'static str {
        match self {
            Self::Text => language.extension(),
            Self::Bytecode => BYTECODE_EXTENSION,
        }
    }
}

/// What a file holds, by its extension where that says, and else by its first bytes.
pub(crate) fn identify(path: &Utf8Path, bytes: &[u8]) -> (Language, Encoding) {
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
