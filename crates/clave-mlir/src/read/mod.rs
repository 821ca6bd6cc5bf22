//! Reads an item: straight from its bytes to its body, with nothing in between.

mod affine;
mod attributes;
mod decorations;
mod dense;
mod foreign;
mod generic;
mod llvm_types;
mod locations;
mod numbers;
mod operation;
mod regions;
mod stored;
mod types;
mod values;

use std::fmt::Display;
use std::ops::{Deref, DerefMut};

pub use affine::AffineOperands;
use clave_ir::format::{Binding, Key, Parsed, Scope};
use clave_ir::{
    Builder, Constant, Diagnostic, Dialects, Name, Opcode, SourceMap, Span, Symbol, Value, limits,
};
pub(crate) use dense::hex_bytes;
pub use dense::{aggregate, elements};
pub use llvm_types::llvm_signature;
pub(crate) use llvm_types::{llvm_function_type, llvm_void};
pub(crate) use numbers::{float_bits, float_value};
pub use regions::Argument;
use regions::Labels;
use rustc_hash::FxHashMap;
pub(crate) use stored::ALIGNMENT_SIZE;
pub use stored::{is_dense, stored_elements};
pub use types::Types;
use values::ValueNames;
pub use values::{ValueName, Values};

use crate::file;
use crate::scanner::{Result, Scanner, error, shown};
use crate::syntax::Written;

/// Bounds the guess that each line is an operation.
const LEAST_BYTES_PER_OP: usize = 24;

/// Where a parser learns what the names of its file mean.
pub(crate) trait Surroundings {
    fn meaning(&self, key: Key) -> Option<Binding>;
    fn alternatives(&self, key: Key) -> Vec<Name>;
}

impl Surroundings for &dyn Scope {
    fn meaning(&self, key: Key) -> Option<Binding> {
        self.lookup(key)
    }

    fn alternatives(&self, key: Key) -> Vec<Name> {
        self.tables().similar(key)
    }
}

/// Which table the symbols at some point of an item are looked up in.
#[derive(Clone, Copy, PartialEq)]
enum SymbolTable {
    File,
    /// Inside an unknown operation, which may have a table of its own.
    Unsure,
    Nested,
}

/// Reads the parts of an operation. It is also a [`Scanner`].
pub struct Parser<'a> {
    pub(crate) scanner: Scanner<'a>,
    pub(crate) builder: Builder,
    pub(crate) map: SourceMap,
    surroundings: &'a dyn Surroundings,
    pub(crate) dialects: &'a Dialects,
    /// What the root is called.
    symbol: Symbol,
    found: FxHashMap<Key, Option<Binding>>,
    values: ValueNames<'a>,
    labels: Labels<'a>,
    symbol_table: SymbolTable,
    /// Every symbol that was mentioned so far.
    pub(crate) symbols_read: Vec<Symbol>,
    /// Those that stand in a type.
    symbols_in_types: Vec<Symbol>,
    /// How many of those some operation has taken note of.
    symbols_noted: usize,
    depth: usize,
    op_start: usize,
    op_name: &'a [u8],
    /// The operation's text before its first region, once that is reached.
    op_header: Option<Span>,
    #[expect(clippy::vec_box, reason = "the boxes move in and out for every operation")]
    spare: Vec<Box<Written>>,
}

pub(crate) fn read(text: &[u8], symbol: Symbol, scope: &dyn Scope) -> Parsed {
    let mut parser = Parser::new(Scanner::new(text, 0), symbol, &scope, scope.dialects());
    parser
        .reserve(memchr::memchr_iter(b'\n', text).count().min(text.len() / LEAST_BYTES_PER_OP) + 1);
    match parser.item() {
        Ok(()) => {
            Parsed { body: parser.builder.finish(), map: parser.map, diagnostics: Vec::new() }
        }
        Err(fault) => {
            let root = Builder::new(*parser.builder.operator(parser.builder.root()));
            Parsed { body: root.finish(), map: SourceMap::default(), diagnostics: vec![*fault] }
        }
    }
}

impl<'a> Parser<'a> {
    pub(crate) fn new(
        scanner: Scanner<'a>,
        symbol: Symbol,
        surroundings: &'a dyn Surroundings,
        dialects: &'a Dialects,
    ) -> Self {
        Self {
            scanner,
            builder: Builder::new(Opcode::Module),
            map: SourceMap::default(),
            surroundings,
            dialects,
            symbol,
            found: FxHashMap::default(),
            values: ValueNames::default(),
            labels: Labels::default(),
            symbol_table: SymbolTable::File,
            symbols_read: Vec::new(),
            symbols_in_types: Vec::new(),
            symbols_noted: 0,
            depth: 0,
            op_start: 0,
            op_name: b"",
            op_header: None,
            spare: Vec::new(),
        }
    }

    fn reserve(&mut self, ops: usize) {
        self.builder.reserve(ops);
        self.map.make_room(ops);
        self.values.reserve(ops);
    }

    pub(crate) fn item(&mut self) -> Result<()> {
        if self.symbol.stem() == file::loose_ops() {
            self.loose_ops()?;
        } else {
            self.operation(true)?;
        }
        if !self.at_end() {
            return Err(self.expected("the next operation"));
        }
        self.fill_placeholders()
    }

    /// Reads a whole file as the region of a module. What the tables have read stands between its
    /// operations.
    fn loose_ops(&mut self) -> Result<()> {
        self.symbol_table = SymbolTable::Nested;
        let region = self.builder.add_regions(self.builder.root(), 1).get(0);
        let block = self.builder.append_new_block(region);
        while !self.at_end() {
            if !file::skip_shared(&mut self.scanner) {
                let op = self.nested(|parser| parser.operation(false))?;
                self.builder.place(op, block);
            }
        }
        if self.labels.is_empty() {
            Ok(())
        } else {
            Err(self.error_from(self.op_start, "there are no blocks to branch to outside a region"))
        }
    }

    /// Reads one or more items with commas between them.
    #[inline]
    pub fn separated(&mut self, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        item(self)?;
        while self.eat(",") {
            item(self)?;
        }
        Ok(())
    }

    /// Reads any number of items between two brackets.
    #[inline]
    pub fn list(
        &mut self,
        open: &str,
        close: &str,
        item: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.expect(open)?;
        if !self.is_at(close) {
            self.separated(item)?;
        }
        self.expect(close)
    }

    /// Reads something between `<` and `>`.
    pub fn angled<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect("<")?;
        let value = inner(self)?;
        self.expect(">").map(|()| value)
    }

    /// Runs `inner` one level deeper. Every recursion goes through here, so that the stack cannot
    /// overflow.
    #[inline]
    fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= limits::NESTING {
            return Err(too_deep(self));
        }
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        result
    }

    /// The operand that stands for `constant`.
    pub fn constant(&mut self, constant: Constant) -> Value {
        self.builder.constant(constant)
    }

    /// Reads a reference to a symbol.
    pub fn symbol(&mut self) -> Result<Symbol> {
        self.symbol_name().map(|name| self.symbol_called(&name))
    }

    fn symbol_called(&mut self, name: &[u8]) -> Symbol {
        let key = file::key(b'@', name);
        if self.symbol_table == SymbolTable::Nested {
            return file::nested_symbol(key.name);
        }
        let symbol = match self.find(key) {
            Some(Binding::Symbol(symbol, _)) => symbol,
            _ => Symbol::external(key.name),
        };
        self.symbols_read.push(symbol);
        symbol
    }

    /// The address of `symbol`. Where an unknown operation may give the name another meaning, it is
    /// a constant that keeps the symbol alive but that no pass looks through.
    pub(crate) fn address(&mut self, symbol: Symbol, ty: clave_ir::Type) -> Value {
        let kind = match self.symbol_table {
            SymbolTable::Unsure => clave_ir::ConstantKind::Other(symbol.into()),
            _ => clave_ir::ConstantKind::Symbol(symbol),
        };
        self.constant(Constant { ty, kind })
    }

    fn find(&mut self, key: Key) -> Option<Binding> {
        *self.found.entry(key).or_insert_with(|| self.surroundings.meaning(key))
    }

    /// The meaning of the alias that was read from `start` on.
    fn alias(&mut self, start: usize) -> Result<Binding> {
        let span = self.span_from(start);
        let text = &self.scanner.text[span.range()];
        let key = file::key(text[0], &text[1..]);
        self.find(key).ok_or_else(|| {
            let known = self
                .surroundings
                .alternatives(key)
                .into_iter()
                .map(|name| format!("{}{name}", text[0] as char));
            let fault = error(
                "clave::undefined",
                span,
                format_args!("the alias `{}` is not defined", shown(text)),
            );
            fault.suggest(&shown(text), known).into()
        })
    }

    fn op_span(&self) -> Span {
        self.op_header.unwrap_or(self.span_from(self.op_start))
    }

    /// An error at the operation that is being read, whose message is its name and then
    /// `complaint`.
    #[cold]
    pub fn op_error(&self, complaint: impl Display) -> Box<Diagnostic> {
        error(
            "clave::operation",
            self.op_span(),
            format_args!("`{}` {complaint}", shown(self.op_name)),
        )
    }
}

#[cold]
fn too_deep(scanner: &Scanner<'_>) -> Box<Diagnostic> {
    let fault = scanner
        .error_here(format_args!("this is nested deeper than the limit of {}", limits::NESTING));
    Diagnostic { code: "clave::limit", ..*fault }.into()
}

impl<'a> Deref for Parser<'a> {
    type Target = Scanner<'a>;

    #[inline]
    fn deref(&self) -> &Scanner<'a> {
        &self.scanner
    }
}

impl DerefMut for Parser<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.scanner
    }
}
