//! Affine maps and integer sets. They are kept as text, with the usual names and spacing so that
//! equal ones are equal.

use std::io::Write;

use clave_ir::{Attr, limits};

use crate::attributes::{verbatim, verbatim_text};
use crate::scanner::{Result, Scanner, shown};
use crate::types::{DYNAMIC, Extents, product, sum};

/// What an affine map computes.
pub struct AffineMap {
    pub(crate) dimensions: usize,
    pub(crate) symbols: usize,
    /// Each result, unless it divides.
    pub(crate) results: Vec<Option<Linear>>,
}

/// The factor of each dimension, and last the constant. Whatever depends on a symbol is dynamic.
type Linear = Extents;

impl AffineMap {
    /// The map that `attr` is, if it is one.
    pub fn of(attr: Attr) -> Option<Self> {
        let mut scanner = Scanner::new(verbatim_text(attr)?.strip_prefix(b"affine_map<")?, 0);
        Reader::new(&mut scanner, "").map().ok()
    }

    /// The dimension that each result is, if each is one.
    pub fn picked_dimensions(&self) -> Option<Vec<usize>> {
        let picked = |result: &Option<Linear>| {
            let factors = result
                .as_ref()
                .filter(|factors| factors.iter().filter(|&&factor| factor != 0).count() == 1)?;
            factors[..self.dimensions].iter().position(|&factor| factor == 1)
        };
        self.results.iter().map(picked).collect()
    }

    pub(crate) fn is_identity(&self) -> bool {
        self.picked_dimensions().is_some_and(|picked| picked.into_iter().eq(0..self.dimensions))
    }

    pub(crate) fn strides(&self) -> Option<(Extents, i64)> {
        let [Some(factors)] = &self.results[..] else { return None };
        Some((factors[..self.dimensions].into(), factors[self.dimensions]))
    }
}

impl Scanner<'_> {
    /// Reads `(d0)[s0] -> (d0 + s0)`.
    pub(crate) fn affine_map(&mut self) -> Result<Attr> {
        let mut reader = Reader::new(self, "affine_map<");
        reader.map().map(|_| reader.finish())
    }

    /// Reads `(d0) : (d0 >= 0)`.
    pub(crate) fn integer_set(&mut self) -> Result<Attr> {
        let mut reader = Reader::new(self, "affine_set<");
        reader.variables()?;
        reader.operator(":")?;
        reader.list("(", ")", |reader| {
            reader.expression(0)?;
            let relation = ["=", ">", "<"][reader.scanner.one_of(&["=", ">", "<"])?];
            reader.scanner.expect("=")?;
            reader.write(format_args!(" {relation}= "));
            reader.expression(0).map(drop)
        })?;
        Ok(reader.finish())
    }
}

struct Reader<'s, 'a> {
    scanner: &'s mut Scanner<'a>,
    /// The dimensions, then the symbols.
    names: Vec<&'a [u8]>,
    dimensions: usize,
    text: Vec<u8>,
}

impl<'s, 'a> Reader<'s, 'a> {
    fn new(scanner: &'s mut Scanner<'a>, prefix: &str) -> Self {
        Self { scanner, names: Vec::new(), dimensions: usize::MAX, text: prefix.into() }
    }

    fn finish(mut self) -> Attr {
        self.text.push(b'>');
        verbatim(self.text)
    }

    fn map(&mut self) -> Result<AffineMap> {
        self.variables()?;
        self.operator("->")?;
        let mut results = Vec::new();
        self.list("(", ")", |reader| reader.expression(0).map(|result| results.push(result)))?;
        Ok(AffineMap {
            dimensions: self.dimensions,
            symbols: self.names.len() - self.dimensions,
            results,
        })
    }

    fn variables(&mut self) -> Result<()> {
        self.list("(", ")", Self::declare)?;
        self.dimensions = self.names.len();
        if self.scanner.is_at("[") { self.list("[", "]", Self::declare) } else { Ok(()) }
    }

    fn declare(&mut self) -> Result<()> {
        if self.names.len() > limits::NESTING {
            return Err(self
                .scanner
                .error_here(format_args!("an affine map may have {} variables", limits::NESTING)));
        }
        if self.names.contains(&self.scanner.peek_word()) {
            return Err(self.scanner.error_here("this name is already taken"));
        }
        self.names.push(self.scanner.word("a name")?);
        self.write_variable(self.names.len() - 1);
        Ok(())
    }

    fn expression(&mut self, depth: usize) -> Result<Option<Linear>> {
        let mut total = self.term(depth)?;
        while let Some((operator, sign)) =
            [("+", 1), ("-", -1)].into_iter().find(|entry| self.scanner.is_at(entry.0))
        {
            self.operator(operator)?;
            total = total.zip(self.term(depth)?).map(|(left, right)| {
                left.iter()
                    .zip(scaled(right, sign))
                    .map(|(&left, right)| sum(left, right))
                    .collect()
            });
        }
        Ok(total)
    }

    fn term(&mut self, depth: usize) -> Result<Option<Linear>> {
        let start = self.scanner.position();
        let dimensions = self.dimensions;
        let scalar = |factors: &Linear| {
            factors[..dimensions].iter().all(|&factor| factor == 0).then(|| factors[dimensions])
        };
        let mut total = self.factor(depth)?;
        while let Some(operator) =
            ["*", "mod", "floordiv", "ceildiv"].into_iter().find(|word| self.scanner.is_at(word))
        {
            self.operator(operator)?;
            let Some((left, right)) = total.zip(self.factor(depth)?) else {
                total = None;
                continue;
            };
            total = match (operator, scalar(&left), scalar(&right)) {
                ("*", _, Some(factor)) => Some(scaled(left, factor)),
                ("*", Some(factor), _) => Some(scaled(right, factor)),
                (_, _, Some(_)) => None,
                _ => {
                    return Err(self
                        .scanner
                        .error_from(start, "this is not affine: its right side has a dimension"));
                }
            };
        }
        Ok(total)
    }

    fn factor(&mut self, depth: usize) -> Result<Option<Linear>> {
        if depth > limits::NESTING {
            return Err(super::too_deep(self.scanner));
        }
        if self.scanner.eat("(") {
            self.text.push(b'(');
            let inner = self.expression(depth + 1)?;
            self.text.push(b')');
            return self.scanner.expect(")").map(|()| inner);
        }
        if self.scanner.eat("-") {
            self.text.push(b'-');
            return Ok(self.factor(depth + 1)?.map(|inner| scaled(inner, -1)));
        }
        let mut factors = Linear::from_elem(0, self.dimensions + 1);
        if self.scanner.at_number() {
            let value = self.scanner.integer()?;
            self.write(format_args!("{value}"));
            factors[self.dimensions] = value;
            return Ok(Some(factors));
        }
        let start = self.scanner.position();
        let name = self.scanner.word("an affine expression")?;
        let index = self.names.iter().position(|&other| other == name);
        let index = index.ok_or_else(|| {
            self.scanner.error_from(start, format_args!("`{}` is not declared", shown(name)))
        })?;
        self.write_variable(index);
        factors[index.min(self.dimensions)] = if index < self.dimensions { 1 } else { DYNAMIC };
        Ok(Some(factors))
    }

    fn list(
        &mut self,
        open: &str,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.scanner.expect(open)?;
        self.text.extend(open.bytes());
        if !self.scanner.is_at(close) {
            item(self)?;
            while self.scanner.eat(",") {
                self.text.extend(b", ");
                item(self)?;
            }
        }
        self.text.extend(close.bytes());
        self.scanner.expect(close)
    }

    fn operator(&mut self, operator: &str) -> Result<()> {
        self.write(format_args!(" {operator} "));
        self.scanner.expect(operator)
    }

    fn write_variable(&mut self, index: usize) {
        match index.checked_sub(self.dimensions) {
            Some(symbol) => self.write(format_args!("s{symbol}")),
            None => self.write(format_args!("d{index}")),
        }
    }

    fn write(&mut self, text: std::fmt::Arguments<'_>) {
        self.text.write_fmt(text).expect("writing to memory cannot fail");
    }
}

fn scaled(factors: Linear, by: i64) -> Linear {
    factors.into_iter().map(|factor| product(factor, by)).collect()
}
