//! The branches of the `cf` and `llvm` dialects, and `ub.unreachable`.

use clave_ir::{Attr, Constant, ConstantKind, Editor, Effects, Op, Opcode, Type, name};

use super::mirror::{ANNOTATED, mirror_annotations};
use crate::attributes::elements;
use crate::syntax::{Conversion, Property, Row, Syntax, Takes, Written};
use crate::types::{Container, Shaped};
use crate::{Parser, Printer, Result};

const WEIGHTS: Property = Property::optional("branch_weights", Takes::Ints(Type::I32));
const LOOP: Property = Property::optional("loop_annotation", Takes::Any);
const CASES: Property = Property::optional("case_values", Takes::Any);

const JUMP: Syntax = Syntax::new("").successors(1).format("^ attr-dict");
const BRANCH: Syntax = Syntax::new("condition: i1")
    .successors(2)
    .format("%condition{ weights($branch_weights)}, ^, ^ attr-dict");
const SWITCH: Syntax = Syntax::new("flag: T where T: signless").successors(Syntax::ANY);
const UNREACHABLE: Syntax = Syntax::new("").format("attr-dict");
const CASES_AS_OPERANDS: Conversion = Conversion { to_ir: switch_to_ir, from_ir: switch_from_ir };

pub(super) static ROWS: &[Row] = &[
    Row::built_in(Opcode::Jump, "cf.br", JUMP),
    Row::built_in(Opcode::Branch, "cf.cond_br", BRANCH.properties(&[WEIGHTS]))
        .conversion(ANNOTATED),
    Row::built_in(
        Opcode::Switch,
        "cf.switch",
        SWITCH.properties(&[CASES]).custom(read_switch, print_switch),
    )
    .conversion(CASES_AS_OPERANDS),
    Row::new(
        "cf.assert",
        Syntax::new("condition: i1")
            .properties(&[Property::required("msg", Takes::String)])
            .format("%condition, $msg attr-dict"),
    )
    .effects(Effects::WRITE.union(Effects::DIVERGE))
    .simplified(|_, _, _| None, drop_true_assertion),
    Row::built_in(Opcode::Unreachable, "ub.unreachable", UNREACHABLE),
    Row::built_in(Opcode::Jump, "llvm.br", JUMP.properties(&[LOOP])).conversion(ANNOTATED),
    Row::built_in(Opcode::Branch, "llvm.cond_br", BRANCH.properties(&[WEIGHTS, LOOP]))
        .conversion(ANNOTATED),
    Row::built_in(
        Opcode::Switch,
        "llvm.switch",
        SWITCH.properties(&[CASES, WEIGHTS]).custom(read_llvm_switch, print_llvm_switch),
    )
    .conversion(CASES_AS_OPERANDS),
    Row::built_in(
        Opcode::Return,
        "llvm.return",
        super::func::RETURN.signature("values?: V where V: llvm"),
    ),
    Row::built_in(Opcode::Unreachable, "llvm.unreachable", UNREACHABLE),
];

fn drop_true_assertion(editor: &mut Editor, op: Op) {
    if editor.as_int(editor.operands(op)[0]).is_some_and(|holds| holds.is_one()) {
        editor.discard(op);
    }
}

fn read_switch(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    let ty = read_flag(parser, written)?;
    let mut cases = Vec::new();
    for token in ["[", "default", ":"] {
        parser.expect(token)?;
    }
    written.successors.push(parser.successor()?);
    while parser.eat(",") {
        cases.push(read_case(parser, written, ty)?);
    }
    parser.expect("]")?;
    set_cases(written, cases);
    parser.optional_dictionary(&mut written.attributes)
}

fn read_llvm_switch(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    let ty = read_flag(parser, written)?;
    let mut cases = Vec::new();
    written.successors.push(parser.successor()?);
    parser.list("[", "]", |parser| read_case(parser, written, ty).map(|case| cases.push(case)))?;
    set_cases(written, cases);
    parser.optional_dictionary(&mut written.attributes)
}

fn read_flag(parser: &mut Parser<'_>, written: &mut Written) -> Result<Type> {
    let flag = parser.operand()?;
    parser.expect(":")?;
    let ty = parser.type_that("a signless integer", |ty| ty.is_int() && ty != Type::INDEX)?;
    parser.resolve(flag, ty)?;
    written.operands.push(flag);
    parser.expect(",").map(|()| ty)
}

fn read_case(parser: &mut Parser<'_>, written: &mut Written, ty: Type) -> Result<Constant> {
    let value = parser.number()?.constant(ty)?.expect("the flag is an integer");
    parser.expect(":")?;
    written.successors.push(parser.successor()?);
    Ok(value)
}

fn set_cases(written: &mut Written, cases: Vec<Constant>) {
    if let Some(first) = cases.first() {
        let ty = Shaped::new(Container::Vector, first.ty, &[cases.len() as i64]).to_type();
        written.set(
            name!("case_values"),
            &Constant { ty, kind: ConstantKind::Aggregate(cases.into()) },
        );
    }
}

fn print_switch(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    print_flag(printer, written);
    printer.write("[");
    printer.new_line(1);
    printer.write("default: ");
    printer.successor(&written.successors[0]);
    print_cases(printer, written, ",")
}

fn print_llvm_switch(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    print_flag(printer, written);
    printer.successor(&written.successors[0]);
    printer.write(" [");
    print_cases(printer, written, "")
}

fn print_flag(printer: &mut Printer<'_>, written: &Written) {
    printer.write(" ");
    printer.value(written.operands[0]);
    printer.write(" : ");
    printer.value_type(written.operands[0]);
    printer.write(", ");
}

fn print_cases(printer: &mut Printer<'_>, written: &mut Written, mut separator: &str) -> bool {
    let cases = written.take(name!("case_values")).and_then(elements).unwrap_or_default();
    for (case, successor) in cases.iter().filter_map(Constant::as_int).zip(&written.successors[1..])
    {
        printer.write(std::mem::replace(&mut separator, ","));
        printer.new_line(1);
        printer.write_all([
            &if case.width() == 1 { case.unsigned() } else { case.signed() }.to_string(),
            ": ",
        ]);
        printer.successor(successor);
    }
    printer.new_line(0);
    printer.write("]");
    printer.attributes(written);
    true
}

fn switch_to_ir(parser: &mut Parser<'_>, written: &mut Written) -> Result<bool> {
    let ty = parser.type_of(written.operands[0]);
    let count = written.successors.len() - 1;
    let values = written.take(name!("case_values"));
    mirror_annotations(written);
    let written_count = values
        .and_then(crate::attributes::type_of)
        .and_then(Shaped::of)
        .and_then(|shaped| shaped.element_count());
    let cases = values.and_then(elements).unwrap_or_default();
    if written_count.unwrap_or(0) != count as u64
        || cases.len().min(1) != count.min(1)
        || cases.iter().any(|case| case.ty != ty)
    {
        return Err(parser.op_error(format_args!(
            "needs a value of type `{}` for each of its {count} cases",
            crate::type_name(ty)
        )));
    }
    written
        .operands
        .extend(cases.iter().cycle().take(count).map(|case| parser.constant(case.clone())));
    Ok(true)
}

fn switch_from_ir(printer: &mut Printer<'_>, written: &mut Written) {
    let cases =
        written.operands.drain(1..).filter_map(|case| printer.as_constant(case).cloned()).collect();
    set_cases(written, cases);
}

/// The cases of an `scf.index_switch`, which the IR holds as operands.
pub(super) const INDEX_CASES: Conversion = Conversion {
    to_ir: |parser, written| {
        let cases = written.take(name!("cases")).map(crate::attributes::ints).unwrap_or_default();
        if cases.len() + 1 != written.regions.len() {
            return Err(parser.op_error(format_args!(
                "has {} cases, so it needs as many regions and a default",
                cases.len()
            )));
        }
        written.operands.extend(
            cases.into_iter().map(|case| parser.constant(Constant::integer(Type::INDEX, case))),
        );
        Ok(true)
    },
    from_ir: |printer, written| {
        let cases = written
            .operands
            .drain(1..)
            .filter_map(|case| printer.as_constant(case)?.as_int()?.to_i64());
        let cases: Attr = crate::attributes::int_array(Type::I64, cases);
        written.set(name!("cases"), cases);
    },
};
