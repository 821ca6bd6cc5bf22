//! The file formats, by name.

use camino::Utf8Path;
use clave_ir::format::{Reader, Writer};

/// The format of an input or an output.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Language {
    /// LLVM's text, `.ll`.
    Llvm,
    /// MLIR's text, `.mlir`.
    Mlir,
}

impl Language {
    const ALL: [Self; 2] = [Self::Llvm, Self::Mlir];

    /// The format that the extension of `path` stands for.
    pub fn of_path(path: &Utf8Path) -> Option<Self> {
        let extension = path.extension()?;
        Self::ALL.into_iter().find(|language| language.extension().eq_ignore_ascii_case(extension))
    }

    /// The format that `text` is in, judged by its first word. It is for text with no extension to
    /// go by.
    pub fn of_text(text: &[u8]) -> Self {
        let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text).trim_ascii_start();
        let word_end =
            text.iter().position(|byte| !byte.is_ascii_alphanumeric() && !b"_.".contains(byte));
        let (word, rest) = text.split_at(word_end.unwrap_or(text.len()));
        let after = |mark: u8| {
            rest.splitn(2, move |&byte| byte == mark).nth(1).unwrap_or_default().trim_ascii_start()
        };
        let is_mlir = match (word, rest.first()) {
            (b"module", _) => !rest.trim_ascii_start().starts_with(b"asm"),
            (b"", Some(b'/')) => rest.starts_with(b"//"),
            (b"", Some(b'"' | b'#' | b'{')) => true,
            (b"", Some(b'%')) => !after(b'=').starts_with(b"type"),
            (b"", Some(b'!')) => {
                ![&b"!{"[..], b"!D", b"distinct"].iter().any(|start| after(b'=').starts_with(start))
            }
            _ => word.contains(&b'.'),
        };
        if is_mlir { Self::Mlir } else { Self::Llvm }
    }

    /// The usual extension, without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Llvm => "ll",
            Self::Mlir => "mlir",
        }
    }

    /// What writes its text.
    pub(crate) fn writer(self) -> &'static dyn Writer {
        match self {
            Self::Llvm => &clave_llvm::Llvm,
            Self::Mlir => &clave_mlir::Mlir,
        }
    }

    /// What reads its text.
    pub(crate) fn format(self) -> &'static dyn Reader {
        match self {
            Self::Llvm => &clave_llvm::Llvm,
            Self::Mlir => &clave_mlir::Mlir,
        }
    }
}
