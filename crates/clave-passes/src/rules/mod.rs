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
//! | `({&ADD} x y)` | The operation of a dialect that this `static` defines. | A new one. |
//! | `[const c]` | A constant of any type, as a [`Constant`](clave_ir::Constant). | |
//!
//! Conditions ask their questions of the [`Site`]. Rules see a built-in operation only on scalars
//! of up to 128 bits. A new operation has the type of its first operand, unless its
//! [shape](clave_ir::Shape) is that of a comparison or a cast. A result must be simpler than its
//! pattern, and use no value more often, since each use of `undef` may differ. The tests of this
//! crate derive their inputs from the patterns, so a new rule here is checked exhaustively with no
//! more work.
//!
//! Another crate puts its rules in a [`Table`], for a pass or for
//! [`canonicalize`](clave_ir::OpDefinition::canonicalize).

mod build;
mod notation;
mod site;
#[cfg(test)]
mod tests;

#[doc(hidden)]
pub use build::{Head, Operand};
use clave_ir::{Definition, Editor, Flags, Op, Value};
#[doc(hidden)]
pub use clave_ir::{Opcode, Operator};
#[doc(inline)]
pub use notation::rules;
#[doc(hidden)]
pub use notation::{pattern, result};
pub use site::Site;

use crate::Alone;

/// No signed wrap.
pub const NSW: Flags = Flags::NO_SIGNED_WRAP;
/// No unsigned wrap.
pub const NUW: Flags = Flags::NO_UNSIGNED_WRAP;
/// No remainder, or no bit shifted out.
pub const EXACT: Flags = Flags::EXACT;
/// No bit set in both operands.
pub const DISJOINT: Flags = Flags::DISJOINT;

/// One rewrite. See [`rules!`].
pub struct Rule {
    /// The opcodes that the pattern can start with. There are none if it starts with a dialect's.
    pub roots: &'static [Opcode],
    /// For each operand in the pattern, the kinds that it can match. They rule out most rules
    /// without a call.
    pub operands: [Kinds; 3],
    /// Gives the value to replace the site's operation with.
    pub apply: fn(&mut Site<'_>) -> Option<Value>,
    /// The pattern and the result as they were written.
    pub text: (&'static str, &'static str),
}

/// A set of ways to define a value: as a constant, or by some opcode. It may hold more than was put
/// in.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Kinds(u64);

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
pub struct Table(Vec<Vec<&'static Rule>>);

impl Table {
    /// The table of these lists of rules, in order.
    pub fn new(families: &[&'static [Rule]]) -> Self {
        let mut table = vec![Vec::new(); Opcode::BUILT_IN.len() + 1];
        for rule in families.iter().copied().flatten() {
            if rule.roots.is_empty() {
                table[Opcode::BUILT_IN.len()].push(rule);
            }
            for root in rule.roots.iter() {
                table[root.index()].push(rule);
            }
        }
        Self(table)
    }

    /// Offers each operation to the rules once, in the order of the layout.
    pub fn run(&self, editor: &mut Editor) {
        for op in editor.all_ops().collect::<Vec<_>>() {
            self.rewrite(editor, op);
        }
    }

    /// Replaces `op` with the result of the first rule that applies, and says whether one did.
    pub fn rewrite(&self, editor: &mut Editor, op: Op) -> bool {
        if editor.results(op).len() != 1 || editor.operands(op).is_empty() {
            return false;
        }
        // Only this crate's own rules can ask the environment.
        let Some(value) = self.apply(&mut Site::new(editor, &Alone::default(), op)) else {
            return false;
        };
        if value == editor.result(op) {
            return false;
        }
        editor.replace_with_value(op, value);
        true
    }

    /// The value that some rule puts in the place of the site's operation.
    #[inline]
    pub(crate) fn apply(&self, site: &mut Site<'_>) -> Option<Value> {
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
