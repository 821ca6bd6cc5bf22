//! Terms: what stands where a type, a constant, a function or a witness table is not known yet.

use std::fmt::Write;

use clave_ir::{Attr, AttrKind, Constant, ConstantKind, Name, Symbol, Type, TypeKind};
use clave_mlir::attributes::as_symbol;
use clave_mlir::type_name;

/// An attribute, seen as a term. Terms are interned, so equal ones are one however they came about.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Term<'a> {
    Type(Type),
    Constant(&'a Constant),
    /// A function, a generic, an interface or a witness table.
    Symbol(Symbol),
    Parameter(Name),
    /// A generic with its arguments.
    Apply(Symbol, &'a [Attr]),
    /// The entry of a witness table.
    Lookup(Attr, Name),
}

/// The names of the three forms. Each is a type after `!`, and an attribute after `#`.
pub(crate) const PARAMETER: &str = "gen.parameter";
pub(crate) const APPLY: &str = "gen.apply";
pub(crate) const LOOKUP: &str = "gen.lookup";

impl Term<'_> {
    pub(crate) fn of(attr: Attr) -> Option<Term<'static>> {
        match attr.kind() {
            AttrKind::Type(ty) => Term::of_type(ty).or(Some(Term::Type(ty))),
            AttrKind::Constant(constant) => Some(Term::Constant(constant)),
            AttrKind::Symbol(symbol) => Some(Term::Symbol(symbol)),
            AttrKind::Text(name) => Some(Term::Parameter(name)),
            AttrKind::Tagged(tag, parts) => Term::of_form(tag.bytes().strip_prefix(b"#")?, parts),
            _ => None,
        }
    }

    /// The term that `ty` is, unless it is known as far as its outermost part goes.
    pub(crate) fn of_type(ty: Type) -> Option<Term<'static>> {
        let TypeKind::Other { name, parameters } = ty.kind() else { return None };
        Term::of_form(name.bytes(), parameters)
    }

    fn of_form(name: &[u8], parts: &'static [Attr]) -> Option<Term<'static>> {
        match (std::str::from_utf8(name).ok()?, parts) {
            (PARAMETER, [name]) => Some(Term::Parameter(name.as_name()?)),
            (LOOKUP, [table, key]) => Some(Term::Lookup(*table, key.as_name()?)),
            (APPLY, [generic, arguments @ ..]) => {
                Some(Term::Apply(as_symbol(*generic)?, arguments))
            }
            _ => None,
        }
    }

    pub(crate) fn attr(self) -> Attr {
        let form = |name, parts: &[Attr]| {
            Attr::new(AttrKind::Tagged(Name::new(format!("#{name}")), parts))
        };
        match self {
            Self::Type(ty) => ty.into(),
            Self::Constant(constant) => constant.into(),
            Self::Symbol(symbol) | Self::Apply(symbol, []) => symbol.into(),
            Self::Parameter(name) => form(PARAMETER, &[Attr::text(name.bytes())]),
            Self::Apply(generic, arguments) => {
                form(APPLY, &[&[generic.into()], arguments].concat())
            }
            Self::Lookup(table, key) => form(LOOKUP, &[table, Attr::text(key.bytes())]),
        }
    }

    /// The definition that the term names, with its arguments.
    pub(crate) fn application(attr: Attr) -> Option<(Symbol, &'static [Attr])> {
        match Term::of(attr)? {
            Term::Symbol(symbol) => Some((symbol, &[])),
            Term::Apply(generic, arguments) => Some((generic, arguments)),
            _ => None,
        }
    }
}

/// Whether `attr` is a parameter, an application or a lookup, which specializing replaces wherever
/// it stands.
pub fn is_term(attr: Attr) -> bool {
    matches!(attr.kind(), AttrKind::Tagged(..)) && Term::of(attr).is_some()
}

/// A term as people read it, such as `sort<i32, 8, Ascending>`. It names specializations.
pub(crate) fn describe(term: Attr) -> String {
    match Term::of(term) {
        Some(Term::Type(ty)) => type_name(ty),
        Some(Term::Constant(Constant { kind: ConstantKind::Int(value), .. })) => value.to_string(),
        Some(Term::Constant(Constant { kind: ConstantKind::Float(bits), .. })) => {
            format!("{:#x}", bits.to_u128().unwrap_or(0))
        }
        Some(Term::Symbol(symbol)) => symbol.stem().to_string(),
        Some(Term::Parameter(name)) => name.to_string(),
        Some(Term::Lookup(table, key)) => format!("{}[{key}]", describe(table)),
        Some(Term::Apply(generic, arguments)) => {
            let mut text = generic.stem().to_string();
            for (separator, &argument) in
                std::iter::once("<").chain(std::iter::repeat(", ")).zip(arguments)
            {
                _ = write!(text, "{separator}{}", describe(argument));
            }
            text + ">"
        }
        Some(Term::Constant(_)) | None => format!("{term:?}"),
    }
}
