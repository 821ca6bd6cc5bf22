//! The [interfaces](crate::Dialect::interfaces) by which a dialect takes part in a build, beyond
//! what its operations say one by one.

use crate::verify::Verifier;
use crate::{Attr, Attributes, Body, Diagnostic, Name, Operator, SourceMap, Symbol};

/// Amends the source map of each MLIR item that has been read.
pub struct Naming(pub fn(&Body, &mut SourceMap));

/// Rules about a body as a whole. They are checked in a step of their own, and their faults are
/// heard before those of the general rules.
pub struct BodyRules {
    /// Whether there is anything to check in a body.
    pub concern: fn(&Body) -> bool,
    /// Checks a body that keeps the general rules.
    pub verify: fn(&mut Verifier<'_>),
    /// Checks one that does not, for the faults that the dialect can word better.
    pub verify_malformed: fn(&mut Verifier<'_>),
}

/// Tells the bodies whose meaning is not settled until they are [specialized](Templates). They are
/// neither optimized nor inlined.
pub struct Unsettled(pub fn(&Body) -> bool);

/// Items that stand for many others, each of which is made when a linked module needs it.
pub struct Templates {
    /// Whether the item with this root is a template. It is in no linked output itself.
    pub is_template: fn(&Operator) -> bool,
    /// Whether a body uses templates, and so has to be specialized, with no arguments.
    pub uses_templates: fn(&Body) -> bool,
    /// A template's root without its [`parts`](Self::parts).
    pub heading: fn(&Operator) -> Operator,
    /// The parts of a template's root that users depend on one by one.
    pub parts: fn(&Operator) -> Attributes,
    /// Makes a body for some arguments. It must keep the handles of the one that it is given.
    pub specialize: fn(&Body, &[Attr], &dyn Library) -> Result<Specialized, Diagnostic>,
    /// The error for a chain of specializations that passes
    /// [the limit](crate::limits::SPECIALIZATION_DEPTH), given how it starts.
    pub too_deep: fn(&str) -> Diagnostic,
}

/// The questions that specializing asks about the module. Each answer becomes a dependency.
pub trait Library {
    /// The [heading](Templates::heading) of `symbol`, if it is a template.
    fn heading(&self, symbol: Symbol) -> Option<Operator>;

    /// One of the [parts](Templates::parts) of a template.
    fn part(&self, symbol: Symbol, key: Name) -> Option<Attr>;

    /// The keys of all its parts.
    fn keys(&self, symbol: Symbol) -> Vec<Name>;

    /// Whether the module has `symbol` at all.
    fn contains(&self, symbol: Symbol) -> bool;

    /// What to refer to in place of `function`, which is nearly always that itself.
    fn stand_in(&self, function: Symbol) -> Symbol;
}

/// A template with known arguments.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Specialization {
    /// The symbol of the result, whose stem is its name.
    pub symbol: Symbol,
    /// The template.
    pub generic: Symbol,
    /// A `List` of the arguments.
    pub arguments: Attr,
}

/// A body that refers to no template any more.
pub struct Specialized {
    /// The body. It has the handles of the one that it was made from.
    pub body: Body,
    /// The specializations that it refers to.
    pub needs: Vec<Specialization>,
}
