//! Bytecode as an input.

use std::any::Any;
use std::sync::OnceLock;

use bytes::Bytes;
use clave_ir::format::{self, Binding, Entry, Interface, Key, Parsed, Piece, Scope, Split, Tables};
use clave_ir::verify::{Terms, Verifier};
use clave_ir::{
    Body, Builder, DataLayout, Diagnostic, Name, Opcode, Place, SourceMap, Span, Symbol, Type,
};

use crate::container::{self, Origin, damaged};
use crate::wire::{Damage, Decoded, Reader, require};
use crate::{Pool, source_map};

/// The bytecode of one text format. That format still holds what the items share, checks them, and
/// prints them.
pub struct Bytecode {
    /// Which text format it is.
    pub origin: Origin,
    /// The text format.
    pub text: &'static dyn format::Reader,
    /// Finds the operations that the text format itself defines.
    pub own_opcode: fn(&[u8]) -> Option<Opcode>,
}

impl format::Reader for Bytecode {
    /// The first piece is shared, and each other is an item.
    fn split(&self, file: &[u8]) -> Split {
        let sections = |payload: &[u8]| -> Decoded<Vec<Piece>> {
            let mut input = Reader { bytes: payload };
            let mut pieces = Vec::new();
            require(input.number() == Ok(self.origin as u8), "its origin is unknown")?;
            while pieces.is_empty() || !input.bytes.is_empty() {
                let start = file.len() - input.bytes.len();
                input.number::<usize>()?;
                input.string()?;
                let span = Span::new(start, file.len() - input.bytes.len());
                pieces.push(Piece {
                    span,
                    shared: if pieces.is_empty() { span.len() as u32 } else { 0 },
                    kind: 0,
                });
            }
            Ok(pieces)
        };
        match container::open(file).and_then(|payload| sections(payload).map_err(damaged)) {
            Ok(pieces) => Split { pieces, diagnostics: Vec::new() },
            Err(error) => {
                Split { pieces: Vec::new(), diagnostics: vec![error.at(Span::default(), "")] }
            }
        }
    }

    fn tables(&self, interface: &Interface, salt: u64) -> (Box<dyn Tables>, Vec<Diagnostic>) {
        let nothing = || self.text.tables(&Interface::default(), salt).0;
        if interface.pieces.is_empty() {
            return (nothing(), Vec::new());
        }
        match self.read_tables(interface, salt) {
            Ok(tables) => (Box::new(tables), Vec::new()),
            Err(damage) => (nothing(), vec![damaged(damage).at(Span::default(), "")]),
        }
    }

    fn read(&self, section: &[u8], _: Symbol, scope: &dyn Scope) -> Parsed {
        let tables: &StoredTables =
            (scope.tables() as &dyn Any).downcast_ref().expect("an item has its file's tables");
        let defined =
            |name: &[u8]| scope.dialects().opcode(name).or_else(|| (self.own_opcode)(name));
        let pool = tables.pool.get_or_init(|| {
            Pool::read(
                &tables.records,
                &tables.entries.iter().map(|entry| entry.symbol).collect::<Vec<_>>(),
                &defined,
            )
        });
        let item =
            pool.as_ref().map_err(damaged).and_then(|pool| match pool.missing_definition() {
                Some(name) => Err(Diagnostic::error(
                    "clave::bytecode",
                    format!("no dialect defines `{name}`"),
                )
                .help("read the file with the program that wrote it, or store it as text")),
                None => read_item(pool, section).map_err(damaged),
            });
        item.unwrap_or_else(|error| Parsed {
            body: Builder::new(Opcode::Module).finish(),
            map: SourceMap::default(),
            diagnostics: vec![error.at(Span::default(), "")],
        })
    }

    fn verify(&self, verifier: &mut Verifier<'_>) {
        self.text.verify(verifier);
    }

    fn attribute_text(&self, attr: clave_ir::Attr) -> Option<String> {
        self.text.attribute_text(attr)
    }

    fn terms(&self) -> Terms {
        self.text.terms()
    }

    fn locate(&self, _: &[u8], _: &Body, _: &SourceMap, _: Place) -> Span {
        Span::default()
    }

    fn type_name(&self, ty: Type) -> String {
        self.text.type_name(ty)
    }
}

impl Bytecode {
    fn read_tables(&self, outer: &Interface, salt: u64) -> Decoded<StoredTables> {
        let shared =
            Bytes::from(Reader { bytes: &outer.text[outer.pieces[0].span.range()] }.compressed()?);
        let mut input = Reader { bytes: &shared };
        let pieces: Vec<Piece> = input.list(|input| {
            let kind = input.number()?;
            let length = input.string()?.len();
            let end = shared.len() - input.bytes.len();
            Ok(Piece { span: Span::new(end - length, end), shared: length as u32, kind })
        })?;
        let (text, faults) = self
            .text
            .tables(&Interface::new(shared.clone(), &pieces, outer.threads, &outer.dialects), salt);
        if faults.iter().any(Diagnostic::is_error) || text.entries().len() + 1 != outer.pieces.len()
        {
            return Err(Damage("its declarations are not valid"));
        }
        let stored =
            |(entry, piece): (&Entry, u32)| Entry { piece, name_span: Span::default(), ..*entry };
        let entries = text.entries().iter().zip(1..).map(stored).collect();
        Ok(StoredTables { text, entries, records: input.string()?.to_vec(), pool: OnceLock::new() })
    }
}

fn read_item(pool: &Pool, section: &[u8]) -> Decoded<Parsed> {
    let bytes = Reader { bytes: section }.compressed()?;
    let mut input = Reader { bytes: &bytes };
    let body = pool.body(&mut input)?;
    let map = source_map::read(&mut input, &body)?;
    require(input.bytes.is_empty(), "an item has bytes left over")?;
    Ok(Parsed { body, map, diagnostics: Vec::new() })
}

struct StoredTables {
    text: Box<dyn Tables>,
    entries: Vec<Entry>,
    records: Vec<u8>,
    /// Read with the first item, since only then are the dialects known.
    pool: OnceLock<Decoded<Pool>>,
}

impl Tables for StoredTables {
    fn entries(&self) -> &[Entry] {
        &self.entries
    }

    fn lookup(&self, key: Key) -> Option<Binding> {
        self.text.lookup(key)
    }

    fn similar(&self, key: Key) -> Vec<Name> {
        self.text.similar(key)
    }

    fn layout(&self) -> DataLayout {
        self.text.layout()
    }

    fn layout_text(&self) -> Option<Name> {
        self.text.layout_text()
    }

    fn triple(&self) -> Option<Name> {
        self.text.triple()
    }

    fn kept(&self) -> &[Symbol] {
        self.text.kept()
    }

    fn check(&self, body: &Body, map: &SourceMap) -> Vec<Diagnostic> {
        self.text.check(body, map)
    }

    fn underlying(&self) -> Option<&dyn Tables> {
        Some(&*self.text)
    }
}
