//! LLVM's tokens and keywords, which reading and printing share.

mod scanner;
pub(crate) mod spelling;
pub(crate) mod words;

use clave_ir::{Diagnostic, Span};
pub(crate) use scanner::{Identifier, Scanner, comment_end, is_name_byte};

/// The outcome of reading something. The error is boxed so that the usual case fits in registers.
pub(crate) type Parse<T> = Result<T, Box<Diagnostic>>;

/// The codes of this crate's diagnostics.
pub(crate) mod code {
    pub(crate) const SYNTAX: &str = "clave::syntax";
    pub(crate) const UNDEFINED: &str = "clave::undefined";
    pub(crate) const REDEFINED: &str = "clave::redefined";
    pub(crate) const TYPE: &str = "clave::type";
    pub(crate) const ATTRIBUTE: &str = "clave::attribute";
    pub(crate) const PHI: &str = "clave::phi";
    pub(crate) const METADATA: &str = "clave::metadata";
    pub(crate) const BITCODE: &str = "clave::bitcode";
    pub(crate) const UNSUPPORTED: &str = "clave::unsupported";
    pub(crate) const VERSION: &str = "clave::version";
    pub(crate) const LIMIT: &str = "clave::limit";
    pub(crate) const UNPRINTABLE: &str = "clave::unprintable";
    pub(crate) const LINK: &str = "clave::link";
}

/// An error at one place.
#[cold]
pub(crate) fn fault(code: &'static str, span: Span, message: impl Into<String>) -> Box<Diagnostic> {
    Box::new(Diagnostic::error(code, message).at(span, "here"))
}

/// The error for something that LLVM has or had, and that clave does not read.
#[cold]
pub(crate) fn unsupported(what: &str, span: Span) -> Box<Diagnostic> {
    fault(code::UNSUPPORTED, span, format!("{what} is not supported"))
}

/// The error for a second definition of `name`.
#[cold]
pub(crate) fn redefined(name: &[u8], again: Span, first: Span) -> Diagnostic {
    Diagnostic::error(code::REDEFINED, format!("`{}` is defined twice", spelling::show(name)))
        .at(again, "defined again here")
        .at(first, "first defined here")
}

/// The error for a use of `name`, which nothing defines.
#[cold]
pub(crate) fn undefined(name: &[u8], span: Span) -> Diagnostic {
    Diagnostic::error(code::UNDEFINED, format!("`{}` is not defined", spelling::show(name)))
        .at(span, "used here")
}

/// The words of assembly code that may be names.
pub(crate) fn assembly_words(code: &[u8]) -> impl Iterator<Item = &[u8]> {
    code.split(|&byte| !is_name_byte(byte) || byte == b'-').filter(|word| !word.is_empty())
}
