//! Diagnostics, tied to files and offsets.

use bytes::Bytes;
use camino::Utf8PathBuf;
use clave_ir::{Diagnostic, Place, Severity, Span, Stage};

use crate::queries::{
    Db, Item, Mention, SourceFile, frame_item, items, origins, outline, parsed, resolve, tables,
    text,
};

/// An error or warning, with the parts of the user's files that it concerns.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Report {
    /// Whether it fails the build.
    pub severity: Severity,
    /// A stable name for its kind, such as `clave::dominance`.
    pub code: &'static str,
    /// What is wrong.
    pub message: String,
    /// The places. The first is the one that the report is about.
    pub excerpts: Vec<Excerpt>,
    /// What to do about it.
    pub help: Option<String>,
}

/// A place in a file, with a remark on it.
#[derive(Clone, PartialEq, Eq)]
pub struct Excerpt {
    /// The file's path.
    pub path: Utf8PathBuf,
    /// The whole file.
    pub source: Bytes,
    /// The place.
    pub span: Span,
    /// The remark, which may be empty.
    pub label: String,
}

impl Excerpt {
    /// The line, counted from 1.
    pub fn line(&self) -> usize {
        1 + memchr::memchr_iter(b'\n', self.before()).count()
    }

    /// The same, quickly, given an excerpt that may come earlier in the same file, and its line.
    pub fn line_after(&self, earlier: &Excerpt, line: usize) -> usize {
        match self.source.get(earlier.span.start as usize..self.span.start as usize) {
            Some(between) if earlier.path == self.path => {
                line + memchr::memchr_iter(b'\n', between).count()
            }
            _ => self.line(),
        }
    }

    /// The column in characters, counted from 1.
    pub fn column(&self) -> usize {
        let before = self.before();
        1 + String::from_utf8_lossy(
            &before[memchr::memrchr(b'\n', before).map_or(0, |end| end + 1)..],
        )
        .chars()
        .count()
    }

    fn before(&self) -> &[u8] {
        let before = &self.source[..self.span.start as usize];
        before.strip_prefix("\u{feff}".as_bytes()).unwrap_or(before)
    }
}

impl std::fmt::Debug for Excerpt {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}:{}:{}: {}", self.path, self.line(), self.column(), self.label)
    }
}

/// What the places of a diagnostic are relative to.
#[derive(Clone, Copy)]
pub(crate) enum Context<'db> {
    File(SourceFile),
    Interface(SourceFile),
    Item(Item<'db>),
    /// The item's body after all passes.
    Optimized(Item<'db>),
    /// Each place is the name of the item at the same index.
    Names(&'db [Item<'db>]),
}

impl Report {
    /// A report with no place, such as one about a file that cannot be read.
    pub fn unlocated(diagnostic: Diagnostic) -> Self {
        let Diagnostic { severity, code, message, help, .. } = diagnostic;
        Self { severity, code, message, excerpts: Vec::new(), help }
    }

    /// Whether it fails the build.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub(crate) fn new<'db>(
        db: &'db dyn Db,
        diagnostic: &Diagnostic,
        context: Context<'db>,
    ) -> Self {
        let excerpt = |(index, label): (usize, &clave_ir::Label)| {
            let (file, mut span) = locate(db, label.place, index, context)?;
            let mut source = file.text(db).clone();
            let path = file.path(db).clone();
            if file.is_bytecode(db) {
                // There is no text to show, so the name of the item stands in for it.
                let starts_here = |item: &&Item<'db>| piece_start(db, **item) == span.start;
                source = items(db, file)
                    .iter()
                    .find(starts_here)
                    .map(|item| format!("@{}", item.name(db)))
                    .unwrap_or_default()
                    .into();
                span = Span::new(0, source.len());
            }
            let end = source.len().min(span.end as usize);
            Some(Excerpt {
                path,
                source,
                span: Span::new(end.min(span.start as usize), end),
                label: label.text.clone(),
            })
        };
        let excerpts = diagnostic.labels.iter().enumerate().filter_map(excerpt).collect();
        let mut report = Self { excerpts, ..Self::unlocated(diagnostic.clone()) };
        if report
            .excerpts
            .first()
            .is_some_and(|first| first.source[first.span.start as usize..].starts_with(b"\x1b["))
        {
            report.help =
                Some("this is a terminal's colour code; save the IR without colours".into());
        }
        if let Context::Item(item) = context
            && item
                .instance(db)
                .is_some_and(|instance| instance.template.symbol(db) != item.symbol(db))
        {
            report.message += &format!(", in `{}`", item.name(db));
        }
        report
    }
}

fn piece_start<'db>(db: &'db dyn Db, item: Item<'db>) -> u32 {
    outline(db, item.file(db)).pieces[item.entry(db).piece as usize].span.start
}

fn locate<'db>(
    db: &'db dyn Db,
    place: Place,
    index: usize,
    context: Context<'db>,
) -> Option<(SourceFile, Span)> {
    let in_item =
        |item: Item<'db>, span: Span| Some((item.file(db), span.shifted(piece_start(db, item))));
    let name_of = |item: Item<'db>| in_item(item, item.entry(db).name_span);
    match (context, place) {
        (Context::Names(items), _) => name_of(*items.get(index)?),
        (Context::File(file) | Context::Interface(file), Place::Symbol(symbol)) => {
            name_of(resolve(db, Mention::new(db, file.alone(db), symbol))?)
        }
        (Context::Item(item) | Context::Optimized(item), Place::Symbol(symbol)) => {
            name_of(resolve(db, Mention::new(db, item.home(db), symbol))?)
        }
        (Context::File(file), Place::Text(span)) => Some((file, span)),
        (Context::Interface(file), Place::Text(span)) => {
            let pieces = &tables(db, file).pieces;
            let piece = pieces
                .iter()
                .rposition(|piece| (piece.span.start..=piece.span.end).contains(&span.start))?;
            let start = outline(db, file).pieces[piece].span.start
                + (span.start - pieces[piece].span.start);
            Some((file, Span::new(0, span.len()).shifted(start)))
        }
        (Context::File(_) | Context::Interface(_), _) => None,
        (Context::Item(item), Place::Text(span)) => in_item(item, span),
        (Context::Item(item), _) => {
            let parsed = parsed(db, item);
            in_item(
                item,
                item.file(db).format(db).locate(text(db, item), &parsed.body, &parsed.map, place),
            )
        }
        (Context::Optimized(item), _) => {
            let Some(trace) = origins(db, item, Stage::Optimized) else {
                return locate(db, place, index, Context::Item(item));
            };
            let (origin, place) = match place {
                Place::Op(op) | Place::Operand(op, _) => {
                    (trace.ops[op], trace.ops[op].handle().map(Place::Op))
                }
                Place::Value(value) => {
                    (trace.values[value], trace.values[value].handle().map(Place::Value))
                }
                _ => return name_of(item),
            };
            let source = Context::Item(frame_item(db, item, Some(trace), origin.frame()));
            place.map_or_else(|| name_of(item), |place| locate(db, place, index, source))
        }
    }
}
