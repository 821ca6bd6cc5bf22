//! The operations of the `llvm` dialect that stand in a module and are neither functions nor
//! variables. Their opcodes are the dialect's own, and lowering gives them LLVM's form.

use clave_ir::verify::Check;
use clave_ir::{Attr, Effects, Linkage, Traits, Type, key, name};

use super::symbols::{
    DSO_LOCAL, LINKAGE, THREAD_LOCAL, UNNAMED, VISIBILITY, mirror_symbol, print_keywords,
    print_storage, read_keywords, read_storage,
};
use crate::attributes::{as_symbol, symbol_name_key};
use crate::dialects::mirror::mirror;
use crate::syntax::{Conversion, Property, Row, Syntax, Takes, Written};
use crate::{Checked, Parser, Printer, RegionStyle, Result};

/// How the linker picks among the copies of a comdat, by MLIR's numbers.
pub(crate) const SELECTIONS: [&str; 5] =
    ["any", "exactmatch", "largest", "nodeduplicate", "samesize"];

const NAME: Property = Property::required("sym_name", Takes::SymbolName);

const fn any(name: &'static str) -> Property {
    Property::required(name, Takes::Any)
}

const fn row(name: &'static str, syntax: Syntax) -> Row {
    Row::new(name, syntax).effects(Effects::WRITE)
}

const SYMBOL: Conversion = Conversion {
    to_ir: |_, written| {
        mirror_symbol(written);
        Ok(true)
    },
    from_ir: |_, _| {},
};

/// The lists of several files are joined.
const APPENDING: Conversion = Conversion {
    to_ir: |_, written| {
        mirror(written, key::LINKAGE, Some(Attr::text(Linkage::Appending.word())));
        Ok(true)
    },
    ..SYMBOL
};

pub(in crate::dialects) static ROWS: &[Row] = &[
    row(
        "llvm.comdat",
        Syntax::new("").properties(&[NAME]).regions(1).format("$sym_name region attr-dict"),
    )
    .traits(Traits::ISOLATED.union(Traits::GRAPH)),
    row(
        "llvm.comdat_selector",
        Syntax::new("")
            .properties(&[NAME, Property::required("comdat", Takes::Enum(Type::I64, &SELECTIONS))])
            .format("$sym_name $comdat attr-dict"),
    ),
    row(
        "llvm.mlir.alias",
        Syntax::new("")
            .properties(&[
                NAME,
                Property::required("alias_type", Takes::Type).as_subject(),
                LINKAGE,
                VISIBILITY,
                UNNAMED,
                THREAD_LOCAL,
                DSO_LOCAL,
            ])
            .regions(1)
            .custom(read_alias, print_alias),
    )
    .traits(Traits::ISOLATED)
    .conversion(SYMBOL),
    row(
        "llvm.mlir.ifunc",
        Syntax::new("")
            .properties(&[
                NAME,
                Property::required("i_func_type", Takes::Type).as_subject(),
                Property::required("resolver", Takes::Symbol),
                Property::required("resolver_type", Takes::Type),
                Property::optional("address_space", Takes::Int(Type::I32)),
                LINKAGE,
                VISIBILITY,
                UNNAMED,
                DSO_LOCAL,
            ])
            .custom(read_resolved, print_resolved),
    )
    .conversion(SYMBOL),
    row(
        "llvm.mlir.global_ctors",
        Syntax::new("")
            .properties(&[any("ctors"), any("priorities"), any("data")])
            .format("ctors = $ctors, priorities = $priorities, data = $data attr-dict"),
    )
    .conversion(APPENDING)
    .rule(|op| lists_functions(op, "ctors")),
    row(
        "llvm.mlir.global_dtors",
        Syntax::new("")
            .properties(&[any("dtors"), any("priorities"), any("data")])
            .format("dtors = $dtors, priorities = $priorities, data = $data attr-dict"),
    )
    .conversion(APPENDING)
    .rule(|op| lists_functions(op, "dtors")),
    row(
        "llvm.module_flags",
        Syntax::new("").properties(&[any("flags")]).format("$flags attr-dict"),
    ),
    row(
        "llvm.linker_options",
        Syntax::new("").properties(&[any("options")]).format("$options attr-dict"),
    ),
];

fn lists_functions(op: &Checked<'_, '_>, name: &str) -> Check {
    let list = |name: &str| op.property(clave_ir::Name::new(name)).map_or(&[][..], Attr::items);
    for &function in list(name) {
        op.definition(as_symbol(function).ok_or_else(|| op.fault("needs a list of functions"))?)?;
    }
    let count = list(name).len();
    let has_priorities = list("priorities").iter().filter_map(|it| it.as_int()).count() == count;
    op.require(
        has_priorities && list("data").len() == count,
        "needs a priority and data for each function",
    )
}

fn read_alias(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    read_storage(parser, written)?;
    written.set(symbol_name_key(), Takes::SymbolName.read(parser)?);
    parser.optional_dictionary(&mut written.attributes)?;
    parser.expect(":")?;
    written.set(name!("alias_type"), parser.ty()?);
    written.regions.push(parser.region(&[])?);
    Ok(())
}

fn print_alias(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    // The custom form cannot leave this out.
    if written.get(name!("unnamed_addr")).is_none() {
        return false;
    }
    print_storage(printer, written);
    printer.defined_symbol(written);
    written.take(name!("alias_type"));
    printer.attributes(written);
    printer.write(" : ");
    printer.ty(written.operator.subject);
    printer.write(" ");
    printer.region(&written.regions[0], RegionStyle::PLAIN);
    true
}

fn read_resolved(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    read_keywords(parser, written, &[LINKAGE, VISIBILITY, UNNAMED])?;
    written.set(symbol_name_key(), Takes::SymbolName.read(parser)?);
    parser.expect(":")?;
    written.set(name!("i_func_type"), parser.ty()?);
    parser.expect(",")?;
    written.set(name!("resolver_type"), parser.ty()?);
    written.set(name!("resolver"), parser.symbol()?);
    parser.optional_dictionary(&mut written.attributes)
}

fn print_resolved(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    let linkage = written.take(name!("linkage"));
    printer.write_all([" ", linkage.map_or("external", |linkage| LINKAGE.takes.word(linkage))]);
    print_keywords(printer, written, &[VISIBILITY, UNNAMED]);
    printer.defined_symbol(written);
    for (before, name) in
        [(" : ", name!("i_func_type")), (", ", name!("resolver_type")), (" ", name!("resolver"))]
    {
        printer.list(before, written.take(name), "", |printer, value| printer.attribute(value));
    }
    printer.attributes(written);
    true
}
