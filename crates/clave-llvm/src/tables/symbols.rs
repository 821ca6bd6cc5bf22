//! Finds the name, linkage and address space of every item, and the symbols that the shared text
//! mentions.

use clave_ir::format::{Binding, Entry, Key, Piece, Tables};
use clave_ir::{Attr, DataLayout, Linkage, Name, Span, Symbol, Type};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::index::Index;
use super::{FileTables, Loader, identity, older_forms};
use crate::parse::{Entries, Names, Parser, key_of, space};
use crate::split::kind;
use crate::syntax::spelling::{canonical, show};
use crate::syntax::{Identifier, Parse, Scanner, assembly_words, code, fault};

/// What the tables know of an item.
pub(super) struct Header<'a> {
    pub name: Identifier<'a>,
    pub key: Key,
    pub is_numbered: bool,
    pub is_local: bool,
    /// For a constant, its definition after the name.
    pub constant: Option<Span>,
    space: u32,
    piece: usize,
}

/// The tables before any symbol is known.
struct BeforeSymbols<'a>(&'a FileTables);

impl Names for BeforeSymbols<'_> {
    fn lookup(&self, key: Key) -> Option<Binding> {
        if key.space == space::SYMBOL { Some(Binding::Opaque) } else { Tables::lookup(self.0, key) }
    }

    fn layout(&self) -> DataLayout {
        self.0.layout
    }
}

impl<'a> Loader<'a> {
    pub(super) fn symbols(&mut self, pieces: &[Piece], salt: u64) {
        let mut headers = Vec::with_capacity(pieces.len());
        let mut next_number = 0;
        self.definitions.reserve(pieces.len());
        self.tables.bindings.reserve(pieces.len());
        let is_item = |piece: &Piece| !matches!(piece.kind, kind::SHARED | kind::BLOCK_ADDRESS);
        for (index, piece) in pieces.iter().enumerate().filter(|(_, piece)| is_item(piece)) {
            let header = self.header(index, piece, &mut next_number);
            if let Some(header) =
                self.report(header).filter(|header| self.define(header.key, header.name.span))
            {
                headers.push(header);
            }
        }
        for (header, symbol) in headers.iter().zip(identity::symbols(self.text, &headers, salt)) {
            let name = header.name.span;
            let Span { start, end } = pieces[header.piece].span;
            let linked_name = match symbol.external_name() {
                Some(_) if salt != 0 => older_forms::linked_name(
                    header.key.name,
                    Scanner::within(self.text, Span { start: name.end, end }),
                ),
                _ => header.key.name,
            };
            let symbol =
                if linked_name == header.key.name { symbol } else { Symbol::external(linked_name) };
            self.tables
                .bindings
                .insert(header.key, Binding::Symbol(symbol, Type::pointer(header.space)));
            self.tables.entries.push(Entry {
                symbol,
                name: linked_name,
                number: header.is_numbered.then_some(header.key.number),
                piece: header.piece as u32,
                name_span: Span { start: name.start - start, end: name.end - start },
            });
        }
        self.labels(pieces, &headers);
    }

    /// Reads as little as it can. Faults after the name are left to the item's own reader.
    fn header(&self, index: usize, piece: &Piece, next_number: &mut u32) -> Parse<Header<'a>> {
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
        let is_numbered = key.name.bytes().is_empty();
        if is_numbered {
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
        let names = BeforeSymbols(&self.tables);
        let mut parser = Parser::new(scanner, &names);
        let (space, is_constant) = if piece.kind == kind::GLOBAL {
            parser.eat(b'=');
            linkage = Linkage::from_word(parser.peek_word());
            global_space(&mut parser).unwrap_or_default()
        } else {
            (function_space(&mut parser), false)
        };
        let constant = is_constant.then_some(Span { start: name.span.end, ..piece.span });
        Ok(Header {
            name,
            key,
            is_numbered,
            is_local: linkage.is_some_and(Linkage::is_local),
            constant,
            space,
            piece: index,
        })
    }

    /// Tells each function which of its blocks have their address taken.
    fn labels(&mut self, pieces: &[Piece], headers: &[Header<'_>]) {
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
        let defined = headers
            .iter()
            .filter(|header| pieces[header.piece].kind == kind::DEFINITION && !labels.is_empty());
        let defined: FxHashSet<_> = defined.map(|header| header.key).collect();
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

    /// Checks the constants in the shared text, and keeps the symbols that they and module assembly
    /// name.
    pub(super) fn keep_mentioned(&mut self, index: &Index<'_>) {
        for &span in &index.use_orders {
            self.read(span, |parser| parser.typed_constant().and_then(|_| parser.use_order()));
        }
        for &span in &index.block_use_orders {
            self.read(span, |parser| parser.block_use_order());
        }
        let mut kept = Vec::new();
        for &span in &index.values {
            self.read(span, |parser| parser.typed_constant());
            let names =
                Scanner::within(self.text, span).tokens().filter(|token| token.1.starts_with(b"@"));
            let keys =
                names.filter_map(|token| Scanner::within(self.text, token.0).identifier(b'@').ok());
            kept.extend(keys.filter_map(|name| match self.tables.bindings.get(&key_of(&name)) {
                Some(&Binding::Symbol(symbol, _)) => Some(symbol),
                _ => None,
            }));
        }
        self.tables.named_in_assembly = self.named_in_assembly();
        kept.extend(&self.tables.named_in_assembly);
        let mut seen = FxHashSet::default();
        kept.retain(|&symbol| seen.insert(symbol));
        self.tables.kept = kept;
    }

    fn named_in_assembly(&self) -> Vec<Symbol> {
        // rustc embeds megabytes of bitcode as `.ascii` lines.
        let lines = self.tables.assembly.iter().map(|span| &self.text[span.range()]);
        let lines: Vec<_> = lines.filter(|line| !line.starts_with(b"\".asci")).collect();
        let entries = self.tables.entries.iter().filter(|_| !lines.is_empty());
        let symbols: FxHashMap<_, _> =
            entries.map(|entry| (entry.name.bytes(), entry.symbol)).collect();
        let mut found = Vec::new();
        for line in lines.into_iter().filter_map(|line| Scanner::new(line, 0).string().ok()) {
            found.extend(
                assembly_words(&line)
                    .filter_map(|word| symbols.get(word).or_else(|| symbols.get(&word[1..]))),
            );
        }
        found
    }
}

/// The address space of a variable or alias, and whether it is a constant.
fn global_space(parser: &mut Parser<'_>) -> Parse<(u32, bool)> {
    loop {
        match parser.peek_word() {
            b"addrspace" => {
                let space = parser.address_space()?.unwrap_or(0);
                return Ok((space, parser.is_word("constant")));
            }
            word @ (b"global" | b"constant") => return Ok((0, word == b"constant")),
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
    while parser.eat(b'(') || parser.eat(b',') {
        parser.skip_operand();
    }
    parser.eat(b')');
    parser.unnamed_address(&mut Entries::new());
    parser.address_space().ok().flatten().unwrap_or(default)
}
