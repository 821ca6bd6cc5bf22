//! Rewrite rules: their notation, and the tables that find the ones for an operation.
//!
//! A rule is `pattern [let binding = value,] [if condition] => result;`, and both sides are trees:
//!
//! | Written | In a pattern | In a result |
//! |---|---|---|
//! | `x` | Any value. | That value. |
//! | `{x}` | The value that `x` already names. | Any expression that gives a value. |
//! | `[c]` | An integer constant, as [`Bits`](crate::analysis::Bits). | A constant, typed like its neighbours. |
//! | `[-1]` | That constant. | Likewise. |
//! | `(Add x y)` | That operation, with commutative operands in either order. | A new operation. |
//! | `([Add Sub]=o x y)` | Either operation, naming its opcode. | `({o} x y)` has that opcode. |
//! | `(Add! x y)` | One whose result has no other use. | |
//! | `(Add@v x y)` | Names its result. | |
//! | `(Add:NSW x y)` | One with these flags. `(Add.f x y)` names its flags. | One with these flags. |
//! | `(IntCompare<p> x y)` | Matches the predicate, with the operands in either order. | Has that predicate. |
//! | `(ZExt<y> x)` | | Resizes to the type of `y`, or else of the whole. It may truncate, or do nothing. |
//!
//! Conditions ask their questions of the [`Site`]. Rules see only scalars of up to 128 bits. A
//! result must be simpler than its pattern, and use no value more often, since each use of `undef`
//! may differ. The tests derive their inputs from the patterns, so a new rule is checked
//! exhaustively with no more work.

mod build;
mod notation;
mod site;
#[cfg(test)]
mod tests;

pub(crate) use build::Operand;
use clave_ir::{Definition, Flags, Opcode, Value};
pub(crate) use notation::{pattern, result, rules};
pub(crate) use site::Site;

pub(crate) const NSW: Flags = Flags::NO_SIGNED_WRAP;
pub(crate) const NUW: Flags = Flags::NO_UNSIGNED_WRAP;
pub(crate) const EXACT: Flags = Flags::EXACT;
pub(crate) const DISJOINT: Flags = Flags::DISJOINT;

/// One rewrite. See [`rules!`].
pub(crate) struct Rule {
    /// The opcodes that the pattern can start with.
    pub roots: &'static [Opcode],
    /// For each operand in the pattern, the kinds that it can match. They rule out most rules
    /// without a call.
    pub operands: [Kinds; 3],
    /// Gives the value to replace the site's operation with.
    pub apply: fn(&mut Site<'_>) -> Option<Value>,
    /// The pattern and the result as they were written.
    #[cfg(test)]
    pub text: (&'static str, &'static str),
}

/// A set of ways to define a value: as a constant, or by some opcode. It may hold more than was put
/// in.
#[derive(Clone, Copy)]
pub(crate) struct Kinds(u64);

impl Kinds {
    pub const ANY: Self = Self(1);
    pub const CONSTANT: Self = Self(2);

    pub const fn of(opcodes: &[Opcode]) -> Self {
        match opcodes {
            [] => Self(0),
            [first, rest @ ..] => Self(4 << (first.index() % 62) | Self::of(rest).0),
        }
    }

    /// The kinds of all of `operands`, padded to three.
    pub const fn padded(operands: &[Self]) -> [Self; 3] {
        match *operands {
            [first] => [first, Self::ANY, Self::ANY],
            [first, second] => [first, second, Self::ANY],
            [first, second, third] => [first, second, third],
            _ => panic!("a pattern has one to three operands"),
        }
    }
}

/// Rules by the opcode that they start with. The first that applies wins.
pub(crate) struct Table(Vec<Vec<&'static Rule>>);

impl Table {
    pub fn new(families: &[&'static [Rule]]) -> Self {
        let mut table = vec![Vec::new(); Opcode::BUILT_IN.len() + 1];
        for rule in families.iter().copied().flatten() {
            for root in rule.roots.iter() {
                table[root.index()].push(rule);
            }
        }
        Self(table)
    }

    /// The value that some rule puts in the place of the site's operation.
    #[inline]
    pub fn apply(&self, site: &mut Site<'_>) -> Option<Value> {
        let rules = &self.0[site.editor.opcode(site.op).index()];
        if rules.is_empty() || !site.is_scalar() {
            return None;
        }
        let kind = |&operand: &Value| match site.editor.definition(operand) {
            Definition::Constant(_) => Kinds::CONSTANT.0,
            Definition::Result(op) => Kinds::of(&[site.editor.opcode(op)]).0,
            _ => 0,
        };
        let present = site
            .editor
            .operands(site.op)
            .iter()
            .map(kind)
            .fold(Kinds::ANY.0, |all, kind| all | kind);
        let mut candidates =
            rules.iter().filter(|rule| rule.operands.iter().all(|kinds| kinds.0 & present != 0));
        candidates.find_map(|rule| (rule.apply)(site))
    }
}
