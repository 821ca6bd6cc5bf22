//! A built module as text, bitcode and objects, and the positions in them.

use clave_builder::{Function, FunctionBuilder, Global, ModuleBuilder, constants, named_struct};
use clave_db::{Build, Database, Encoding, Language, Level, Options, Step};
use clave_ir::format::PrintOptions;
use clave_ir::{Opcode, Predicate, Type};
use clave_native::{CodeGenerator, ObjectCompiler};
use object::{Object, ObjectSection};

use crate::{options, text};

/// Sums the numbers below its parameter, and starts on `line`.
fn sum(line: u32) -> FunctionBuilder {
    let mut code = Function::new("sum", &[Type::I32], &[Type::I32]).at("sum.toy", line, 1).define();
    let [test, round, done] = [(); 3].map(|()| code.block(&[]));
    let [zero, one] = [0, 1].map(|number| code.int(Type::I32, number));
    let [total, counter] = [(); 2].map(|()| code.variable(zero));
    code.jump(test, &[]);
    code.switch_to(test);
    code.set_position("sum.toy", line + 1, 3);
    let (count, limit) = (code.get(counter), code.parameter(0));
    let goes_on = code.compare(Predicate::Slt, count, limit);
    code.branch(goes_on, round, done);
    code.switch_to(round);
    code.set_position("sum.toy", line + 2, 5);
    for (variable, step) in [(total, count), (counter, one)] {
        let old = code.get(variable);
        let new = code.add(old, step);
        code.set(variable, new);
    }
    code.jump(test, &[]);
    code.switch_to(done);
    let result = code.get(total);
    code.ret(&[result]);
    code
}

/// Something of each kind.
fn fill(database: &mut Database) {
    let point = named_struct("point", &[Type::I32, Type::F64]);
    let printf = Function::new("printf", &[Type::PTR], &[Type::I32]).variadic();
    let mut code = Function::new("show", &[Type::PTR], &[]).define();
    let [present, absent] = [(); 2].map(|()| code.block(&[]));
    let (base, null) = (code.parameter(0), code.constant(clave_ir::Constant::zero(Type::PTR)));
    let is_null = code.compare(Predicate::Eq, base, null);
    code.branch(is_null, absent, present);
    code.switch_to(present);
    let field = code.field_address(point, base, 0);
    let number = code.load(Type::I32, field);
    let wide = code.cast(Opcode::SExt, number, Type::I64);
    let last = code.address_of("last");
    code.store(wide, last);
    let format = code.string("%d\n");
    code.call(printf, &[format, number]);
    code.switch(number, &[(1, absent)], absent);
    code.switch_to(absent);
    code.ret(&[]);

    let origin =
        constants::aggregate(point, [constants::int(Type::I32, 1), constants::double(0.5)]);
    let mut module = ModuleBuilder::new(database, "example");
    module.set(code).set(sum(10)).set(printf).set(Global::new("origin", origin).constant());
    module.set(Global::new("last", constants::int(Type::I64, -1)).private());
    module.set(Global::new("shower", constants::address_of("show")));
}

fn build(options: Options) -> Build {
    let mut database = Database::new(options);
    fill(&mut database);
    database.build().unwrap()
}

/// What a file of these bytes is as LLVM's text.
fn read_back(path: &str, build: &Build) -> String {
    assert!(build.is_ok(), "{:#?}", build.reports);
    let mut database = Database::new(options(Level::O0));
    database.set_source(path, build.outputs[0].bytes.clone());
    text(&database.build().unwrap()).to_owned()
}

fn with_lines(options: Options) -> Options {
    Options { print: PrintOptions { line_tables: true, ..PrintOptions::default() }, ..options }
}

#[test]
fn as_llvm() {
    insta::assert_snapshot!(text(&build(options(Level::O0))));
}

#[test]
fn as_mlir() {
    let build = build(Options { emit: Some(Language::Mlir), ..options(Level::O0) });
    insta::assert_snapshot!(text(&build));
    assert!(read_back("example.mlir", &build).contains("define i32 @sum("));
}

#[test]
fn text_and_bitcode_read_back_alike() {
    for level in [Level::O0, Level::O2] {
        let options = with_lines(options(level));
        let bitcode = build(Options { encoding: Some(Encoding::Bitcode), ..options.clone() });
        for module in [read_back("example.bc", &bitcode), read_back("example.ll", &build(options))]
        {
            assert!(module.contains("%point = type { i32, double }"), "{module}");
            assert!(module.contains(r#"!DISubprogram(name: "sum""#), "{module}");
            assert!(module.contains("!DILocation(line: 11, column: 3,"), "{module}");
        }
    }
}

#[test]
fn it_links_with_text() {
    let mut database = Database::new(Options { link: true, ..options(Level::O2) });
    fill(&mut database);
    let main = "@last = internal global i8 0\ndeclare i32 @sum(i32)\n\
                define i32 @main() {\n  %sum = call i32 @sum(i32 4)\n  ret i32 %sum\n}\n";
    database.set_source("main.ll", main);
    assert!(text(&database.build().unwrap()).contains("ret i32 6"));
}

#[test]
fn a_moved_function_gets_new_lines_and_the_same_code() {
    let mut compiler =
        ObjectCompiler::new(with_lines(options(Level::O2)), CodeGenerator::Cranelift);
    fill(&mut compiler);
    let mut compile = |line| {
        ModuleBuilder::new(&mut compiler, "example").set(sum(line));
        let build = compiler.compile().unwrap();
        assert!(build.is_ok(), "{:#?}", build.reports);
        build
    };
    let [before, after] = [compile(10), compile(500)];
    let section = |build: &Build, name| {
        let file = object::File::parse(&*build.outputs[0].bytes).unwrap();
        file.section_by_name(name).unwrap().data().unwrap().to_vec()
    };
    assert_eq!(section(&before, ".text"), section(&after, ".text"));
    assert_ne!(section(&before, ".debug_line"), section(&after, ".debug_line"));
    assert!(section(&after, ".debug_line").windows(7).any(|bytes| bytes == b"sum.toy"));
    let steps: Vec<_> = after.activity.iter().flat_map(|activity| &activity.steps).collect();
    assert_eq!(steps, [&Step::Read]);
}
