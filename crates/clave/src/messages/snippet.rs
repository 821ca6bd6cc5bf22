//! The lines of a file that a report shows, made safe and short enough for a terminal.

use std::collections::BTreeMap;
use std::ops::Range;

use clave_db::Excerpt;
use miette::{LabeledSpan, MietteError, MietteSpanContents, SourceCode, SourceSpan, SpanContents};

/// How many bytes of a line are shown on each side of a place, and of the place itself.
const MARGIN: usize = 100;
const LONGEST_MESSAGE: usize = 600;

#[derive(Debug)]
pub struct Snippet {
    name: String,
    /// The shown lines, one after the other.
    text: String,
    /// Where each shown line is in the text, with its index in the file.
    lines: Vec<(Range<usize>, usize)>,
    pub labels: Vec<LabeledSpan>,
    /// The index of the line and column of the first place.
    primary: (usize, usize),
}

impl Snippet {
    /// The lines that hold these places, which are all in one file.
    pub fn new(excerpts: &[Excerpt]) -> Self {
        let first = &excerpts[0];
        let source = &first.source[..];
        let primary = (first.line() - 1, first.column() - 1);
        let mut by_line = BTreeMap::<usize, Vec<&Excerpt>>::new();
        for excerpt in excerpts {
            by_line.entry(excerpt.line() - 1).or_default().push(excerpt);
        }
        let name = printable(first.path.as_str());
        let mut snippet =
            Self { name, text: String::new(), lines: Vec::new(), labels: Vec::new(), primary };
        for (number, places) in by_line {
            let line = line_around(source, places[0].span.start as usize);
            let clip = |place: &Excerpt| {
                let start = (place.span.start as usize).clamp(line.start, line.end);
                start..(place.span.end as usize).clamp(start, line.end).min(start + MARGIN)
            };
            let mut cuts: Vec<usize> = places
                .iter()
                .map(|place| clip(place))
                .flat_map(|span| [span.start, span.end])
                .collect();
            cuts.extend([line.start, line.end]);
            cuts.sort_unstable();
            cuts.dedup();
            let mut offsets = BTreeMap::from([(line.start, snippet.text.len())]);
            for pair in cuts.windows(2) {
                snippet.push_shortened(&source[pair[0]..pair[1]]);
                offsets.insert(pair[1], snippet.text.len());
            }
            snippet.text.push('\n');
            snippet.lines.push((offsets[&line.start]..snippet.text.len(), number));
            for place in places {
                let span = SourceSpan::from(offsets[&clip(place).start]..offsets[&clip(place).end]);
                let label = Some(printable(&place.label)).filter(|label| !label.is_empty());
                let make = if std::ptr::eq(place, first) {
                    LabeledSpan::new_primary_with_span
                } else {
                    LabeledSpan::new_with_span
                };
                snippet.labels.push(make(label, span));
            }
        }
        snippet
    }

    fn push_shortened(&mut self, bytes: &[u8]) {
        if bytes.len() <= 2 * MARGIN {
            self.text += &printable(&String::from_utf8_lossy(bytes));
        } else {
            self.push_shortened(&bytes[..MARGIN / 2]);
            self.text.push('…');
            self.push_shortened(&bytes[bytes.len() - MARGIN / 2..]);
        }
    }
}

/// The line that holds `offset`, without its ending or a byte-order mark.
fn line_around(source: &[u8], offset: usize) -> Range<usize> {
    let mark = if source.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
    let start = memchr::memrchr(b'\n', &source[..offset]).map_or(mark, |end| end + 1);
    start
        ..memchr::memchr2(b'\n', b'\r', &source[start..])
            .map_or(source.len(), |length| start + length)
}

/// `text` without the control characters that a terminal would act on, and no longer than a
/// paragraph.
pub fn printable(text: &str) -> String {
    let is_unsafe = |c: char| {
        c.is_control() && c != '\t'
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let mut characters =
        text.chars().map(|c| if is_unsafe(c) { char::REPLACEMENT_CHARACTER } else { c });
    let shown: String = characters.by_ref().take(LONGEST_MESSAGE).collect();
    if characters.next().is_some() { shown + "…" } else { shown }
}

/// Every span reads as its own line alone, under the line's number in the file.
impl SourceCode for Snippet {
    fn read_span(
        &self,
        span: &SourceSpan,
        _: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'_> + '_>, MietteError> {
        let line_of = |offset: usize| self.lines.iter().find(|line| line.0.contains(&offset));
        let (first, number) = line_of(span.offset()).ok_or(MietteError::OutOfBounds)?;
        let (last, last_number) =
            line_of(span.offset() + span.len()).ok_or(MietteError::OutOfBounds)?;
        // miette tries to join neighbouring places. Lines that are apart in the file must stay
        // apart.
        let range = first.start..last.end;
        if self.text[range.clone()].matches('\n').count() != last_number - number + 1 {
            return Err(MietteError::OutOfBounds);
        }
        let is_primary = self.labels.iter().any(|label| label.primary() && label.inner() == span);
        let label = self.labels.iter().find(|label| label.inner() == span);
        let column = if is_primary {
            self.primary.1
        } else {
            label.map_or(0, |label| label.offset() - first.start)
        };
        let name = self.name.clone();
        let data = self.text[range.clone()].as_bytes();
        Ok(Box::new(MietteSpanContents::new_named(
            name,
            data,
            range.into(),
            *number,
            column,
            last_number - number + 1,
        )))
    }
}
