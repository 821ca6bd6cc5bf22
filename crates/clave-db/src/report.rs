//! Diagnostics, tied to files and offsets.

use bytes::Bytes;
use camino::Utf8PathBuf;
use clave_ir::lower::SourcePosition;
use clave_ir::{Diagnostic, Place, Severity, Span};

use crate::emit::frame_member;
use crate::link::{Member, Module, ModuleSymbol, resolve};
use crate::optimize::{Db, Version};
use crate::read::{Item, SourceFile, built_item, in_file, name_of, outline, parsed, tables, text};
use crate::{Encoding, original};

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
    /// A member of a module, as it was read.
    Member(Module, Member<'db>),
    /// The body that passes have left.
    Version(Version<'db>),
    /// Each place is the name of the member at the same index.
    Names(&'db [Member<'db>]),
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
        let mut report = Self::unlocated(diagnostic.clone());
        for (index, label) in diagnostic.labels.iter().enumerate() {
            if let Some(spot) = locate(db, label.place, index, context) {
                report.excerpts.push(excerpt(db, spot, label.text.clone()));
            }
        }
        if let Some(label) = diagnostic.labels.first()
            && let Some(SourcePosition { file, line, column }) =
                stated_position(db, label.place, context)
        {
            report.message += &format!(" (from {file}:{line}:{column})");
        }
        if let Some(first) = report.excerpts.first()
            && first.source[first.span.start as usize..].starts_with(b"\x1b[")
        {
            report.help =
                Some("this is a terminal's colour code; save the IR without colours".into());
        }
        if let Context::Member(_, member) = context
            && member.item(db).symbol(db) != member.symbol(db)
        {
            report.message += &format!(", in `{}`", member.name(db));
        }
        report
    }
}

/// A span of a file, or of one of its items.
#[derive(Clone, Copy)]
struct Spot<'db> {
    file: SourceFile,
    item: Option<Item<'db>>,
    span: Span,
    /// The part of the item's body, which is all that a built item has.
    part: Option<Place>,
}

impl Spot<'_> {
    fn in_file(file: SourceFile, span: Span) -> Self {
        Self { file, item: None, span, part: None }
    }
}

fn excerpt<'db>(db: &'db dyn Db, spot: Spot<'db>, label: String) -> Excerpt {
    let Spot { file, item, span, part } = spot;
    let path = file.name(db);
    if file.is_built(db) {
        let position = item.and_then(|item| built_item(db, item)?.position(part));
        let in_original = |position: SourcePosition| {
            let (source, span) = original::show(position, file.originals(db).get(&position.file))?;
            Some((position.file.to_string().into(), source, span))
        };
        let (path, source, span) = position.and_then(in_original).unwrap_or_else(|| {
            let words = item.map(|item| format!("@{}", item.entry(db).name)).unwrap_or_default();
            (path, words.clone().into(), Span::new(0, words.len()))
        });
        return Excerpt { path, source, span, label };
    }
    if file.encoding(db) != Encoding::Text {
        let words = item.map(|item| describe(db, item, span)).unwrap_or_default();
        return Excerpt { path, span: Span::new(0, words.len()), source: words.into(), label };
    }
    let span = span.shifted(item.map_or(0, |item| piece_start(db, item)));
    let source = file.text(db).clone();
    let end = source.len().min(span.end as usize);
    Excerpt { path, source, span: Span::new(end.min(span.start as usize), end), label }
}

/// What stands in for the text of an item that has none.
fn describe<'db>(db: &'db dyn Db, item: Item<'db>, span: Span) -> String {
    let file = item.file(db);
    let name = name_of(item.entry(db));
    let tables = &*tables(db, file).tables;
    match file.format(db).describe(text(db, item), item.symbol(db), span, tables) {
        Some(place) => format!("@{name}, {place}"),
        None => format!("@{name}"),
    }
}

pub(crate) fn piece_start<'db>(db: &'db dyn Db, item: Item<'db>) -> u32 {
    outline(db, item.file(db)).pieces[item.entry(db).piece as usize].span.start
}

/// Where the label at `index` of a diagnostic points.
fn locate<'db>(
    db: &'db dyn Db,
    place: Place,
    index: usize,
    context: Context<'db>,
) -> Option<Spot<'db>> {
    let in_item = |item: Item<'db>, span: Span| Spot {
        file: item.file(db),
        item: Some(item),
        span,
        part: None,
    };
    let name_of = |item: Item<'db>| in_item(item, item.entry(db).name_span);
    match (context, place) {
        (Context::Names(members), _) => Some(name_of(members.get(index)?.item(db))),
        (Context::File(file) | Context::Interface(file), Place::Symbol(symbol)) => {
            in_file(db, file, symbol).map(name_of)
        }
        (Context::File(file), Place::Text(span)) => Some(Spot::in_file(file, span)),
        (Context::Interface(file), Place::Text(span)) if file.encoding(db) != Encoding::Text => {
            Some(Spot::in_file(file, span))
        }
        (Context::Interface(file), Place::Text(span)) => {
            let pieces = &tables(db, file).pieces;
            let piece = pieces
                .iter()
                .rposition(|piece| (piece.span.start..=piece.span.end).contains(&span.start))?;
            let offset = span.start - pieces[piece].span.start;
            let start = outline(db, file).pieces[piece].span.start + offset;
            Some(Spot::in_file(file, Span::new(0, span.len()).shifted(start)))
        }
        (Context::File(_) | Context::Interface(_), _) => None,
        (Context::Member(_, Member::Read(item)), Place::Symbol(symbol)) => {
            in_file(db, item.file(db), symbol).map(name_of)
        }
        (Context::Member(module, _), Place::Symbol(symbol)) => {
            Some(name_of(resolve(db, ModuleSymbol::new(db, module, symbol))?.item(db)))
        }
        (Context::Member(_, member), Place::Text(span)) => Some(in_item(member.item(db), span)),
        (Context::Member(_, member), _) if member.file(db).is_built(db) => {
            Some(Spot { part: Some(place), ..name_of(member.item(db)) })
        }
        (Context::Member(_, member), _) => {
            let item = member.item(db);
            let format = item.file(db).format(db);
            let map = &parsed(db, item).map;
            Some(in_item(item, format.locate(text(db, item), member.body(db), map, place)))
        }
        (Context::Version(version), _) => {
            let module = version.stage(db).module(db);
            match source_place(db, version, place) {
                Some((member, place)) => locate(db, place, index, Context::Member(module, member)),
                None => Some(name_of(version.stock(db).member.item(db))),
            }
        }
    }
}

/// The place in the user's own source that the input gives for `place`, as MLIR's `loc(..)` does.
fn stated_position<'db>(
    db: &'db dyn Db,
    place: Place,
    context: Context<'db>,
) -> Option<SourcePosition> {
    let (member, place) = match context {
        Context::Member(_, member) => (member, place),
        Context::Version(version) => source_place(db, version, place)?,
        _ => return None,
    };
    let op = match place {
        Place::Op(op) | Place::Operand(op, _) => op,
        Place::Value(value) => member.body(db).defining_op(value)?,
        _ => return None,
    };
    let item = member.item(db);
    // The excerpt shows it already.
    if item.file(db).is_built(db) {
        return None;
    }
    let described = tables(db, item.file(db)).of_text().described()?;
    described.source_position(op, &parsed(db, item).map)
}

/// What a place in the body of `version` was read as.
fn source_place<'db>(
    db: &'db dyn Db,
    version: Version<'db>,
    place: Place,
) -> Option<(Member<'db>, Place)> {
    let own = version.stock(db).member;
    let Some(trace) = version.origins(db) else { return Some((own, place)) };
    let (origin, place) = match place {
        Place::Op(op) | Place::Operand(op, _) => {
            (trace.ops[op], Place::Op(trace.ops[op].handle()?))
        }
        Place::Value(value) => (trace.values[value], Place::Value(trace.values[value].handle()?)),
        Place::Symbol(_) => return Some((own, place)),
        _ => return None,
    };
    Some((frame_member(db, version, Some(trace), origin.frame()), place))
}
