//! The dialect's operations and types.

use std::any::Any;

use clave_ir::verify::Verifier;
use clave_ir::{
    Attr, Body, Constant, Declarations, Diagnostic, Dialect, Editor, Effects, Folded, Op,
    OpDefinition, OpInfo, Opcode, Traits, Type,
};
use clave_mlir::{Property, Syntax, Takes, TypeSyntax};

use crate::definition::Kind;
use crate::syntax;
use crate::term::{self, Term};

/// The `gen` dialect.
pub static DIALECT: Dialect = Dialect {
    name: "gen",
    ops: &[&FUNCTION, &TYPE, &INTERFACE, &WITNESS, &CALL, &VALUE, &CAST],
    interfaces: &[
        &crate::specialize::TEMPLATES,
        &TypeSyntax {
            name: term::PARAMETER,
            check: |parts| well_formed(term::PARAMETER, parts, "<T>"),
        },
        &TypeSyntax {
            name: term::APPLY,
            check: |parts| well_formed(term::APPLY, parts, "<@generic, arguments..>"),
        },
        &TypeSyntax {
            name: term::LOOKUP,
            check: |parts| well_formed(term::LOOKUP, parts, "<table, key>"),
        },
    ],
};

pub(crate) static DEFINITIONS: [(Kind, &Row); 4] = [
    (Kind::Function, &FUNCTION),
    (Kind::Type, &TYPE),
    (Kind::Interface, &INTERFACE),
    (Kind::Witness, &WITNESS),
];

const NAME: Property = Property::required("sym_name", Takes::SymbolName);
const VISIBILITY: Property = Property::optional("sym_visibility", Takes::String);
const PARAMETERS: Property = Property::optional("parameters", Takes::Any);
const SUBJECT: Property = Property::required("subject", Takes::Any);
const ENTRIES: Property = Property::required("entries", Takes::Any);
const SIGNATURE: Property = Property::required("function_type", Takes::Type).as_subject();
const TERM: Property = Property::required("term", Takes::Any);

static FUNCTION: Row = Row {
    info: OpInfo { traits: Traits::FUNCTION.union(Traits::ISOLATED), ..defining("gen.func") },
    syntax: [&Syntax::new("")
        .properties(&[
            NAME,
            VISIBILITY,
            PARAMETERS,
            SIGNATURE,
            Property::optional("arg_attrs", Takes::Dictionaries),
            Property::optional("res_attrs", Takes::Dictionaries),
        ])
        .regions(1)
        .custom(syntax::read_function, syntax::print_function)],
};

static TYPE: Row = Row {
    info: defining("gen.type"),
    syntax: [&Syntax::new("")
        .properties(&[NAME, VISIBILITY, PARAMETERS, SUBJECT])
        .custom(syntax::read_type, syntax::print_type)],
};

static INTERFACE: Row = Row {
    info: defining("gen.interface"),
    syntax: [&Syntax::new("")
        .properties(&[NAME, VISIBILITY, PARAMETERS, ENTRIES])
        .custom(syntax::read_interface, syntax::print_interface)],
};

static WITNESS: Row = Row {
    info: defining("gen.witness"),
    syntax: [&Syntax::new("")
        .properties(&[NAME, VISIBILITY, PARAMETERS, SUBJECT, ENTRIES])
        .custom(syntax::read_witness, syntax::print_witness)],
};

pub(crate) static CALL: Row = Row {
    info: OpInfo { mlir: "gen.call", effects: Effects::WORST, ..OpInfo::PURE },
    syntax: [&Syntax::new("arguments*: A -> *R")
        .properties(&[TERM, SIGNATURE])
        .custom(syntax::read_call, syntax::print_call)],
};

pub(crate) static VALUE: Row = Row {
    info: OpInfo { mlir: "gen.value", ..OpInfo::PURE },
    syntax: [&Syntax::new("-> T")
        .properties(&[TERM])
        .custom(syntax::read_value, syntax::print_value)],
};

pub(crate) static CAST: Row = Row {
    info: OpInfo { mlir: "gen.cast", ..OpInfo::PURE },
    syntax: [&Syntax::new("value: A -> B").format("%value attr-dict : A to B")],
};

const fn defining(name: &'static str) -> OpInfo {
    OpInfo { mlir: name, effects: Effects::WRITE, ..OpInfo::PURE }
}

pub(crate) struct Row {
    info: OpInfo,
    syntax: [&'static (dyn Any + Sync); 1],
}

impl Row {
    pub(crate) fn is(&self, opcode: Opcode) -> bool {
        std::ptr::eq(opcode.info(), &self.info)
    }
}

impl OpDefinition for Row {
    fn info(&self) -> &OpInfo {
        &self.info
    }

    fn verify(&self, verifier: &mut Verifier<'_>, op: Op) {
        let body = verifier.body;
        let name = self.info.mlir;
        let is_definition = DEFINITIONS.iter().any(|row| std::ptr::eq(row.1, self));
        let complaint = match () {
            _ if is_definition && op != body.root() => "must stand in the outermost module",
            _ if FUNCTION.is(body.opcode(op)) && body.entry().is_none() => {
                "needs a body; to use one from another file, just name it"
            }
            _ => return,
        };
        verifier.report(
            Diagnostic::error("clave::generics", format!("`{name}` {complaint}")).at(op, ""),
        );
    }

    fn fold(&self, body: &Body, op: Op, _: &[Option<&Constant>]) -> Option<Folded> {
        is_resolved_cast(body, op).then(|| Folded::Value(body.operands(op)[0]))
    }

    fn lower(&self, editor: &mut Editor, op: Op, _: &dyn Declarations) {
        if is_resolved_cast(editor, op) {
            editor.replace_with_value(op, editor.operands(op)[0]);
        }
    }

    fn interfaces(&self) -> &[&(dyn Any + Sync)] {
        &self.syntax
    }
}

/// Whether `op` is a `gen.cast` that has one type on both sides, and so does nothing.
pub fn is_resolved_cast(body: &Body, op: Op) -> bool {
    CAST.is(body.opcode(op)) && body.type_of(body.operands(op)[0]) == body.type_of(body.result(op))
}

fn well_formed(name: &str, parts: &[Attr], form: &str) -> Result<(), String> {
    let ty =
        Type::new(clave_ir::TypeKind::Other { name: clave_ir::Name::new(name), parameters: parts });
    Term::of_type(ty).map(drop).ok_or_else(|| format!("this type is written `!{name}{form}`"))
}
