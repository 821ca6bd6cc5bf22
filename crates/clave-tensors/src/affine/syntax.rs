//! The custom forms of the `affine` dialect.

use clave_ir::{Attr, Body, Name, Type, Value, name};
use clave_mlir::affine::{AffineMap, Expression, IntegerSet, Node};
use clave_mlir::attributes::{as_typed, int, int_array, typed};
use clave_mlir::types::{Container, Shaped, element, is_memref};
use clave_mlir::{
    AffineOperands, Argument, Blocks, Parser, Printer, RegionStyle, Result, Takes, Values, Written,
};

use super::{AffineOp, Applied, Bounds, LOWER, Transfer, UPPER, bounds, transfer_maps};
use crate::combining::REDUCTION;
use crate::inspect::Inspect;

pub(super) const DIRECTION: Takes = Takes::Enum(Type::I1, &["read", "write"]);
pub(super) const CACHE: Takes = Takes::Enum(Type::I1, &["instr", "data"]);

fn kind(written: &Written) -> Option<AffineOp> {
    written.operator.opcode.interface().copied()
}

/// Reads `#map(%dimensions)[%symbols]`, or the same for a set, whose map `map_of` finds.
fn read_applied(
    parser: &mut Parser<'_>,
    written: &mut Written,
    what: &str,
    map_of: fn(Attr) -> Option<AffineMap>,
) -> Result<Attr> {
    let start = parser.position();
    let attr = parser.attribute()?;
    let map = map_of(attr).ok_or_else(|| parser.error_from(start, format!("expected {what}")))?;
    let dimensions = parser.operands_in("(", ")")?;
    let symbols = if parser.is_at("[") { parser.operands_in("[", "]")? } else { Values::new() };
    if dimensions.len() != map.dimensions() || symbols.len() != map.symbols() {
        let message = format!(
            "this needs {} and {}",
            clave_ir::verify::counted(map.dimensions(), "dimension"),
            clave_ir::verify::counted(map.symbols(), "symbol")
        );
        return Err(parser.error_from(start, message));
    }
    for operand in dimensions.into_iter().chain(symbols) {
        parser.resolve(operand, Type::INDEX)?;
        written.operands.push(operand);
    }
    Ok(attr)
}

fn print_applied(printer: &mut Printer<'_>, attr: Attr, applied: Applied<'_>) {
    let (dimensions, symbols) = applied.operands.split_at(applied.map.dimensions());
    printer.attribute(attr);
    printer.values_in("(", dimensions, ")");
    if !symbols.is_empty() {
        printer.values_in("[", symbols, "]");
    }
}

pub(super) fn read_apply(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    let map = read_applied(parser, written, "an affine map", AffineMap::of)?;
    written.set(name!("map"), map);
    written.results.push(Type::INDEX);
    parser.optional_dictionary(&mut written.attributes)
}

pub(super) fn print_apply(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    let Some(map) = written.take(name!("map")).and_then(AffineMap::of) else { return false };
    printer.write(" ");
    print_applied(printer, map.into(), Applied { map, operands: &written.operands });
    printer.attributes(written);
    true
}

pub(super) fn read_linearize(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    if parser.eat("disjoint") {
        written.set(name!("disjoint"), Attr::UNIT);
    }
    let indices = parser.operands_in("[", "]")?;
    parser.expect("by")?;
    let (basis, numbers) = parser.mixed("(", ")")?;
    written.set(name!("static_basis"), int_array(Type::I64, numbers));
    written.set_group_sizes([indices.len(), basis.len()]);
    written.operands.extend(indices.into_iter().chain(basis));
    parser.optional_dictionary(&mut written.attributes)?;
    parser.expect(":")?;
    written.results.push(parser.ty()?);
    parser.resolve_all(&written.operands, &vec![Type::INDEX; written.operands.len()])
}

pub(super) fn print_linearize(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    let body = printer.body;
    let op = printer.op();
    // The generic form says `disjoint = false` where the custom form says nothing.
    if written.take(name!("disjoint")).is_some_and(|flag| flag.as_int() != Some(0)) {
        printer.write(" disjoint");
    }
    printer.values_in(" [", body.group(op, "indices"), "]");
    printer.mixed(" by (", body.group(op, "basis"), written.take(name!("static_basis")), ")");
    printer.attributes(written);
    printer.write(" : index");
    true
}

fn read_body<'a>(parser: &mut Parser<'a>, arguments: &[Argument<'a>]) -> Result<Blocks> {
    let mut blocks = parser.region(arguments)?;
    parser.ensure_terminator(&mut blocks, AffineOp::Yield.into());
    Ok(blocks)
}

fn print_body(printer: &mut Printer<'_>, before: &str, blocks: &Blocks) {
    printer.write(before);
    printer.region(blocks, RegionStyle::NAMED_ARGUMENTS.without(AffineOp::Yield.into()));
}

pub(super) fn read_if(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    let set =
        read_applied(parser, written, "an integer set", |set| Some(IntegerSet::of(set)?.map()))?;
    written.set(name!("condition"), set);
    written.results.extend(parser.optional_results()?);
    written.regions.push(read_body(parser, &[])?);
    written.regions.push(if parser.eat("else") { read_body(parser, &[])? } else { Blocks::new() });
    parser.optional_dictionary(&mut written.attributes)
}

pub(super) fn print_if(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    let Some(set) = written.take(name!("condition")).and_then(IntegerSet::of) else { return false };
    printer.write(" ");
    print_applied(printer, set.into(), Applied { map: set.map(), operands: &written.operands });
    printer.optional_results(&written.results);
    print_body(printer, " ", &written.regions[0]);
    if !written.regions[1].is_empty() {
        print_body(printer, " else ", &written.regions[1]);
    }
    printer.attributes(written);
    true
}

/// Reads a number, a value, or a map that has `extreme` before it if it has several results.
fn read_bound(parser: &mut Parser<'_>, written: &mut Written, extreme: &str) -> Result<Attr> {
    let has_extreme = parser.eat(extreme);
    if parser.peek() == b'%' {
        let value = parser.operand()?;
        parser.resolve(value, Type::INDEX)?;
        written.operands.push(value);
        return Ok(AffineMap::new(0, 1, [Expression::symbol(0)]).into());
    }
    if parser.peek() == b'-' || parser.peek().is_ascii_digit() {
        return Ok(AffineMap::new(0, 0, [Expression::constant(parser.integer()?)]).into());
    }
    let start = parser.position();
    let map = read_applied(parser, written, "a bound", AffineMap::of)?;
    if !has_extreme && AffineMap::of(map).is_some_and(|map| map.results().len() > 1) {
        let message = format!("a bound with several results needs `{extreme}` before it");
        return Err(parser.error_from(start, message));
    }
    Ok(map)
}

fn print_bound(printer: &mut Printer<'_>, applied: Applied<'_>, extreme: &str) {
    let Applied { map, operands } = applied;
    if map.results().len() > 1 {
        printer.write_all([extreme, " "]);
        return print_applied(printer, map.into(), applied);
    }
    match (map.result(0).node(), operands) {
        (Node::Constant(value), []) => printer.integer(value),
        (Node::Symbol(_), &[value]) => printer.value(value),
        _ => print_applied(printer, map.into(), applied),
    }
}

pub(super) fn read_for(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    let counter = parser.value_name()?;
    let mut arguments = vec![parser.located(Argument::new(counter, Type::INDEX))?];
    parser.expect("=")?;
    let lower = read_bound(parser, written, "max")?;
    let lower_operands = written.operands.len();
    parser.expect("to")?;
    let upper = read_bound(parser, written, "min")?;
    let upper_operands = written.operands.len() - lower_operands;
    let step = if parser.eat("step") { parser.integer()? } else { 1 };
    written.set(name!("lowerBoundMap"), lower);
    written.set(name!("upperBoundMap"), upper);
    written.set(name!("step"), int(Type::INDEX, step));
    if parser.eat("iter_args") {
        let (names, initial) = parser.assignments()?;
        parser.expect("->")?;
        written.results.extend(parser.result_types()?);
        parser.resolve_all(&initial, &written.results)?;
        written.operands.extend(initial);
        let carried = names.into_iter().zip(&written.results);
        arguments.extend(carried.map(|(name, &ty)| Argument::new(name, ty)));
    }
    written.set_group_sizes([lower_operands, upper_operands, written.results.len()]);
    written.regions.push(read_body(parser, &arguments)?);
    parser.optional_dictionary(&mut written.attributes)
}

pub(super) fn print_for(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    let body = printer.body;
    let op = printer.op();
    let Some([lower, upper]) = bounds(body, op) else { return false };
    let arguments = printer.entry_arguments(&written.regions[0]);
    printer.write(" ");
    printer.argument_name(arguments[0]);
    printer.write(" = ");
    print_bound(printer, lower.applied, "max");
    printer.write(" to ");
    print_bound(printer, upper.applied, "min");
    if let Some(step @ 2..) = written.get(name!("step")).and_then(Attr::as_int) {
        printer.write(" step ");
        printer.integer(step);
    }
    printer.assignments(" iter_args(", &arguments[1..], body.group(op, "initial"));
    printer.optional_results(&written.results);
    print_body(printer, " ", &written.regions[0]);
    written.properties.clear();
    printer.attributes(written);
    true
}

/// Reads `(%i, max(%j, 0))` into the properties with these `names`.
fn read_bounds(
    parser: &mut Parser<'_>,
    written: &mut Written,
    names: [&str; 2],
    extreme: &str,
) -> Result<()> {
    let mut operands = AffineOperands::default();
    let mut results = Vec::new();
    let mut groups = Vec::new();
    parser.list("(", ")", |parser| {
        let before = results.len();
        let is_group = parser.eat(extreme);
        let mut read = |parser: &mut Parser<'_>| {
            results.push(parser.affine_expression(&mut operands)?);
            Ok(())
        };
        if is_group {
            parser.list("(", ")", read)?
        } else {
            read(parser)?
        }
        groups.push((results.len() - before).to_string());
        Ok(())
    })?;
    let (map, operands) = operands.finish(results);
    let ty = Shaped::new(Container::Tensor, Type::I32, &[groups.len() as i64]).to_type();
    written.operands.extend(operands);
    written.set(Name::new(names[0]), map);
    written
        .set(Name::new(names[1]), typed(Attr::text(format!("dense<[{}]>", groups.join(", "))), ty));
    Ok(())
}

fn print_bounds(printer: &mut Printer<'_>, before: &str, bounds: &Bounds<'_>, extreme: &str) {
    let Applied { map, operands } = bounds.applied;
    let mut results = map.results();
    printer.list(before, &bounds.groups, ")", |printer, &size| {
        let (open, close) = if size == 1 { ("", "") } else { (extreme, ")") };
        printer.list(open, results.by_ref().take(size), close, |printer, result| {
            printer.affine_expression(result, map, operands)
        });
    });
}

pub(super) fn read_parallel(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    let mut counters = Vec::new();
    parser.list("(", ")", |parser| {
        counters.push(Argument::new(parser.value_name()?, Type::INDEX));
        Ok(())
    })?;
    parser.expect("=")?;
    read_bounds(parser, written, LOWER, "max")?;
    parser.expect("to")?;
    read_bounds(parser, written, UPPER, "min")?;
    let steps = if parser.eat("step") {
        read_list(parser, Takes::Int(Type::I64))?
    } else {
        Attr::list(&vec![int(Type::I64, 1); counters.len()])
    };
    let reductions =
        if parser.eat("reduce") { read_list(parser, REDUCTION)? } else { Attr::list(&[]) };
    written.set(name!("steps"), steps);
    written.set(name!("reductions"), reductions);
    written.results.extend(parser.optional_results()?);
    written.regions.push(read_body(parser, &counters)?);
    parser.optional_dictionary(&mut written.attributes)
}

fn read_list(parser: &mut Parser<'_>, takes: Takes) -> Result<Attr> {
    let mut items = Vec::new();
    parser.list("(", ")", |parser| {
        items.push(takes.read(parser)?);
        Ok(())
    })?;
    Ok(Attr::list(&items))
}

pub(super) fn print_parallel(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    let body = printer.body;
    let op = printer.op();
    let Some([lower, upper]) = bounds(body, op) else { return false };
    // The custom form reads back with tensors.
    let is_in_tensor = |groups: &str| {
        let typed = written.get(Name::new(groups)).and_then(as_typed);
        let shaped = typed.and_then(|(_, ty)| Shaped::of(ty));
        shaped.is_some_and(|shaped| shaped.container == Container::Tensor)
    };
    if !is_in_tensor(LOWER[1]) || !is_in_tensor(UPPER[1]) {
        return false;
    }
    if !reads_back(body, lower.applied) || !reads_back(body, upper.applied) {
        return false;
    }
    let counters = printer.entry_arguments(&written.regions[0]);
    printer.list(" (", counters, ")", |printer, &counter| printer.argument_name(counter));
    print_bounds(printer, " = (", &lower, "max(");
    print_bounds(printer, " to (", &upper, "min(");
    let steps = body.numbers(op, "steps");
    if steps.iter().any(|&step| step != 1) {
        printer.list(" step (", steps, ")", |printer, step| printer.integer(step));
    }
    if let Some(reductions @ [_, ..]) = written.get(name!("reductions")).map(Attr::items) {
        printer.list(" reduce (", reductions, ")", |printer, &kind| REDUCTION.print(printer, kind));
    }
    printer.optional_results(&written.results);
    print_body(printer, " ", &written.regions[0]);
    written.properties.clear();
    printer.attributes(written);
    true
}

/// Whether expressions over values read back as `applied`. Reading numbers the variables as they
/// come, and MLIR cannot read `%results#1` after another mention of `%results`.
fn reads_back(body: &Body, Applied { map, operands }: Applied<'_>) -> bool {
    let mut seen = [0, 0];
    let mut groups = Vec::new();
    let mut is_readable = true;
    for result in map.results() {
        result.visit_variables(&mut |variable| {
            let (count, position, first) = match variable {
                Node::Dimension(position) => (&mut seen[0], position, 0),
                Node::Symbol(position) => (&mut seen[1], position, map.dimensions()),
                _ => return,
            };
            is_readable &= position <= *count;
            *count += usize::from(position == *count);
            if let Some(source) = body.defining_op(operands[first + position])
                && body.results(source).len() > 1
            {
                is_readable &= !groups.contains(&source);
                groups.push(source);
            }
        });
    }
    is_readable && seen == [map.dimensions(), map.symbols()]
}

/// Reads `%memref[%i + 1, symbol(%n)]`, and gives the buffer and the map.
fn read_place(parser: &mut Parser<'_>, written: &mut Written) -> Result<(Value, AffineMap)> {
    let buffer = parser.operand()?;
    let mut operands = AffineOperands::default();
    let mut results = smallvec::SmallVec::<[Expression; 4]>::new();
    parser.list("[", "]", |parser| {
        results.push(parser.affine_expression(&mut operands)?);
        Ok(())
    })?;
    let (map, operands) = operands.finish(results);
    written.operands.push(buffer);
    written.operands.extend(operands);
    Ok((buffer, map))
}

fn print_place(printer: &mut Printer<'_>, buffer: Value, Applied { map, operands }: Applied<'_>) {
    printer.value(buffer);
    printer.list("[", map.results(), "]", |printer, result| {
        printer.affine_expression(result, map, operands)
    });
}

pub(super) fn read_access(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    let kind = kind(written);
    let stores = matches!(kind, Some(AffineOp::Store | AffineOp::VectorStore));
    if stores {
        written.operands.push(parser.operand()?);
        parser.expect(",")?;
    }
    let (buffer, map) = read_place(parser, written)?;
    written.set(name!("map"), map);
    if kind == Some(AffineOp::Prefetch) {
        read_hints(parser, written)?;
    }
    parser.optional_dictionary(&mut written.attributes)?;
    parser.expect(":")?;
    let ty = parser.type_that("a memref", is_memref)?;
    parser.resolve(buffer, ty)?;
    let mut accessed = element(ty);
    if matches!(kind, Some(AffineOp::VectorLoad | AffineOp::VectorStore)) {
        parser.expect(",")?;
        accessed = parser.ty()?;
    }
    if stores {
        parser.resolve(written.operands[0], accessed)?;
    } else if kind != Some(AffineOp::Prefetch) {
        written.results.push(accessed);
    }
    Ok(())
}

/// What follows the subscripts of a prefetch: each property, with the text before it.
const HINTS: [(&str, &str, Takes); 3] = [
    (", ", "isWrite", DIRECTION),
    (", locality<", "localityHint", Takes::Int(Type::I32)),
    (">, ", "isDataCache", CACHE),
];

fn read_hints(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    let tokens: [&[&str]; 3] = [&[","], &[",", "locality", "<"], &[">", ","]];
    for (tokens, (_, name, takes)) in tokens.into_iter().zip(HINTS) {
        for token in tokens {
            parser.expect(token)?;
        }
        written.set(Name::new(name), takes.read(parser)?);
    }
    Ok(())
}

pub(super) fn print_access(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    let Some(map) = written.get(name!("map")).and_then(AffineMap::of) else { return false };
    let (head, operands) = written.operands.split_at(written.operands.len() - map.inputs());
    if !reads_back(printer.body, Applied { map, operands }) {
        return false;
    }
    let buffer = head[head.len() - 1];
    printer.write(" ");
    if let [stored, _] = head {
        printer.value(*stored);
        printer.write(", ");
    }
    print_place(printer, buffer, Applied { map, operands });
    for (before, name, takes) in HINTS {
        if let Some(value) = printer.body.property(printer.op(), name) {
            printer.write(before);
            takes.print(printer, value);
        }
    }
    written.properties.clear();
    printer.attributes(written);
    printer.write(" : ");
    printer.value_type(buffer);
    let vector = match kind(written) {
        Some(AffineOp::VectorLoad) => written.results[0],
        Some(AffineOp::VectorStore) => printer.type_of(written.operands[0]),
        _ => return true,
    };
    printer.write(", ");
    printer.ty(vector);
    true
}

pub(super) fn read_transfer(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    let mut buffers = Values::new();
    for name in transfer_maps(kind(written)) {
        let (buffer, map) = read_place(parser, written)?;
        buffers.push(buffer);
        written.attributes.push((Name::new(name), map.into()));
        parser.expect(",")?;
    }
    written.attributes.sort_by_key(|entry| entry.0.bytes());
    for count in parser.operands()? {
        parser.resolve(count, Type::INDEX)?;
        written.operands.push(count);
    }
    parser.expect(":")?;
    let types = parser.types()?;
    parser.resolve_all(&buffers, &types)
}

pub(super) fn print_transfer(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    let Some(Transfer { places, counts }) = Transfer::of(printer.body, printer.op()) else {
        return false;
    };
    // The custom form needs a number of elements, and has no room for other attributes.
    if counts.is_empty()
        || written.attributes.len() > places.len()
        || !places.iter().all(|it| reads_back(printer.body, it.1))
    {
        return false;
    }
    printer.list(" ", &places, ", ", |printer, place| print_place(printer, place.0, place.1));
    printer.values(counts);
    printer.list(" : ", &places, "", |printer, place| printer.value_type(place.0));
    true
}
