//! Which tokens define a name and which use one. It works on tokens, so a line that is half typed
//! costs only its own names.
//!
//! A [`Grammar`] turns one statement of its language into a [`Scan`]. A statement is an item, or
//! one definition that items share. The rest knows no language: the [`Layout`] finds the statement
//! at an offset, the [`Index`] has the names that the whole file sees, and the [`Resolver`] ties
//! uses to definitions.

mod index;
mod layout;
mod llvm;
mod mlir;
mod resolver;
mod scan;
mod search;
mod tokens;

use std::borrow::Cow;

use clave_db::Language;
use clave_ir::format::Piece;
use clave_ir::{Dialects, Span};
pub(crate) use index::{Index, LatestIndex};
pub(crate) use layout::{Layout, Statement};
pub(crate) use resolver::{Found, Resolver, Target};
pub(crate) use scan::Scan;

/// What a name stands for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(crate) enum Kind {
    Value,
    Block,
    Symbol,
    Type,
    /// A group of attributes, or the alias of one attribute.
    Attribute,
    Metadata,
    Comdat,
}

impl Kind {
    /// Whether only its own statement can define it.
    pub(crate) fn is_local(self) -> bool {
        matches!(self, Self::Value | Self::Block)
    }
}

/// A name without sigil, quotes or escapes.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(crate) struct Name<'a> {
    pub text: Cow<'a, [u8]>,
    /// What tells LLVM's `%7` from `%"7"`.
    pub number: Option<u32>,
}

impl<'a> Name<'a> {
    pub(crate) fn numbered(number: u32) -> Self {
        Self { text: number.to_string().into_bytes().into(), number: Some(number) }
    }

    fn into_owned(self) -> Name<'static> {
        Name { text: self.text.into_owned().into(), number: self.number }
    }
}

/// One place that names something.
#[derive(Clone, Debug)]
pub(crate) struct Mention<'a> {
    /// Its token.
    pub span: Span,
    /// For a use, this is only the likeliest. See [`Grammar::meanings`].
    pub kind: Kind,
    pub name: Name<'a>,
    pub form: Form,
    pub role: Role,
    /// The index of the scope that it stands in.
    pub scope: usize,
}

/// How a mention is written.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Form {
    /// `%x`, `@"a b"`
    Sigil,
    /// LLVM's `entry:`
    Label,
    /// MLIR's `sym_name = "f"`
    String,
    /// Not at all: LLVM's unnamed values and blocks, and `comdat` with no name after it.
    Implied,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Role {
    Definition {
        /// All the text of a symbol or a block.
        extent: Span,
        /// The scope of its members.
        inner: Option<usize>,
    },
    Use,
    /// A use of a member of the mention before it: `@b` in `@a::@b`, or the block of a
    /// `blockaddress`.
    Member,
}

impl Mention<'_> {
    pub(crate) fn is_definition(&self) -> bool {
        matches!(self.role, Role::Definition { .. })
    }

    /// Its token without the sigil.
    pub(crate) fn name_span(&self) -> Span {
        Span { start: self.span.start + u32::from(self.form == Form::Sigil), ..self.span }
    }

    pub(crate) fn extent(&self) -> Span {
        match self.role {
            Role::Definition { extent, .. } => extent,
            Role::Use | Role::Member => self.span,
        }
    }
}

/// All that the features know of a language.
pub(crate) trait Grammar: Sync {
    fn scan<'a>(&self, text: &'a [u8], statement: Span, dialects: &Dialects) -> Scan<'a>;

    /// What the statement that starts with `header` defines for the whole file.
    fn heading<'a>(&self, text: &'a [u8], header: Span, dialects: &Dialects)
    -> Option<Mention<'a>>;

    /// The statements of `piece`, unless it is a single one.
    fn statements(&self, text: &[u8], piece: &Piece) -> Option<Vec<Span>>;

    fn tokens(&self, text: &[u8], span: Span) -> Vec<Span>;

    /// The kinds that a use of this kind may turn out to name, the likeliest first. They have the
    /// same sigil.
    fn meanings(&self, kind: Kind) -> &'static [Kind];

    fn sigil(&self, kind: Kind) -> char;

    /// The name that is written as `raw` after its sigil.
    fn name<'a>(&self, raw: &'a [u8]) -> Name<'a>;

    /// How to write `new` in the place of `old`, or why it cannot stand there.
    fn respell(&self, old: &Mention<'_>, new: &Name<'_>) -> Result<String, &'static str>;
}

pub(crate) fn grammar(language: Language) -> &'static dyn Grammar {
    match language {
        Language::Llvm => &llvm::Llvm,
        Language::Mlir => &mlir::Mlir,
    }
}

/// `name` in quotes, if it has letters that a printer would escape and nothing that must be.
fn quoted_as_typed(name: &[u8]) -> Option<String> {
    let name = str::from_utf8(name).ok()?;
    let needs_escape = |letter: char| letter.is_control() || matches!(letter, '"' | '\\');
    (!name.is_ascii() && !name.contains(needs_escape)).then(|| format!("\"{name}\""))
}
