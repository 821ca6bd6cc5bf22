//! Reads affine maps and integer sets, and the expressions over values that subscripts are.

use clave_ir::{Type, Value, limits};

use super::{Parser, Values, too_deep};
use crate::affine::{AffineMap, Arithmetic, Expression, IntegerSet};
use crate::scanner::{Result, Scanner, shown};

impl<'a> Scanner<'a> {
    /// Reads `(d0)[s0] -> (d0 + s0)`.
    pub(crate) fn affine_map(&mut self) -> Result<AffineMap> {
        let mut names = Names::read(self)?;
        names.scanner.expect("->")?;
        let mut results = Vec::new();
        names.list("(", ")", |names| {
            results.push(sum(names, 0)?.expression);
            Ok(())
        })?;
        Ok(names.map(results))
    }

    /// Reads `(d0) : (d0 >= 0)`.
    pub(crate) fn integer_set(&mut self) -> Result<IntegerSet> {
        let mut names = Names::read(self)?;
        names.scanner.expect(":")?;
        let mut results = Vec::new();
        let mut equalities = Vec::new();
        names.list("(", ")", |names| {
            const RELATIONS: [&str; 3] = ["=", ">", "<"];
            let left = sum(names, 0)?.expression;
            let relation = RELATIONS[names.scanner.one_of(&RELATIONS)?];
            names.scanner.expect("=")?;
            let right = sum(names, 0)?.expression;
            results.push(if relation == "<" { right - left } else { left - right });
            equalities.push(relation == "=");
            Ok(())
        })?;
        Ok(IntegerSet::new(names.map(results), equalities))
    }
}

/// The values that some expressions mention, each once.
#[derive(Default)]
pub struct AffineOperands {
    /// Those written `%name`.
    dimensions: Values,
    /// Those written `symbol(%name)`.
    symbols: Values,
}

impl AffineOperands {
    /// The dimension that stands for `value`.
    pub fn dimension(&mut self, value: Value) -> Expression {
        Expression::dimension(position(&mut self.dimensions, value))
    }

    /// The symbol that stands for `value`.
    pub fn symbol(&mut self, value: Value) -> Expression {
        Expression::symbol(position(&mut self.symbols, value))
    }

    /// The map with these `results`, and the values that it is applied to.
    pub fn finish(mut self, results: impl IntoIterator<Item = Expression>) -> (AffineMap, Values) {
        let map = AffineMap::new(self.dimensions.len(), self.symbols.len(), results);
        self.dimensions.append(&mut self.symbols);
        (map, self.dimensions)
    }
}

impl Parser<'_> {
    /// Reads `%i * 2 + symbol(%n)`, and adds the values that are new to `operands`.
    pub fn affine_expression(&mut self, operands: &mut AffineOperands) -> Result<Expression> {
        Ok(sum(&mut Subscripts { parser: self, operands }, 0)?.expression)
    }
}

/// Where an expression's text and variables come from.
trait Source<'a> {
    fn scanner(&mut self) -> &mut Scanner<'a>;
    fn variable(&mut self) -> Result<Expression>;
}

/// The variables that a map or set declares.
struct Names<'s, 'a> {
    scanner: &'s mut Scanner<'a>,
    /// The dimensions, then the symbols.
    names: Vec<&'a [u8]>,
    dimensions: usize,
}

impl<'s, 'a> Names<'s, 'a> {
    fn read(scanner: &'s mut Scanner<'a>) -> Result<Self> {
        let mut this = Self { scanner, names: Vec::new(), dimensions: 0 };
        this.list("(", ")", Self::declare)?;
        this.dimensions = this.names.len();
        if this.scanner.is_at("[") {
            this.list("[", "]", Self::declare)?;
        }
        Ok(this)
    }

    fn declare(&mut self) -> Result<()> {
        check_variable_count(self.scanner, self.names.len())?;
        if self.names.contains(&self.scanner.peek_word()) {
            return Err(self.scanner.error_here("this name is already taken"));
        }
        self.names.push(self.scanner.word("a name")?);
        Ok(())
    }

    fn list(
        &mut self,
        open: &str,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.scanner.expect(open)?;
        let mut goes_on = !self.scanner.is_at(close);
        while goes_on {
            item(self)?;
            goes_on = self.scanner.eat(",");
        }
        self.scanner.expect(close)
    }

    fn map(&self, results: Vec<Expression>) -> AffineMap {
        AffineMap::new(self.dimensions, self.names.len() - self.dimensions, results)
    }
}

impl<'a> Source<'a> for Names<'_, 'a> {
    fn scanner(&mut self) -> &mut Scanner<'a> {
        self.scanner
    }

    fn variable(&mut self) -> Result<Expression> {
        let start = self.scanner.position();
        let name = self.scanner.word("an affine expression")?;
        let Some(index) = self.names.iter().position(|&other| other == name) else {
            let message = format!("`{}` is not declared", shown(name));
            return Err(self.scanner.error_from(start, message));
        };
        Ok(match index.checked_sub(self.dimensions) {
            Some(position) => Expression::symbol(position),
            None => Expression::dimension(index),
        })
    }
}

struct Subscripts<'s, 'a> {
    parser: &'s mut Parser<'a>,
    operands: &'s mut AffineOperands,
}

impl<'a> Source<'a> for Subscripts<'_, 'a> {
    fn scanner(&mut self) -> &mut Scanner<'a> {
        self.parser
    }

    fn variable(&mut self) -> Result<Expression> {
        let AffineOperands { dimensions, symbols } = &*self.operands;
        check_variable_count(self.parser, dimensions.len() + symbols.len())?;
        if !self.parser.eat("symbol") {
            return Ok(self.operands.dimension(index(self.parser)?));
        }
        self.parser.expect("(")?;
        let value = index(self.parser)?;
        self.parser.expect(")")?;
        Ok(self.operands.symbol(value))
    }
}

fn index(parser: &mut Parser<'_>) -> Result<Value> {
    let value = parser.operand()?;
    parser.resolve(value, Type::INDEX)?;
    Ok(value)
}

/// Where `value` stands in `values`, at whose end it is added if it is new.
fn position(values: &mut Values, value: Value) -> usize {
    if let Some(position) = values.iter().position(|&other| other == value) {
        return position;
    }
    values.push(value);
    values.len() - 1
}

fn check_variable_count(scanner: &Scanner<'_>, count: usize) -> Result<()> {
    if count > limits::NESTING {
        let message = format!("an affine map may have {} variables", limits::NESTING);
        return Err(scanner.error_here(message));
    }
    Ok(())
}

/// An expression that was read.
#[derive(Clone, Copy)]
struct Tree {
    expression: Expression,
    /// How deep it is at most. A long sum is deep too.
    height: usize,
}

impl Tree {
    fn leaf(expression: Expression) -> Self {
        Self { expression, height: 0 }
    }

    fn join(self, arithmetic: Arithmetic, right: Self, scanner: &Scanner<'_>) -> Result<Self> {
        let height = self.height.max(right.height) + 1;
        if height > limits::NESTING {
            return Err(too_deep(scanner));
        }
        let expression = Expression::binary(arithmetic, self.expression, right.expression);
        Ok(Self { expression, height })
    }

    fn negated(self, scanner: &Scanner<'_>) -> Result<Self> {
        self.join(Arithmetic::Multiply, Self::leaf(Expression::constant(-1)), scanner)
    }
}

fn sum<'a>(source: &mut impl Source<'a>, depth: usize) -> Result<Tree> {
    let mut total = term(source, depth)?;
    while let Some(sign) = source.scanner().eat_one_of(&["+", "-"]) {
        let mut next = term(source, depth)?;
        if sign == 1 {
            next = next.negated(source.scanner())?;
        }
        total = total.join(Arithmetic::Add, next, source.scanner())?;
    }
    Ok(total)
}

fn term<'a>(source: &mut impl Source<'a>, depth: usize) -> Result<Tree> {
    let start = source.scanner().position();
    let mut total = factor(source, depth)?;
    while let Some(&arithmetic) =
        Arithmetic::ALL[1..].iter().find(|arithmetic| source.scanner().eat(arithmetic.word()))
    {
        let next = factor(source, depth)?;
        let varies = |tree: Tree| tree.expression.has_dimension(|_| true);
        if varies(next) && (arithmetic != Arithmetic::Multiply || varies(total)) {
            let message = "this is not affine: its right side has a dimension";
            return Err(source.scanner().error_from(start, message));
        }
        total = total.join(arithmetic, next, source.scanner())?;
    }
    Ok(total)
}

fn factor<'a>(source: &mut impl Source<'a>, depth: usize) -> Result<Tree> {
    let scanner = source.scanner();
    if depth > limits::NESTING {
        return Err(too_deep(scanner));
    }
    if scanner.eat("(") {
        let inner = sum(source, depth + 1)?;
        source.scanner().expect(")")?;
        return Ok(inner);
    }
    if scanner.eat("-") {
        return factor(source, depth + 1)?.negated(source.scanner());
    }
    if scanner.at_number() {
        return Ok(Tree::leaf(Expression::constant(scanner.integer()?)));
    }
    source.variable().map(Tree::leaf)
}
