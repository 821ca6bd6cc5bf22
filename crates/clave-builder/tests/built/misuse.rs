//! Each mistake is a report at the author's position.

use clave_builder::{BuiltItem, Function, FunctionBuilder, Global, ModuleBuilder, constants};
use clave_db::{Database, Level, Report};
use clave_ir::{Opcode, Predicate, Type};

use crate::options;

const TEXT: &str = "fn wrong(x) {\n  été + mistake\n}\n";

fn header() -> Function {
    Function::new("wrong", &[Type::I32], &[Type::I32]).at("wrong.toy", 1, 4)
}

fn reports(item: impl Into<BuiltItem>, text: Option<&'static str>) -> Vec<Report> {
    let mut database = Database::new(options(Level::O2));
    let mut module = ModuleBuilder::new(&mut database, "module");
    module.set(item).set(Function::new("helper", &[], &[]));
    if let Some(text) = text {
        module.set_text("wrong.toy", text);
    }
    let build = database.build().unwrap();
    assert!(build.outputs.is_empty() && !build.is_ok());
    build.reports
}

/// A function with a variable, and with `mistake` on its second line.
fn with(mistake: fn(&mut FunctionBuilder)) -> FunctionBuilder {
    let mut code = header().define();
    let parameter = code.parameter(0);
    let variable = code.variable(parameter);
    code.set_position("wrong.toy", 2, 9);
    mistake(&mut code);
    code.set_position("wrong.toy", 3, 1);
    let result = code.get(variable);
    code.ret(&[result]);
    code
}

fn mismatch(code: &mut FunctionBuilder) {
    let (narrow, wide) = (code.parameter(0), code.int(Type::I64, 1));
    code.add(narrow, wide);
}

#[test]
fn mistakes_in_code() {
    let mistakes: &[fn(&mut FunctionBuilder)] = &[
        mismatch,
        |code| _ = code.parameter(1),
        |code| _ = code.int(Type::PTR, 1),
        |code| _ = code.int(Type::int(0), 1),
        |code| _ = code.stack_slot(Type::VOID),
        |code| _ = code.type_of(header().define().parameter(0)),
        |code| code.switch_to(header().define().block(&[])),
        |code| code.ret(&[]),
        |code| _ = code.block(&[]),
        |code| _ = code.call(Function::new("helpr", &[], &[]), &[]),
        |code| _ = code.call(Function::new("helper", &[], &[Type::I8]), &[]),
        |code| _ = code.call(header(), &[]),
        |code| _ = code.operation(Opcode::Add, &[], &[]),
        |code| _ = code.operation(Opcode::Branch, &[], &[]),
        |code| {
            let number = code.parameter(0);
            code.extract(number, 3);
        },
        |code| {
            let number = code.parameter(0);
            code.call_indirect(Type::I32, number, &[]);
        },
        |code| {
            let (number, float) = (code.parameter(0), code.double(1.0));
            let variable = code.variable(number);
            code.set(variable, float);
        },
        |code| {
            let [left, join] = [(); 2].map(|()| code.block(&[]));
            let number = code.parameter(0);
            let condition = code.compare(Predicate::Eq, number, number);
            code.branch(condition, left, join);
            code.switch_to(left);
            let sum = code.add(number, number);
            code.jump(join, &[]);
            code.switch_to(join);
            code.add(sum, sum);
        },
        |code| {
            let (outside, after) = (code.current_block(), code.block(&[]));
            let (_, [inside]) = code.operation_with_regions(Opcode::ExecuteRegion, &[], &[], [&[]]);
            code.switch_to(inside);
            code.jump(after, &[]);
            code.switch_to(after);
            code.unreachable();
            code.switch_to(outside);
        },
        |code| {
            for _ in 0..10_000 {
                let (_, [inside]) =
                    code.operation_with_regions(Opcode::ExecuteRegion, &[], &[], [&[]]);
                code.switch_to(inside);
            }
        },
    ];
    let lines = mistakes.iter().map(|&mistake| summary(&reports(with(mistake), Some(TEXT))[0]));
    insta::assert_snapshot!(lines.collect::<String>());
}

#[test]
fn mistakes_outside_code() {
    let pair = Type::structure(&[Type::I32, Type::I32]);
    let global = |constant| Global::new("wrong", constant).at("wrong.toy", 1, 4).into();
    let items: [BuiltItem; 7] = [
        global(constants::aggregate(pair, [constants::int(Type::I32, 1)])),
        global(constants::address_of("nothing")),
        Global::external("wrong", Type::I8).private().into(),
        header().private().into(),
        header().define().into(),
        Function::new("", &[], &[]).into(),
        Function::new("wrong", &[], &[Type::VOID]).into(),
    ];
    let lines = items.into_iter().map(|item| summary(&reports(item, Some(TEXT))[0]));
    insta::assert_snapshot!(lines.collect::<String>());
}

fn summary(report: &Report) -> String {
    let place = &report.excerpts[0];
    let quoted = String::from_utf8_lossy(&place.source[place.span.range()]);
    let help = report.help.as_ref().map(|help| format!(" ({help})")).unwrap_or_default();
    let (line, column) = (place.line(), place.column());
    format!("{}:{line}:{column} [{quoted}] {}{help}\n", place.path, report.message)
}

#[test]
fn a_position_holds_without_its_text() {
    for text in [None, Some("too short")] {
        let report = &reports(with(mismatch), text)[0];
        assert!(summary(report).starts_with("wrong.toy:2:9 [] "), "{report:?}");
    }
}
