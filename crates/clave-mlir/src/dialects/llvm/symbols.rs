//! The functions, calls and globals of the `llvm` dialect.
//!
//! The properties that the passes need are mirrored under the keys that LLVM bodies have. But for
//! the linkage, the properties themselves stay too, and are what is printed.

use clave_ir::{Attr, AttrKind, Constant, Flags, Linkage, Name, Opcode, Type, key, name};

use super::{FAST_MATH, fragile, kept};
use crate::attributes::{self, int, int_array, ints, segments_key, symbol_name_key};
use crate::dialects::arith::flag;
use crate::dialects::constants::{attribute, llvm_constant};
use crate::dialects::func::{call_from_ir, call_to_ir};
use crate::dialects::memref::ALIGNMENT;
use crate::dialects::mirror::{mirror, mirror_hints, mirror_passing};
use crate::read::{llvm_function_type, llvm_signature, llvm_void};
use crate::syntax::{
    Blocks, Conversion, FUNCTION_PROPERTIES, Home, Property, Row, Syntax, Takes, Written,
};
use crate::types::suits_llvm;
use crate::{Parser, Printer, RegionStyle, Result};

#[rustfmt::skip]
const LINKAGES: Takes = Takes::Keyword("#llvm.linkage<", &[
    "external", "private", "internal", "available_externally", "linkonce", "linkonce_odr", "weak", "weak_odr", "common",
    "appending", "extern_weak",
]);

#[rustfmt::skip]
const CONVENTIONS: Takes = Takes::Keyword("#llvm.cconv<", &[
    "ccc", "fastcc", "coldcc", "cc_10", "cc_11", "anyregcc", "preserve_mostcc", "preserve_allcc", "swiftcc",
    "cxx_fast_tlscc", "tailcc", "cfguard_checkcc", "swifttailcc", "x86_stdcallcc", "x86_fastcallcc", "arm_apcscc",
    "arm_aapcscc", "arm_aapcs_vfpcc", "msp430_intrcc", "x86_thiscallcc", "ptx_kernelcc", "ptx_devicecc", "spir_funccc",
    "spir_kernelcc", "intel_ocl_bicc", "x86_64_sysvcc", "win64cc", "x86_vectorcallcc", "hhvmcc", "hhvm_ccc",
    "x86_intrcc", "avr_intrcc", "avr_signalcc", "avr_builtincc", "amdgpu_vscc", "amdgpu_gscc", "amdgpu_pscc",
    "amdgpu_cscc", "amdgpu_kernelcc", "x86_regcallcc", "amdgpu_hscc", "msp430_builtincc", "amdgpu_lscc", "amdgpu_escc",
    "aarch64_vectorcallcc", "aarch64_sve_vectorcallcc", "wasm_emscripten_invokecc", "amdgpu_gfxcc", "m68k_intrcc",
]);

const TAIL_FLAGS: [Flags; 4] = [Flags::empty(), Flags::TAIL, Flags::MUST_TAIL, Flags::NO_TAIL];

const LINKAGE: Property = Property::optional("linkage", LINKAGES);
const VISIBILITY: Property =
    Property::optional("visibility_", Takes::Enum(Type::I64, &["default", "hidden", "protected"]));
const UNNAMED: Property = Property::optional(
    "unnamed_addr",
    Takes::Enum(Type::I64, &["none", "local_unnamed_addr", "unnamed_addr"]),
);
const CONVENTION: Property = Property::optional("CConv", CONVENTIONS);
const TAIL: Property = Property::optional(
    "TailCallKind",
    Takes::Keyword("#llvm.tailcallkind<", &["none", "tail", "musttail", "notail"]),
);
const THREAD_LOCAL: Property =
    Property::optional("thread_local_", Takes::Unit).kept_in(Home::Key(key::THREAD_LOCAL));
const DSO_LOCAL: Property =
    Property::optional("dso_local", Takes::Unit).kept_in(Home::Key(key::DSO_LOCAL));
const SECTION: Property =
    Property::optional("section", Takes::String).kept_in(Home::Key(key::SECTION));

/// These properties, and those that are only carried along.
macro_rules! properties {
    ($($property:expr),*; $($name:literal)*) => { &[$($property,)* $(kept($name)),*] };
}

#[rustfmt::skip]
const FUNCTION: &[Property] = properties![
    FUNCTION_PROPERTIES[0], FUNCTION_PROPERTIES[1].kept_in(Home::LlvmSignature), FUNCTION_PROPERTIES[2],
    FUNCTION_PROPERTIES[3], FUNCTION_PROPERTIES[4], LINKAGE, VISIBILITY, UNNAMED, CONVENTION, DSO_LOCAL, SECTION,
    ALIGNMENT, Property::optional("garbageCollector", Takes::String).kept_in(Home::Key(key::GARBAGE_COLLECTOR));
    "comdat" "convergent" "personality" "passthrough" "function_entry_count" "memory_effects" "vscale_range"
    "frame_pointer" "target_cpu" "tune_cpu" "target_features" "no_inline" "always_inline" "inline_hint" "no_unwind"
    "will_return" "optimize_none" "uwtable_kind"
];

#[rustfmt::skip]
const CALL: &[Property] = properties![
    Property::optional("callee", Takes::Symbol), Property::optional("var_callee_type", Takes::Type), FAST_MATH,
    CONVENTION, TAIL, FUNCTION_PROPERTIES[3], FUNCTION_PROPERTIES[4], Property::optional("op_bundle_sizes",
    Takes::Ints(Type::I32)), fragile("op_bundle_tags"), fragile("alias_scopes"), fragile("noalias_scopes");
    "memory_effects" "convergent" "no_unwind" "will_return" "no_inline" "always_inline" "inline_hint" "tbaa"
    "access_groups"
];

#[rustfmt::skip]
const GLOBAL: &[Property] = properties![
    FUNCTION_PROPERTIES[0], Property::required("global_type", Takes::Type).as_subject(), LINKAGE, VISIBILITY, UNNAMED,
    THREAD_LOCAL, DSO_LOCAL, SECTION, ALIGNMENT, flag("constant", Flags::CONSTANT),
    Property::optional("addr_space", Takes::Int(Type::I32)),
    Property::optional("externally_initialized", Takes::Unit).kept_in(Home::Key(key::EXTERNALLY_INITIALIZED));
    "value" "comdat" "dbg_exprs" "target_specific_attrs"
];

pub(in crate::dialects) static ROWS: &[Row] = &[
    Row::built_in(
        Opcode::Function,
        "llvm.func",
        Syntax::new("").properties(FUNCTION).regions(1).custom(read_function, print_function),
    )
    .conversion(Conversion {
        to_ir: function_to_ir,
        from_ir: |_, written| restore_linkage(written),
    }),
    Row::built_in(
        Opcode::Call,
        "llvm.call",
        Syntax::new("operands*: A, bundled*: B -> ?R where A: llvm, R: llvm")
            .properties(CALL)
            .custom(read_call, print_call),
    )
    .conversion(Conversion { to_ir: llvm_call_to_ir, from_ir: llvm_call_from_ir }),
    Row::built_in(
        Opcode::Global,
        "llvm.mlir.global",
        Syntax::new("").properties(GLOBAL).regions(1).custom(read_global, print_global),
    )
    .conversion(Conversion { to_ir: global_to_ir, from_ir: global_from_ir }),
];

/// Reads the keyword of each of `properties` that has one next. The others get their first choice.
fn read_keywords(
    parser: &mut Parser<'_>,
    written: &mut Written,
    properties: &[Property],
) -> Result<()> {
    for property in properties {
        let value = if property.takes.is_next(parser) {
            property.takes.read(parser)?
        } else {
            property.takes.at(0)
        };
        written.set(Name::new(property.name), value);
    }
    Ok(())
}

fn print_keywords(printer: &mut Printer<'_>, written: &mut Written, properties: &[Property]) {
    for property in properties {
        if let Some(value) = written
            .take(Name::new(property.name))
            .filter(|&value| property.takes.index(value) > Some(0))
        {
            printer.write_all([" ", property.takes.word(value)]);
        }
    }
}

/// The word of `property`, unless it is the first choice.
fn keyword(written: &Written, property: &Property) -> Option<Attr> {
    let value = written
        .get(Name::new(property.name))
        .filter(|&value| property.takes.index(value) > Some(0))?;
    Some(Attr::text(property.takes.word(value)))
}

fn mirror_symbol(written: &mut Written) {
    for (key, property) in
        [(key::LINKAGE, &LINKAGE), (key::VISIBILITY, &VISIBILITY), (key::UNNAMED_ADDRESS, &UNNAMED)]
    {
        mirror(written, key, keyword(written, property));
    }
    written.take(name!("linkage"));
}

fn linkage(written: &Written) -> Linkage {
    let word = written.operator.attributes.get(key::LINKAGE).and_then(Attr::as_name);
    word.and_then(|word| Linkage::from_word(word.bytes())).unwrap_or(Linkage::External)
}

fn restore_linkage(written: &mut Written) {
    written.set(name!("linkage"), LINKAGES.at(linkage(written) as usize));
}

/// Mirrors what a function and a call have in common.
fn mirror_calling(written: &mut Written) {
    mirror_passing(written, |_, _| true);
    mirror(written, key::CONVENTION, keyword(written, &CONVENTION));
}

fn read_comdat(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    if !parser.eat("comdat") {
        return Ok(());
    }
    parser.expect("(")?;
    written.set(name!("comdat"), parser.attribute()?);
    parser.expect(")")
}

fn print_comdat(printer: &mut Printer<'_>, written: &mut Written) {
    if let Some(comdat) = written.take(name!("comdat")) {
        printer.list(" comdat(", [comdat], ")", |printer, comdat| printer.attribute(comdat));
    }
}

fn read_function(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    written.operator.spelling = clave_ir::Spelling::Llvm;
    read_keywords(parser, written, &[LINKAGE, VISIBILITY, UNNAMED, CONVENTION])?;
    written.set(symbol_name_key(), Takes::SymbolName.read(parser)?);
    let header = parser.function_header(written)?;
    let results =
        if header.signature.results() == [llvm_void()] { &[] } else { header.signature.results() };
    let signature =
        Type::function(header.signature.parameters(), results, header.signature.is_variadic());
    written.set(name!("function_type"), llvm_function_type(signature));
    if parser.eat("vscale_range") {
        let (_, range) = parser.mixed("(", ")")?;
        let &[least, most] = &range[..] else {
            return Err(parser.op_error("needs two numbers in `vscale_range`"));
        };
        let range =
            format!("#llvm.vscale_range<minRange = {least} : i32, maxRange = {most} : i32>");
        written.set(name!("vscale_range"), attributes::verbatim(range));
    }
    read_comdat(parser, written)?;
    parser.function_body(written, &header)
}

fn print_function(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    // The custom form cannot leave this out, which matters only for a round trip.
    if written.get(name!("unnamed_addr")).is_none() && printer.item.trace.is_none() {
        return false;
    }
    written.take(name!("function_type"));
    print_keywords(printer, written, &[LINKAGE, VISIBILITY, UNNAMED, CONVENTION]);
    printer.write(" ");
    written.take(symbol_name_key()).into_iter().for_each(|name| printer.symbol_name(name));
    printer.function_header(written);
    print_comdat(printer, written);
    printer.function_body(written);
    true
}

fn function_to_ir(parser: &mut Parser<'_>, written: &mut Written) -> Result<bool> {
    let signature =
        written.get(name!("function_type")).and_then(Attr::as_type).and_then(llvm_signature);
    let fits = |ty: &Type| {
        ty.results().len() < 2
            && ty.parameters().iter().chain(ty.results()).all(|&ty| suits_llvm(ty))
    };
    signature
        .filter(fits)
        .ok_or_else(|| parser.op_error("needs types that LLVM has, and at most one result"))?;
    mirror_symbol(written);
    mirror_calling(written);
    mirror_hints(written);
    let personality = written.get(name!("personality")).and_then(attributes::as_symbol);
    mirror(
        written,
        key::PERSONALITY,
        personality.map(|symbol| Attr::from(&Constant::symbol(symbol))),
    );
    Ok(true)
}

fn read_call(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    read_keywords(parser, written, &[CONVENTION, TAIL])?;
    let pointer = (parser.peek() == b'%').then(|| parser.operand()).transpose()?;
    if pointer.is_none() {
        written.set(name!("callee"), parser.symbol()?);
    }
    let arguments = parser.operands_in("(", ")")?;
    if parser.eat("vararg") {
        parser.expect("(")?;
        written.set(name!("var_callee_type"), parser.ty()?);
        parser.expect(")")?;
    }
    parser.optional_dictionary(&mut written.attributes)?;
    parser.expect(":")?;
    if let Some(pointer) = pointer {
        let ty = parser.ty()?;
        parser.resolve(pointer, ty).and_then(|()| parser.expect(","))?;
    }
    let parameters = parser.attributed_types(written, name!("arg_attrs"))?;
    parser.expect("->")?;
    let results = parser.attributed_results(written)?;
    written.results.extend(results);
    written.operands.extend(pointer.iter().chain(&arguments));
    parser.resolve_all(&arguments, &parameters)
}

fn print_call(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    if written.get(name!("op_bundle_tags")).is_some()
        || written.get(segments_key()).is_some()
        || written.get(name!("callee")).is_none() && written.operands.is_empty()
    {
        return false;
    }
    written.take(name!("op_bundle_sizes"));
    print_keywords(printer, written, &[CONVENTION, TAIL]);
    printer.write(" ");
    let callee = written.take(name!("callee"));
    let arguments = written.operands.split_off(usize::from(callee.is_none()));
    callee.into_iter().for_each(|callee| printer.attribute(callee));
    printer.values(&written.operands);
    printer.list("(", &arguments, ")", |printer, &argument| printer.value(argument));
    if let Some(ty) = written.take(name!("var_callee_type")) {
        printer.list(" vararg(", [ty], ")", |printer, ty| printer.attribute(ty));
    }
    let mut beside_types = Written::default();
    let has_entries =
        |list: Attr| list.items().iter().any(|dictionary| !dictionary.entries().is_empty());
    let is_beside =
        |entry: &mut (Name, Attr)| entry.0.bytes().ends_with(b"_attrs") && has_entries(entry.1);
    beside_types.properties.extend(written.properties.extract_if(.., is_beside));
    printer.attributes(written);
    printer.list(
        " : ",
        &written.operands,
        if callee.is_none() { ", " } else { "" },
        |printer, &pointer| printer.value_type(pointer),
    );
    let types = printer.types_of(&arguments);
    printer.attributed_parameters(&mut beside_types, &types);
    printer.write(" -> ");
    printer.attributed_results(&mut beside_types, &written.results);
    true
}

fn llvm_call_to_ir(parser: &mut Parser<'_>, written: &mut Written) -> Result<bool> {
    if written.get(name!("op_bundle_sizes")).is_some_and(|sizes| !ints(sizes).is_empty()) {
        return Ok(false);
    }
    if written.get(name!("callee")).is_none()
        && !written.operands.first().is_some_and(|&callee| parser.type_of(callee).is_pointer())
    {
        return Err(parser.op_error("needs a symbol or a pointer to call"));
    }
    written.take(name!("op_bundle_sizes"));
    written.take(segments_key());
    call_to_ir(parser, written);
    mirror_calling(written);
    if let Some(ty) = written.take(name!("var_callee_type")) {
        let signature =
            ty.as_type().and_then(llvm_signature).filter(|signature| signature.is_variadic());
        written.operator.subject = signature
            .ok_or_else(|| parser.op_error("needs a variadic function type in `vararg`"))?;
    }
    let tail = written.take(name!("TailCallKind")).and_then(|kind| TAIL.takes.index(kind));
    written.operator.flags |= TAIL_FLAGS[tail.unwrap_or(0)];
    Ok(true)
}

fn llvm_call_from_ir(printer: &mut Printer<'_>, written: &mut Written) {
    call_from_ir(printer, written);
    if written.operator.subject.is_variadic() {
        written.set(name!("var_callee_type"), llvm_function_type(written.operator.subject));
    }
    let tail =
        TAIL_FLAGS.iter().rposition(|&flag| written.operator.flags.contains(flag)).unwrap_or(0);
    written.set(name!("TailCallKind"), TAIL.takes.at(tail));
    written.set(name!("op_bundle_sizes"), int_array(Type::I32, []));
}

fn read_global(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    read_keywords(parser, written, &[LINKAGE, VISIBILITY])?;
    if parser.eat("thread_local") {
        written.set(name!("thread_local_"), Attr::UNIT);
    }
    read_keywords(parser, written, &[UNNAMED])?;
    written.operator.flags.set(Flags::CONSTANT, parser.eat("constant"));
    written.set(symbol_name_key(), Takes::SymbolName.read(parser)?);
    parser.expect("(")?;
    let value = (!parser.is_at(")")).then(|| parser.attribute()).transpose()?;
    value.into_iter().for_each(|value| written.set(name!("value"), value));
    parser.expect(")")?;
    read_comdat(parser, written)?;
    parser.optional_dictionary(&mut written.attributes)?;
    let implied = value.and_then(string_type).filter(|_| !parser.is_at(":"));
    let ty = implied.map_or_else(|| parser.expect(":").and_then(|()| parser.ty()), Ok)?;
    written.set(name!("global_type"), ty);
    written.regions.push(if implied.is_none() && parser.is_at("{") {
        parser.region(&[])?
    } else {
        Blocks::new()
    });
    Ok(())
}

fn string_type(value: Attr) -> Option<Type> {
    if let AttrKind::String(text) = value.kind() {
        Some(Type::array(Type::I8, text.bytes().len() as u64))
    } else {
        None
    }
}

fn print_global(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    if written.get(name!("unnamed_addr")).is_none() && printer.item.trace.is_none() {
        return false;
    }
    printer.write_all([" ", linkage(written).word()]);
    written.take(name!("linkage"));
    print_keywords(printer, written, &[VISIBILITY]);
    printer.write(if written.take(name!("thread_local_")).is_some() {
        " thread_local"
    } else {
        ""
    });
    print_keywords(printer, written, &[UNNAMED]);
    printer.write(if written.take(name!("constant")).is_some() { " constant" } else { "" });
    printer.defined_symbol(written);
    let value = written.take(name!("value"));
    printer.list("(", value, ")", |printer, value| printer.attribute(value));
    print_comdat(printer, written);
    written.take(name!("global_type"));
    printer.attributes(written);
    if value.and_then(string_type) != Some(written.operator.subject) {
        printer.write(" : ");
        printer.ty(written.operator.subject);
    }
    if !written.regions[0].is_empty() {
        printer.write(" ");
        printer.region(&written.regions[0], RegionStyle::PLAIN);
    }
    true
}

fn global_to_ir(parser: &mut Parser<'_>, written: &mut Written) -> Result<bool> {
    let ty = written.get(name!("global_type")).and_then(Attr::as_type).filter(|&ty| suits_llvm(ty));
    let ty = ty.ok_or_else(|| parser.op_error("needs a type that LLVM has"))?;
    mirror_symbol(written);
    let space = written.get(name!("addr_space")).and_then(Attr::as_int).filter(|&space| space != 0);
    mirror(written, key::ADDRESS_SPACE, space.map(Attr::int));
    written.regions.retain(|blocks| !blocks.is_empty());
    let is_undefined = written.regions.is_empty()
        && !matches!(linkage(written), Linkage::External | Linkage::ExternWeak);
    let value = written.get(name!("value")).map(|value| llvm_constant(value, ty));
    written.operands.extend(
        value.or(is_undefined.then(|| Constant::undef(ty))).map(|value| parser.constant(value)),
    );
    Ok(true)
}

fn global_from_ir(printer: &mut Printer<'_>, written: &mut Written) {
    restore_linkage(written);
    written.regions.resize(1, Blocks::new());
    if written.get(name!("addr_space")).is_none() {
        written.set(name!("addr_space"), int(Type::I32, 0));
    }
    let value = written
        .operands
        .pop()
        .and_then(|value| printer.as_constant(value))
        .filter(|value| !value.is_undefined());
    match written.get(name!("value")).map(Some).or(value.map(attribute)) {
        Some(Some(value)) => written.set(name!("value"), value),
        Some(None) => printer.fail("MLIR cannot write the value of this global".into()),
        None => {}
    }
}
