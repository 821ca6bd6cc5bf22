//! LLVM's bitcode.
//!
//! | Module | Job |
//! |---|---|
//! | `stream` | Blocks, records and abbreviations. |
//! | `codes`, `numbers`, `attributes` | What the numbers in records mean, for reading and writing alike. |
//! | `layouts` | The same for the nodes of metadata. |
//! | `container`, `unpack` | Find the modules in a stream, an object or an archive. |
//! | `read` | From a module to its tables and bodies. |
//! | `coverage` | Whether the bitcode in an object stands for all of its machine code. |
//! | `write` | From bodies to a module. |

pub(crate) mod attributes;
pub(crate) mod codes;
mod container;
mod coverage;
pub(crate) mod layouts;
pub(crate) mod numbers;
mod operands;
mod read;
pub(crate) mod stream;
mod unpack;
pub(crate) mod write;

use clave_ir::format::{
    Assembly, Encoded, Interface, Parsed, Printable, Reader, Scope, Split, Tables, Writer,
};
use clave_ir::verify::{Terms, Verifier};
use clave_ir::{Body, Diagnostic, Place, SourceMap, Span, Symbol, Type};
pub use container::{is_bitcode, symbol_table};

pub(crate) use read::Module;
pub use unpack::{Member, archive_members, embedded, is_machine_code, is_thin_archive, unpack};

use crate::encoded::with_older_calls;
use crate::syntax::code;
use crate::tables::FileTables;
use crate::{Llvm, module};

/// The bitcode of LLVM 15 to 23.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bitcode;

impl Reader for Bitcode {
    fn split(&self, bytes: &[u8]) -> Split {
        read::split(bytes)
    }

    fn tables(&self, interface: &Interface, salt: u64) -> (Box<dyn Tables>, Vec<Diagnostic>) {
        let (tables, diagnostics) = read::tables(interface, salt);
        (Box::new(tables), diagnostics)
    }

    fn read(&self, piece: &[u8], symbol: Symbol, scope: &dyn Scope) -> Parsed {
        read::read(piece, symbol, scope)
    }

    fn verify(&self, verifier: &mut Verifier<'_>) {
        Llvm.verify(verifier);
    }

    fn locate(&self, _piece: &[u8], body: &Body, map: &SourceMap, place: Place) -> Span {
        read::locate(body, map, place)
    }

    fn describe(
        &self,
        piece: &[u8],
        symbol: Symbol,
        span: Span,
        tables: &dyn Tables,
    ) -> Option<String> {
        read::describe(piece, symbol, span, FileTables::of(tables)?)
    }

    fn type_name(&self, ty: Type) -> String {
        Llvm.type_name(ty)
    }

    fn terms(&self) -> Terms {
        Terms::Llvm
    }
}

impl Writer for Bitcode {
    fn encode(&self, item: &Printable<'_>) -> Result<Box<dyn Encoded>, Diagnostic> {
        Ok(Box::new(with_older_calls(item, write::encode)?))
    }

    fn join(&self, assembly: &Assembly<'_>) -> Result<Vec<u8>, Diagnostic> {
        module::Module::whole(&module::Program::new(assembly, true)?)?.write()
    }
}

/// The error for bytes that no version of LLVM writes.
#[cold]
fn damaged(what: &str) -> Box<Diagnostic> {
    let error = Diagnostic::error(code::BITCODE, format!("this bitcode is damaged: {what}"));
    Box::new(error.help("have the compiler write it again"))
}
