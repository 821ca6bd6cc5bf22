//! The parallel loops of the `scf` dialect.

use clave_ir::verify::Check;
use clave_ir::{Effects, Name, Opcode, Traits, Type, Value};

use super::typed;
use crate::attributes::{int_array, ints, segments_key};
use crate::syntax::{Property, Row, Syntax, Takes, Written};
use crate::types::{DYNAMIC, Extents};
use crate::verify::Checked;
use crate::{Argument, Parser, Printer, RegionStyle, Result, Values};

const BOUND_GROUPS: [&str; 3] = ["lower", "upper", "step"];
const STATIC_BOUNDS: [&str; 3] = ["staticLowerBound", "staticUpperBound", "staticStep"];
const BEFORE_BOUNDS: [&str; 3] = ["=", "to", "step"];
const LOOP: Syntax =
    Syntax::new("lower*: index, upper*: index, step*: index, initial*: V -> *V").regions(1);

/// The passes know no rule for how these regions run, so they must assume the worst.
const fn opaque(name: &'static str, syntax: Syntax) -> Row {
    Row::new(name, syntax).effects(Effects::WORST)
}

pub(in crate::dialects) static ROWS: &[Row] = &[
    opaque("scf.parallel", LOOP.custom(read_parallel, print_parallel)).rule(check_parallel),
    opaque(
        "scf.reduce",
        Syntax::new("values*: V")
            .regions(Syntax::ANY)
            .format("{(%values : V)}{ regions} attr-dict"),
    )
    .traits(Traits::TERMINATOR)
    .rule(check_reduce),
    Row::new("scf.reduce.return", Syntax::new("value: T").format("%value attr-dict : T"))
        .traits(Traits::TERMINATOR)
        .rule(|op| op.expect_parent("scf.reduce")),
    opaque(
        "scf.forall",
        LOOP.properties(&[
            Property::required(STATIC_BOUNDS[0], Takes::Ints(Type::I64)),
            Property::required(STATIC_BOUNDS[1], Takes::Ints(Type::I64)),
            Property::required(STATIC_BOUNDS[2], Takes::Ints(Type::I64)),
            Property::optional("mapping", Takes::Any),
        ])
        .custom(read_forall, print_forall),
    )
    .rule(check_forall),
    opaque(
        "scf.forall.in_parallel",
        Syntax::new("").regions(1).custom(read_in_parallel, print_in_parallel),
    )
    .traits(Traits::TERMINATOR.union(Traits::GRAPH))
    .rule(|op| op.expect_parent("scf.forall")),
];

fn opcode(name: &str) -> Opcode {
    crate::opcode(name).expect("the dialect has the operation")
}

fn read_counters<'a>(parser: &mut Parser<'a>) -> Result<Vec<Argument<'a>>> {
    let mut counters = Vec::new();
    parser.list("(", ")", |parser| {
        let name = parser.value_name()?;
        parser.located(Argument::new(name, Type::INDEX)).map(|counter| counters.push(counter))
    })?;
    Ok(counters)
}

/// Gives a loop its operands, which are its bounds and then its initial values.
fn set_operands(
    parser: &mut Parser<'_>,
    written: &mut Written,
    bounds: [Values; 3],
    initial: Values,
) -> Result<()> {
    for &bound in bounds.iter().flatten() {
        parser.resolve(bound, Type::INDEX)?;
    }
    written.set_group_sizes(bounds.iter().chain([&initial]).map(Values::len));
    written.operands.extend(bounds.iter().flatten().chain(&initial));
    parser.resolve_all(&initial, &written.results)
}

/// The bounds and the initial values.
fn groups(written: &Written) -> [&[Value]; 4] {
    let mut sizes = written
        .get(segments_key())
        .map_or([written.operands.len() as i64][..].into(), ints)
        .into_iter();
    let mut rest = &written.operands[..];
    [(); 4].map(|()| rest.split_off(..sizes.next().unwrap_or(0) as usize).unwrap_or_default())
}

fn read_parallel(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    let counters = read_counters(parser)?;
    let mut bounds = <[Values; 3]>::default();
    for (before, bound) in BEFORE_BOUNDS.into_iter().zip(&mut bounds) {
        parser.expect(before)?;
        *bound = parser.operands_in("(", ")")?;
        if bound.len() != counters.len() {
            return Err(
                parser.op_error(format_args!("needs one value for each counter after `{before}`"))
            );
        }
    }
    let initial = if parser.eat("init") { parser.operands_in("(", ")")? } else { Values::new() };
    written.results.extend(parser.optional_results()?);
    set_operands(parser, written, bounds, initial)?;
    let mut blocks = parser.region(&counters)?;
    parser.ensure_terminator(&mut blocks, opcode("scf.reduce"));
    written.regions.push(blocks);
    parser.optional_dictionary(&mut written.attributes)
}

fn print_parallel(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    let [lower, upper, step, _] = groups(written);
    if lower.len() != step.len() || upper.len() != step.len() {
        return false;
    }
    printer.list(" (", printer.entry_arguments(&written.regions[0]), ")", |printer, &counter| {
        printer.argument_name(counter)
    });
    for (before, values) in [" = (", " to (", " step (", " init ("]
        .into_iter()
        .zip(groups(written))
        .filter(|group| !group.1.is_empty())
    {
        printer.list(before, values, ")", |printer, &value| printer.value(value));
    }
    printer.optional_results(&written.results);
    printer.write(" ");
    printer.region(&written.regions[0], RegionStyle::NAMED_ARGUMENTS);
    printer.attributes(written);
    true
}

fn check_parallel(op: &Checked<'_, '_>) -> Check {
    let rank = op.group("step").len();
    op.require(rank > 0, "needs at least one counter")?;
    // Only a constant that the text has counts: folding may find a faulty step in code that never
    // runs.
    let written = op.group("step").iter().filter_map(|&step| op.body.defining_op(step));
    let constants = written.filter(|&source| op.body.opcode(source) == Opcode::Constant);
    let mut steps =
        constants.filter_map(|source| op.body.as_int(op.body.operands(source)[0])?.to_i64());
    op.require(steps.all(|step| step > 0), "needs positive steps")?;

    let reduce = op.expect_body(0, &vec![Type::INDEX; rank], "scf.reduce")?;
    op.expect_handed(reduce, &op.result_types())
}

fn check_reduce(op: &Checked<'_, '_>) -> Check {
    op.expect_parent("scf.parallel")?;
    op.expect_count("region", op.body.regions(op.op).len(), op.operands().len())?;
    for (index, ty) in op.operand_types().into_iter().enumerate() {
        op.expect_handed(op.expect_body(index, &[ty, ty], "scf.reduce.return")?, &[ty])?;
    }
    Ok(())
}

fn read_forall(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    let mut arguments = read_counters(parser)?;
    let mut bounds =
        [0, 0, 1].map(|default| (Values::new(), Extents::from_elem(default, arguments.len())));
    if parser.eat("in") {
        bounds[1] = parser.mixed("(", ")")?;
    } else {
        for (before, bound) in BEFORE_BOUNDS.into_iter().zip(&mut bounds) {
            parser.expect(before)?;
            *bound = parser.mixed("(", ")")?;
        }
    }
    let (names, initial) =
        if parser.eat("shared_outs") { parser.assignments()? } else { Default::default() };
    written.results.extend(parser.optional_results()?);
    for (name, (_, numbers)) in STATIC_BOUNDS.into_iter().zip(&bounds) {
        written.set(Name::new(name), int_array(Type::I64, numbers.iter().copied()));
    }
    set_operands(parser, written, bounds.map(|bound| bound.0), initial)?;
    arguments.extend(typed(names, &written.results));
    let mut blocks = parser.region(&arguments)?;
    parser.ensure_terminator(&mut blocks, opcode("scf.forall.in_parallel"));
    let builder = &mut parser.builder;
    if let Some(last) = builder
        .terminator(blocks[blocks.len() - 1])
        .filter(|&last| builder.regions(last).is_empty())
        && builder.opcode(last) == opcode("scf.forall.in_parallel")
    {
        let region = builder.add_regions(last, 1).get(0);
        builder.append_new_block(region);
    }
    written.regions.push(blocks);
    parser.optional_dictionary(&mut written.attributes)
}

fn print_forall(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    let numbers = STATIC_BOUNDS.map(|name| written.take(Name::new(name)));
    let all_are = |index: usize, value| {
        numbers[index].map(ints).unwrap_or_default().iter().all(|&number| number == value)
    };
    let groups = groups(written);
    let arguments = printer.entry_arguments(&written.regions[0]);
    let (counters, shared) = arguments.split_at(arguments.len() - written.results.len());
    printer.list(" (", counters, ")", |printer, &counter| printer.argument_name(counter));
    if all_are(0, 0) && all_are(2, 1) {
        printer.mixed(" in (", groups[1], numbers[1], ")");
    } else {
        for (at, before) in [" = (", " to (", " step ("].into_iter().enumerate() {
            printer.mixed(before, groups[at], numbers[at], ")");
        }
    }
    printer.assignments(" shared_outs(", shared, groups[3]);
    printer.optional_results(&written.results);
    printer.write(" ");
    printer.region(&written.regions[0], RegionStyle::NAMED_ARGUMENTS);
    printer.attributes(written);
    true
}

fn check_forall(op: &Checked<'_, '_>) -> Check {
    let rank = op.numbers(STATIC_BOUNDS[0]).len();
    for (name, group) in STATIC_BOUNDS.into_iter().zip(BOUND_GROUPS) {
        let numbers = op.numbers(name);
        op.expect_count("bound", numbers.len(), rank)?;
        op.expect_count(
            "dynamic bound",
            op.group(group).len(),
            numbers.iter().filter(|&&number| number == DYNAMIC).count(),
        )?;
    }
    let arguments: Vec<_> =
        std::iter::repeat_n(Type::INDEX, rank).chain(op.result_types()).collect();
    op.expect_body(0, &arguments, "scf.forall.in_parallel").map(drop)
}

fn read_in_parallel(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    let mut blocks = parser.region(&[])?;
    parser.ensure_block(&mut blocks);
    written.regions.push(blocks);
    parser.optional_dictionary(&mut written.attributes)
}

fn print_in_parallel(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    printer.write(" ");
    printer.region(&written.regions[0], RegionStyle::NAMED_ARGUMENTS);
    printer.attributes(written);
    true
}
