//! Prints an item by appending bytes.

mod affine;
mod floating;
mod locations;
mod names;
mod operation;
mod regions;
mod text;
mod types;

use std::ops::{Deref, DerefMut};

use clave_ir::format::{Hole, Printable, Printed};
use clave_ir::{
    Attr, Body, Constant, Diagnostic, Name, Op, Operator, SourceMap, Spelling, Type, Value,
};
use names::Names;
pub use regions::RegionStyle;
use smallvec::SmallVec;
pub(crate) use text::is_location_alias;
pub use text::{Text, type_name};

use crate::attributes::segments_key;
use crate::syntax::Written;
use crate::{Types, file};

/// About how many bytes of text an operation takes.
const BYTES_PER_OP: usize = 52;

/// Prints the parts of an operation. It is also a [`Text`].
pub struct Printer<'a> {
    /// The body that the operation is in.
    pub body: &'a Body,
    pub(crate) item: &'a Printable<'a>,
    text: Text,
    map: &'a SourceMap,
    names: Names,
    /// The operation that is being printed.
    op: Op,
    /// Which names were visible when it began.
    op_mark: usize,
    /// The dialect of the enclosing function.
    pub(crate) function: Spelling,
    /// The last `func.func` in its custom form. Directly inside it, `func.` goes without saying.
    custom_function: Option<Op>,
    /// The frame of the trace that the operation came from.
    frame: usize,
    depth: usize,
    root_depth: usize,
    shows_locations: bool,
    /// The constants that the innermost isolated region has used so far.
    floating: Vec<Value>,
    /// The values that follow the body's own.
    invented: Vec<Constant>,
    #[expect(clippy::vec_box, reason = "the boxes move in and out for every operation")]
    spare: Vec<Box<Written>>,
    fault: Option<Diagnostic>,
}

pub(crate) fn print(item: &Printable<'_>) -> Result<Printed, Diagnostic> {
    let body = item.body;
    let map = item.sources.map(0);
    let depth = usize::from(!file::is_whole(item.symbol));
    let has_locations =
        !map.references.is_empty() || item.trace.is_some_and(|trace| !trace.frames.is_empty());
    let mut printer = Printer {
        body,
        item,
        text: Text { bytes: Vec::with_capacity(body.op_count() * BYTES_PER_OP), ..Text::default() },
        map,
        names: Names::new(body.value_count()),
        op: body.root(),
        op_mark: 0,
        function: Spelling::Default,
        custom_function: None,
        frame: 0,
        depth,
        root_depth: depth,
        shows_locations: has_locations && !item.options.omit_locations,
        floating: Vec::new(),
        invented: Vec::new(),
        spare: Vec::new(),
        fault: None,
    };
    printer.operation(body.root());
    if !printer.floating.is_empty() {
        printer.fail("MLIR cannot write a constant operand outside every region".into());
    }
    let Text { bytes, holes, .. } = printer.text;
    printer.fault.map_or(Ok(Printed { end: bytes.len() as u32, text: bytes, holes, fresh: 0 }), Err)
}

impl Printer<'_> {
    /// The operation that is being printed.
    pub fn op(&self) -> Op {
        self.op
    }

    /// Prints items between two texts, with commas between them.
    #[inline]
    pub fn list<T>(
        &mut self,
        open: &str,
        items: impl IntoIterator<Item = T>,
        close: &str,
        mut print: impl FnMut(&mut Self, T),
    ) {
        self.write(open);
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.write(", ");
            }
            print(self, item);
        }
        self.write(close);
    }

    /// Starts a new line, `extra` levels deeper than the operation.
    pub fn new_line(&mut self, extra: usize) {
        self.write("\n");
        self.depth += extra;
        self.indentation();
        self.depth -= extra;
    }

    /// The types of `values`.
    #[inline]
    pub fn types_of(&self, values: &[Value]) -> Types {
        values.iter().map(|&value| self.type_of(value)).collect()
    }

    /// Prints the type of `value`.
    pub fn value_type(&mut self, value: Value) {
        let ty = self.type_of(value);
        self.ty(ty);
    }

    /// Prints `(operand types) -> results`.
    pub fn functional_type(&mut self, operands: &[Value], results: &[Type]) {
        let operands = self.types_of(operands);
        self.signature(&operands, results);
    }

    /// Prints ` {..}` with the attributes and the properties that have not been taken, unless there
    /// are none.
    pub fn attributes(&mut self, written: &Written) {
        self.other_attributes(written, &[], false);
    }

    /// Like [`attributes`](Self::attributes), after that keyword.
    pub fn keyword_attributes(&mut self, written: &Written) {
        self.other_attributes(written, &[], true);
    }

    #[inline]
    pub(crate) fn other_attributes(&mut self, written: &Written, printed: &[Name], keyword: bool) {
        if written.properties.is_empty() && written.attributes.is_empty() {
            return;
        }
        let properties = written
            .properties
            .iter()
            .filter(|entry| !printed.contains(&entry.0) && entry.0 != segments_key());
        let mut entries: SmallVec<[(Name, Attr); 8]> =
            properties.chain(&written.attributes).copied().collect();
        if !entries.is_empty() {
            entries.sort_by_key(|entry| entry.0.bytes());
            self.write(if keyword { " attributes " } else { " " });
            self.dictionary(&entries);
        }
    }

    /// Whether what the passes have made should be written in the `llvm` dialect, so that a
    /// function stays in it.
    #[inline]
    pub(crate) fn prefers_llvm(&self) -> bool {
        self.function == Spelling::Llvm && self.item.trace.is_some()
    }

    /// What the operation is nested in.
    pub(crate) fn parent(&self) -> Option<&Operator> {
        self.body.parent_op(self.op).map(|parent| self.body.operator(parent))
    }

    /// Tells the writer which file the text from here on was read from, if that changes. Returns
    /// the frame that it leaves.
    #[inline]
    fn enter_frame(&mut self, frame: usize) -> usize {
        let left = std::mem::replace(&mut self.frame, frame);
        if frame != left && self.item.sources.file(frame) != self.item.sources.file(left) {
            self.text.hole(Hole::Node { file: self.item.sources.file(frame), number: 0 });
        }
        left
    }

    /// Gives up on the item, with an error at the operation.
    #[cold]
    pub(crate) fn fail(&mut self, message: String) {
        self.fault
            .get_or_insert_with(|| Diagnostic::error("clave::print", message).at(self.op, ""));
    }

    #[inline]
    fn indentation(&mut self) {
        let bytes = &mut self.text.bytes;
        bytes.resize(bytes.len() + 2 * self.depth, b' ');
    }
}

impl Deref for Printer<'_> {
    type Target = Text;

    #[inline]
    fn deref(&self) -> &Text {
        &self.text
    }
}

impl DerefMut for Printer<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Text {
        &mut self.text
    }
}
