//! Translates one function into the dialect's operations, by recursive descent.
//!
//! ```text
//! function   = "def" name "(" names ")" "=" sequence
//! sequence   = expression { ";" expression }
//! expression = "if" sum "<" sum "then" expression "else" expression | "print" expression | sum
//! sum        = product { ("+" | "-") product }
//! product    = atom { ("*" | "/") atom }
//! atom       = number | name | name "(" expressions ")" | "(" sequence ")"
//! ```

use clave::ir::verify::counted;
use clave::ir::{OpDefinition, limits};
use clave::{BuiltItem, Function, FunctionBuilder, Opcode, Type, Value};

use crate::Fault;
use crate::dialect::{self, RATIO};
use crate::tokens::{Place, Tokens};

type Operator = (&'static str, &'static dyn OpDefinition);

/// The operators and their operations, from the loosest to the tightest.
static LEVELS: [[Operator; 2]; 2] = [
    [("+", &dialect::ADD), ("-", &dialect::SUBTRACT)],
    [("*", &dialect::MULTIPLY), ("/", &dialect::DIVIDE)],
];

/// The `calc.func` for the function in `text`, which stands at `start` in `file`. `arity` says how
/// many parameters another function has, if it exists.
pub(crate) fn translate(
    text: &str,
    file: &str,
    start: Place,
    arity: &dyn Fn(&str) -> Option<usize>,
) -> Result<BuiltItem, Fault> {
    let mut tokens = Tokens::new(text, start);
    let (name, parameters) = tokens.header()?;
    let code = header(name, parameters.len()).at(file, start.line, start.column).define();
    let mut translator = Translator { tokens, file, arity, parameters, depth: 0, code };
    let result = translator.sequence()?;
    if !translator.tokens.peek().is_empty() {
        return Err(translator.tokens.fault("expected an operator, `;` or `def`".into()));
    }
    translator.code.terminator(Opcode::of(&dialect::RETURN), &[result], &[]);
    Ok(translator.code.finish())
}

/// The prefix keeps the user's names apart from the C library's.
fn header(name: &str, parameters: usize) -> Function {
    Function::new(&format!("user.{name}"), &vec![*RATIO; parameters], &[*RATIO])
        .with_opcode(Opcode::of(&dialect::FUNCTION))
}

struct Translator<'a> {
    tokens: Tokens<'a>,
    file: &'a str,
    arity: &'a dyn Fn(&str) -> Option<usize>,
    parameters: Vec<&'a str>,
    depth: usize,
    code: FunctionBuilder,
}

impl Translator<'_> {
    fn sequence(&mut self) -> Result<Value, Fault> {
        let mut last = self.expression()?;
        while self.tokens.eat(";") {
            last = self.expression()?;
        }
        Ok(last)
    }

    fn expression(&mut self) -> Result<Value, Fault> {
        // The other half leaves room for the regions around a function's code.
        if self.depth == limits::NESTING / 2 {
            return Err(self.tokens.fault("this expression is nested too deeply".into()));
        }
        self.depth += 1;
        let place = self.tokens.place();
        let value = if self.tokens.eat("if") {
            self.choice(place)?
        } else if self.tokens.eat("print") {
            let value = self.expression()?;
            self.at(place).operation(Opcode::of(&dialect::PRINT), &[value], &[]);
            value
        } else {
            self.operations(&LEVELS)?
        };
        self.depth -= 1;
        Ok(value)
    }

    fn choice(&mut self, place: Place) -> Result<Value, Fault> {
        let left = self.operations(&LEVELS)?;
        self.tokens.expect("<")?;
        let right = self.operations(&LEVELS)?;
        let code = self.at(place);
        let condition = code.compute(Opcode::of(&dialect::LESS), &[left, right], Type::I1);
        let outside = code.current_block();
        let (results, arms) =
            code.operation_with_regions(Opcode::If, &[condition], &[*RATIO], [&[], &[]]);
        for (keyword, arm) in ["then", "else"].into_iter().zip(arms) {
            self.tokens.expect(keyword)?;
            self.code.switch_to(arm);
            let value = self.expression()?;
            self.at(place).terminator(Opcode::Yield, &[value], &[]);
        }
        self.code.switch_to(outside);
        Ok(results[0])
    }

    fn operations(&mut self, levels: &[[Operator; 2]]) -> Result<Value, Fault> {
        let Some((operators, tighter)) = levels.split_first() else { return self.atom() };
        let mut left = self.operations(tighter)?;
        loop {
            let place = self.tokens.place();
            let Some(operator) = operators.iter().find(|operator| self.tokens.eat(operator.0))
            else {
                return Ok(left);
            };
            let right = self.operations(tighter)?;
            left = self.at(place).binary(Opcode::of(operator.1), left, right);
        }
    }

    fn atom(&mut self) -> Result<Value, Fault> {
        let offset = self.tokens.offset();
        let place = self.tokens.place();
        let fault = |message| Fault { offset, message };
        if self.tokens.eat("(") {
            let value = self.sequence()?;
            return self.tokens.expect(")").map(|()| value);
        }
        if self.tokens.peek().starts_with(char::is_numeric) {
            let number: i64 = self
                .tokens
                .take()
                .parse()
                .map_err(|_| fault("expected a number below 2^63".into()))?;
            return Ok(self.code.constant(dialect::ratio(number.into(), 1)));
        }
        let name = self.tokens.name("an expression")?;
        if !self.tokens.eat("(") {
            return match self.parameters.iter().position(|&parameter| parameter == name) {
                Some(index) => Ok(self.code.parameter(index)),
                None => Err(fault(format!("there is no parameter `{name}`"))),
            };
        }
        let arguments = self.arguments()?;
        match (self.arity)(name) {
            None => Err(fault(format!("there is no function `{name}`"))),
            Some(count) if count != arguments.len() => {
                Err(fault(format!("`{name}` takes {}", counted(count, "argument"))))
            }
            Some(count) => Ok(self.at(place).call(header(name, count), &arguments)[0]),
        }
    }

    fn arguments(&mut self) -> Result<Vec<Value>, Fault> {
        let mut arguments = Vec::new();
        while !self.tokens.eat(")") {
            if !arguments.is_empty() {
                self.tokens.expect(",")?;
            }
            arguments.push(self.expression()?);
        }
        Ok(arguments)
    }

    /// The builder, for operations that stand at `place`.
    fn at(&mut self, place: Place) -> &mut FunctionBuilder {
        self.code.set_position(self.file, place.line, place.column);
        &mut self.code
    }
}
