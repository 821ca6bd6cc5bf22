//! The custom forms of the `linalg` dialect.

use clave_ir::{Attr, AttrKind, Name, Opcode, Type, name};
use clave_mlir::types::is_tensor;
use clave_mlir::{Blocks, Parser, Printer, RegionStyle, Result, Takes, Types, Values, Written};

use super::formula::Recipe;
use super::named::Named;
use super::rules::argument_type;
use super::{INTS, ITERATOR, LinalgOp, Structured};
use crate::inspect::Inspect;

/// Reads `<properties> {attributes} ins(..) outs(..)`, and gives the number of inputs.
fn read_operands(parser: &mut Parser<'_>, written: &mut Written) -> Result<usize> {
    if parser.is_at("<") {
        parser.angled(|parser| parser.dictionary(&mut written.attributes))?;
    }
    parser.optional_dictionary(&mut written.attributes)?;
    if parser.eat("ins") {
        written.operands.extend(parser.typed_operands()?);
    }
    let inputs = written.operands.len();
    if parser.eat("outs") {
        written.operands.extend(parser.typed_operands()?);
    }
    Ok(inputs)
}

fn print_operands(printer: &mut Printer<'_>, written: &Written, inputs: usize) {
    printer.typed_values(" ins", &written.operands[..inputs]);
    printer.typed_values(" outs", &written.operands[inputs..]);
}

fn print_results(printer: &mut Printer<'_>, written: &Written) {
    if !written.results.is_empty() {
        printer.write(" -> ");
        printer.result_types(&written.results);
    }
}

fn argument_types(parser: &Parser<'_>, written: &Written) -> Types {
    written.operands.iter().map(|&operand| argument_type(parser.type_of(operand))).collect()
}

/// Reads a dictionary or its alias, in which the `iterator_types` may be strings.
pub(crate) fn read_traits(
    parser: &mut Parser<'_>,
    written: &mut Written,
    iterator: Takes,
) -> Result<()> {
    let start = parser.position();
    let AttrKind::Dictionary(traits) = parser.attribute()?.kind() else {
        return Err(parser.error_from(start, "expected a dictionary with the indexing maps"));
    };
    let choice = |&item: &Attr| {
        item.as_name().and_then(|word| iterator.called(word.bytes())).unwrap_or(item)
    };
    for &(name, mut value) in traits.entries() {
        if name == name!("iterator_types") && matches!(value.kind(), AttrKind::List(_)) {
            value = Attr::list(&value.items().iter().map(choice).collect::<Vec<_>>());
        }
        written.attributes.push((name, value));
    }
    Ok(())
}

/// Takes the properties, and prints them as [`read_traits`] reads them.
pub(crate) fn print_traits(printer: &mut Printer<'_>, written: &mut Written, iterator: Takes) {
    written.take(clave_mlir::attributes::segments_key());
    if let Some(list) = written.get(name!("iterator_types")) {
        let words = list.items().iter().map(|&item| Attr::string(iterator.word(item)));
        written.set(name!("iterator_types"), Attr::list(&words.collect::<Vec<_>>()));
    }
    written.properties.sort_by_key(|entry| entry.0.bytes());
    printer.write(" ");
    printer.dictionary(&written.properties);
    written.properties.clear();
}

pub(super) fn read_generic(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    read_traits(parser, written, ITERATOR)?;
    let inputs = read_operands(parser, written)?;
    written.set_group_sizes([inputs, written.operands.len() - inputs]);
    if parser.eat("attrs") {
        parser.expect("=")?;
        parser.dictionary(&mut written.attributes)?;
    }
    written.regions.push(parser.region(&[])?);
    written.results.extend(parser.optional_results()?);
    Ok(())
}

pub(super) fn print_generic(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    print_traits(printer, written, ITERATOR);
    print_operands(printer, written, printer.body.group(printer.op(), "inputs").len());
    if !written.attributes.is_empty() {
        printer.write(" attrs =");
        printer.attributes(written);
    }
    printer.write(" ");
    printer.region(&written.regions[0], RegionStyle::PLAIN);
    print_results(printer, written);
    true
}

/// The properties that a named operation writes before its attributes, as `name = value`.
const LEADING: [(&str, &str); 2] = [("kind", " kind="), ("indexing_maps", " indexing_maps = ")];

fn named(written: &Written) -> &'static Named {
    written.operator.opcode.interface().expect("only named operations have this syntax")
}

pub(super) fn read_named(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    for (name, _) in LEADING {
        if parser.eat(name) {
            parser.expect("=")?;
            written.attributes.push((Name::new(name), parser.attribute()?));
        }
    }
    let inputs = read_operands(parser, written)?;
    written.set_group_sizes([inputs, written.operands.len() - inputs]);
    parser.optional_dictionary(&mut written.attributes)?;
    written.results.extend(parser.optional_results()?);
    let property = |name: &str| {
        let entry = written.attributes.iter().find(|entry| entry.0.bytes() == name.as_bytes());
        entry.map(|entry| entry.1)
    };
    let recipe = Recipe::new(named(written).formula, &argument_types(parser, written), property);
    let recipe = recipe.map_err(|complaint| parser.op_error(complaint))?;
    written.regions.push(recipe.build(parser));
    Ok(())
}

pub(super) fn print_named(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    let body = printer.body;
    let op = printer.op();
    let types = printer.types_of(printer.entry_arguments(&written.regions[0]));
    let recipe = Recipe::new(named(written).formula, &types, |name| body.property(op, name));
    if !recipe.is_ok_and(|recipe| recipe.is_body_of(body, op)) {
        return false;
    }
    for (name, before) in LEADING {
        if let Some(value) = written.take(Name::new(name)) {
            printer.write(before);
            printer.attribute(value);
        }
    }
    printer.attributes(written);
    print_operands(printer, written, body.group(op, "inputs").len());
    print_results(printer, written);
    true
}

/// The list of numbers that follows the operands of such an operation, if any does.
fn listed_property(kind: Option<&LinalgOp>) -> Option<&'static str> {
    match kind? {
        LinalgOp::Transpose => Some("permutation"),
        LinalgOp::Reduce | LinalgOp::Broadcast => Some("dimensions"),
        _ => None,
    }
}

pub(super) fn read_destination_style(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    let kind = written.operator.opcode.interface::<LinalgOp>();
    let has_region = matches!(kind, Some(LinalgOp::Map | LinalgOp::Reduce));
    let payload = if has_region && parser.eat("{") { Some(Payload::read(parser)?) } else { None };
    let inputs = read_operands(parser, written)?;
    let outputs = written.operands[inputs..].iter().map(|&output| parser.type_of(output));
    written.results.extend(outputs.filter(|&ty| is_tensor(ty)));
    let expected = if kind == Some(&LinalgOp::Reduce) { inputs.max(1) } else { 1 };
    if written.operands.len() - inputs != expected {
        let outputs = clave_ir::verify::counted(expected, "output");
        return Err(parser.op_error(format_args!("needs {outputs}")));
    }
    if let Some(name) = listed_property(kind) {
        parser.expect(name)?;
        parser.expect("=")?;
        written.set(Name::new(name), INTS.read(parser)?);
    }
    parser.optional_dictionary(&mut written.attributes)?;
    let types = argument_types(parser, written);
    let region = match payload {
        Some(payload) => payload.build(parser, &types, kind == Some(&LinalgOp::Reduce))?,
        None if has_region => read_region(parser)?,
        None => Recipe::forwarding(&types).build(parser),
    };
    written.regions.push(region);
    Ok(())
}

/// Reads `(%arguments: types) { .. }`.
fn read_region(parser: &mut Parser<'_>) -> Result<Blocks> {
    let mut arguments = Vec::new();
    if parser.is_at("(") {
        parser.list("(", ")", |parser| {
            arguments.push(parser.argument()?);
            Ok(())
        })?;
    }
    parser.region(&arguments)
}

/// The one operation of a body that is written `{ arith.addf }`.
struct Payload<'a> {
    name: &'a [u8],
    attributes: Vec<(Name, Attr)>,
}

impl<'a> Payload<'a> {
    fn read(parser: &mut Parser<'a>) -> Result<Self> {
        let name = parser.word("an operation")?;
        let mut attributes = Vec::new();
        parser.optional_dictionary(&mut attributes)?;
        parser.expect("}")?;
        Ok(Self { name, attributes })
    }

    /// The region. The operation takes the inputs, and before them the output if it `reduces`.
    fn build(self, parser: &mut Parser<'a>, types: &[Type], reduces: bool) -> Result<Blocks> {
        let (block, mut operands) = parser.implied_block(types);
        if reduces {
            operands.rotate_right(1);
        } else {
            operands.pop();
        }
        let written = Written {
            operands: operands.to_vec(),
            results: types[types.len() - 1..].to_vec(),
            attributes: self.attributes,
            ..Written::default()
        };
        let results: Values = parser.implied_by_name(block, self.name, written)?;
        parser.implied_op(block, Opcode::from(LinalgOp::Yield), &results, &[]);
        Ok(Blocks::from_elem(block, 1))
    }
}

pub(super) fn print_destination_style(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    let body = printer.body;
    let op = printer.op();
    let kind = written.operator.opcode.interface::<LinalgOp>();
    let has_region = matches!(kind, Some(LinalgOp::Map | LinalgOp::Reduce));
    let arguments = printer.entry_arguments(&written.regions[0]);
    let Some(nest) = Structured::of(body, op) else { return false };
    if !has_region && !Recipe::forwarding(&printer.types_of(arguments)).is_body_of(body, op) {
        return false;
    }
    print_operands(printer, written, nest.inputs);
    if let Some(name) = listed_property(kind)
        && let Some(numbers) = written.take(Name::new(name))
    {
        printer.write_all([" ", name, " = "]);
        INTS.print(printer, numbers);
    }
    printer.attributes(written);
    if has_region {
        printer.list(" (", arguments, ") ", |printer, &argument| printer.argument(argument));
        printer.region(&written.regions[0], RegionStyle::NAMED_ARGUMENTS);
    }
    true
}
