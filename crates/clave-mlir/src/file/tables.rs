//! What the items of a file share: symbols, aliases, resources and the outermost module.

use clave_ir::format::{Binding, Entry, Interface, Key, Neighbours, Piece, Tables};
use clave_ir::{
    Attr, Body, DataLayout, Diagnostic, Dialects, Name, Op, Place, Reference, SourceMap, Span,
    Symbol, Type, name,
};
use rustc_hash::FxHashMap;

use super::heading::{Heading, heading};
use super::{key, local_symbol, loose_ops, piece, resource_key, unnamed, whole_module};
use crate::attributes::is_verbatim;
use crate::read::{ALIGNMENT_SIZE, Parser, Surroundings, hex_bytes};
use crate::scanner::{Result, Scanner, error, mentions, shown};
use crate::types::is_from_dialect;

/// The longest text that an alias may stand for once the aliases in it are spelled out.
const LONGEST_EXPANSION: usize = 64 << 20;

#[derive(Default)]
pub(crate) struct FileTables {
    entries: Vec<Entry>,
    bindings: FxHashMap<Key, Binding>,
    neighbours: Neighbours,
    /// The aliases of locations, which may be very many, and so are not interned. Each has the span
    /// of its line in the text of the definitions.
    locations: FxHashMap<Box<[u8]>, Span>,
    kept: Vec<Symbol>,
    layout: DataLayout,
    /// The first alias of each type and attribute.
    pub(super) aliases: FxHashMap<Binding, Name>,
    /// The definitions of all aliases, one a line, each with whether it is of a location.
    pub(super) definitions: Vec<(Span, bool)>,
    pub(super) definition_text: Vec<u8>,
    /// Whether an alias that is no location mentions one.
    pub(super) needs_locations: bool,
    /// The outermost module without its operations.
    pub(super) module: Option<(Body, SourceMap)>,
    pub(super) has_nested_module: bool,
    /// Whether a program has built the items. Their locations then are their debug information.
    pub(crate) is_built: bool,
    pub(super) resources: Vec<Resource>,
    pub(super) comdats: Vec<(Name, &'static str)>,
    /// What the module says of itself, as the operands of LLVM's named metadata.
    pub(super) named_metadata: Vec<(Name, Attr)>,
}

/// One entry of the section between `{-#` and `#-}`.
#[derive(PartialEq)]
pub(super) struct Resource {
    /// The section, the group in it, and the entry's key.
    pub path: [Name; 3],
    /// The value as it was written.
    pub value: Box<[u8]>,
}

struct Loader<'a> {
    tables: FileTables,
    interface: &'a Interface,
    dialects: &'a Dialects,
    diagnostics: Vec<Diagnostic>,
    /// The depth and length of each alias once it is spelled out.
    expansions: FxHashMap<Key, (usize, usize)>,
    /// Where each symbol is first defined, and whether it is local.
    places: FxHashMap<Name, (Span, bool)>,
}

impl FileTables {
    pub(crate) fn new(interface: &Interface, salt: u64) -> (Self, Vec<Diagnostic>) {
        let tables = Self::default();
        let diagnostics = Vec::new();
        let mut loader = Loader {
            tables,
            interface,
            dialects: &interface.dialects,
            diagnostics,
            expansions: Default::default(),
            places: Default::default(),
        };
        loader.items(salt);
        let of_kind = |kind| interface.pieces.iter().filter(move |piece| piece.kind == kind);
        // An alias may mention a resource that stands after it.
        for piece in of_kind(piece::RESOURCES).chain(of_kind(piece::ALIAS)) {
            let outcome = match piece.kind {
                piece::ALIAS => loader.alias(piece.span),
                _ => loader.resources(piece.span),
            };
            loader.diagnostics.extend(outcome.err().map(|fault| *fault));
        }
        let find = |kind| interface.pieces.iter().find(|piece| piece.kind == kind);
        if let Some((header, footer)) = find(piece::HEADER).zip(find(piece::FOOTER)) {
            loader.module(header, footer);
        }
        loader.tables.describe_module(interface);
        // A fault in an alias may have had the names sorted before all were known.
        (Self { neighbours: Neighbours::default(), ..loader.tables }, loader.diagnostics)
    }

    /// See [`crate::built::tables`].
    pub(crate) fn of_built(items: impl Iterator<Item = (Name, bool)>, salt: u64) -> Self {
        let mut tables = Self { is_built: true, ..Self::default() };
        for ((name, is_local), piece) in items.zip(0..) {
            let symbol = tables.bind_symbol(name, is_local, salt);
            let name_span = Span::default();
            tables.entries.push(Entry { symbol, name, number: None, piece, name_span });
        }
        tables
    }

    fn bind_symbol(&mut self, name: Name, is_local: bool, salt: u64) -> Symbol {
        let symbol = if is_local { local_symbol(name, salt, 0) } else { Symbol::external(name) };
        self.bindings.insert(key(b'@', name.bytes()), Binding::Symbol(symbol, Type::PTR));
        symbol
    }

    /// What follows `loc(` in the definition of the alias `name`.
    pub(crate) fn location_text(&self, name: &[u8]) -> Option<&[u8]> {
        let line = &self.definition_text[self.locations.get(name)?.range()];
        Some(&line[line.iter().position(|&byte| byte == b'(')? + 1..])
    }

    /// The attribute that `text` spells in this file.
    pub(crate) fn attribute(&self, text: &[u8]) -> Option<Attr> {
        let dialects = Dialects::default();
        let nobody = Symbol::external(name!(""));
        Parser::new(Scanner::new(text, 0), nobody, self, &dialects).attribute().ok()
    }

    pub(super) fn module_attribute(&self, name: Name) -> Option<Attr> {
        let (body, _) = self.module.as_ref()?;
        body.operator(body.root()).attributes.get(name)
    }
}

impl<'a> Loader<'a> {
    fn scanner(&self, span: Span) -> Scanner<'a> {
        Scanner::new(&self.interface.text[..span.end as usize], span.start as usize)
    }

    fn items(&mut self, salt: u64) {
        let mut anonymous = 0;
        for (piece, index) in self.interface.pieces.iter().zip(0..) {
            let text = &self.interface.text[piece.span.range()];
            let (stem, heading) = match piece.kind {
                piece::ITEM | piece::ITEM_WITH_CODE => {
                    (unnamed(), heading(text, piece.kind == piece::ITEM_WITH_CODE, self.dialects))
                }
                piece::WHOLE_MODULE => (whole_module(), None),
                piece::LOOSE_OPS => (loose_ops(), None),
                _ => continue,
            };
            let entry = match heading
                .filter(|heading| self.admits(heading, heading.span.shifted(piece.span.start)))
            {
                Some(heading) => {
                    let symbol = self.tables.bind_symbol(heading.name, heading.is_local, salt);
                    Entry {
                        symbol,
                        name: heading.name,
                        number: None,
                        piece: index,
                        name_span: heading.span,
                    }
                }
                None => {
                    anonymous += 1;
                    let name_span = Span::new(0, Scanner::new(text, 0).token_length());
                    Entry {
                        symbol: local_symbol(stem, salt, anonymous),
                        name: name!(""),
                        number: None,
                        piece: index,
                        name_span,
                    }
                }
            };
            self.tables.entries.push(entry);
        }
    }

    /// A name may be defined again, for another target, if it stays the same symbol.
    fn admits(&mut self, &Heading { name, is_local, .. }: &Heading, span: Span) -> bool {
        if name.bytes().starts_with(b"llvm.global_") && self.places.contains_key(&name) {
            return false;
        }
        let (first, was_local) = *self.places.entry(name).or_insert((span, is_local));
        if was_local != is_local {
            let fault =
                Diagnostic::error("clave::redefined", format!("`@{name}` is defined twice"));
            self.diagnostics.push(fault.at(span, "defined again").at(first, "first defined here"));
        }
        was_local == is_local
    }

    fn alias(&mut self, span: Span) -> Result<()> {
        let mut scanner = self.scanner(span);
        let sigil = scanner.peek();
        let name = scanner.suffixed(sigil, "the name of an alias")?;
        let name_span = scanner.span_from(span.start as usize);
        if name.contains(&b'.') {
            return Err(error(
                "clave::syntax",
                name_span,
                "the name of an alias cannot have a dot, which marks a dialect",
            ));
        }
        scanner.expect("=")?;
        let value = scanner.rest();
        let is_location = sigil == b'#' && scanner.is_at("loc");
        let is_new = if is_location {
            !self.tables.locations.contains_key(name)
        } else {
            self.tables.lookup(key(sigil, name)).is_none()
        };
        if !is_new {
            return Err(error(
                "clave::redefined",
                name_span,
                format!("`{}{}` is defined twice", sigil as char, shown(name)),
            ));
        }
        let line = scanner.flattened(span.range());
        let text = &mut self.tables.definition_text;
        let line_span = Span::new(text.len(), text.len() + line.len() + 1);
        text.extend(line.iter().chain(b"\n"));
        self.tables.definitions.push((line_span, is_location));
        if is_location {
            self.tables.locations.insert(name.into(), line_span);
        }
        let mut parser =
            Parser::new(scanner, Symbol::external(name!("")), &self.tables, self.dialects);
        let binding = match sigil {
            _ if is_location => parser.location().map(|_| Binding::Opaque)?,
            b'#' => Binding::Attr(parser.attribute()?),
            _ => Binding::Type(parser.ty()?),
        };
        if !parser.at_end() {
            return Err(parser.expected("an operation or another alias"));
        }
        let symbols = std::mem::take(&mut parser.symbols_read);
        drop(parser);
        self.tables.kept.extend(symbols);
        if !is_location {
            return self.bind(key(sigil, name), binding, value, name_span);
        }
        match self.tables.undefined_alias(value) {
            Some(fault) => Err(fault.at(span, "").into()),
            None => Ok(()),
        }
    }

    fn bind(&mut self, alias: Key, binding: Binding, value: &[u8], span: Span) -> Result<()> {
        let mut depth = 0;
        let mut length = value.len();
        for mention in mentions(value).map(|range| &value[range]) {
            let (inner_depth, inner_length) =
                self.expansions.get(&key(mention[0], &mention[1..])).copied().unwrap_or_default();
            depth = depth.max(inner_depth);
            length = length.saturating_add(inner_length);
            self.tables.needs_locations |= self.tables.locations.contains_key(&mention[1..]);
        }
        let nesting = value.iter().scan(0usize, |open, byte| {
            *open = open.saturating_add_signed(
                isize::from(b"([{<".contains(byte)) - isize::from(b")]}>".contains(byte)),
            );
            Some(*open)
        });
        depth += nesting.max().unwrap_or(0).min(clave_ir::limits::NESTING);
        if depth > 2 * clave_ir::limits::NESTING || length > LONGEST_EXPANSION.max(value.len()) {
            return Err(error(
                "clave::limit",
                span,
                "this alias is too deep or too large once the aliases in it are spelled out",
            ));
        }
        let keeps_name = match binding {
            Binding::Attr(attr) => is_verbatim(attr),
            Binding::Type(ty) => is_from_dialect(ty),
            _ => false,
        };
        self.expansions.insert(alias, (depth, if keeps_name { 0 } else { length }));
        self.tables.bindings.insert(alias, binding);
        self.tables.aliases.entry(binding).or_insert(alias.name);
        Ok(())
    }

    fn resources(&mut self, span: Span) -> Result<()> {
        let mut resources = Vec::new();
        let tables = &self.tables;
        let mut parser =
            Parser::new(self.scanner(span), Symbol::external(name!("")), tables, self.dialects);
        let key = |parser: &mut Parser<'_>, what| {
            parser.key(what).map(Name::new).and_then(|key| parser.expect(":").map(|()| key))
        };
        parser.list("{-#", "#-}", |parser| {
            const SECTIONS: [&str; 2] = ["dialect_resources", "external_resources"];
            let section = SECTIONS[parser.one_of(&SECTIONS)?];
            parser.expect(":")?;
            parser.list("{", "}", |parser| {
                let group = key(parser, "the name of a group of resources")?;
                parser.list("{", "}", |parser| {
                    let path = [Name::new(section), group, key(parser, "the name of a resource")?];
                    resource_value(parser, section == SECTIONS[0])
                        .map(|value| resources.push(Resource { path, value }))
                })
            })
        })?;
        drop(parser);
        for Resource { path: [section, group, name], value } in &resources {
            if *section == name!("dialect_resources") && *group == name!("builtin") {
                let blob = Binding::Attr(Attr::text(value));
                self.tables.bindings.insert(resource_key(name.bytes()), blob);
            }
        }
        self.tables.resources.extend(resources);
        Ok(())
    }

    /// Reads the outermost module as if it were empty.
    fn module(&mut self, header: &Piece, footer: &Piece) {
        let [start, end] = [header, footer].map(|piece| &self.interface.text[piece.span.range()]);
        let is_labelled = start.ends_with(b":");
        let text =
            [start, if is_labelled || !start.starts_with(b"\"") { b"" } else { b"^bb0:" }, end]
                .concat();
        let mut parser = Parser::new(
            Scanner::new(&text, 0),
            local_symbol(whole_module(), 0, 0),
            &self.tables,
            self.dialects,
        );
        let outcome = parser.item();
        let Parser { builder, map, symbols_read, .. } = parser;
        let footer_start = (text.len() - end.len()) as u32;
        let moved = |span: Span| match span.start.checked_sub(footer_start) {
            Some(offset) => {
                Span { start: offset, end: span.end - footer_start }.shifted(footer.span.start)
            }
            None => Span { start: span.start.min(header.shared), end: span.end.min(header.shared) }
                .shifted(header.span.start),
        };
        if let Err(mut fault) = outcome {
            for label in &mut fault.labels {
                label.place =
                    if let Place::Text(span) = label.place { moved(span) } else { header.span }
                        .into();
            }
            return self.diagnostics.push(*fault);
        }
        let body = builder.finish();
        let faults = crate::verify::module_fault(&body, body.root())
            .map(|complaint| *error("clave::operation", header.span, complaint));
        let undefined = self
            .tables
            .check(&body, &map)
            .into_iter()
            .map(|fault| Diagnostic { labels: Vec::new(), ..fault }.at(footer.span, ""));
        self.diagnostics.extend(faults.into_iter().chain(undefined));
        self.tables.kept.extend(symbols_read);
        self.tables.module = Some((body, map));
        if let Some(layout) = self.tables.layout_text() {
            match DataLayout::parse(&layout.text()) {
                Ok(layout) => self.tables.layout = layout,
                Err(part) => self.diagnostics.push(*error(
                    "clave::layout",
                    header.span,
                    format!("the data layout has a faulty part, `{part}`"),
                )),
            }
        }
    }
}

fn resource_value(parser: &mut Parser<'_>, is_blob: bool) -> Result<Box<[u8]>> {
    let start = parser.position();
    if is_blob || parser.eat_one_of(&["true", "false"]).is_none() {
        let string = parser.string()?;
        if is_blob && hex_bytes(&string).is_none_or(|bytes| bytes.len() < ALIGNMENT_SIZE) {
            return Err(parser.error_from(
                start,
                "expected `0x`, then the alignment and the data in hexadecimal",
            ));
        }
    }
    Ok(parser.scanner.text[parser.span_from(start).range()].into())
}

impl FileTables {
    /// The error for the first alias in the text of a location that the file does not define.
    fn undefined_alias(&self, text: &[u8]) -> Option<Diagnostic> {
        let is_defined = |mention: &&[u8]| {
            mention[0] != b'#'
                || self.locations.contains_key(&mention[1..])
                || self.bindings.contains_key(&key(b'#', &mention[1..]))
        };
        let mention =
            mentions(text).map(|range| &text[range]).find(|mention| !is_defined(mention))?;
        Some(Diagnostic::error(
            "clave::undefined",
            format!("the alias `{}` is not defined", shown(mention)),
        ))
    }
}

impl Tables for FileTables {
    fn entries(&self) -> &[Entry] {
        &self.entries
    }

    fn lookup(&self, key: Key) -> Option<Binding> {
        if let Some(&binding) = self.bindings.get(&key) {
            return Some(binding);
        }
        let is_location = key.space == b'#' && self.locations.contains_key(key.name.bytes());
        is_location.then_some(Binding::Opaque)
    }

    fn similar(&self, key: Key) -> Vec<Name> {
        self.neighbours.around(key, self.bindings.keys())
    }

    fn layout(&self) -> DataLayout {
        self.layout
    }

    fn layout_text(&self) -> Option<Name> {
        self.module_attribute(name!("llvm.data_layout"))?.as_name()
    }

    fn triple(&self) -> Option<Name> {
        self.module_attribute(name!("llvm.target_triple"))?.as_name()
    }

    fn locator<'a>(
        &'a self,
        map: &'a clave_ir::SourceMap,
    ) -> Option<Box<dyn clave_ir::format::Locator + 'a>> {
        Some(Box::new(crate::metadata::ItemLocator::new(map, self)))
    }

    fn described(&self) -> Option<&dyn clave_ir::lower::Described> {
        Some(self)
    }

    fn comdats(&self) -> &[(Name, &'static str)] {
        &self.comdats
    }

    fn kept(&self) -> &[Symbol] {
        &self.kept
    }

    fn check(&self, _body: &Body, map: &SourceMap) -> Vec<Diagnostic> {
        let faults = map.references.iter().zip(0..).filter_map(|(reference, index)| {
            let Reference::Text(span) = *reference else { return None };
            let fault = self.undefined_alias(map.bytes(span))?;
            let op = map
                .ops
                .iter()
                .find(|(_, site)| site.location == Some(index))
                .map(|(op, _): (Op, _)| op.into());
            let argument = || {
                map.arguments
                    .values()
                    .find(|site| site.location == Some(index))
                    .map(|site| Place::Text(site.span))
            };
            Some(fault.at(
                op.or_else(argument).unwrap_or(Span::default().into()),
                "in the location of this",
            ))
        });
        faults.take(1).collect()
    }
}

impl Surroundings for FileTables {
    fn meaning(&self, key: Key) -> Option<Binding> {
        self.lookup(key)
    }

    fn alternatives(&self, key: Key) -> Vec<Name> {
        self.similar(key)
    }
}
