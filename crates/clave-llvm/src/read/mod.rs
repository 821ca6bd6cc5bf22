//! Builds the body of one item straight from its text.

mod attachments;
mod calls;
mod control;
mod function;
mod global;
mod instructions;
mod locals;
mod memory;
mod phis;
mod records;

use std::hash::BuildHasher;

use clave_ir::format::{Binding, Key, Parsed, Scope};
use clave_ir::{
    Attr, Attributes, Block, Body, Builder, DataLayout, Diagnostic, Name, Op, Opcode, Operator,
    Site, SourceMap, Type, Value,
};
use rustc_hash::FxBuildHasher;

use crate::parse::{Entries, Names, Parser};
use crate::syntax::{Parse, Scanner};

/// What the text of this format's source maps starts with. The printer trusts the names and
/// references of no others.
pub(crate) const SIGNATURE: &[u8] = b"\0llvm";

const RECENT: usize = 32;

impl Names for &dyn Scope {
    fn lookup(&self, key: Key) -> Option<Binding> {
        Scope::lookup(*self, key)
    }

    fn layout(&self) -> DataLayout {
        Scope::layout(*self)
    }

    fn similar(&self, key: Key) -> Vec<Name> {
        self.tables().similar(key)
    }
}

struct Reader<'a> {
    input: Parser<'a>,
    builder: Builder,
    map: SourceMap,
    locals: locals::Locals<'a>,
    phis: phis::Phis,
    /// The debug records that wait for the next instruction.
    records: Vec<Op>,
    /// The site of the operation that is being read. The next four fields are its parts so far.
    site: Site,
    operands: Vec<Value>,
    /// The type of each operand, which a pending one does not have otherwise.
    types: Vec<Type>,
    targets: Vec<Block>,
    entries: Entries,
    /// Some dictionaries of one entry, such as a `!tbaa`, which spare most instructions the
    /// interning.
    recent: [Option<((Name, Attr), Attributes)>; RECENT],
    /// The faults that did not stop the reading.
    diagnostics: Vec<Diagnostic>,
}

pub(crate) fn read(text: &[u8], scope: &dyn Scope) -> Parsed {
    let mut reader = Reader {
        input: Parser::new(Scanner::new(text, 0), &scope),
        builder: Builder::new(Opcode::Global),
        map: SourceMap { text: SIGNATURE.to_vec(), ..SourceMap::default() },
        locals: locals::Locals::default(),
        phis: phis::Phis::default(),
        records: Vec::new(),
        site: Site::default(),
        operands: Vec::new(),
        types: Vec::new(),
        targets: Vec::new(),
        entries: Entries::new(),
        recent: [None; RECENT],
        diagnostics: Vec::new(),
    };
    let outcome = reader.item();
    let Reader { builder, mut map, mut diagnostics, .. } = reader;
    diagnostics.extend(outcome.err().map(|error| *error));
    if diagnostics.is_empty() {
        return Parsed { body: builder.finish(), map, diagnostics };
    }
    let site = map.ops[builder.root()];
    map = SourceMap::default();
    map.ops[builder.root()].span = site.span;
    Parsed { body: header_only(&builder), map, diagnostics }
}

/// What other items may still rely on when this one is faulty.
fn header_only(body: &Body) -> Body {
    let mut operator = *body.operator(body.root());
    operator.attributes = operator.attributes.filter(|_, value| !value.is_opaque());
    let mut builder = Builder::new(operator);
    if operator.opcode == Opcode::Function {
        builder.add_regions(builder.root(), 1);
    }
    builder.finish()
}

impl Reader<'_> {
    fn item(&mut self) -> Parse<()> {
        if self.input.peek() == b'@' { self.global() } else { self.function() }?;
        if self.input.is_done() {
            Ok(())
        } else {
            Err(self.input.expected("a definition or declaration"))
        }
    }

    /// Starts an operation at the next token.
    #[inline]
    fn begin(&mut self) {
        let start = self.input.at;
        self.site = Site {
            span: self.input.since(start),
            first_reference: self.map.references.len() as u32,
            location: None,
        };
        self.operands.clear();
        self.types.clear();
        self.entries.clear();
    }

    /// Ends the site at the last token.
    #[inline]
    fn end(&mut self) -> Site {
        Site { span: self.input.since(self.site.span.start as usize), ..self.site }
    }

    /// Makes the operation whose parts have been read. It stands nowhere yet.
    #[inline]
    fn create(&mut self, mut operator: Operator, result: Type) -> Op {
        operator.attributes = self.attributes();
        let results = if result == Type::VOID { &[] } else { std::slice::from_ref(&result) };
        let op = self.builder.create(operator, &self.operands, results);
        self.map.ops[op] = self.end();
        self.place_forward_uses(op);
        op
    }

    /// The attributes of the operation that is being read.
    #[inline]
    fn attributes(&mut self) -> Attributes {
        let &[entry] = &self.entries[..] else { return Attributes::new(&self.entries) };
        let recent = &mut self.recent[FxBuildHasher.hash_one(entry.1) as usize % RECENT];
        match *recent {
            Some((known, attributes)) if known == entry => attributes,
            _ => recent.insert((entry, Attributes::new(&[entry]))).1,
        }
    }

    /// Makes the root what has been read.
    fn set_root(&mut self, mut operator: Operator) {
        let root = self.builder.root();
        operator.attributes = Attributes::new(&self.entries);
        self.builder.set_operator(root, operator);
        self.map.ops[root] = self.end();
    }

    /// Adds a string to the operation's attributes.
    fn string_entry(&mut self, key: Name) -> Parse<()> {
        let value = Attr::string(self.input.string()?);
        self.entries.retain(|entry| entry.0 != key);
        self.entries.push((key, value));
        Ok(())
    }

    /// Takes a comma, unless an attachment follows it.
    #[inline]
    fn more(&mut self) -> bool {
        let mut ahead = self.input.scanner;
        let found = ahead.eat(b',') && ahead.peek() != b'!';
        if found {
            self.input.scanner = ahead;
        }
        found
    }
}
