//! Affine maps and integer sets. Each is a view of an attribute, so equal ones are equal.
//!
//! ```
//! use clave_mlir::affine::{AffineMap, Expression};
//!
//! let [row, column] = [0, 1].map(Expression::dimension);
//! let layout = AffineMap::new(2, 0, [row * 8 + column]);
//! assert_eq!(layout.result(0).factors(2).unwrap()[..], [8, 1, 0]);
//! assert_eq!(AffineMap::of(layout.into()), Some(layout));
//! ```

mod expression;
mod simplify;

use clave_ir::{Attr, limits, recent};
pub use expression::{Arithmetic, Expression, Node};
use smallvec::SmallVec;

use crate::attributes::{tagged, untagged, verbatim_text};
use crate::scanner::Scanner;
use crate::types::Extents;

/// The number of dimensions, the number of symbols, then the results.
pub(crate) const MAP: &[u8] = b"$affine_map";
/// A map, then for each of its results whether that is an equality.
pub(crate) const SET: &[u8] = b"$affine_set";

/// Positions of dimensions.
pub type Positions = SmallVec<[usize; 8]>;

/// `(d0, d1)[s0] -> (d0 + s0, d1)`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct AffineMap {
    attr: Attr,
    dimensions: usize,
    symbols: usize,
    results: &'static [Attr],
}

impl AffineMap {
    /// The map with these results, which may use only this many dimensions and symbols.
    pub fn new(
        dimensions: usize,
        symbols: usize,
        results: impl IntoIterator<Item = Expression>,
    ) -> Self {
        let mut items = SmallVec::<[Attr; 10]>::new();
        items.extend([Attr::int(dimensions as i64), Attr::int(symbols as i64)]);
        items.extend(results.into_iter().map(|result| result.0));
        let attr = tagged(MAP, &items);
        Self { attr, dimensions, symbols, results: &attr.items()[2..] }
    }

    /// The map whose results are the dimensions at these positions.
    pub fn picking(dimensions: usize, positions: impl IntoIterator<Item = usize>) -> Self {
        Self::new(dimensions, 0, positions.into_iter().map(Expression::dimension))
    }

    /// The map that gives its dimensions back.
    pub fn identity(dimensions: usize) -> Self {
        recent!(usize => AffineMap, dimensions, |count| AffineMap::picking(count, 0..count))
    }

    /// The map that `attr` is.
    pub fn of(attr: Attr) -> Option<Self> {
        recent!(Attr => Option<AffineMap>, attr, AffineMap::checked)
    }

    fn checked(attr: Attr) -> Option<Self> {
        if let Some(mut scanner) = as_text(attr, b"affine_map<") {
            return scanner.affine_map().ok();
        }
        let [dimensions, symbols, results @ ..] = untagged(attr, MAP)? else { return None };
        let count = |attr: &Attr| usize::try_from(attr.as_int()?).ok();
        let dimensions = count(dimensions)?;
        let symbols = count(symbols)?;
        let is_result = |&result| expression::is_expression(result, dimensions, symbols, 0);
        let is_valid =
            dimensions.max(symbols) <= 2 * limits::NESTING && results.iter().all(is_result);
        is_valid.then_some(Self { attr, dimensions, symbols, results })
    }

    /// The number of dimensions.
    pub fn dimensions(self) -> usize {
        self.dimensions
    }

    /// The number of symbols.
    pub fn symbols(self) -> usize {
        self.symbols
    }

    /// The number of values that it is applied to: its dimensions, then its symbols.
    pub fn inputs(self) -> usize {
        self.dimensions + self.symbols
    }

    /// The results.
    pub fn results(
        self,
    ) -> impl ExactSizeIterator<Item = Expression> + DoubleEndedIterator + Clone {
        self.results.iter().copied().map(Expression)
    }

    /// The result at `index`, which must be in range.
    pub fn result(self, index: usize) -> Expression {
        Expression(self.results[index])
    }

    /// Whether some result depends on the dimension at `position`.
    pub fn uses(self, position: usize) -> bool {
        self.results().any(|result| result.has_dimension(|other| other == position))
    }

    /// The dimension that each result is, if each is one.
    pub fn picked_dimensions(self) -> Option<Positions> {
        self.results().map(Expression::as_dimension).collect()
    }

    /// Whether each result is a dimension, and no two are the same.
    pub fn is_projected_permutation(self) -> bool {
        self.picked_dimensions().is_some_and(|picked| {
            (0..picked.len()).all(|index| !picked[..index].contains(&picked[index]))
        })
    }

    /// Whether it gives its dimensions back in some order.
    pub fn is_permutation(self) -> bool {
        self.results.len() == self.dimensions && self.is_projected_permutation()
    }

    /// Whether it gives its dimensions back.
    pub fn is_identity(self) -> bool {
        self.results == Self::identity(self.dimensions).results
    }

    /// The strides and the offset that it stands for as a layout, unless it is not strided.
    pub(crate) fn strides(self) -> Option<(Extents, i64)> {
        let &[result] = self.results else { return None };
        let mut factors = Expression(result).factors(self.dimensions)?;
        let offset = factors.pop()?;
        Some((factors, offset))
    }
}

impl From<AffineMap> for Attr {
    fn from(map: AffineMap) -> Self {
        map.attr
    }
}

/// `(d0)[s0] : (d0 - s0 >= 0, d0 mod 2 == 0)`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct IntegerSet {
    attr: Attr,
    map: AffineMap,
}

impl IntegerSet {
    /// The points at which each result of `map` is zero if it is one of the `equalities`, and else
    /// at least zero.
    pub fn new(map: AffineMap, equalities: impl IntoIterator<Item = bool>) -> Self {
        let mut items = vec![map.attr];
        items.extend(equalities.into_iter().map(|is_equality| Attr::int(is_equality.into())));
        assert_eq!(items.len(), 1 + map.results.len());
        Self { attr: tagged(SET, &items), map }
    }

    /// The set that `attr` is.
    pub fn of(attr: Attr) -> Option<Self> {
        if let Some(mut scanner) = as_text(attr, b"affine_set<") {
            return scanner.integer_set().ok();
        }
        let (&map, equalities) = untagged(attr, SET)?.split_first()?;
        let map = AffineMap::of(map)?;
        (equalities.len() == map.results.len()).then_some(Self { attr, map })
    }

    /// The map whose results are compared with zero.
    pub fn map(self) -> AffineMap {
        self.map
    }

    /// For each of those results, whether it must be zero.
    pub fn equalities(self) -> impl Iterator<Item = bool> {
        self.attr.items()[1..].iter().map(|flag| flag.as_int() == Some(1))
    }
}

impl From<IntegerSet> for Attr {
    fn from(set: IntegerSet) -> Self {
        set.attr
    }
}

/// What follows `prefix` in a map or set that is held as text, as version 1 of the bytecode may.
fn as_text(attr: Attr, prefix: &[u8]) -> Option<Scanner<'static>> {
    Some(Scanner::new(verbatim_text(attr)?.strip_prefix(prefix)?, 0))
}
