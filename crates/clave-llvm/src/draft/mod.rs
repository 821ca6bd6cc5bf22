//! An item while it is read, from text or from bitcode.
//!
//! Both readers give the parts of each operation in the order in which text has them. The handles
//! of a body follow that order, so the two build equal bodies.

mod phis;
pub(crate) mod results;
pub(crate) mod retired;

use std::hash::BuildHasher;

use clave_ir::format::Parsed;
use clave_ir::{
    Attr, AttrKind, Attributes, Block, Body, Builder, Constant, ConstantKind, Diagnostic, Name, Op,
    Opcode, Operator, Reference, Site, SourceMap, Span, Type, Use, Value, key, name,
};
use rustc_hash::FxBuildHasher;

use crate::attributes::Entries;
use crate::read::SIGNATURE;
use crate::syntax::Parse;

const RECENT: usize = 32;

pub(crate) struct Draft {
    pub builder: Builder,
    pub map: SourceMap,
    /// The site of the operation that is being read. The next four fields are its parts so far.
    pub site: Site,
    pub operands: Vec<Value>,
    /// The type of each operand, which a pending one does not have otherwise.
    pub types: Vec<Type>,
    pub targets: Vec<Block>,
    pub entries: Entries,
    /// The faults that did not stop the reading.
    pub diagnostics: Vec<Diagnostic>,
    /// The debug records that wait for the next instruction.
    records: Vec<Op>,
    phis: phis::Phis,
    expanded: retired::Expanded,
    /// Where each pending value goes, but for those of the operation that is being read.
    pending: Vec<Destination>,
    /// Some dictionaries of one entry, such as a `!tbaa`, which spare most instructions the
    /// interning.
    recent: [Option<((Name, Attr), Attributes)>; RECENT],
}

#[derive(Clone, Copy)]
enum Destination {
    Operand(Use),
    /// The entry of a phi with this index among all.
    Incoming(usize),
}

impl Draft {
    pub fn new() -> Self {
        Self {
            builder: Builder::new(Opcode::Global),
            map: SourceMap { text: SIGNATURE.to_vec(), ..SourceMap::default() },
            site: Site::default(),
            operands: Vec::new(),
            types: Vec::new(),
            targets: Vec::new(),
            entries: Entries::new(),
            diagnostics: Vec::new(),
            records: Vec::new(),
            phis: phis::Phis::default(),
            expanded: retired::Expanded::default(),
            pending: Vec::new(),
            recent: [None; RECENT],
        }
    }

    /// Makes room for about this many operations.
    pub fn reserve(&mut self, ops: usize) {
        self.builder.reserve(ops);
        self.map.make_room(ops);
    }

    /// Starts an operation.
    #[inline]
    pub fn begin(&mut self, span: Span) {
        let first_reference = self.map.references.len() as u32;
        self.site = Site { span, first_reference, location: None };
        self.operands.clear();
        self.types.clear();
        self.entries.clear();
    }

    /// Adds an operand, which may be [pending](Self::fill).
    #[inline]
    pub fn operand(&mut self, value: Value, ty: Type) {
        self.operands.push(value);
        self.types.push(ty);
    }

    pub fn constant_operand(&mut self, constant: Constant) {
        let ty = constant.ty;
        let value = self.builder.constant(constant);
        self.operand(value, ty);
    }

    /// Adds an operand of type `metadata`.
    pub fn metadata_operand(&mut self, metadata: Attr) {
        self.constant_operand(Constant { ty: Type::METADATA, kind: ConstantKind::Other(metadata) });
    }

    /// Adds an attribute if it has a value.
    #[inline]
    pub fn entry(&mut self, key: Name, value: Option<Attr>) {
        if let Some(value) = value {
            self.entries.push((key, value));
        }
    }

    /// Adds an attribute, in place of any earlier one with its key.
    #[inline]
    pub fn replace_entry(&mut self, key: Name, value: Option<Attr>) {
        if !self.entries.is_empty() {
            self.entries.retain(|entry| entry.0 != key);
        }
        self.entry(key, value);
    }

    /// What the body holds for a node that only the source map knows.
    #[inline]
    pub fn opaque(&mut self, reference: Reference) -> Attr {
        self.map.references.push(reference);
        Attr::opaque(self.map.references.len() as u32 - 1 - self.site.first_reference)
    }

    /// Gives the operation its debug location.
    #[inline]
    pub fn locate(&mut self, reference: Reference) -> Attr {
        self.site.location = Some(self.map.references.len() as u32);
        self.opaque(reference)
    }

    /// Makes the root what has been read.
    pub fn set_root(&mut self, mut operator: Operator) {
        let root = self.builder.root();
        operator.attributes = Attributes::new(&self.entries);
        self.builder.set_operator(root, operator);
        self.map.ops[root] = self.site;
    }

    /// Makes the instruction whose parts have been read, at the end of `block`, and gives its
    /// result.
    #[inline]
    pub fn instruction(&mut self, block: Block, operator: Operator, result: Type) -> Option<Value> {
        let op = self.create(operator, result);
        self.builder.place(op, block);
        for record in self.records.drain(..) {
            self.builder.decorate(op, record);
        }
        if !self.targets.is_empty() {
            self.builder.add_edges(op, self.targets.drain(..));
        }
        self.builder.results(op).first()
    }

    /// Makes the debug record whose parts have been read, for the next instruction.
    pub fn record(&mut self, operator: Operator) {
        let record = self.create(operator, Type::VOID);
        self.records.push(record);
    }

    /// Turns the record that is being read from an `llvm.dbg.addr` into a value.
    pub fn dereference_record(&mut self) {
        for entry in self.entries.iter_mut().filter(|entry| entry.0 == key::EXPRESSION) {
            entry.1 = dereferenced(entry.1);
        }
    }

    #[inline]
    fn create(&mut self, mut operator: Operator, result: Type) -> Op {
        operator.attributes = self.attributes();
        let results = if result == Type::VOID { &[] } else { std::slice::from_ref(&result) };
        let op = self.builder.create(operator, &self.operands, results);
        self.map.ops[op] = self.site;
        for (index, &value) in self.operands.iter().enumerate() {
            if value == Value::PENDING {
                self.pending.push(Destination::Operand(self.builder.operand_uses(op).get(index)));
            }
        }
        op
    }

    #[inline]
    fn attributes(&mut self) -> Attributes {
        let &[entry] = &self.entries[..] else { return Attributes::new(&self.entries) };
        let recent = &mut self.recent[FxBuildHasher.hash_one(entry.1) as usize % RECENT];
        match *recent {
            Some((known, attributes)) if known == entry => attributes,
            _ => recent.insert((entry, Attributes::new(&[entry]))).1,
        }
    }

    /// Says which value was meant by the nth [`Value::PENDING`] that the draft was given.
    #[inline]
    pub fn fill(&mut self, nth: usize, value: Value) {
        match self.pending[nth] {
            Destination::Operand(slot) => self.builder.fill(slot, value),
            Destination::Incoming(entry) => self.phis.fill(entry, value),
        }
    }

    /// The item, given how its reading ended.
    pub fn finish(mut self, outcome: Parse<()>) -> Parsed {
        self.place_expanded();
        let Self { builder, map, mut diagnostics, .. } = self;
        diagnostics.extend(outcome.err().map(|error| *error));
        if diagnostics.is_empty() {
            return Parsed { body: builder.finish(), map, diagnostics };
        }
        let root = builder.root();
        let mut bare = SourceMap::default();
        bare.ops[root].span = map.ops[root].span;
        Parsed { body: header_only(&builder), map: bare, diagnostics }
    }
}

/// Whether the attachment `key` of an instruction stays out of the body even if it has no identity.
/// A place in the front end's source moves with every edit above it, as a debug location does.
#[inline]
pub(crate) fn is_positional(key: Name) -> bool {
    key == name!("!srcloc")
}

/// The debug record that a call of `llvm.dbg.` and then `word` stands for.
pub(crate) fn record_of_intrinsic(word: &[u8]) -> Option<Opcode> {
    match word {
        b"declare" => Some(Opcode::DebugDeclare),
        b"value" | b"addr" => Some(Opcode::DebugValue),
        b"assign" => Some(Opcode::DebugAssign),
        b"label" => Some(Opcode::DebugLabel),
        b"declare_value" => Some(Opcode::DebugDeclareValue),
        _ => None,
    }
}

/// `expression` with a load at its end, before any fragment.
fn dereferenced(expression: Attr) -> Attr {
    let AttrKind::Tagged(tag, items) = expression.kind() else { return expression };
    let fragment = items.iter().position(|&item| item == Attr::text("DW_OP_LLVM_fragment"));
    let (before, after) = items.split_at(fragment.unwrap_or(items.len()));
    Attr::new(AttrKind::Tagged(tag, &[before, &[Attr::text("DW_OP_deref")], after].concat()))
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
