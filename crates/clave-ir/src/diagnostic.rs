//! Errors and warnings as plain values. They are tied to files and lines only when they are
//! reported.

use crate::{Block, Op, Span, Symbol, Value};

/// Something to tell the user, with the places that it concerns.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Diagnostic {
    /// Whether it fails the build.
    pub severity: Severity,
    /// A stable name for its kind, such as `clave::dominance`.
    pub code: &'static str,
    /// What is wrong, in the user's own names.
    pub message: String,
    /// The places. The first is the one that the diagnostic is reported at.
    pub labels: Vec<Label>,
    /// What to do about it.
    pub help: Option<String>,
}

/// How much a [`Diagnostic`] matters.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Severity {
    /// The build fails.
    Error,
    /// The build goes on.
    Warning,
}

/// A place with a remark on its part in a [`Diagnostic`].
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Label {
    /// Where to point.
    pub place: Place,
    /// What to say there. It may be empty.
    pub text: String,
}

/// A place in the user's input.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Place {
    /// A span of the text that the reporting function was given.
    Text(Span),
    /// An operation.
    Op(Op),
    /// Where an operation mentions a value.
    Operand(Op, Value),
    /// Where the terminator passes the last value to the block argument. In LLVM's text that is
    /// inside a phi.
    Incoming(Op, Value, Value),
    /// A value's definition.
    Value(Value),
    /// A block's label.
    Block(Block),
    /// Where a symbol is defined or declared, perhaps in another file.
    Symbol(Symbol),
}

impl Diagnostic {
    /// An error with no place yet.
    pub fn error(code: &'static str, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            code,
            message: message.into(),
            labels: Vec::new(),
            help: None,
        }
    }

    /// A warning with no place yet.
    pub fn warning(code: &'static str, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, message) }
    }

    /// Adds a place.
    pub fn at(mut self, place: impl Into<Place>, text: impl Into<String>) -> Self {
        self.labels.push(Label { place: place.into(), text: text.into() });
        self
    }

    /// Says what to do.
    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Suggests the candidate that `name` is most likely a misspelling of, if there is one.
    pub fn suggest<S: AsRef<str>>(
        self,
        name: &str,
        candidates: impl IntoIterator<Item = S>,
    ) -> Self {
        match closest(name, candidates) {
            Some(candidate) => self.help(format!("did you mean `{}`?", candidate.as_ref())),
            None => self,
        }
    }

    /// Whether it fails the build.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// The candidate within a few edits of `name`. Ties go to the alphabetically first, so the order
/// does not matter.
pub fn closest<S: AsRef<str>>(name: &str, candidates: impl IntoIterator<Item = S>) -> Option<S> {
    const LONGEST: usize = 200;
    let allowed = (name.len() / 3).clamp(1, 3);
    candidates
        .into_iter()
        .filter(|candidate| {
            name.len() <= LONGEST && candidate.as_ref().len().abs_diff(name.len()) <= allowed
        })
        .map(|candidate| (strsim::osa_distance(name, candidate.as_ref()), candidate))
        .filter(|(distance, _)| (1..=allowed).contains(distance))
        .min_by(|left, right| (left.0, left.1.as_ref()).cmp(&(right.0, right.1.as_ref())))
        .map(|(_, candidate)| candidate)
}

macro_rules! places {
    ($($variant:ident($ty:ty)),*) => {$(
        impl From<$ty> for Place {
            fn from(place: $ty) -> Self {
                Self::$variant(place)
            }
        }
    )*};
}

places!(Text(Span), Op(Op), Value(Value), Block(Block), Symbol(Symbol));
