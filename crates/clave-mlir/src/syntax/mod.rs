//! How an operation is written. One declaration drives reading, printing and checking.

mod catalog;
mod classes;
mod constant;
mod format;
mod function;
mod kind;
mod lists;
mod parts;
mod property;
mod shapes;
mod signature;
mod takes;

pub(crate) use catalog::{Conversion, Row, catalog};
use clave_ir::{Attr, Block, Constant, Name, Opcode, Operator, Type, Value};
pub(crate) use constant::{ConstantSyntax, constant_opcode};
pub(crate) use function::FUNCTION_PROPERTIES;
pub use function::FunctionHeader;
pub(crate) use kind::Kind;
pub(crate) use property::Home;
pub use property::Property;
use smallvec::SmallVec;
pub use takes::Takes;

use crate::{Parser, Printer, Result, Rule, Values};

/// The syntax of an operation. A dialect offers it among the
/// [interfaces](clave_ir::OpDefinition::interfaces) of the operation's definition. An operation
/// with none is read and printed in the generic form.
///
/// # The signature
///
/// `"lhs: T, rhs: T -> bool(T) where T: int-like"` lists the operands, the results, and what the
/// type variables may be.
///
/// - An operand is `name: type`. `name*` stands for any number of them, and `name?` for at most
///   one.
/// - A result is a type. `*R` stands for any number.
/// - A type is a capital letter, `index`, `i1`, `i8`, `i32`, `i64`, `ptr`, `element(T)`, or
///   `bool(T)`, which is `i1` in the shape of `T`. The variable of a `*` or `?` holds one type per
///   value.
/// - The classes are `int`, `signless`, `float`, `number`, `memref`, `any-memref`, `tensor`,
///   `any-tensor`, `indexable` (a ranked tensor or memref), `any-vector`, `mask`, `pointer` and
///   `function`, and for scalars, vectors and tensors alike `int-like`, `signless-like`,
///   `float-like` and `bool-like`.
///
/// # The format
///
/// `"%lhs, %rhs{ exact$isExact} attr-dict : T"` is what follows the operation's name. It is printed
/// with this spacing.
///
/// | Part | Stands for |
/// |---|---|
/// | `%name` | The operands of that name. |
/// | `$name` | A property. One that the format leaves out is written among the attributes. |
/// | `T` | The types of a variable. |
/// | `functional` | `(operand types) -> result types`. |
/// | `arrow(R)` | `-> types` for the variable `R`, unless it has none. |
/// | `mixed(%values $numbers)` | `%a, 4`: numbers, of which the dynamic ones are operands. |
/// | `^` | A successor with its arguments. |
/// | `region`, `regions` | One region, or all of them. |
/// | `attr-dict`, `attr-dict-with-keyword` | The other attributes. |
/// | `{..}` | Parts that are there only if the first one is. |
/// | Anything else | That keyword or punctuation. |
///
/// A faulty signature or format is a fault in the program, and panics on first use.
#[derive(Clone, Copy)]
pub struct Syntax {
    pub(crate) signature: &'static str,
    pub(crate) properties: &'static [Property],
    pub(crate) regions: usize,
    pub(crate) successors: usize,
    pub(crate) terminator: &'static str,
    pub(crate) form: Form,
    pub(crate) constant: Option<ConstantSyntax>,
    pub(crate) rule: Option<Rule>,
}

/// Reads what follows an operation's name.
pub type Read = fn(&mut Parser<'_>, &mut Written) -> Result<()>;

/// Prints what follows an operation's name. It may return `false` before it prints anything, to ask
/// for the generic form.
pub type Print = fn(&mut Printer<'_>, &mut Written) -> bool;

#[derive(Clone, Copy)]
pub(crate) enum Form {
    Generic,
    Format(&'static str),
    Custom { read: Read, print: Print },
}

impl Syntax {
    /// Any number of regions or successors.
    pub const ANY: usize = usize::MAX;

    /// An operation with this signature, which has no properties, regions, successors or custom
    /// form yet.
    pub const fn new(signature: &'static str) -> Self {
        Self {
            signature,
            properties: &[],
            regions: 0,
            successors: 0,
            terminator: "",
            form: Form::Generic,
            constant: None,
            rule: None,
        }
    }

    /// The same with another signature.
    pub const fn signature(self, signature: &'static str) -> Self {
        Self { signature, ..self }
    }

    /// The same with these properties. One called `sym_name` makes the operation define a symbol.
    pub const fn properties(self, properties: &'static [Property]) -> Self {
        Self { properties, ..self }
    }

    /// The same with this many regions.
    pub const fn regions(self, regions: usize) -> Self {
        Self { regions, ..self }
    }

    /// The same with this many successors.
    pub const fn successors(self, successors: usize) -> Self {
        Self { successors, ..self }
    }

    /// The same, where a format's regions may leave out this terminator if it has no operands.
    pub const fn implicit_terminator(self, terminator: &'static str) -> Self {
        Self { terminator, ..self }
    }

    /// The same with a custom form that a format describes.
    pub const fn format(self, format: &'static str) -> Self {
        Self { form: Form::Format(format), ..self }
    }

    /// The same with a custom form that two functions read and print. Whatever they read is checked
    /// against the signature and the properties.
    pub const fn custom(self, read: Read, print: Print) -> Self {
        Self { form: Form::Custom { read, print }, ..self }
    }

    /// The same with a rule that the verifier checks once the signature holds.
    pub const fn rule(self, rule: Rule) -> Self {
        Self { rule: Some(rule), ..self }
    }

    /// The same for an operation with [`Traits::CONSTANT`](clave_ir::Traits::CONSTANT). The text
    /// has a required property `value` where the IR has the operand, which the signature leaves
    /// out.
    ///
    /// `read` gives the constant or a complaint. `print` gives the property, or nothing for a
    /// constant that the operation cannot write. A folded constant of a dialect's type is written
    /// with the first operation that can.
    pub const fn constant(
        self,
        read: fn(Attr) -> std::result::Result<Constant, String>,
        print: fn(&Constant) -> Option<Attr>,
    ) -> Self {
        Self { constant: Some(ConstantSyntax { read, print }), ..self }
    }
}

/// One type of a dialect, offered among the [dialect's interfaces](clave_ir::Dialect::interfaces).
///
/// It is written `!name` or `!name<parameters>`, and held as the
/// [`TypeKind::Other`](clave_ir::TypeKind::Other) of that name. The attributes of the dialect take
/// parameters in the same way.
///
/// | Parameter | Held as |
/// |---|---|
/// | A type or an attribute | That attribute. |
/// | `4` | `Int`. |
/// | `word` | `Text`. |
/// | `[parameters]` | `List`. |
/// | `word: parameter`, `word = parameter` | `Tagged(":", [Text, parameter])`, and likewise with `=`. |
pub struct TypeSyntax {
    /// The name with the dialect's prefix, such as `toy.box`.
    pub name: &'static str,
    /// Says what is wrong with the parameters.
    pub check: fn(&[Attr]) -> std::result::Result<(), String>,
}

/// The blocks of a region.
pub type Blocks = SmallVec<[Block; 2]>;

/// A block that an operation may branch to.
#[derive(Clone, Debug)]
pub struct Successor {
    /// The block.
    pub block: Block,
    /// What it is given.
    pub arguments: Values,
}

/// An operation as the text has it. Reading fills one in, and printing is handed one.
#[derive(Clone, Debug)]
pub struct Written {
    /// The opcode, and whatever else a field holds.
    pub operator: Operator,
    /// The operands.
    pub operands: Vec<Value>,
    /// The types of the results.
    pub results: Vec<Type>,
    /// The successors.
    pub successors: Vec<Successor>,
    /// The regions.
    pub regions: Vec<Blocks>,
    /// The properties.
    pub properties: Vec<(Name, Attr)>,
    /// The discardable attributes.
    pub attributes: Vec<(Name, Attr)>,
}

impl Written {
    /// The property called `name`.
    #[inline]
    pub fn get(&self, name: Name) -> Option<Attr> {
        self.properties.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
    }

    /// Sets the property called `name`.
    pub fn set(&mut self, name: Name, value: impl Into<Attr>) {
        self.take(name);
        self.properties.push((name, value.into()));
    }

    /// Removes the property called `name`. What a printing function does not take, it prints among
    /// the attributes.
    #[inline]
    pub fn take(&mut self, name: Name) -> Option<Attr> {
        let index = self.properties.iter().position(|entry| entry.0 == name)?;
        Some(self.properties.remove(index).1)
    }

    /// Says how many operands each group of the signature has, where more than one can vary.
    pub fn set_group_sizes(&mut self, sizes: impl IntoIterator<Item = usize>) {
        let sizes = sizes.into_iter().map(|size| size as i64);
        self.set(crate::attributes::segments_key(), crate::attributes::int_array(Type::I32, sizes));
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        self.operands.clear();
        self.results.clear();
        self.successors.clear();
        self.regions.clear();
        self.properties.clear();
        self.attributes.clear();
    }
}

impl Default for Written {
    fn default() -> Self {
        Self {
            operator: Operator::new(Opcode::Module),
            operands: Vec::new(),
            results: Vec::new(),
            successors: Vec::new(),
            regions: Vec::new(),
            properties: Vec::new(),
            attributes: Vec::new(),
        }
    }
}
