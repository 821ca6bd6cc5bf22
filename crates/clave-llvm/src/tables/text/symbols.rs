//! Finds the name, linkage and address space of every item, and the symbols that the shared text
//! mentions.

use clave_ir::format::{Binding, Key, Piece, Tables};
use clave_ir::{Attr, DataLayout, Linkage, Name, Span, Symbol, Type};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Loader;
use super::index::Index;
use crate::parse::{Entries, Names, Parser, key_of, space};
use crate::split::kind;
use crate::syntax::spelling::{canonical, show};
use crate::syntax::{Identifier, Parse, Scanner, code, fault};
use crate::tables::{FileTables, Header, identity, older_forms, placeholder};

/// What the tables read of an item.
struct Written {
    header: Header,
    name: Span,
    /// For a constant, its definition from the type on.
    constant: Span,
}

/// The tables before any symbol is known.
struct BeforeSymbols<'a> {
    tables: &'a FileTables,
    /// What stands for each symbol until then, if that matters.
    placeholder: &'a dyn Fn(Key) -> Option<Binding>,
}

impl Names for BeforeSymbols<'_> {
    fn lookup(&self, key: Key) -> Option<Binding> {
        if key.space == space::SYMBOL {
            return (self.placeholder)(key);
        }
        Tables::lookup(self.tables, key)
    }

    fn layout(&self) -> DataLayout {
        self.tables.layout
    }
}

impl Loader<'_> {
    pub(super) fn symbols(&mut self, pieces: &[Piece], salt: u64) {
        let mut headers = Vec::with_capacity(pieces.len());
        let mut constants = Vec::with_capacity(pieces.len());
        let mut next_number = 0;
        self.definitions.reserve(pieces.len());
        for (index, piece) in pieces.iter().enumerate() {
            if matches!(piece.kind, kind::SHARED | kind::BLOCK_ADDRESS | kind::VERSION..) {
                continue;
            }
            let written = self.header(index, piece, &mut next_number);
            if let Some(written) = self.report(written)
                && self.define(written.header.key, written.name)
            {
                headers.push(written.header);
                constants.push(written.constant);
            }
        }
        let symbols = self.identities(&headers, &constants, salt);
        self.tables.add_entries(&headers, &symbols, salt);
        self.labels(pieces, &headers);
    }

    fn identities(&self, headers: &[Header], constants: &[Span], salt: u64) -> Vec<Symbol> {
        let positions: FxHashMap<_, _> = headers.iter().map(|header| header.key).zip(0..).collect();
        let binding = |key| {
            let index: usize = *positions.get(&key)?;
            Some(Binding::Symbol(placeholder(index), Type::pointer(headers[index].address_space)))
        };
        let names = BeforeSymbols { tables: &self.tables, placeholder: &binding };
        identity::symbols(headers, salt, &mut |index| {
            Parser::new(Scanner::within(self.text, constants[index]), &names).typed_constant().ok()
        })
    }

    /// Reads as little as it can. Faults after the name are left to the item's own reader.
    fn header(&self, index: usize, piece: &Piece, next_number: &mut u32) -> Parse<Written> {
        let mut scanner = Scanner::within(self.text, piece.span);
        let mut linkage = None;
        if piece.kind != kind::GLOBAL {
            scanner.token();
            linkage = Linkage::from_word(scanner.peek_word());
            let before = scanner;
            while scanner.peek() != b'@' {
                if scanner.token().is_empty() {
                    return Err(fault(
                        code::SYNTAX,
                        before.since(piece.span.start as usize),
                        "this needs an `@name`",
                    ));
                }
            }
        }
        let name = scanner.identifier(b'@')?;
        let mut key = key_of(&name);
        if key.name.bytes().is_empty() {
            key.number = name.number.unwrap_or(*next_number);
            if key.number < *next_number && !self.definitions.contains_key(&key) {
                return Err(fault(
                    code::SYNTAX,
                    name.span,
                    format!("this must be numbered `@{next_number}` or higher"),
                ));
            }
            *next_number = key.number.saturating_add(1).max(*next_number);
        }
        let names = BeforeSymbols { tables: &self.tables, placeholder: &|_| Some(Binding::Opaque) };
        let mut parser = Parser::new(scanner, &names);
        let mut parameters = 0;
        let (address_space, is_constant) = if piece.kind == kind::GLOBAL {
            parser.eat(b'=');
            linkage = Linkage::from_word(parser.peek_word());
            global_space(&mut parser).unwrap_or_default()
        } else {
            if older_forms::has_changed(key.name) {
                parameters = skip_parameters(&mut { scanner });
            }
            (function_space(&mut parser), false)
        };
        let start = piece.span.start;
        let header = Header {
            key,
            is_local: linkage.is_some_and(Linkage::is_local),
            is_constant,
            address_space,
            parameters,
            piece: index as u32,
            name_span: Span { start: name.span.start - start, end: name.span.end - start },
        };
        let constant = Span { start: parser.at as u32, ..piece.span };
        Ok(Written { header, name: name.span, constant })
    }

    /// Tells each function which of its blocks have their address taken.
    fn labels(&mut self, pieces: &[Piece], headers: &[Header]) {
        let mut labels = IndexMap::<Key, (Identifier<'_>, Vec<Name>), FxBuildHasher>::default();
        for piece in pieces.iter().filter(|piece| piece.kind == kind::BLOCK_ADDRESS) {
            let mut scanner = Scanner::within(self.text, piece.span);
            let mut after = |tokens, sigil| {
                for _ in 0..tokens {
                    scanner.token();
                }
                scanner.identifier(sigil)
            };
            if let (Ok(function), Ok(block)) = (after(2, b'@'), after(1, b'%')) {
                let entry = labels.entry(key_of(&function)).or_insert((function, Vec::new()));
                entry.1.push(Name::new(canonical(&block.raw[1..])));
            }
        }
        if labels.is_empty() {
            return;
        }
        let is_defined = |header: &&Header| pieces[header.piece as usize].kind == kind::DEFINITION;
        let defined: FxHashSet<_> =
            headers.iter().filter(is_defined).map(|header| header.key).collect();
        for (key, (function, mut blocks)) in labels {
            if !defined.contains(&key) && self.tables.bindings.contains_key(&key) {
                let message = format!("`{}` is not a function with blocks", show(function.raw));
                self.diagnostics.push(
                    fault(code::UNDEFINED, function.span, message)
                        .at(self.definitions[&key], "it is this"),
                );
            }
            blocks.sort_by_key(|label| label.bytes());
            blocks.dedup();
            let blocks: Vec<_> = blocks.iter().map(|label| Attr::text(label.bytes())).collect();
            self.tables
                .bindings
                .insert(Key { space: space::LABELS, ..key }, Binding::Attr(Attr::list(&blocks)));
        }
    }

    /// Checks the constants in the shared text, and gives the symbols that metadata names.
    pub(super) fn mentioned(&mut self, index: &Index<'_>) -> Vec<Symbol> {
        for &span in &index.use_orders {
            self.read(span, |parser| parser.typed_constant().and_then(|_| parser.use_order()));
        }
        for &span in &index.block_use_orders {
            self.read(span, |parser| parser.block_use_order());
        }
        let mut mentioned = Vec::new();
        for &span in &index.values {
            if let Some(constant) = self.read(span, |parser| parser.typed_constant()) {
                mentioned.extend(constant.symbols());
            }
        }
        mentioned
    }
}

/// The address space of a variable or alias, and whether it is a constant. A constant's type comes
/// next.
fn global_space(parser: &mut Parser<'_>) -> Parse<(u32, bool)> {
    loop {
        match parser.peek_word() {
            b"addrspace" => {
                let space = parser.address_space()?.unwrap_or(0);
                return Ok((space, parser.eat_word("constant")));
            }
            b"global" | b"constant" => return Ok((0, parser.eat_word("constant"))),
            word @ (b"alias" | b"ifunc") => {
                parser.take(word);
                parser.ty()?;
                parser.expect(b',')?;
                return Ok((parser.alias_target()?.ty.address_space().unwrap_or(0), false));
            }
            _ if parser.token().is_empty() => return Ok((0, false)),
            _ => {}
        }
    }
}

/// The address space of the function whose parameters come next.
fn function_space(parser: &mut Parser<'_>) -> u32 {
    let default = parser.layout().default_space(b'P');
    if memchr::memmem::find(parser.rest(), b"addrspace").is_none() {
        return default;
    }
    skip_parameters(parser);
    parser.unnamed_address(&mut Entries::new());
    parser.address_space().ok().flatten().unwrap_or(default)
}

/// Moves past the parameters of a function, and counts them.
fn skip_parameters(scanner: &mut Scanner<'_>) -> usize {
    let mut count = 0;
    while scanner.eat(if count == 0 { b'(' } else { b',' }) {
        scanner.skip_operand();
        count += 1;
    }
    scanner.eat(b')');
    count
}
