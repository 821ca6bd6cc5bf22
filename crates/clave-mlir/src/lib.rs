//! Reads and writes MLIR's textual IR.
//!
//! [`Mlir`] is the format. Any operation can be written in the generic form. Those of `builtin`,
//! `func`, `arith`, `cf`, `scf`, `memref`, `math`, `index`, `ub` and the core of `llvm` have their
//! custom forms too, and so has an operation of another crate that offers a [`Syntax`]:
//!
//! ```
//! use std::any::Any;
//!
//! use clave_ir::{Dialect, OpDefinition, OpInfo};
//! use clave_mlir::{Syntax, TypeSyntax};
//!
//! struct Twice;
//!
//! impl OpDefinition for Twice {
//!     fn info(&self) -> &OpInfo {
//!         static INFO: OpInfo = OpInfo { mlir: "toy.twice", ..OpInfo::PURE };
//!         &INFO
//!     }
//!
//!     fn interfaces(&self) -> &[&(dyn Any + Sync)] {
//!         const SYNTAX: Syntax = Syntax::new("value: T -> T where T: int").format("%value attr-dict : T");
//!         &[&SYNTAX]
//!     }
//! }
//!
//! static TOY: Dialect =
//!     Dialect { name: "toy", ops: &[&Twice], interfaces: &[&TypeSyntax { name: "toy.box", check: |_| Ok(()) }] };
//! ```
//!
//! # How MLIR's constructs are held
//!
//! [`types`] and [`attributes`] say it for those. An operation that has a built-in opcode gets it,
//! whichever dialect spells it. One that the opcode cannot hold, such as a sum of tensors or a cast
//! with a rounding mode, gets a dialect opcode of the same name, which nothing folds. [`opcode`]
//! finds those and the operations that are not built in.
//!
//! | Construct | Representation |
//! |---|---|
//! | `func.call`, `llvm.call` | `Call`. A direct callee is operand 0, a `Symbol` constant of type `ptr`. |
//! | `func.constant` | `Constant`, of a `Symbol` with the function's type. |
//! | A callee inside an unknown operation | `ConstantKind::Other(Symbol)`, as the name may mean another there. |
//! | `arith.constant` of no built-in type | `ConstantKind::Other` of the attribute. |
//! | `sym_name` | Left out of an item's root. Anywhere else it is a string among the properties. |
//! | A private definition | `key::LINKAGE` is `internal`. |
//! | `operandSegmentSizes` | Left out when the first group that can vary has all the operands. See [`operands`]. |
//! | `alignment` of `memref.alloc`, `memref.load` and the like | `Operator::align`. It may be absent. |
//! | `llvm.mlir.global` | `Global`. Its value is the operand, and it has a region only if the text has one. |
//! | A decoration's operand | A value, a number, a `Symbol` of type `ptr`, or `Other` of type `none`. |

pub mod affine;
mod alone;
pub mod attributes;
pub mod built;
mod dialects;
mod file;
mod locate;
mod metadata;
mod print;
mod read;
mod scanner;
mod syntax;
pub mod tokens;
pub mod types;
mod verify;

pub use alone::read_items;
use clave_ir::format::{
    Assembly, Encoded, Interface, Parsed, Printable, Reader, Scope, Split, Tables, Writer,
};
use clave_ir::verify::Verifier;
use clave_ir::{
    Body, Diagnostic, Op, Opcode, Operator, Place, SourceMap, Span, Symbol, Type, Value,
};
pub use file::{is_anonymous, is_nested, is_whole, module_attribute_span, nested_symbol};
pub use metadata::{attachment, debug_node, with_lines};
pub use print::{Printer, RegionStyle, Text, type_name};
pub use read::{AffineOperands, Argument, Parser, Types, ValueName, Values};
pub use scanner::{Result, Scanner};
pub use syntax::{
    Blocks, FunctionHeader, Print, Property, Read, Successor, Syntax, Takes, TypeSyntax, Written,
};
pub use verify::{Checked, Rule};

/// MLIR's text.
pub struct Mlir;

impl Reader for Mlir {
    fn split(&self, text: &[u8]) -> Split {
        file::split(text)
    }

    fn tables(&self, interface: &Interface, salt: u64) -> (Box<dyn Tables>, Vec<Diagnostic>) {
        let (tables, diagnostics) = file::FileTables::new(interface, salt);
        (Box::new(tables), diagnostics)
    }

    fn read(&self, text: &[u8], symbol: Symbol, scope: &dyn Scope) -> Parsed {
        read::read(text, symbol, scope)
    }

    fn verify(&self, verifier: &mut Verifier<'_>) {
        verify::verify(verifier);
    }

    fn locate(&self, text: &[u8], body: &Body, map: &SourceMap, place: Place) -> Span {
        locate::locate(text, body, map, place)
    }

    fn type_name(&self, ty: Type) -> String {
        type_name(ty)
    }

    fn attribute_text(&self, attr: clave_ir::Attr) -> Option<String> {
        Some(Text::alone(|text| text.attribute(attr)))
    }
}

impl Writer for Mlir {
    fn encode(&self, item: &Printable<'_>) -> std::result::Result<Box<dyn Encoded>, Diagnostic> {
        // A copy of the exact size leaves the roomy original to the next item.
        Ok(Box::new(print::print(item)?.clone()))
    }

    fn join(&self, assembly: &Assembly<'_>) -> std::result::Result<Vec<u8>, Diagnostic> {
        file::write(assembly)
    }
}

/// The declaration of a function with this signature, as `func.func private` reads.
pub fn declaration(signature: Type) -> Body {
    let properties = attributes::dictionary(&[(
        clave_ir::name!("sym_visibility"),
        clave_ir::Attr::string("private"),
    )]);
    let operator = Operator::new(Opcode::Function).with_subject(signature);
    let mut builder =
        clave_ir::Builder::new(operator.with_attribute(clave_ir::key::PROPERTIES, properties));
    builder.add_regions(builder.root(), 1);
    builder.finish()
}

/// The dialect opcode that this crate defines under `name`, such as `memref.dim`.
pub fn opcode(name: &str) -> Option<Opcode> {
    syntax::catalog().own(name.as_bytes()).map(|kind| kind.fallback)
}

/// The operator that does to one element what `operator` does to each of a tensor or of a vector of
/// several dimensions.
pub fn scalar_operator(operator: Operator) -> Operator {
    match syntax::catalog().spelled(operator.opcode, operator.spelling) {
        Some(kind) => kind.for_scalars(operator),
        None => operator,
    }
}

/// The operands of a dialect's operation that its [signature](Syntax) calls `group`, such as the
/// `sizes` of a `memref.subview`. There are none if it has no such group.
pub fn operands<'a>(body: &'a Body, op: Op, group: &str) -> &'a [Value] {
    let operands = body.operands(op);
    let operator = body.operator(op);
    let Some(kind) = syntax::catalog().spelled(operator.opcode, operator.spelling) else {
        return &[];
    };
    let segments = attributes::property(body, op, attributes::segments_key());
    &operands[kind.signature.range_of(group, operands.len(), segments).unwrap_or_default()]
}
