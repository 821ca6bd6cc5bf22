//! What the dialect's top-level operations define.

use clave_ir::{Attr, AttrKind, Attributes, Name, Operator, key, name};

use crate::ops;

/// The header of a generic function, a generic type, an interface or a witness table. Any of them
/// may have parameters.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Definition {
    pub(crate) kind: Kind,
    /// Each parameter's name, with `Unit` for a type, the type of a constant, or the interface of a
    /// witness.
    pub(crate) parameters: Attributes,
    /// The type that a generic type yields, or the interface that a table is for.
    pub(crate) subject: Option<Attr>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Kind {
    Function,
    Type,
    Interface,
    Witness,
}

pub(crate) fn parameters_key() -> Name {
    name!("parameters")
}

pub(crate) fn subject_key() -> Name {
    name!("subject")
}

pub(crate) fn entries_key() -> Name {
    name!("entries")
}

pub(crate) fn term_key() -> Name {
    name!("term")
}

pub(crate) fn properties(operator: &Operator) -> Attributes {
    operator.attributes.get(key::PROPERTIES).map(Attr::entries).unwrap_or_default()
}

/// The property `parameters`, which is a list of pairs since a dictionary would be sorted.
pub(crate) fn parameters(list: Attr) -> Attributes {
    let pair = |pair: &Attr| Some((pair.items().first()?.as_name()?, *pair.items().get(1)?));
    Attributes::new(&list.items().iter().filter_map(pair).collect::<Vec<_>>())
}

impl Definition {
    /// What the root of an item defines, if it belongs to this dialect.
    pub fn of(root: &Operator) -> Option<Self> {
        let kind = ops::DEFINITIONS.iter().find(|row| row.1.is(root.opcode))?.0;
        let properties = properties(root);
        let parameters = properties.get(parameters_key()).map(parameters).unwrap_or_default();
        Some(Self { kind, parameters, subject: properties.get(subject_key()) })
    }

    /// The entries of a witness table, or the keys of an interface.
    pub fn entries(root: &Operator) -> Attributes {
        properties(root).get(entries_key()).map(Attr::entries).unwrap_or_default()
    }
}

impl Kind {
    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Function => "a generic function",
            Self::Type => "a generic type",
            Self::Interface => "an interface",
            Self::Witness => "a witness table",
        }
    }
}

/// What a parameter takes.
pub(crate) enum Sort {
    Type,
    Constant,
    Witness(Attr),
}

impl Sort {
    pub(crate) fn of(parameter: Attr) -> Self {
        match parameter.kind() {
            AttrKind::Unit => Self::Type,
            AttrKind::Type(_) => Self::Constant,
            _ => Self::Witness(parameter),
        }
    }
}
