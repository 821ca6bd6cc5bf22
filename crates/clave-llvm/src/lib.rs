//! Reads and writes LLVM IR, as text and as bitcode.
//!
//! | Module | Job |
//! |---|---|
//! | `syntax` | The scanner, keywords, quotes and escapes. |
//! | [`tokens`] | The same tokens, for editors. |
//! | `split` | Finds the items of a file. |
//! | `parse` | Types, constants and attributes, for items and tables alike. |
//! | `attributes` | The kinds of attributes, and their lists and groups. |
//! | `draft` | A body in the making, for the readers of text and of bitcode. |
//! | `version` | How LLVM's versions differ. |
//! | `metadata` | Nodes of metadata, built on demand from text or records. |
//! | `tables` | What items share, and identities that survive renumbering. |
//! | `read`, `verify`, `print` | One item: from text to a body, its rules, and back to text with holes. |
//! | `origins` | The locations and other metadata of an item's output. |
//! | `encoded` | An item as text with holes, or as records that lack their numbers. |
//! | `module` | What one output holds: its items, and what their files share. |
//! | `write` | Fills the holes and joins the text of a module. |
//! | [`bitcode`] | Reads and writes bitcode, and opens the objects and archives that hold it. |
//! | `units` | Cuts a module into parts that compile on their own. |
//!
//! # How LLVM's constructs are held
//!
//! [`clave_ir::key`] and the op table say most of it. This is the rest; `$` keys that they lack are
//! in `keys.rs`.
//!
//! | Construct | Representation |
//! |---|---|
//! | `define`, `declare` | `Function` with one region, which is empty for a declaration. |
//! | Global | `Global`; the subject is the value's type. A declaration has no operand. `external` is no linkage. |
//! | Alias, ifunc | The subject is the value's type, and the operand the target, whose address space it has. |
//! | A symbol's address | The root has no result. `key::ADDRESS_SPACE` gives the type of the constants that name it. |
//! | Attributes of a global | `key::FUNCTION_ATTRIBUTES`. |
//! | `align` of a function | `Operator::align`. |
//! | `alloca` | Its address space is that of its result. It has an alignment if its type has a fixed size. |
//! | `va_arg`, `load`, casts | The type that is written is the result's. The subject is `void`. |
//! | `none` as a parent pad | The `Zero` constant of type `token`. |
//! | `x86_amx` | `TypeKind::Other` of that name. |
//! | `target("name", T, 1)` | `TypeKind::Other` named `target`, over a `String`, `Type`s and `Int`s. |
//! | Inline assembly | `ConstantKind::Other(Tagged("asm", [String code, String constraints, Text flags..]))`, a `ptr`. |
//! | `dso_local_equivalent`, `no_cfi`, `ptrauth` | `ConstantKind::Other(Tagged(word, [Constant..]))`. |
//! | `metadata` argument | `ConstantKind::Other` of type `metadata`, over metadata by content or `Opaque`. |
//! | `metadata i32 %x` | The argument is `%x` itself, though the signature says `metadata`. |
//! | Block label | The block's name as it is printed after `%`: `7`, `done` or `"1"`. |
//! | Debug record | Its operands are the values. `!{}` is a constant of type `metadata`. |
//! | Call of `llvm.dbg.*` | The debug record that it stands for. |
//! | Attribute values | `alignstack` is an `Int`. A string attribute with no value has the empty `String`. |
//!
//! # Who checks what
//!
//! The reader refuses what the text alone shows to be wrong: syntax, undefined and redefined names,
//! numbering, a value used with another type than it has, constants that do not fit their type,
//! invalid element, parameter and result types, attributes in a place where they cannot stand
//! (function, parameter or result), phis that disagree with the predecessors or do not come first,
//! call arguments against the written signature, and indices that lead nowhere. The tables refuse
//! faulty metadata, comdats and target lines. Everything else is the verifier's, including the
//! operand rules of instructions, casts in constant expressions, atomic orderings, linkage rules
//! and assembly constraints.

mod attributes;
pub mod bitcode;
mod draft;
mod encoded;
mod incoming;
mod keys;
mod locate;
mod metadata;
mod module;
mod origins;
mod parse;
mod print;
mod read;
mod split;
mod syntax;
mod tables;
pub mod tokens;
mod units;
mod verify;
mod version;
mod write;

pub use bitcode::Bitcode;
use clave_ir::format::{
    Assembly, Encoded, Interface, Parsed, Printable, Reader, Scope, Split, Tables, Writer,
};
use clave_ir::verify::{Terms, Verifier};
use clave_ir::{Body, Diagnostic, Place, SourceMap, Span, Symbol, Type};
pub use module::layouts::is_layout_upgrade;
pub use units::{Digested, Digests, Unit, Units};
pub use version::Version;

/// The text of LLVM 22, and the older spellings that it still reads.
#[derive(Clone, Copy, Debug, Default)]
pub struct Llvm;

impl Reader for Llvm {
    fn split(&self, text: &[u8]) -> Split {
        split::split(text)
    }

    fn tables(&self, interface: &Interface, salt: u64) -> (Box<dyn Tables>, Vec<Diagnostic>) {
        let (tables, diagnostics) = tables::load(interface, salt);
        (Box::new(tables), diagnostics)
    }

    fn read(&self, text: &[u8], _symbol: Symbol, scope: &dyn Scope) -> Parsed {
        read::read(text, scope)
    }

    fn verify(&self, verifier: &mut Verifier<'_>) {
        verify::verify(verifier);
    }

    fn locate(&self, text: &[u8], body: &Body, map: &SourceMap, place: Place) -> Span {
        locate::locate(text, body, map, place)
    }

    fn type_name(&self, ty: Type) -> String {
        print::type_name(ty)
    }

    fn terms(&self) -> Terms {
        Terms::Llvm
    }
}

impl Writer for Llvm {
    fn encode(&self, item: &Printable<'_>) -> Result<Box<dyn Encoded>, Diagnostic> {
        Ok(Box::new(encoded::with_older_calls(item, print::encode)?))
    }

    fn join(&self, assembly: &Assembly<'_>) -> Result<Vec<u8>, Diagnostic> {
        module::Module::whole(&module::Program::new(assembly, false)?)?.write()
    }
}
