//! Random programs in the style of unoptimized C, C++ and Rust.
//!
//! Variables live in slots. All other objects have one size, so that each can be copied to any
//! other and passed to any function. Most programs are free of undefined behaviour by construction.

mod control;
mod expressions;
mod objects;

use clave_ir::{
    Align, Attr, Attributes, Block, Body, Builder, Constant, ConstantKind, DataLayout, Flags, Name,
    Op, Opcode, Operator, Symbol, Type, Value, key, name,
};
use fastrand::Rng;
use objects::Object;

use crate::module::Module;

const GLOBALS: [&str; 2] = ["first", "second"];

/// What holds for a whole program.
#[derive(Clone, Copy)]
struct Style {
    object_size: u64,
    /// Whether objects may hold poison or nothing yet. What is loaded from them then decides
    /// nothing.
    has_poison: bool,
    has_tags: bool,
    is_structured: bool,
}

/// A function that may be called.
#[derive(Clone, Copy)]
struct Callee {
    symbol: Symbol,
    /// Whether its first pointer is `noalias`.
    is_exclusive: bool,
    /// Which of two types each of its pointers points to.
    kinds: [bool; 2],
}

pub fn generate(random: &mut Rng) -> Module {
    let style = Style {
        object_size: random.choice([8, 8, 16, 16, 32, 160]).unwrap(),
        has_poison: random.u8(..5) < 2,
        has_tags: random.u8(..3) == 0,
        is_structured: random.u8(..8) == 0,
    };
    let endianness = if random.u8(..8) == 0 { "E" } else { "e" };
    let layout = DataLayout::parse(&format!("{endianness}-i64:64-n8:16:32:64")).unwrap();
    let mut items = vec![global("errno", 4, Flags::empty(), random)];
    items.extend(GLOBALS.map(|name| global(name, style.object_size, Flags::empty(), random)));
    items.push(global("fixed", style.object_size, Flags::CONSTANT, random));
    let mut callees = Vec::new();
    for index in 0..random.usize(1..4) {
        let callee = Callee {
            symbol: symbol(&format!("f{index}")),
            is_exclusive: random.bool(),
            kinds: [random.bool(), random.bool()],
        };
        items.push((callee.symbol, Writer::new(style, callee, &callees, random.fork()).function()));
        callees.push(callee);
    }
    Module { items, layout, object_size: style.object_size, is_structured: style.is_structured }
}

fn symbol(name: &str) -> Symbol {
    Symbol::external(Name::new(name))
}

fn aligned(operator: Operator, bytes: u64) -> Operator {
    operator.with_align(Align::new(bytes).unwrap())
}

fn words(words: &[&str]) -> Attributes {
    words
        .iter()
        .fold(Attributes::EMPTY, |attributes, word| attributes.with(Name::new(word), Attr::UNIT))
}

fn signature() -> Type {
    Type::function(&[Type::PTR, Type::PTR, Type::I32], &[Type::I32], false)
}

fn global(name: &str, size: u64, flags: Flags, random: &mut Rng) -> (Symbol, Body) {
    let ty = Type::array(Type::I8, size);
    let mut builder =
        Builder::new(aligned(Operator::new(Opcode::Global), 8).with_subject(ty).with_flags(flags));
    let bytes = (0..size).map(|_| random.u8(..3)).collect();
    let initializer = builder.constant(Constant { ty, kind: ConstantKind::Bytes(bytes) });
    builder.set_operands(builder.root(), &[initializer]);
    (symbol(name), builder.finish())
}

/// Writes one function.
struct Writer<'a> {
    style: Style,
    own: Callee,
    callees: &'a [Callee],
    random: Rng,
    /// Changes constants and nothing else, so that the same choices give code that is alike.
    salt: i64,
    builder: Builder,
    /// The block of the slots, which gets its terminator last.
    entry: Block,
    block: Block,
    variables: Vec<Value>,
    /// The counters of the loops around the current block, each with the number that it stays
    /// below.
    counters: Vec<(Value, u64)>,
    /// The objects that are alive.
    objects: Vec<Object>,
    /// How many statements hold the current one.
    depth: u32,
    /// Whether the current region can have only one block.
    is_confined: bool,
}

impl<'a> Writer<'a> {
    fn new(style: Style, own: Callee, callees: &'a [Callee], mut random: Rng) -> Self {
        let mut builder = Builder::new(header(style, own, &mut random));
        let region = builder.add_regions(builder.root(), 1).get(0);
        let entry = builder.append_new_block(region);
        let block = builder.append_new_block(region);
        Self {
            style,
            own,
            callees,
            random,
            salt: 0,
            builder,
            entry,
            block,
            variables: Vec::new(),
            counters: Vec::new(),
            objects: Vec::new(),
            depth: 0,
            is_confined: false,
        }
    }

    fn function(mut self) -> Body {
        let start = self.block;
        let [first, second, number] =
            [Type::PTR, Type::PTR, Type::I32].map(|ty| self.builder.add_argument(self.entry, ty));
        for initial in [number, number, self.small(Type::I32)] {
            let variable = self.slot(Type::I32, 4);
            self.assign(variable, initial);
            self.variables.push(variable);
        }
        self.declare_objects([first, second]);
        match self.random.u8(..6) {
            0 => self.tangle(),
            1 => self.recursion([first, second], number),
            _ => {
                let count = self.random.usize(1..7);
                self.statements(count);
                self.leave();
            }
        }
        self.block = self.entry;
        self.terminate(Opcode::Jump, &[], &[start]);
        self.builder.finish()
    }

    fn statements(&mut self, count: usize) {
        self.depth += 1;
        for _ in 0..count {
            match self.random.u8(..if self.depth > 3 { 14 } else { 20 }) {
                0..3 => self.assignment(),
                3 => {
                    let value = self.expression(Type::I32, 2);
                    self.observe(value);
                }
                4..13 => self.access(),
                13 => self.meet_outside(),
                14..17 => self.temporary(),
                _ => self.control(),
            }
        }
        self.depth -= 1;
    }

    fn few_statements(&mut self) {
        let count = self.random.usize(..3);
        self.statements(count);
    }

    fn assignment(&mut self) {
        let value = self.expression(Type::I32, 2);
        let variable = self.variable();
        self.assign(variable, value);
    }

    fn variable(&mut self) -> Value {
        *self.random.choice(&self.variables).unwrap()
    }

    fn assign(&mut self, variable: Value, value: Value) {
        self.builder.append(self.block, aligned(Opcode::Store.into(), 4), &[value, variable], &[]);
    }

    fn fetch(&mut self, variable: Value) -> Value {
        self.compute(aligned(Opcode::Load.into(), 4), &[variable], Type::I32)
    }

    fn slot(&mut self, ty: Type, align: u64) -> Value {
        let one = self.integer(Type::I32, 1);
        let operator = aligned(Opcode::Alloca.into(), align).with_subject(ty);
        let alloca = self.builder.append(self.entry, operator, &[one], &[Type::PTR]);
        self.builder.result(alloca)
    }

    /// Shows `value` to a function that touches no memory of the program.
    fn observe(&mut self, value: Value) {
        let quiet = words(&["nounwind", "willreturn"])
            .with(name!("memory"), Attr::text("inaccessiblemem: readwrite"));
        self.call(
            "observe",
            &[value],
            &[],
            Attributes::EMPTY.with(key::FUNCTION_ATTRIBUTES, quiet),
        );
    }

    fn call(
        &mut self,
        callee: &str,
        arguments: &[Value],
        results: &[Type],
        attributes: Attributes,
    ) -> Op {
        let parameters: Vec<Type> = arguments.iter().map(|&it| self.builder.type_of(it)).collect();
        let subject = Type::function(&parameters, results, false);
        let operands =
            [&[self.builder.constant(Constant::symbol(symbol(callee)))], arguments].concat();
        self.builder.append(
            self.block,
            Operator { subject, attributes, ..Opcode::Call.into() },
            &operands,
            results,
        )
    }

    fn integer(&mut self, ty: Type, number: i64) -> Value {
        self.builder.constant(Constant::integer(ty, number))
    }

    fn compute(&mut self, operator: impl Into<Operator>, operands: &[Value], ty: Type) -> Value {
        let op = self.builder.append(self.block, operator, operands, &[ty]);
        self.builder.result(op)
    }
}

fn header(style: Style, own: Callee, random: &mut Rng) -> Operator {
    let mut pointers = [Attributes::EMPTY; 2];
    if own.is_exclusive {
        pointers[0] = words(&["noalias", "writable"]);
    }
    if random.bool() {
        let size = Attr::int(style.object_size as i64);
        pointers = pointers.map(|pointer| {
            pointer.with(name!("dereferenceable"), size).with(name!("align"), Attr::int(8))
        });
    }
    let inlining = random.choice([&[][..], &[], &["noinline"], &["alwaysinline"]]).unwrap();
    Operator::new(Opcode::Function)
        .with_subject(signature())
        .with_attribute(key::FUNCTION_ATTRIBUTES, words(inlining))
        .with_attribute(key::ARGUMENT_ATTRIBUTES, Attr::list(&pointers.map(Attr::from)))
}
