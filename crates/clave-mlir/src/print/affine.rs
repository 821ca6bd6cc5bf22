//! Prints affine maps and integer sets, and the expressions over values that subscripts are.

use std::ops::DerefMut;

use clave_ir::Value;

use super::{Printer, Text};
use crate::affine::{AffineMap, Arithmetic, Expression, IntegerSet, Node};

/// How tightly a piece of text holds together.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Sum,
    Term,
    Factor,
}

impl Text {
    /// Prints `(d0)[s0] -> (d0 + s0)`.
    pub(crate) fn affine_map(&mut self, map: AffineMap) {
        self.affine_variables(map);
        self.write(" -> (");
        self.each(map.results(), Self::affine_result);
        self.write(")");
    }

    /// Prints `(d0) : (d0 >= 0)`.
    pub(super) fn integer_set(&mut self, set: IntegerSet) {
        self.affine_variables(set.map());
        self.write(" : (");
        self.each(set.map().results().zip(set.equalities()), |text, (result, is_equality)| {
            text.affine_result(result);
            text.write(if is_equality { " == 0" } else { " >= 0" });
        });
        self.write(")");
    }

    fn affine_variables(&mut self, map: AffineMap) {
        self.write("(");
        self.each((0..map.dimensions()).map(Node::Dimension), Self::affine_variable);
        self.write(")");
        if map.symbols() > 0 {
            self.write("[");
            self.each((0..map.symbols()).map(Node::Symbol), Self::affine_variable);
            self.write("]");
        }
    }

    fn affine_variable(&mut self, variable: Node) {
        let (letter, position) = match variable {
            Node::Dimension(position) => ("d", position),
            Node::Symbol(position) => ("s", position),
            _ => return,
        };
        self.write(letter);
        self.integer(position as i64);
    }

    fn affine_result(mut self: &mut Self, result: Expression) {
        print(&mut self, result, Binding::Sum, &|text, variable| text.affine_variable(variable));
    }
}

impl Printer<'_> {
    /// Prints `%i * 2 + symbol(%n)`, for a `result` of `map` that is applied to `operands`.
    pub fn affine_expression(&mut self, result: Expression, map: AffineMap, operands: &[Value]) {
        print(self, result, Binding::Sum, &|printer, variable| match variable {
            Node::Dimension(position) => printer.value(operands[position]),
            Node::Symbol(position) => {
                printer.write("symbol(");
                printer.value(operands[map.dimensions() + position]);
                printer.write(")");
            }
            _ => {}
        });
    }
}

/// Prints `expression` so that it reads back as the same tree, where the text `needs` a binding.
fn print<T: DerefMut<Target = Text>>(
    text: &mut T,
    expression: Expression,
    needs: Binding,
    variable: &dyn Fn(&mut T, Node),
) {
    let (arithmetic, left, right) = match expression.node() {
        Node::Constant(value) => return text.integer(value),
        Node::Binary(arithmetic, left, right) => (arithmetic, left, right),
        node => return variable(text, node),
    };
    if arithmetic == Arithmetic::Multiply && right.as_constant() == Some(-1) {
        text.write("-");
        return print(text, left, Binding::Factor, variable);
    }
    let (own, of_right) = match arithmetic {
        Arithmetic::Add => (Binding::Sum, Binding::Term),
        _ => (Binding::Term, Binding::Factor),
    };
    if own < needs {
        text.write("(");
    }
    print(text, left, own, variable);
    if arithmetic == Arithmetic::Add && is_negative(right) {
        text.write(" - ");
        print(text, -right, of_right, variable);
    } else {
        text.write_all([" ", arithmetic.word(), " "]);
        print(text, right, of_right, variable);
    }
    if own < needs {
        text.write(")");
    }
}

/// Whether it is a negative number or a product by one.
fn is_negative(expression: Expression) -> bool {
    let factor = match expression.node() {
        Node::Binary(Arithmetic::Multiply, _, factor) => factor,
        _ => expression,
    };
    factor.as_constant().is_some_and(|value| value < 0)
}
