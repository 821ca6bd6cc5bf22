//! What a file format provides, a [`Reader`] and a [`Writer`], so that everything else is written
//! once.
//!
//! ```text
//! text ─ split ─┬─ interface ─ tables ─┐
//!               └─ item text ───────── read ─ verify ─ (passes) ─ encode ─ join
//! ```
//!
//! Each step is a pure function, and the database memoizes it. An edit inside one function changes
//! only that item's text, so the steps that run again are `split`, that item's own, and `join`.
//! Those two must cost little more than copying the file. No step may use rayon: it runs inside a
//! query, where stolen work would corrupt the database's state. One that is worth parallelizing
//! calls [`in_parallel`].

mod input;
mod neighbours;
mod output;
mod positions;

use std::any::Any;

pub use input::{Binding, Entry, Interface, Key, Parsed, Piece, Scope, Split, Tables, WholeFile};
pub use neighbours::Neighbours;
pub use output::{Assembly, Encoded, Hole, OutputItem, PrintOptions, Printable, Printed, Sources};
pub use positions::{Locator, Position, Positions, SourcePath, Subprogram};

use crate::verify::{Terms, Verifier};
use crate::{Attr, Body, Diagnostic, Place, SourceMap, Span, Symbol, Type};

/// Reads one kind of file: LLVM's text or bitcode, MLIR's text, or bytecode.
pub trait Reader: Any + Send + Sync {
    /// Finds the pieces of a file without building anything. It does not depend on the layout of
    /// lines, skips a byte-order mark, and confines an unbalanced brace or quote to one piece where
    /// it can.
    fn split(&self, text: &[u8]) -> Split;

    /// Reads what the items of a file share. `salt` goes into the tag of every local symbol, and
    /// differs between the files that are linked together. Spans in the diagnostics are relative to
    /// the interface's text.
    fn tables(&self, interface: &Interface, salt: u64) -> (Box<dyn Tables>, Vec<Diagnostic>);

    /// Builds the body of `symbol` from the text of its piece. Spans are relative to that text.
    fn read(&self, text: &[u8], symbol: Symbol, scope: &dyn Scope) -> Parsed;

    /// Adds the format's own rules to those that every body must keep.
    fn verify(&self, verifier: &mut Verifier<'_>);

    /// Where `place`, which is a part of `body` as it was read, stands in the item's text.
    fn locate(&self, text: &[u8], body: &Body, map: &SourceMap, place: Place) -> Span;

    /// Words for a span within an item, in a format that has no text to show.
    fn describe(
        &self,
        _text: &[u8],
        _symbol: Symbol,
        _span: Span,
        _tables: &dyn Tables,
    ) -> Option<String> {
        None
    }

    /// How the format writes `ty`, for a message.
    fn type_name(&self, ty: Type) -> String;

    /// How the format writes an attribute that it leaves a hole for, if that does not depend on the
    /// rest of the file.
    fn attribute_text(&self, _attr: Attr) -> Option<String> {
        None
    }

    /// Whose terms messages use for operations.
    fn terms(&self) -> Terms {
        Terms::Mlir
    }
}

/// Writes one kind of file.
pub trait Writer: Send + Sync {
    /// Encodes one item, but for whatever other items decide. An operation that the format cannot
    /// express is an error at that operation.
    fn encode(&self, item: &Printable<'_>) -> Result<Box<dyn Encoded>, Diagnostic>;

    /// Joins the items that it has encoded, and what they share, into a file.
    fn join(&self, assembly: &Assembly<'_>) -> Result<Vec<u8>, Diagnostic>;
}

/// Maps `work` over `inputs` on threads of their own, and gives the results in order.
///
/// It suits a few large inputs, such as [`Interface::threads`] parts of one text.
pub fn in_parallel<I: Send, O: Send>(
    inputs: impl IntoIterator<Item = I>,
    work: impl Fn(I) -> O + Sync,
) -> Vec<O> {
    std::thread::scope(|scope| {
        let mut inputs = inputs.into_iter();
        let own = inputs.next();
        let others: Vec<_> = inputs.map(|input| scope.spawn(|| work(input))).collect();
        let joined = others
            .into_iter()
            .map(|other| other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        own.map(&work).into_iter().chain(joined).collect()
    })
}
