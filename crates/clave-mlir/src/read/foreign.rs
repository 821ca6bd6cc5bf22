//! Reads the types and attributes of other dialects.
//!
//! Those of an added dialect are read as lists of parameters. The rest are kept as they were
//! written, cut into pieces wherever they mention an alias or a symbol.

use clave_ir::format::Binding;
use clave_ir::{Attr, Dialect, LinearTypes, Name, Type};

use super::Parser;
use crate::attributes::{distinct, tag, tagged};
use crate::scanner::{Result, Scanner, error, mentions, shown};
use crate::syntax::TypeSyntax;
use crate::{file, types};

/// The dialects whose types and attributes are all known, and those that they have.
const CLOSED_DIALECTS: [&str; 9] =
    ["arith", "builtin", "cf", "func", "index", "math", "memref", "scf", "ub"];
const THEIR_ATTRIBUTES: [&str; 4] =
    ["arith.fastmath", "arith.overflow", "index.cmp_predicate", "ub.poison"];

impl Parser<'_> {
    /// Whether `name`, which has just been read after a `!` or `#`, belongs to a dialect and is no
    /// alias.
    pub(super) fn names_dialect(&self, name: &[u8]) -> bool {
        name.contains(&b'.') || self.is_adjacent() && self.peek() == b'<'
    }

    pub(super) fn other_dialect_type(&mut self, start: usize, name: &[u8]) -> Result<Type> {
        let Some(dialect) = self.added_dialect(name) else {
            self.check_closed(start, name, &[])?;
            let mentioned = self.symbols_read.len();
            let body = self.verbatim_body()?;
            self.symbols_in_types.extend_from_slice(&self.symbols_read[mentioned..]);
            return Ok(types::other(Name::new(name), body.as_slice()));
        };
        let mentioned = self.symbols_read.len();
        let parameters = self.parameters()?;
        self.symbols_in_types.extend_from_slice(&self.symbols_read[mentioned..]);
        let known = dialect
            .interfaces
            .iter()
            .filter_map(|&found| (found as &dyn std::any::Any).downcast_ref::<TypeSyntax>());
        let span = self.span_from(start);
        match known.clone().find(|syntax| syntax.name.as_bytes() == name) {
            Some(syntax) => (syntax.check)(&parameters)
                .map_err(|message| error("clave::type", span, message))?,
            None => {
                let fault = error(
                    "clave::undefined",
                    span,
                    format_args!("there is no type `!{}`", shown(name)),
                );
                return Err(fault.suggest(&shown(name), known.map(|syntax| syntax.name)).into());
            }
        }
        let make =
            if dialect.interface::<LinearTypes>().is_some() { Type::linear } else { types::other };
        Ok(make(Name::new(name), &parameters))
    }

    /// Reads the rest of the attribute that starts at `start` with `#name`.
    pub(super) fn dialect_attribute(&mut self, start: usize, name: &[u8]) -> Result<Attr> {
        if self.added_dialect(name).is_some() {
            return Ok(tagged(&[b"#", name].concat(), &self.parameters()?));
        }
        self.check_closed(start, name, &THEIR_ATTRIBUTES)?;
        if self.is_adjacent() && self.peek() == b'<' {
            self.balanced()?;
        }
        Ok(self.verbatim(start))
    }

    /// Refuses a `name` that belongs to one of the [`CLOSED_DIALECTS`], and is not among the
    /// `known`.
    fn check_closed(&self, start: usize, name: &[u8], known: &[&str]) -> Result<()> {
        let is_owner = |dialect: &&&str| {
            name.strip_prefix(dialect.as_bytes()).is_some_and(|rest| rest.starts_with(b"."))
        };
        match CLOSED_DIALECTS.iter().find(is_owner) {
            Some(dialect) if !known.iter().any(|known| known.as_bytes() == name) => {
                let message = format!("the dialect `{dialect}` has no `{}`", shown(name));
                Err(error("clave::undefined", self.span_from(start), message))
            }
            _ => Ok(()),
        }
    }

    fn added_dialect(&self, name: &[u8]) -> Option<&'static Dialect> {
        let prefix = &name[..name.iter().position(|&byte| byte == b'.')?];
        self.dialects.all().iter().copied().find(|dialect| dialect.name.as_bytes() == prefix)
    }

    /// Reads `<parameters>`, if that comes next.
    fn parameters(&mut self) -> Result<Vec<Attr>> {
        if self.is_adjacent() && self.is_at("<") {
            self.parameter_list("<", ">")
        } else {
            Ok(Vec::new())
        }
    }

    fn parameter_list(&mut self, open: &str, close: &str) -> Result<Vec<Attr>> {
        let mut parameters = Vec::new();
        self.list(open, close, |parser| {
            parser.nested(Self::parameter).map(|parameter| parameters.push(parameter))
        })?;
        Ok(parameters)
    }

    fn parameter(&mut self) -> Result<Attr> {
        let mut ahead = self.scanner.clone();
        if self.is_at("[") {
            return Ok(Attr::list(&self.parameter_list("[", "]")?));
        }
        if let Ok(value) = ahead.integer()
            && !ahead.is_at(":")
        {
            self.scanner = ahead;
            return Ok(Attr::int(value));
        }
        if self.peek_word().is_empty() || self.at_type() || self.at_attribute_word() {
            return self.attribute();
        }
        let word = self.word("a parameter")?;
        match self.eat_one_of(&[":", "="]) {
            Some(sign) => {
                Ok(tagged([b":", b"="][sign], &[Attr::text(word), self.nested(Self::parameter)?]))
            }
            None => Ok(Attr::text(word)),
        }
    }

    /// Reads `<anything>` as it is written, if that comes next.
    pub(super) fn verbatim_body(&mut self) -> Result<Option<Attr>> {
        let start = self.position();
        if !self.is_adjacent() || self.peek() != b'<' {
            return Ok(None);
        }
        self.balanced()?;
        Ok(Some(self.verbatim(start)))
    }

    /// What was read since `start`.
    pub(super) fn verbatim(&mut self, start: usize) -> Attr {
        let text = &self.scanner.text[self.span_from(start).range()];
        let literal = |text: &[u8]| {
            Attr::text(text.iter().copied().filter(|&byte| byte != b'\r').collect::<Vec<_>>())
        };
        let mut parts = Vec::new();
        let mut done = 0;
        for range in mentions(text) {
            let is_inner_name = text[..range.start].ends_with(b"::");
            if !is_inner_name && let Some(part) = self.mention(&text[range.clone()]) {
                parts.extend([literal(&text[done..range.start]), part]);
                done = range.end;
            }
        }
        parts.push(literal(&text[done..]));
        tagged(tag::VERBATIM, &parts)
    }

    /// What `text` stands for, if the file defines it. It may as well be a part of the dialect's
    /// own syntax.
    fn mention(&mut self, text: &[u8]) -> Option<Attr> {
        if text[0] == b'd' {
            return Some(distinct(text));
        }
        if text[0] == b'@' {
            let name = Scanner::new(text, 0).symbol_name().ok()?;
            self.find(file::key(b'@', &name))?;
            return Some(self.symbol_called(&name).into());
        }
        Some(match self.find(file::key(text[0], &text[1..]))? {
            Binding::Type(ty) => ty.into(),
            Binding::Attr(attr) => attr,
            _ => tagged(tag::LOCATION, &[Attr::text(text)]),
        })
    }
}
