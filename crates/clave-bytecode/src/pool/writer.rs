//! Adds things to a pool as they are first mentioned.

use std::hash::Hash;

use clave_ir::{
    Attr, AttrKind, Attributes, Constant, ConstantKind, Name, Opcode, Operator, Symbol, Type,
    TypeKind,
};
use rustc_hash::FxHashMap;

use super::{ORDERINGS, PLAIN_TYPES, Pool, SPELLINGS, Template, tag};
use crate::wire::Writer;

/// Writes references to things, and the pool that gives those references their meaning.
///
/// Equal things get equal references for as long as the pool is only extended.
#[derive(Default)]
pub struct PoolWriter {
    records: Writer,
    names: Indices<Name>,
    symbols: Indices<Symbol>,
    types: Indices<Type>,
    attrs: Indices<Attr>,
    dictionaries: Indices<Attributes>,
    templates: Indices<Template>,
}

struct Indices<T> {
    known: FxHashMap<T, usize>,
    count: usize,
}

impl<T> Default for Indices<T> {
    fn default() -> Self {
        Self { known: FxHashMap::default(), count: 0 }
    }
}

impl<T: Hash + Eq + Clone> From<&[T]> for Indices<T> {
    fn from(things: &[T]) -> Self {
        Self { known: things.iter().cloned().zip(0..).collect(), count: things.len() }
    }
}

impl PoolWriter {
    /// An empty pool whose first symbols are `given` by other means.
    pub fn new(given: &[Symbol]) -> Self {
        Self { symbols: given.into(), ..Self::default() }
    }

    /// Goes on from `pool`, which was read from `records`.
    pub fn extending(pool: &Pool, records: &[u8]) -> Self {
        Self {
            records: Writer { bytes: records.to_vec() },
            names: pool.names[..].into(),
            symbols: pool.symbols[..].into(),
            types: pool.types[..].into(),
            attrs: pool.attrs[..].into(),
            dictionaries: pool.dictionaries[..].into(),
            templates: pool.templates[..].into(),
        }
    }

    /// The pool so far.
    pub fn records(&self) -> &[u8] {
        &self.records.bytes
    }

    /// Writes the index of `thing` to `out`, after `describe` has written its record if it is new.
    #[inline]
    fn refer<T: Hash + Eq + Clone>(
        &mut self,
        out: &mut Writer,
        (kind, indices): (u8, fn(&mut Self) -> &mut Indices<T>),
        thing: &T,
        describe: impl FnOnce(&mut Self, &mut Writer),
    ) {
        if let Some(&index) = indices(self).known.get(thing) {
            return out.count(index);
        }
        let mut record = Writer::default();
        record.number(kind);
        describe(self, &mut record);
        self.records.bytes.append(&mut record.bytes);
        let indices = indices(self);
        out.count(*indices.known.entry(thing.clone()).or_insert(indices.count));
        indices.count += 1;
    }

    /// Writes a reference to a name.
    pub fn name(&mut self, out: &mut Writer, name: Name) {
        self.refer(out, (tag::NAME, |pool| &mut pool.names), &name, |_, record| {
            record.string(name.bytes())
        });
    }

    /// Writes a reference to a symbol.
    pub fn symbol(&mut self, out: &mut Writer, symbol: Symbol) {
        self.refer(out, (tag::SYMBOL, |pool| &mut pool.symbols), &symbol, |pool, record| {
            pool.name(record, symbol.stem());
            record.number(symbol.tag());
        });
    }

    /// Writes a reference to a type.
    pub fn ty(&mut self, out: &mut Writer, ty: Type) {
        self.refer(out, (tag::TYPE, |pool| &mut pool.types), &ty, |pool, record| {
            pool.describe_type(record, ty)
        });
    }

    /// Writes a reference to an attribute.
    pub fn attr(&mut self, out: &mut Writer, attr: Attr) {
        self.refer(out, (tag::ATTR, |pool| &mut pool.attrs), &attr, |pool, record| {
            pool.describe_attr(record, attr)
        });
    }

    /// Writes a reference to a dictionary.
    pub fn dictionary(&mut self, out: &mut Writer, attributes: Attributes) {
        self.refer(
            out,
            (tag::DICTIONARY, |pool| &mut pool.dictionaries),
            &attributes,
            |pool, record| {
                pool.list(record, attributes.entries(), |pool, record, (key, value)| {
                    pool.name(record, key);
                    pool.attr(record, value);
                });
            },
        );
    }

    /// Writes a reference to an operator.
    pub fn operator(&mut self, out: &mut Writer, operator: Operator) {
        let results = Default::default();
        self.template(
            out,
            &Template { operator, results, operands: 0, edges: 0, regions: 0, is_decorated: false },
        );
    }

    #[inline]
    pub(crate) fn template(&mut self, out: &mut Writer, template: &Template) {
        self.refer(out, (tag::TEMPLATE, |pool| &mut pool.templates), template, |pool, record| {
            pool.describe_operator(record, template.operator);
            pool.list(record, &template.results, Self::ty);
            for number in
                [template.operands, template.edges, template.regions, template.is_decorated.into()]
            {
                record.number(number);
            }
        });
    }

    /// Writes a constant in place. Few are shared, and some are huge.
    pub fn constant(&mut self, out: &mut Writer, constant: &Constant) {
        use tag::constant::*;
        self.ty(out, constant.ty);
        match &constant.kind {
            ConstantKind::Int(bits) | ConstantKind::Float(bits) => {
                out.number(NUMBER);
                match bits.to_i64() {
                    Some(small) if bits.width() <= 64 => out.signed(small),
                    _ => out.string(&bits.signed().to_signed_bytes_le()),
                }
            }
            ConstantKind::Zero => out.number(ZERO),
            ConstantKind::Undef => out.number(UNDEF),
            ConstantKind::Poison => out.number(POISON),
            ConstantKind::Symbol(symbol) => self.symbol(tagged(out, SYMBOL), *symbol),
            ConstantKind::BlockAddress(symbol, label) => {
                self.symbol(tagged(out, BLOCK_ADDRESS), *symbol);
                self.name(out, *label);
            }
            ConstantKind::Aggregate(members) => self.constants(tagged(out, AGGREGATE), members),
            ConstantKind::Bytes(bytes) => tagged(out, BYTES).string(bytes),
            ConstantKind::Splat(lane) => self.constant(tagged(out, SPLAT), lane),
            ConstantKind::Expression(expression) => {
                self.operator(tagged(out, EXPRESSION), expression.operator);
                self.constants(out, &expression.operands);
            }
            ConstantKind::Other(attr) => self.attr(tagged(out, OTHER), *attr),
        }
    }

    pub(crate) fn constants(&mut self, out: &mut Writer, constants: &[Constant]) {
        out.count(constants.len());
        for constant in constants {
            self.constant(out, constant);
        }
    }

    /// Writes a list. An optional thing is a list of at most one.
    pub(crate) fn list<T: Copy>(
        &mut self,
        out: &mut Writer,
        items: &[T],
        item: impl Fn(&mut Self, &mut Writer, T),
    ) {
        out.count(items.len());
        for &one in items {
            item(self, out, one);
        }
    }

    fn describe_operator(&mut self, out: &mut Writer, operator: Operator) {
        out.number(match (operator.opcode, operator.opcode.definition()) {
            (Opcode::Dialect(_), Some(_)) => tag::opcode::DEFINED,
            (Opcode::Dialect(_), None) => tag::opcode::UNKNOWN,
            _ => tag::opcode::BUILT_IN,
        });
        self.name(out, operator.opcode.name());
        out.number(operator.flags.bits());
        out.number(operator.predicate.map_or(0, |predicate| predicate as u8 + 1));
        out.number(operator.align.map_or(0, |align| align.bytes()));
        out.count(position(&ORDERINGS, operator.ordering));
        out.count(position(&SPELLINGS, operator.spelling));
        self.ty(out, operator.subject);
        self.dictionary(out, operator.attributes);
    }

    fn describe_type(&mut self, out: &mut Writer, ty: Type) {
        use tag::ty::*;
        match ty.kind() {
            TypeKind::Void
            | TypeKind::Index
            | TypeKind::Label
            | TypeKind::Metadata
            | TypeKind::Token => {
                tagged(out, PLAIN).count(position(&PLAIN_TYPES, ty));
            }
            TypeKind::Int(width) => tagged(out, INT).number(width),
            TypeKind::Float(kind) => tagged(out, FLOAT).number(kind as u8),
            TypeKind::Pointer(space) => tagged(out, POINTER).number(space),
            TypeKind::Vector { element, length, scalable } => {
                self.ty(tagged(out, VECTOR), element);
                out.number(length);
                out.number(scalable);
            }
            TypeKind::Array { element, length } => {
                self.ty(tagged(out, ARRAY), element);
                out.number(length);
            }
            TypeKind::Struct { fields, packed } => {
                self.list(tagged(out, STRUCT), fields, Self::ty);
                out.number(packed);
            }
            TypeKind::Named { stem, ordinal, body } => {
                self.name(tagged(out, NAMED), stem);
                out.number(ordinal);
                self.list(out, body.as_slice(), Self::ty);
            }
            TypeKind::Function { parameters, results, variadic } => {
                self.list(tagged(out, FUNCTION), parameters, Self::ty);
                self.list(out, results, Self::ty);
                out.number(variadic);
            }
            TypeKind::MemRef { element, shape, layout, space } => {
                self.ty(tagged(out, MEMREF), element);
                self.list(out, shape, |_, out, extent| {
                    out.number(extent.map_or(0, |extent| extent.wrapping_add(1)))
                });
                self.list(out, layout.as_slice(), Self::attr);
                self.list(out, space.as_slice(), Self::attr);
            }
            TypeKind::Other { name, parameters } => {
                self.name(tagged(out, OTHER), name);
                self.list(out, parameters, Self::attr);
            }
        }
    }

    fn describe_attr(&mut self, out: &mut Writer, attr: Attr) {
        use tag::attr::*;
        match attr.kind() {
            AttrKind::Unit => out.number(UNIT),
            AttrKind::Int(number) => tagged(out, INT).signed(number),
            AttrKind::String(text) => self.name(tagged(out, STRING), text),
            AttrKind::Text(text) => self.name(tagged(out, TEXT), text),
            AttrKind::Type(ty) => self.ty(tagged(out, TYPE), ty),
            AttrKind::Constant(constant) => self.constant(tagged(out, CONSTANT), constant),
            AttrKind::Symbol(symbol) => self.symbol(tagged(out, SYMBOL), symbol),
            AttrKind::List(items) => self.list(tagged(out, LIST), items, Self::attr),
            AttrKind::Dictionary(entries) => self.dictionary(tagged(out, DICTIONARY), entries),
            AttrKind::Tagged(name, items) => {
                self.name(tagged(out, TAGGED), name);
                self.list(out, items, Self::attr);
            }
            AttrKind::Opaque(index) => tagged(out, OPAQUE).number(index),
        }
    }
}

fn tagged(out: &mut Writer, tag: u8) -> &mut Writer {
    out.number(tag);
    out
}

fn position<T: PartialEq>(table: &[T], item: T) -> usize {
    table.iter().position(|other| *other == item).expect("the table lists every variant")
}
