//! The kinds of output, by their names for `--emit` and by their extensions.

use camino::Utf8Path;
use clap::ValueEnum;
use clave_db::{Encoding, Language};
use clave_native::Artifact;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Emit {
    Llvm,
    Mlir,
    Bytecode,
    Bitcode,
    Asm,
    Obj,
    Static,
    Shared,
    Exe,
}

const EXTENSIONS: [(Emit, &[&str]); 9] = [
    (Emit::Llvm, &["ll"]),
    (Emit::Mlir, &["mlir"]),
    (Emit::Bytecode, &["clb"]),
    (Emit::Bitcode, &["bc"]),
    (Emit::Asm, &["s", "asm"]),
    (Emit::Obj, &["o", "obj"]),
    (Emit::Static, &["a", "lib"]),
    (Emit::Shared, &["so", "dylib", "dll"]),
    (Emit::Exe, &["exe", "wasm"]),
];

impl Emit {
    /// What a file of this name should hold. A version, as in `libm.so.6`, is passed over.
    pub fn of_path(path: &Utf8Path) -> Option<Self> {
        let is_version = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
        let (_, version) = path.file_name()?.rsplit_once(".so.").unwrap_or(("", "none"));
        if version.split('.').all(is_version) {
            return Some(Self::Shared);
        }
        let extension = path.extension()?.to_ascii_lowercase();
        EXTENSIONS.iter().find(|(_, names)| names.contains(&&*extension)).map(|row| row.0)
    }

    /// The usual extension, without the dot.
    pub fn extension(self) -> &'static str {
        EXTENSIONS.iter().find(|row| row.0 == self).expect("each kind has a row").1[0]
    }

    /// The language that the database writes. Bytecode can hold either.
    pub fn language(self) -> Option<Language> {
        match self {
            Self::Bytecode => None,
            Self::Mlir => Some(Language::Mlir),
            _ => Some(Language::Llvm),
        }
    }

    pub fn encoding(self) -> Encoding {
        match self {
            Self::Llvm | Self::Mlir => Encoding::Text,
            Self::Bytecode => Encoding::Bytecode,
            // LLVM's code generator reads bitcode several times as fast as text.
            _ => Encoding::Bitcode,
        }
    }

    /// The native output that it is, if it is one.
    pub fn artifact(self) -> Option<Artifact> {
        match self {
            Self::Llvm | Self::Mlir | Self::Bytecode | Self::Bitcode => None,
            Self::Asm => Some(Artifact::Assembly),
            Self::Obj => Some(Artifact::Object),
            Self::Static => Some(Artifact::Static),
            Self::Shared => Some(Artifact::Shared),
            Self::Exe => Some(Artifact::Executable),
        }
    }

    pub fn is_text(self) -> bool {
        matches!(self, Self::Llvm | Self::Mlir | Self::Asm)
    }

    /// Whether all inputs go into one output, even without `--link`.
    pub fn implies_link(self) -> bool {
        matches!(self, Self::Static | Self::Shared | Self::Exe)
    }
}
