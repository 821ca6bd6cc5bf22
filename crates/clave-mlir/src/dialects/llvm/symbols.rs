//! The functions and globals of the `llvm` dialect.
//!
//! The properties that the passes need are mirrored under the keys that LLVM bodies have. But for
//! the linkage, the properties themselves stay too, and are what is printed.

use clave_ir::{Attr, AttrKind, Constant, Flags, Linkage, Name, Opcode, Type, key, name};

use super::kept;
use crate::attributes::{self, int, symbol_name_key};
use crate::dialects::arith::flag;
use crate::dialects::constants::{attribute, llvm_constant};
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

pub(super) const LINKAGE: Property = Property::optional("linkage", LINKAGES);
pub(super) const VISIBILITY: Property =
    Property::optional("visibility_", Takes::Enum(Type::I64, &["default", "hidden", "protected"]));
pub(super) const UNNAMED: Property = Property::optional(
    "unnamed_addr",
    Takes::Enum(Type::I64, &["none", "local_unnamed_addr", "unnamed_addr"]),
);
pub(super) const CONVENTION: Property = Property::optional("CConv", CONVENTIONS);
pub(super) const THREAD_LOCAL: Property =
    Property::optional("thread_local_", Takes::Unit).kept_in(Home::Key(key::THREAD_LOCAL));
pub(super) const DSO_LOCAL: Property =
    Property::optional("dso_local", Takes::Unit).kept_in(Home::Key(key::DSO_LOCAL));
const SECTION: Property =
    Property::optional("section", Takes::String).kept_in(Home::Key(key::SECTION));

#[rustfmt::skip]
const FUNCTION: &[Property] = properties![
    FUNCTION_PROPERTIES[0], FUNCTION_PROPERTIES[1].kept_in(Home::LlvmSignature), FUNCTION_PROPERTIES[2],
    FUNCTION_PROPERTIES[3], FUNCTION_PROPERTIES[4], LINKAGE, VISIBILITY, UNNAMED, CONVENTION, DSO_LOCAL, SECTION,
    ALIGNMENT, Property::optional("garbageCollector", Takes::String).kept_in(Home::Key(key::GARBAGE_COLLECTOR));
    "comdat" "convergent" "personality" "passthrough" "function_entry_count" "memory_effects" "vscale_range"
    "frame_pointer" "target_cpu" "tune_cpu" "target_features" "no_inline" "always_inline" "inline_hint" "no_unwind"
    "will_return" "optimize_none" "uwtable_kind" "arm_streaming" "arm_locally_streaming" "arm_streaming_compatible"
    "arm_new_za" "arm_in_za" "arm_out_za" "arm_inout_za" "arm_preserves_za" "reciprocal_estimates" "fp_contract"
    "prefer_vector_width" "no_infs_fp_math" "no_nans_fp_math" "no_signed_zeros_fp_math" "denormal_fp_math"
    "denormal_fp_math_f32" "instrument_function_entry" "instrument_function_exit"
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
        Opcode::Global,
        "llvm.mlir.global",
        Syntax::new("").properties(GLOBAL).regions(1).custom(read_global, print_global),
    )
    .conversion(Conversion { to_ir: global_to_ir, from_ir: global_from_ir }),
];

/// Reads the keyword of each of `properties` that has one next. The others get their first choice.
pub(super) fn read_keywords(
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

pub(super) fn print_keywords(
    printer: &mut Printer<'_>,
    written: &mut Written,
    properties: &[Property],
) {
    for property in properties {
        if let Some(value) = written.take(Name::new(property.name))
            && property.takes.index(value) > Some(0)
        {
            printer.write_all([" ", property.takes.word(value)]);
        }
    }
}

/// The word of `property`, unless it is the first choice.
pub(super) fn keyword(written: &Written, property: &Property) -> Option<Attr> {
    let value = written
        .get(Name::new(property.name))
        .filter(|&value| property.takes.index(value) > Some(0))?;
    Some(Attr::text(property.takes.word(value)))
}

pub(super) fn mirror_symbol(written: &mut Written) {
    for (key, property) in
        [(key::LINKAGE, &LINKAGE), (key::VISIBILITY, &VISIBILITY), (key::UNNAMED_ADDRESS, &UNNAMED)]
    {
        mirror(written, key, keyword(written, property));
    }
    // A comdat is named by its selector, which is the end of the path.
    let selector = written.get(name!("comdat")).and_then(|path| path.items().last().copied());
    mirror(written, key::COMDAT, selector);
}

fn linkage(written: &Written) -> Linkage {
    let word = written.operator.attributes.get(key::LINKAGE).and_then(Attr::as_name);
    word.and_then(|word| Linkage::from_word(word.bytes())).unwrap_or(Linkage::External)
}

fn restore_linkage(written: &mut Written) {
    written.set(name!("linkage"), LINKAGES.at(linkage(written) as usize));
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
    if let Some(name) = written.take(symbol_name_key()) {
        printer.symbol_name(name);
    }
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
    let Some(signature) = signature.filter(fits) else {
        return Err(parser.op_error("needs types that LLVM has, and at most one result"));
    };
    mirror_symbol(written);
    written.take(name!("linkage"));
    mirror_passing(written, [signature.parameters(), signature.results()]);
    mirror(written, key::CONVENTION, keyword(written, &CONVENTION));
    mirror_hints(written);
    let personality = written.get(name!("personality")).and_then(attributes::as_symbol);
    mirror(
        written,
        key::PERSONALITY,
        personality.map(|symbol| Attr::from(&Constant::symbol(symbol))),
    );
    Ok(true)
}

/// Reads the keywords that a variable or an alias starts with.
pub(super) fn read_storage(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    read_keywords(parser, written, &[LINKAGE, VISIBILITY])?;
    if parser.eat("thread_local") {
        written.set(name!("thread_local_"), Attr::UNIT);
    }
    read_keywords(parser, written, &[UNNAMED])
}

pub(super) fn print_storage(printer: &mut Printer<'_>, written: &mut Written) {
    let linkage = written.take(name!("linkage"));
    printer.write_all([" ", linkage.map_or("external", |linkage| LINKAGES.word(linkage))]);
    print_keywords(printer, written, &[VISIBILITY]);
    if written.take(name!("thread_local_")).is_some() {
        printer.write(" thread_local");
    }
    print_keywords(printer, written, &[UNNAMED]);
}

fn read_global(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    read_storage(parser, written)?;
    written.operator.flags.set(Flags::CONSTANT, parser.eat("constant"));
    written.set(symbol_name_key(), Takes::SymbolName.read(parser)?);
    parser.expect("(")?;
    if !parser.is_at(")") {
        written.set(name!("value"), parser.attribute()?);
    }
    parser.expect(")")?;
    read_comdat(parser, written)?;
    parser.optional_dictionary(&mut written.attributes)?;
    let mut region = Blocks::new();
    match written.get(name!("value")).and_then(string_type) {
        Some(implied) if !parser.is_at(":") => written.set(name!("global_type"), implied),
        _ => {
            parser.expect(":")?;
            written.set(name!("global_type"), parser.ty()?);
            if parser.is_at("{") {
                region = parser.region(&[])?;
            }
        }
    }
    written.regions.push(region);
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
    print_storage(printer, written);
    if written.take(name!("constant")).is_some() {
        printer.write(" constant");
    }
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
    written.take(name!("linkage"));
    let space = written.get(name!("addr_space")).and_then(Attr::as_int).filter(|&space| space != 0);
    mirror(written, key::ADDRESS_SPACE, space.map(Attr::int));
    written.regions.retain(|blocks| !blocks.is_empty());
    let is_external = matches!(linkage(written), Linkage::External | Linkage::ExternWeak);
    match written.get(name!("value")) {
        Some(value) => written.operands.push(parser.constant(llvm_constant(value, ty))),
        None if is_external || !written.regions.is_empty() => {}
        None => written.operands.push(parser.constant(Constant::undef(ty))),
    }
    if written.get(name!("target_specific_attrs")).is_some() {
        written.operator = written.operator.refused("`target_specific_attrs` is not translated");
    }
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
