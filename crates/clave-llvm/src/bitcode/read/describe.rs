//! Puts a place in bitcode into words, since there is no text to point into.
//!
//! The span of an instruction holds its position in its function, counted from 1. That of an item
//! as a whole is empty.

use clave_ir::{Body, Definition, Place, SourceMap, Span, Symbol};

use super::Module;
use super::function::{Scan, location};
use super::symbols::Global;
use crate::bitcode::codes::function::*;
use crate::metadata::Operand;
use crate::syntax::spelling::show;
use crate::tables::FileTables;

#[rustfmt::skip]
const WORDS: [(u32, &str); 34] = [
    (BINARY, "arithmetic"), (CAST, "a cast"), (COMPARE, "a comparison"), (UNARY, "fneg"),
    (EXTRACT_ELEMENT, "extractelement"), (INSERT_ELEMENT, "insertelement"),
    (SHUFFLE, "shufflevector"), (EXTRACT_VALUE, "extractvalue"), (INSERT_VALUE, "insertvalue"),
    (SELECT, "select"), (FREEZE, "freeze"), (PHI, "phi"), (VA_ARG, "va_arg"),
    (RETURN, "ret"), (BRANCH, "br"), (SWITCH, "switch"), (INDIRECT_BRANCH, "indirectbr"),
    (UNREACHABLE, "unreachable"), (CALL, "call"), (INVOKE, "invoke"), (CALL_BRANCH, "callbr"),
    (ALLOCA, "alloca"), (LOAD, "load"), (STORE, "store"), (ELEMENT_ADDRESS, "getelementptr"),
    (ATOMIC_LOAD, "load atomic"), (ATOMIC_STORE, "store atomic"), (FENCE, "fence"),
    (COMPARE_EXCHANGE, "cmpxchg"), (ATOMIC_UPDATE, "atomicrmw"),
    (LANDING_PAD, "landingpad"), (RESUME, "resume"), (CATCH_PAD, "catchpad"),
    (CLEANUP_PAD, "cleanuppad"),
];

/// The span of the instruction that `place` is a part of.
pub(crate) fn locate(body: &Body, map: &SourceMap, place: Place) -> Span {
    let op = match place {
        Place::Text(span) => return span,
        Place::Incoming(_, value, _) | Place::Value(value)
            if let Some(phi) = map.arguments.get(&value) =>
        {
            return phi.span;
        }
        Place::Op(op) | Place::Operand(op, _) | Place::Incoming(op, ..) => Some(op),
        Place::Value(value) if let Definition::Result(op) = body.definition(value) => Some(op),
        Place::Block(block) => body.first_op(block),
        Place::Value(_) | Place::Symbol(_) => None,
    };
    op.map_or(Span::default(), |op| map.ops[op].span)
}

/// Where in a function `span` is, such as `instruction 7 (load), at main.c:3:12`.
pub(crate) fn describe(
    piece: &[u8],
    symbol: Symbol,
    span: Span,
    tables: &FileTables,
) -> Option<String> {
    let module = tables.bitcode.as_deref()?;
    let index = span.start.checked_sub(1)?;
    let mut text = format!("instruction {}", span.start);
    add_instruction(&mut text, piece, index as usize, module.global_of(symbol)?, module, tables);
    Some(text)
}

/// Adds as much as is known of the instruction at `index`.
fn add_instruction(
    text: &mut String,
    piece: &[u8],
    index: usize,
    global: &Global,
    module: &Module,
    tables: &FileTables,
) -> Option<()> {
    let code = global.code?;
    let scan = Scan::of(piece, code, module).ok()?;
    let instruction = scan.instructions.get(index)?;
    if let Some((_, word)) = WORDS.iter().find(|row| row.0 == instruction.code) {
        *text += &format!(" ({word})");
    }
    let numbering = module.nodes.numbering(code.segment);
    let place = location(scan.operands(instruction.location), numbering, module).ok()??;
    let file = tables.follow(tables.follow(&Operand::Node(place.scope))?.get("file"))?;
    let name = show(file.get("filename").string()?);
    *text += &format!(", at {name}:{}:{}", place.line, place.column);
    Some(())
}
