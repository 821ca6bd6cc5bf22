//! After each of a long random sequence of edits, a build equals a fresh one.

use clave_builder::{BuiltItem, Function, Global, ModuleBuilder, constants};
use clave_db::{Database, Language, Level, Options};
use clave_ir::Type;
use clave_ir::format::PrintOptions;
use fastrand::Rng;

use crate::options;

const FUNCTIONS: usize = 10;
pub const SEEDS: u64 = 3;
pub const EDITS: usize = 120;

/// Functions on `i32`, of which each calls only earlier ones, a constant, a counter, and a text
/// file that calls the last function.
#[derive(Clone)]
pub struct Program {
    functions: Vec<Definition>,
    offset: i32,
    outer_factor: i32,
}

#[derive(Clone, Default)]
struct Definition {
    is_missing: bool,
    is_private: bool,
    factor: i32,
    callees: Vec<usize>,
    letter: Option<u8>,
    counts: bool,
    line: u32,
}

/// What an edit has to set again.
pub enum Edited {
    Function(usize),
    Rest,
}

fn header(index: usize) -> Function {
    Function::new(&format!("f{index}"), &[Type::I32], &[Type::I32])
}

impl Program {
    pub fn new(random: &mut Rng) -> Self {
        let functions = vec![Definition::default(); FUNCTIONS];
        let mut program = Self { functions, offset: 1, outer_factor: 1 };
        for index in 0..FUNCTIONS {
            program.rewrite(index, random);
            program.functions[index].is_private = index + 1 < FUNCTIONS && random.bool();
        }
        program
    }

    /// The choices are few, so that functions often are equal or get constant arguments.
    fn rewrite(&mut self, index: usize, random: &mut Rng) {
        let function = &mut self.functions[index];
        function.factor = random.i32(0..3);
        function.callees =
            (0..random.usize(0..=index.min(2))).map(|_| random.usize(..index)).collect();
        function.letter = random.bool().then(|| random.u8(b'a'..b'e'));
        function.counts = random.u8(..4) == 0;
    }

    pub fn edit(&mut self, random: &mut Rng) -> Edited {
        if let Some(index) = self.functions.iter().position(|function| function.is_missing)
            && random.bool()
        {
            self.functions[index].is_missing = false;
            return Edited::Function(index);
        }
        let index = random.usize(..FUNCTIONS);
        let function = &mut self.functions[index];
        match random.u8(..20) {
            0 if index + 1 < FUNCTIONS => function.is_missing = true,
            1 if index + 1 < FUNCTIONS => function.is_private ^= true,
            2 | 3 => function.line = random.u32(..100),
            4 => {
                *(if random.bool() { &mut self.offset } else { &mut self.outer_factor }) += 1;
                return Edited::Rest;
            }
            _ => self.rewrite(index, random),
        }
        Edited::Function(index)
    }

    /// Whether every function that is called is there.
    pub fn is_sound(&self) -> bool {
        let present = self.functions.iter().filter(|function| !function.is_missing);
        present.flat_map(|function| &function.callees).all(|&it| !self.functions[it].is_missing)
    }

    pub fn set_all(&self, database: &mut Database) {
        self.set(database, Edited::Rest);
        for index in 0..FUNCTIONS {
            self.set(database, Edited::Function(index));
        }
    }

    pub fn set(&self, database: &mut Database, edited: Edited) {
        let mut module = ModuleBuilder::new(database, "built");
        match edited {
            Edited::Function(index) if self.functions[index].is_missing => {
                module.remove(&format!("f{index}"));
            }
            Edited::Function(index) => _ = module.set(self.item(index)),
            Edited::Rest => {
                let number = |number: i32| constants::int(Type::I32, number.into());
                module.set(Global::new("offset", number(self.offset)).constant().private());
                module.set(Global::new("count", number(0)).private());
                let (last, factor) = (FUNCTIONS - 1, self.outer_factor);
                let text = format!(
                    "declare i32 @f{last}(i32)\ndefine i32 @outer(i32 %x) {{\n  \
                     %y = call i32 @f{last}(i32 %x)\n  %z = mul i32 %y, {factor}\n  ret i32 %z\n}}"
                );
                database.set_source("outer.ll", text);
            }
        }
    }

    fn item(&self, index: usize) -> BuiltItem {
        let function = &self.functions[index];
        let own = header(index).at("random.toy", function.line + 1, 1);
        let mut code = if function.is_private { own.private() } else { own }.define();
        let (parameter, factor) = (code.parameter(0), code.int(Type::I32, function.factor.into()));
        let mut terms = vec![];
        for &callee in &function.callees {
            terms.extend(code.call(header(callee), &[factor]));
        }
        if let Some(letter) = function.letter {
            let address = code.string([letter, 0, 0]);
            terms.push(code.load(Type::I32, address));
        }
        let [offset, count] = ["offset", "count"].map(|name| code.address_of(name));
        terms.extend([offset, count].map(|address| code.load(Type::I32, address)));
        if function.counts {
            let one = code.int(Type::I32, 1);
            let next = code.add(terms[terms.len() - 1], one);
            code.store(next, count);
        }
        let product = code.mul(parameter, factor);
        let sum = terms.into_iter().fold(product, |sum, term| code.add(sum, term));
        code.ret(&[sum]);
        code.finish()
    }

    /// What `outer` gives, and does to the counter.
    pub fn outer(&self, argument: i32, count: &mut i32) -> i32 {
        self.evaluate(FUNCTIONS - 1, argument, count) * self.outer_factor
    }

    fn evaluate(&self, index: usize, argument: i32, count: &mut i32) -> i32 {
        let function = &self.functions[index];
        let callees = function.callees.iter();
        let called: i32 = callees.map(|&it| self.evaluate(it, function.factor, count)).sum();
        let own = argument * function.factor + i32::from(function.letter.unwrap_or(0));
        let result = called + own + self.offset + *count;
        *count += i32::from(function.counts);
        result
    }
}

fn check(options: Options) {
    for seed in 0..SEEDS {
        let mut random = Rng::with_seed(seed);
        let mut program = Program::new(&mut random);
        let mut database = Database::new(options.clone());
        program.set_all(&mut database);
        for step in 0..EDITS {
            let mut fresh = Database::new(options.clone());
            program.set_all(&mut fresh);
            let [incremental, expected] = [&mut database, &mut fresh].map(|it| it.build().unwrap());
            assert_eq!(incremental.reports, expected.reports, "seed {seed}, edit {step}");
            assert_eq!(incremental.outputs, expected.outputs, "seed {seed}, edit {step}");
            assert_eq!(expected.is_ok(), program.is_sound(), "{:?}", expected.reports);
            let edited = program.edit(&mut random);
            if random.u8(..30) == 0 {
                database.set_source("built", "declare void @in_the_way()");
                database.build().unwrap();
                program.set_all(&mut database);
            }
            program.set(&mut database, edited);
        }
    }
}

#[test]
fn linked_with_lines() {
    let print = PrintOptions { line_tables: true, ..PrintOptions::default() };
    check(Options { link: true, print, ..options(Level::O2) });
}

#[test]
fn as_it_was_built() {
    check(Options { emit: None::<Language>, ..options(Level::O0) });
}
