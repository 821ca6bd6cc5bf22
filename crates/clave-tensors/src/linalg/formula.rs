//! The bodies of the named operations, which their custom form leaves out.

use clave_ir::{Attr, Body, Constant, Name, Op, Opcode, Operator, Type, Value};
use clave_mlir::attributes::int;
use clave_mlir::types::{complex_part, float_width, integer, width};
use clave_mlir::{Blocks, Parser, Takes, scalar_operator, type_name};
use smallvec::SmallVec;

use super::LinalgOp;
use super::named::CAST;
use crate::combining::float;
use crate::inspect::Inspect;
use crate::operation::{operator, standard};

/// What a body computes from one element of each operand.
#[derive(Clone, Copy)]
pub(super) enum Formula {
    /// The input, as the output's type.
    Convert,
    /// This function of the inputs.
    Apply(Function),
    /// The function that the property `kind` names.
    Chosen,
    /// `output + left * right`.
    MultiplyAdd,
    /// `output + (left - left zero) * (right - right zero)`.
    Quantized,
    /// This function of the output and the first input.
    Pool(Function),
    /// A number between two bounds, from a seed and the indices.
    Random,
}

macro_rules! functions {
    ($($variant:ident $word:literal: $arity:literal, $floats:literal, $integers:literal, $complex:literal;)*) => {
        #[derive(Clone, Copy, PartialEq)]
        pub(super) enum Function {
            $($variant,)*
        }

        /// The `kind` of a `linalg.elementwise`.
        pub(super) const FUNCTION: Takes = Takes::Choice("#linalg.elementwise_kind", &[$($word),*]);

        static FUNCTIONS: &[FunctionRow] = &[$(FunctionRow {
            function: Function::$variant, word: $word, arity: $arity,
            on_floats: $floats, on_integers: $integers, on_complex: $complex,
        }),*];
    };
}

/// A function with the operation that computes it on each kind of number, if any does.
struct FunctionRow {
    function: Function,
    word: &'static str,
    arity: usize,
    on_floats: &'static str,
    on_integers: &'static str,
    on_complex: &'static str,
}

functions! {
    Abs "abs": 1, "math.absf", "", "";
    Ceil "ceil": 1, "math.ceil", "", "";
    Erf "erf": 1, "math.erf", "", "";
    Exp "exp": 1, "math.exp", "", "";
    Floor "floor": 1, "math.floor", "", "";
    Log "log": 1, "math.log", "", "";
    Negate "negf": 1, "arith.negf", "", "";
    Reciprocal "reciprocal": 1, "arith.divf", "", "";
    Round "round": 1, "math.round", "", "";
    ReciprocalRoot "rsqrt": 1, "math.rsqrt", "", "";
    Root "sqrt": 1, "math.sqrt", "", "";
    Square "square": 1, "arith.mulf", "", "";
    Tanh "tanh": 1, "math.tanh", "", "";
    Add "add": 2, "arith.addf", "arith.addi", "complex.add";
    Subtract "sub": 2, "arith.subf", "arith.subi", "complex.sub";
    Multiply "mul": 2, "arith.mulf", "arith.muli", "complex.mul";
    Divide "div": 2, "arith.divf", "arith.divsi", "complex.div";
    DivideUnsigned "div_unsigned": 2, "", "arith.divui", "";
    Max "max_signed": 2, "arith.maximumf", "arith.maxsi", "";
    Min "min_signed": 2, "arith.minimumf", "arith.minsi", "";
    MaxUnsigned "max_unsigned": 2, "arith.maximumf", "arith.maxui", "";
    MinUnsigned "min_unsigned": 2, "arith.minimumf", "arith.minui", "";
    Power "powf": 2, "math.powf", "", "";
    Select "select": 3, "arith.select", "arith.select", "arith.select";
}

/// An argument of the body or the result of a step, counted in that order.
type Term = usize;

/// A complaint about the types of the operands.
type Outcome<T> = Result<T, String>;

enum Step {
    Constant(Constant),
    Compute(Operator, SmallVec<[Term; 3]>),
}

/// A formula for elements of certain types: the operations of a body, apart from any body.
pub(super) struct Recipe {
    /// The type of each term.
    types: SmallVec<[Type; 8]>,
    steps: SmallVec<[Step; 4]>,
    result: Term,
}

impl Recipe {
    /// The body that gives its first argument.
    pub fn forwarding(types: &[Type]) -> Self {
        Self { types: types.into(), steps: SmallVec::new(), result: 0 }
    }

    /// The body of an operation whose operands have elements of these `types`.
    pub fn new(
        formula: Formula,
        types: &[Type],
        property: impl Fn(&str) -> Option<Attr>,
    ) -> Outcome<Self> {
        let formula = match formula {
            Formula::Chosen => {
                let chosen = property("kind").and_then(|kind| FUNCTION.index(kind));
                Formula::Apply(FUNCTIONS[chosen.ok_or("needs a `kind`")?].function)
            }
            formula => formula,
        };
        let inputs = match formula {
            Formula::Convert | Formula::Chosen => 1,
            Formula::Apply(function) => FUNCTIONS[function as usize].arity,
            Formula::MultiplyAdd | Formula::Pool(_) => 2,
            Formula::Random => 3,
            Formula::Quantized => 4,
        };
        if types.len() != inputs + 1 {
            let inputs = clave_ir::verify::counted(inputs, "input");
            return Err(format!("needs {inputs} and 1 output"));
        }
        let is_unsigned = property("cast").is_some_and(|cast| CAST.word(cast) == "cast_unsigned");
        let mut recipe = Self::forwarding(types);
        recipe.result = recipe.evaluate(formula, inputs, is_unsigned)?;
        Ok(recipe)
    }

    fn evaluate(&mut self, formula: Formula, output: Term, is_unsigned: bool) -> Outcome<Term> {
        let ty = self.types[output];
        let factors = match formula {
            Formula::Convert | Formula::Chosen => return self.convert(0, ty, is_unsigned),
            Formula::Apply(function) => return self.apply(function, &[0, 1, 2][..output]),
            Formula::Random => return self.random(ty),
            Formula::Pool(function) => {
                let is_unsigned = matches!(function, Function::MaxUnsigned | Function::MinUnsigned);
                let input = self.convert(0, ty, is_unsigned)?;
                return self.apply(function, &[output, input]);
            }
            Formula::MultiplyAdd => {
                [self.convert(0, ty, is_unsigned)?, self.convert(1, ty, is_unsigned)?]
            }
            Formula::Quantized => [self.centered(0, 2, ty)?, self.centered(1, 3, ty)?],
        };
        let product = self.apply(Function::Multiply, &factors)?;
        self.apply(Function::Add, &[output, product])
    }

    fn centered(&mut self, value: Term, zero: Term, ty: Type) -> Outcome<Term> {
        let operands = [self.convert(value, ty, false)?, self.convert(zero, ty, false)?];
        self.apply(Function::Subtract, &operands)
    }

    /// Two rounds of a linear congruential generator, scaled to the bounds.
    fn random(&mut self, ty: Type) -> Outcome<Term> {
        let [least, most, mut state] = [0, 1, 2];
        let multiplier = self.constant(Constant::integer(Type::I32, 1_103_515_245));
        let increment = self.constant(Constant::integer(Type::I32, 12_345));
        for dimension in 0..2 {
            let index = operator(LinalgOp::Index, &[("dim", int(Type::I64, dimension))]);
            let index = self.push(Step::Compute(index, SmallVec::new()), Type::INDEX);
            let index = self.convert(index, Type::I32, false)?;
            state = self.apply(Function::Add, &[index, state])?;
            state = self.apply(Function::Multiply, &[state, multiplier])?;
            state = self.apply(Function::Add, &[state, increment])?;
        }
        let half_range = self.float(Type::F64, 2_147_483_647.0)?;
        let inverse_range = self.float(Type::F64, 2.328_306_4e-10)?;
        let number = self.convert(state, Type::F64, false)?;
        let number = self.apply(Function::Add, &[number, half_range])?;
        let span = self.apply(Function::Subtract, &[most, least])?;
        let scale = self.apply(Function::Multiply, &[span, inverse_range])?;
        let number = self.apply(Function::Multiply, &[number, scale])?;
        let number = self.apply(Function::Add, &[number, least])?;
        self.convert(number, ty, false)
    }

    fn apply(&mut self, function: Function, operands: &[Term]) -> Outcome<Term> {
        let row = &FUNCTIONS[function as usize];
        let last = operands[operands.len() - 1];
        let ty = self.types[last];
        let name = match function {
            Function::Add if ty == Type::I1 => "arith.ori",
            Function::Multiply if ty == Type::I1 => "arith.andi",
            _ if float_width(ty).is_some() => row.on_floats,
            _ if complex_part(ty).is_some() => row.on_complex,
            _ => row.on_integers,
        };
        if name.is_empty() {
            return Err(format!("cannot do `{}` on `{}`", row.word, type_name(ty)));
        }
        Ok(match function {
            Function::Square => self.compute(name, &[last, last], ty),
            Function::Reciprocal => {
                let one = self.float(ty, 1.0)?;
                self.compute(name, &[one, last], ty)
            }
            _ => self.compute(name, operands, ty),
        })
    }

    fn convert(&mut self, term: Term, to: Type, is_unsigned: bool) -> Outcome<Term> {
        let from = self.types[term];
        let signed = |signed, unsigned| if is_unsigned { unsigned } else { signed };
        let is_integer = |ty| integer(ty).is_some();
        let is_float = |ty| float_width(ty).is_some();
        let widens = width(from) < width(to);
        let name = match (from, to) {
            _ if from == to => return Ok(term),
            (Type::INDEX, other) | (other, Type::INDEX) if is_integer(other) => "arith.index_cast",
            _ if is_integer(from) && is_float(to) => signed("arith.sitofp", "arith.uitofp"),
            _ if is_float(from) && is_integer(to) => signed("arith.fptosi", "arith.fptoui"),
            _ if width(from) == width(to) => "",
            _ if is_integer(from) && is_integer(to) && widens => {
                signed("arith.extsi", "arith.extui")
            }
            _ if is_integer(from) && is_integer(to) => "arith.trunci",
            _ if is_float(from) && is_float(to) && widens => "arith.extf",
            _ if is_float(from) && is_float(to) => "arith.truncf",
            _ => "",
        };
        if name.is_empty() {
            return Err(format!("cannot convert `{}` to `{}`", type_name(from), type_name(to)));
        }
        Ok(self.compute(name, &[term], to))
    }

    fn compute(&mut self, name: &str, operands: &[Term], ty: Type) -> Term {
        let is_native = |ty: Type| ty.is_int() || ty.float_kind().is_some();
        let operator = if name.starts_with("complex.") {
            Opcode::unknown(Name::new(name)).into()
        } else if is_native(ty) && is_native(self.types[operands[0]]) {
            scalar_operator(standard(name).into())
        } else {
            standard(name).into()
        };
        self.push(Step::Compute(operator, operands.into()), ty)
    }

    fn float(&mut self, ty: Type, value: f64) -> Outcome<Term> {
        Ok(self.constant(float(ty, value).ok_or("needs a float that has arithmetic")?))
    }

    fn constant(&mut self, constant: Constant) -> Term {
        let ty = constant.ty;
        self.push(Step::Constant(constant), ty)
    }

    fn push(&mut self, step: Step, ty: Type) -> Term {
        self.steps.push(step);
        self.types.push(ty);
        self.types.len() - 1
    }

    fn arguments(&self) -> usize {
        self.types.len() - self.steps.len()
    }

    /// The region that the text implies.
    pub fn build(self, parser: &mut Parser<'_>) -> Blocks {
        let (block, mut values) = parser.implied_block(&self.types[..self.arguments()]);
        for step in self.steps {
            let (operator, operands): (Operator, SmallVec<[Value; 3]>) = match step {
                Step::Constant(constant) => {
                    (Opcode::Constant.into(), [parser.constant(constant)].into_iter().collect())
                }
                Step::Compute(operator, terms) => {
                    (operator, terms.iter().map(|&term| values[term]).collect())
                }
            };
            let ty = self.types[values.len()];
            values.extend(parser.implied_op(block, operator, &operands, &[ty]));
        }
        parser.implied_op(block, Opcode::from(LinalgOp::Yield), &[values[self.result]], &[]);
        Blocks::from_elem(block, 1)
    }

    /// Whether the region of `op` is this body. The generic form can give it any other.
    pub fn is_body_of(&self, body: &Body, op: Op) -> bool {
        let Some((block, end)) = body.sole_block(op, 0) else { return false };
        let &[result] = body.operands(end) else { return false };
        body.ops(block).count() <= self.steps.len() + 1
            && body.ops(block).all(|inner| body.decorations(inner).next().is_none())
            && self.is_term(body, body.arguments(block), self.result, result)
    }

    fn is_term(&self, body: &Body, arguments: &[Value], term: Term, value: Value) -> bool {
        let Some(step) = term.checked_sub(self.arguments()) else {
            return arguments.get(term) == Some(&value);
        };
        let (operator, terms) = match &self.steps[step] {
            Step::Constant(constant) => return body.literal(value) == Some(constant),
            Step::Compute(operator, terms) => (operator, terms),
        };
        let Some(source) = body.defining_op(value) else { return false };
        let mut operands = terms.iter().zip(body.operands(source));
        body.operator(source) == operator
            && body.type_of(value) == self.types[term]
            && operands.all(|(&term, &operand)| self.is_term(body, arguments, term, operand))
    }
}
