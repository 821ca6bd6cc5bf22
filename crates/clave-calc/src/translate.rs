//! Translates one function into the dialect's text, by recursive descent.
//!
//! ```text
//! function   = "def" name "(" names ")" "=" sequence
//! sequence   = expression { ";" expression }
//! expression = "if" sum "<" sum "then" expression "else" expression | "print" expression | sum
//! sum        = product { ("+" | "-") product }
//! product    = atom { ("*" | "/") atom }
//! atom       = number | name | name "(" expressions ")" | "(" sequence ")"
//! ```

use std::fmt::{self, Display};

use clave_ir::limits;

use crate::Fault;
use crate::tokens::Tokens;

const RATIO: &str = "!calc.ratio";

/// The operators and their operations, from the loosest to the tightest.
const LEVELS: [[(&str, &str); 2]; 2] = [[("+", "add"), ("-", "sub")], [("*", "mul"), ("/", "div")]];

/// The `calc.func` for the function in `text`. `arity` says how many parameters another function
/// has, if it exists.
pub(crate) fn translate(
    text: &str,
    arity: &dyn Fn(&str) -> Option<usize>,
) -> Result<String, Fault> {
    let mut tokens = Tokens::new(text);
    let (name, parameters) = tokens.header()?;
    let values = parameters.len();
    let mut translator =
        Translator { tokens, arity, parameters, values, depth: 0, code: String::new() };
    let result = translator.sequence()?;
    if !translator.tokens.peek().is_empty() {
        return Err(translator.tokens.fault("expected an operator, `;` or `def`".into()));
    }
    let parameters = list((0..values).map(|index| format!("{}: {RATIO}", Value(index))));
    let code = translator.code;
    Ok(format!(
        "calc.func @\"user.{name}\"({parameters}) -> {RATIO} {{\n{code}  calc.return {result} : {RATIO}\n}}\n"
    ))
}

#[derive(Clone, Copy)]
struct Value(usize);

impl Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "%{}", self.0)
    }
}

struct Translator<'a> {
    tokens: Tokens<'a>,
    arity: &'a dyn Fn(&str) -> Option<usize>,
    parameters: Vec<&'a str>,
    /// How many values there are so far. The parameters come first.
    values: usize,
    depth: usize,
    code: String,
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
        let value = if self.tokens.eat("if") {
            self.choice()
        } else if self.tokens.eat("print") {
            self.expression()
                .inspect(|value| self.line(format_args!("calc.print {value} : {RATIO}")))
        } else {
            self.operations(&LEVELS)
        };
        self.depth -= 1;
        value
    }

    fn choice(&mut self) -> Result<Value, Fault> {
        let left = self.operations(&LEVELS)?;
        self.tokens.expect("<")?;
        let right = self.operations(&LEVELS)?;
        let condition = self.define(format_args!("calc.less {left}, {right} : {RATIO}"));
        let result = self.define(format_args!("scf.if {condition} -> ({RATIO}) {{"));
        for (keyword, end) in [("then", "} else {"), ("else", "}")] {
            self.tokens.expect(keyword)?;
            let value = self.expression()?;
            self.line(format_args!("scf.yield {value} : {RATIO}"));
            self.line(end);
        }
        Ok(result)
    }

    fn operations(&mut self, levels: &[[(&str, &str); 2]]) -> Result<Value, Fault> {
        let Some((operators, tighter)) = levels.split_first() else { return self.atom() };
        let mut left = self.operations(tighter)?;
        while let Some((_, operation)) =
            operators.iter().find(|operator| self.tokens.eat(operator.0))
        {
            let right = self.operations(tighter)?;
            left = self.define(format_args!("calc.{operation} {left}, {right} : {RATIO}"));
        }
        Ok(left)
    }

    fn atom(&mut self) -> Result<Value, Fault> {
        let offset = self.tokens.offset();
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
            return Ok(self.define(format_args!("calc.constant [{number}, 1] : {RATIO}")));
        }
        let name = self.tokens.name("an expression")?;
        if !self.tokens.eat("(") {
            let index = self.parameters.iter().position(|&parameter| parameter == name);
            return index
                .map(Value)
                .ok_or_else(|| fault(format!("there is no parameter `{name}`")));
        }
        let arguments = self.arguments()?;
        match (self.arity)(name) {
            None => Err(fault(format!("there is no function `{name}`"))),
            Some(count) if count != arguments.len() => Err(fault(format!(
                "`{name}` takes {}",
                clave_ir::verify::counted(count, "argument")
            ))),
            Some(_) => {
                let values = list(&arguments);
                let types = list(arguments.iter().map(|_| RATIO));
                Ok(self.define(format_args!(
                    "func.call @\"user.{name}\"({values}) : ({types}) -> {RATIO}"
                )))
            }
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

    fn define(&mut self, operation: impl Display) -> Value {
        let value = Value(self.values);
        self.values += 1;
        self.line(format_args!("{value} = {operation}"));
        value
    }

    fn line(&mut self, line: impl Display) {
        self.code += &format!("  {line}\n");
    }
}

fn list(items: impl IntoIterator<Item: Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
