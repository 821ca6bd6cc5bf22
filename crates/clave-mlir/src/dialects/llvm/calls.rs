//! The calls of the `llvm` dialect, and its handling of exceptions.

use clave_ir::{Attr, Effects, Flags, Name, Opcode, Traits, Type, TypeKind, key, name};

use super::symbols::{CONVENTION, keyword, print_keywords, read_keywords};
use super::{FAST_MATH, fragile, kept};
use crate::attributes::{int_array, ints, segments_key};
use crate::dialects::arith::flag;
use crate::dialects::func::{call_from_ir, call_to_ir};
use crate::dialects::mirror::{mirror, mirror_annotations, mirror_passing};
use crate::read::{llvm_function_type, llvm_signature};
use crate::syntax::{Conversion, FUNCTION_PROPERTIES, Property, Row, Syntax, Takes, Written};
use crate::{Parser, Printer, Result, Types, Values};

const TAIL_FLAGS: [Flags; 4] = [Flags::empty(), Flags::TAIL, Flags::MUST_TAIL, Flags::NO_TAIL];
const TAIL_KINDS: Takes =
    Takes::Keyword("#llvm.tailcallkind<", &["none", "tail", "musttail", "notail"]);
const TAIL: Property = Property::optional("TailCallKind", TAIL_KINDS);
const BUNDLE_SIZES: Property = Property::optional("op_bundle_sizes", Takes::Ints(Type::I32));
const PASSING: [Property; 2] = [FUNCTION_PROPERTIES[3], FUNCTION_PROPERTIES[4]];

#[rustfmt::skip]
const CALL: &[Property] = properties![
    Property::optional("callee", Takes::Symbol), Property::optional("var_callee_type", Takes::Type),
    FAST_MATH, CONVENTION, TAIL, PASSING[0], PASSING[1], BUNDLE_SIZES, fragile("op_bundle_tags");
    "memory_effects" "convergent" "no_unwind" "will_return" "no_inline" "always_inline" "inline_hint"
    "tbaa" "access_groups" "alias_scopes" "noalias_scopes"
];
const INVOKE: &[Property] = properties![CALL[0], CALL[1], CONVENTION, PASSING[0], PASSING[1], BUNDLE_SIZES; "branch_weights"];
const CALLING: Conversion = Conversion { to_ir: llvm_call_to_ir, from_ir: llvm_call_from_ir };

pub(in crate::dialects) static ROWS: &[Row] = &[
    Row::built_in(
        Opcode::Call,
        "llvm.call",
        Syntax::new("operands*: A, bundled*: B -> ?R where A: llvm, R: llvm")
            .properties(CALL)
            .custom(read_call, print_call),
    )
    .conversion(CALLING),
    Row::built_in(
        Opcode::Invoke,
        "llvm.invoke",
        Syntax::new("operands*: A -> ?R where A: llvm, R: llvm")
            .properties(INVOKE)
            .successors(2)
            .custom(read_call, print_call),
    )
    .conversion(CALLING),
    Row::built_in(
        Opcode::LandingPad,
        "llvm.landingpad",
        Syntax::new("clauses*: C -> T where T: llvm")
            .properties(&[flag("cleanup", Flags::CLEANUP)])
            .custom(read_pad, print_pad),
    ),
    Row::built_in(
        Opcode::Resume,
        "llvm.resume",
        Syntax::new("value: T where T: llvm").format("%value attr-dict : T"),
    ),
    Row::new(
        "llvm.call_intrinsic",
        Syntax::new("operands*: A, bundled*: B -> ?R where A: llvm, R: llvm")
            .properties(properties![
                Property::required("intrin", Takes::String), FAST_MATH, PASSING[0], PASSING[1],
                BUNDLE_SIZES; "op_bundle_tags"
            ])
            .custom(read_intrinsic_call, print_intrinsic_call),
    )
    .effects(Effects::WORST)
    .traits(Traits::UNIQUE)
    .conversion(MIRRORED_CALL),
    Row::new(
        "llvm.inline_asm",
        Syntax::new("operands*: A -> ?R where A: llvm, R: llvm")
            .properties(&[
                Property::required("asm_string", Takes::String),
                Property::required("constraints", Takes::String),
                Property::optional("has_side_effects", Takes::Unit),
                Property::optional("is_align_stack", Takes::Unit),
                Property::optional("tail_call_kind", TAIL_KINDS),
                Property::optional("asm_dialect", Takes::Enum(Type::I64, &["att", "intel"])),
                kept("operand_attrs"),
            ])
            .format(
                "{ has_side_effects$has_side_effects}{ is_align_stack$is_align_stack}\
                 { tail_call_kind = <$tail_call_kind>}{ asm_dialect = $asm_dialect}\
                 { operand_attrs = $operand_attrs} attr-dict $asm_string, $constraints %operands \
                 : functional",
            ),
    )
    .effects(Effects::WORST)
    .traits(Traits::UNIQUE),
    Row::new(
        "llvm.intr.assume",
        Syntax::new("condition: i1, bundled*: B")
            .properties(properties![BUNDLE_SIZES; "op_bundle_tags"])
            .custom(read_assumption, print_assumption),
    )
    .effects(Effects::WRITE),
];

/// For an operation that becomes a call only when it is lowered.
pub(super) const MIRRORED_CALL: Conversion = Conversion {
    to_ir: |parser, written| {
        let operands: Types = written.operands.iter().map(|&value| parser.type_of(value)).collect();
        let results = Types::from_slice(&written.results);
        mirror_passing(written, [&operands, &results]);
        mirror_annotations(written);
        Ok(true)
    },
    from_ir: |_, _| {},
};

fn read_call(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    let is_invoke = written.operator.opcode == Opcode::Invoke;
    read_keywords(parser, written, if is_invoke { &[CONVENTION] } else { &[CONVENTION, TAIL] })?;
    let mut pointer = None;
    if parser.peek() == b'%' {
        pointer = Some(parser.operand()?);
    } else {
        written.set(name!("callee"), parser.symbol()?);
    }
    let arguments = parser.operands_in("(", ")")?;
    if is_invoke {
        for word in ["to", "unwind"] {
            parser.expect(word)?;
            written.successors.push(parser.successor()?);
        }
    }
    if parser.eat("vararg") {
        parser.expect("(")?;
        written.set(name!("var_callee_type"), parser.ty()?);
        parser.expect(")")?;
    }
    parser.optional_dictionary(&mut written.attributes)?;
    parser.expect(":")?;
    if let Some(pointer) = pointer {
        let ty = parser.ty()?;
        parser.resolve(pointer, ty)?;
        parser.expect(",")?;
        written.operands.push(pointer);
    }
    read_signature(parser, written, &arguments)
}

fn read_signature(
    parser: &mut Parser<'_>,
    written: &mut Written,
    arguments: &Values,
) -> Result<()> {
    let parameters = parser.attributed_types(written, name!("arg_attrs"))?;
    parser.expect("->")?;
    let results = parser.attributed_results(written)?;
    written.results.extend(results);
    written.operands.extend(arguments);
    parser.resolve_all(arguments, &parameters)
}

fn has_bundles(written: &Written) -> bool {
    written.get(name!("op_bundle_tags")).is_some()
        || written.get(name!("op_bundle_sizes")).is_some_and(|sizes| !ints(sizes).is_empty())
}

fn print_call(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    let has_callee = written.get(name!("callee")).is_some() || !written.operands.is_empty();
    if has_bundles(written) || written.get(segments_key()).is_some() || !has_callee {
        return false;
    }
    print_keywords(printer, written, &[CONVENTION, TAIL]);
    printer.write(" ");
    let callee = written.take(name!("callee"));
    let pointers = usize::from(callee.is_none());
    match callee {
        Some(callee) => printer.attribute(callee),
        None => printer.value(written.operands[0]),
    }
    printer.list("(", &written.operands[pointers..], ")", |printer, &value| printer.value(value));
    for (word, successor) in [" to ", " unwind "].into_iter().zip(&written.successors) {
        printer.write(word);
        printer.successor(successor);
    }
    if let Some(ty) = written.take(name!("var_callee_type")) {
        printer.list(" vararg(", [ty], ")", |printer, ty| printer.attribute(ty));
    }
    print_signature(printer, written, pointers);
    true
}

/// Prints the attributes and the types. The first `pointers` operands are no arguments.
fn print_signature(printer: &mut Printer<'_>, written: &mut Written, pointers: usize) {
    written.take(name!("op_bundle_sizes"));
    let mut beside_types = Written::default();
    let has_entries = |list: Attr| list.items().iter().any(|item| !item.entries().is_empty());
    let is_beside =
        |entry: &mut (Name, Attr)| entry.0.bytes().ends_with(b"_attrs") && has_entries(entry.1);
    beside_types.properties.extend(written.properties.extract_if(.., is_beside));
    printer.attributes(written);
    printer.write(" : ");
    for &pointer in &written.operands[..pointers] {
        printer.value_type(pointer);
        printer.write(", ");
    }
    let types = printer.types_of(&written.operands[pointers..]);
    printer.attributed_parameters(&mut beside_types, &types);
    printer.write(" -> ");
    printer.attributed_results(&mut beside_types, &written.results);
}

fn llvm_call_to_ir(parser: &mut Parser<'_>, written: &mut Written) -> Result<bool> {
    if has_bundles(written) {
        return Ok(false);
    }
    let has_pointer = written.operands.first().is_some_and(|&it| parser.type_of(it).is_pointer());
    if written.get(name!("callee")).is_none() && !has_pointer {
        return Err(parser.op_error("needs a symbol or a pointer to call"));
    }
    written.take(name!("op_bundle_sizes"));
    written.take(segments_key());
    call_to_ir(parser, written);
    let signature = written.operator.subject;
    mirror_passing(written, [signature.parameters(), signature.results()]);
    mirror_annotations(written);
    mirror(written, key::CONVENTION, keyword(written, &CONVENTION));
    if let Some(ty) = written.take(name!("var_callee_type")) {
        match ty.as_type().and_then(llvm_signature) {
            Some(signature) if signature.is_variadic() => written.operator.subject = signature,
            _ => return Err(parser.op_error("needs a variadic function type in `vararg`")),
        }
    }
    let tail = written.take(name!("TailCallKind")).and_then(|kind| TAIL.takes.index(kind));
    written.operator.flags |= TAIL_FLAGS[tail.unwrap_or(0)];
    Ok(true)
}

fn llvm_call_from_ir(printer: &mut Printer<'_>, written: &mut Written) {
    call_from_ir(printer, written);
    let operator = written.operator;
    if operator.subject.is_variadic() {
        written.set(name!("var_callee_type"), llvm_function_type(operator.subject));
    }
    if operator.opcode == Opcode::Call {
        let tail = TAIL_FLAGS.iter().rposition(|&flag| operator.flags.contains(flag)).unwrap_or(0);
        written.set(name!("TailCallKind"), TAIL.takes.at(tail));
    }
    written.set(name!("op_bundle_sizes"), int_array(Type::I32, []));
}

fn read_intrinsic_call(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    written.set(name!("intrin"), Takes::String.read(parser)?);
    written.set(name!("op_bundle_sizes"), int_array(Type::I32, []));
    let arguments = parser.operands_in("(", ")")?;
    parser.optional_dictionary(&mut written.attributes)?;
    parser.expect(":")?;
    read_signature(parser, written, &arguments)
}

fn print_intrinsic_call(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    if has_bundles(written) {
        return false;
    }
    printer.list(" ", written.take(name!("intrin")), "", |printer, name| printer.attribute(name));
    printer.list("(", &written.operands, ")", |printer, &value| printer.value(value));
    print_signature(printer, written, 0);
    true
}

fn read_pad(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    written.operator.flags.set(Flags::CLEANUP, parser.eat("cleanup"));
    while parser.eat("(") {
        parser.one_of(&["catch", "filter"])?;
        let clause = parser.operand()?;
        parser.expect(":")?;
        let ty = parser.ty()?;
        parser.resolve(clause, ty)?;
        written.operands.push(clause);
        parser.expect(")")?;
    }
    parser.optional_dictionary(&mut written.attributes)?;
    parser.expect(":")?;
    written.results.push(parser.ty()?);
    Ok(())
}

fn print_pad(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    if written.take(name!("cleanup")).is_some() {
        printer.write(" cleanup");
    }
    for &clause in &written.operands {
        let is_filter = matches!(printer.type_of(clause).kind(), TypeKind::Array { .. });
        printer.write(if is_filter { " (filter " } else { " (catch " });
        printer.value(clause);
        printer.write(" : ");
        printer.value_type(clause);
        printer.write(")");
    }
    printer.attributes(written);
    printer.write(" : ");
    printer.ty(written.results[0]);
    true
}

/// Reads `%condition ["tag"(%a, %b : A, B), ..] : i1`.
fn read_assumption(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    written.operands.push(parser.operand()?);
    let mut tags = Vec::new();
    let mut sizes = Vec::new();
    if parser.is_at("[") {
        parser.list("[", "]", |parser| {
            tags.push(Takes::String.read(parser)?);
            parser.expect("(")?;
            let operands = parser.operands()?;
            if parser.eat(":") {
                let types = parser.types()?;
                parser.resolve_all(&operands, &types)?;
            }
            sizes.push(operands.len() as i64);
            written.operands.extend(operands);
            parser.expect(")")
        })?;
        written.set(name!("op_bundle_tags"), Attr::list(&tags));
    }
    written.set(name!("op_bundle_sizes"), int_array(Type::I32, sizes));
    parser.expect(":")?;
    let ty = parser.ty()?;
    parser.resolve(written.operands[0], ty)?;
    parser.optional_dictionary(&mut written.attributes)
}

/// One with bundles is left to the generic form.
fn print_assumption(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    if has_bundles(written) || written.operands.len() > 1 {
        return false;
    }
    written.take(name!("op_bundle_sizes"));
    printer.write(" ");
    printer.value(written.operands[0]);
    printer.write(" : i1");
    printer.attributes(written);
    true
}
