//! Takes the shared pieces apart, and checks what can be checked with no names known.

use clave_ir::format::{Interface, in_parallel};
use clave_ir::{Diagnostic, Name, Span};
use memchr::memmem;

use crate::metadata::text::{Definition, decode};
use crate::metadata::{Checker, Named};
use crate::split::kind;
use crate::syntax::{Identifier, Parse, Scanner};
use crate::tables::MOST_DIAGNOSTICS;

/// The words that may follow `target`.
const TARGET_SETTINGS: [&str; 2] = ["triple", "datalayout"];

/// Less text than this is not worth a thread.
const SMALLEST_PART: usize = 1 << 18;
const SELECTIONS: [&str; 5] = ["any", "exactmatch", "largest", "nodeduplicate", "samesize"];

const SUMMARY_ENTRIES: [&str; 6] =
    ["module", "gv", "typeid", "typeidCompatibleVTable", "flags", "blockcount"];

/// The definitions and directives in some shared text, each kind in the order of the file.
#[derive(Default)]
pub(super) struct Index<'a> {
    pub nodes: Vec<Definition>,
    pub named: Vec<Named>,
    /// See [`Checker::values`].
    pub values: Vec<Span>,
    /// See [`Checker::reference_bound`].
    pub reference_bound: u64,
    /// Each type's name, and what follows `type`.
    pub types: Vec<(Identifier<'a>, Span)>,
    pub comdats: Vec<(Identifier<'a>, &'static str)>,
    /// Each group's number and braces.
    pub groups: Vec<(u32, Span)>,
    /// The word and the string of each `target` and `source_filename` line.
    pub settings: Vec<(&'static str, Span)>,
    pub assembly: Vec<Span>,
    /// The head of each `module asm`, and its properties.
    pub assembly_properties: Vec<(Span, Vec<(Name, Name)>)>,
    /// What follows each `uselistorder`.
    pub use_orders: Vec<Span>,
    /// What follows each `uselistorder_bb`.
    pub block_use_orders: Vec<Span>,
    pub diagnostics: Vec<Diagnostic>,
}

pub(super) fn index(interface: &Interface) -> Index<'_> {
    let mut index = Index::default();
    for piece in interface.pieces.iter().filter(|piece| piece.kind == kind::SHARED) {
        let text = &interface.text[..piece.span.end as usize];
        let start = piece.span.start as usize;
        match in_parts(text, start, interface.threads) {
            Some(parts) => {
                for part in parts {
                    index.append(part);
                }
            }
            None => drop(index.scan(text, start, text.len())),
        }
    }
    index
}

/// Indexes a long text on several threads.
///
/// The parts start at lines that look like definitions. That was right if each part ends where the
/// next starts. Texts with faults are left to one thread, so that the diagnostics do not depend on
/// the number of threads.
fn in_parts(text: &[u8], start: usize, threads: usize) -> Option<Vec<Index<'_>>> {
    let count = threads.min((text.len() - start) / SMALLEST_PART);
    if count < 2 {
        return None;
    }
    let guesses = (1..count).map(|part| start + (text.len() - start) / count * part);
    let cuts = guesses.filter_map(|guess| Some(guess + memmem::find(&text[guess..], b"\n!")? + 1));
    let bounds: Vec<_> = [start].into_iter().chain(cuts).chain([text.len()]).collect();
    let parts = in_parallel(bounds.windows(2), |part| {
        let mut index = Index::default();
        (index.scan(text, part[0], part[1]) == part[1] && index.diagnostics.is_empty())
            .then_some(index)
    });
    parts.into_iter().collect()
}

impl<'a> Index<'a> {
    fn append(&mut self, other: Self) {
        if self.nodes.is_empty() {
            self.nodes = other.nodes
        } else {
            self.nodes.extend(other.nodes)
        }
        self.named.extend(other.named);
        self.values.extend(other.values);
        self.reference_bound = self.reference_bound.max(other.reference_bound);
        self.types.extend(other.types);
        self.comdats.extend(other.comdats);
        self.groups.extend(other.groups);
        self.settings.extend(other.settings);
        self.assembly.extend(other.assembly);
        self.assembly_properties.extend(other.assembly_properties);
        self.use_orders.extend(other.use_orders);
        self.block_use_orders.extend(other.block_use_orders);
    }

    /// Indexes what starts from `start` up to `stop`, and gives the position after it.
    fn scan(&mut self, text: &'a [u8], start: usize, stop: usize) -> usize {
        let mut checker = Checker::new(Scanner::new(text, start));
        while checker.scanner.at < stop && self.diagnostics.len() < MOST_DIAGNOSTICS {
            let before = checker.scanner;
            let outcome = match before.peek() {
                b'!' if before.is_metadata_name() => self.named_metadata(&mut checker),
                b'!' => checker.definition().map(|node| self.nodes.push(node)),
                _ => self.directive(&mut checker.scanner),
            };
            if let Err(error) = outcome {
                self.diagnostics.push(*error);
                checker.scanner = before;
                checker.scanner.token();
                skip_to_next(&mut checker.scanner);
                self.stand_in_for_node(before, checker.scanner.end);
            }
        }
        self.values.append(&mut checker.values);
        self.reference_bound = self.reference_bound.max(checker.reference_bound);
        checker.scanner.at
    }

    /// Keeps a faulty node defined, so that its users report nothing more.
    fn stand_in_for_node(&mut self, mut scanner: Scanner<'_>, end: usize) {
        let span = Span::new(scanner.at, end);
        let kind = crate::metadata::Kind::Generic;
        if let Some(number) = scanner.eat_node()
            && scanner.peek() == b'='
        {
            self.nodes.push(Definition {
                number,
                span,
                kind,
                distinct: true,
                canonical: false,
                ends_line: false,
            });
        }
    }

    /// What follows `module`.
    fn module_assembly(&mut self, scanner: &mut Scanner<'a>) -> Parse<()> {
        const PROPERTIES: [&str; 2] = ["target_features", "target_cpu"];
        let start = scanner.at;
        scanner.expect_word("asm")?;
        let mut properties = Vec::new();
        while scanner.eat(if properties.is_empty() { b'(' } else { b',' }) {
            let key = scanner.eat_any(&PROPERTIES);
            let key = key.ok_or_else(|| scanner.expected_among("a property", PROPERTIES))?;
            scanner.expect(b':')?;
            properties.push((Name::new(key), Name::new(scanner.string()?)));
        }
        if !properties.is_empty() {
            scanner.expect(b')')?;
        }
        self.assembly_properties.push((scanner.since(start), properties));
        loop {
            self.assembly.push(spanned(scanner, Scanner::raw_string)?);
            if scanner.peek() != b'"' {
                return Ok(());
            }
        }
    }

    fn named_metadata(&mut self, checker: &mut Checker<'a>) -> Parse<()> {
        let name = Name::new(checker.scanner.metadata_name()?);
        checker.scanner.expect(b'=')?;
        let start = checker.scanner.at;
        checker.named_operands()?;
        let span = checker.scanner.since(start);
        let operands = decode::named_operands(Scanner::within(checker.scanner.text, span));
        self.named.push(Named { name, operands, span });
        Ok(())
    }

    fn directive(&mut self, scanner: &mut Scanner<'a>) -> Parse<()> {
        const WORDS: [&str; 6] = [
            "attributes",
            "target",
            "source_filename",
            "module",
            "uselistorder",
            "uselistorder_bb",
        ];
        match (scanner.peek(), scanner.eat_any(&WORDS)) {
            (b'%', _) => {
                let name = definition_of(scanner, b'%', "type")?;
                self.types.push((name, skip_to_next(scanner)));
            }
            (b'$', _) => {
                let name = definition_of(scanner, b'$', "comdat")?;
                let selection = scanner.eat_any(&SELECTIONS);
                self.comdats.push((
                    name,
                    selection.ok_or_else(|| scanner.expected_among("a selection", SELECTIONS))?,
                ));
            }
            // A summary for link-time optimization describes the module as it was, so it is
            // dropped.
            (b'^', _) => {
                let before = *scanner;
                if scanner.identifier(b'^')?.number.is_none() {
                    return Err(before.expected("an entry of a summary, such as `^0`"));
                }
                scanner.expect(b'=')?;

                scanner
                    .eat_any(&SUMMARY_ENTRIES)
                    .ok_or_else(|| scanner.expected_among("an entry", SUMMARY_ENTRIES))?;
                skip_to_next(scanner);
            }
            (_, Some("attributes")) => {
                let before = *scanner;
                let number = scanner.identifier(b'#').ok().and_then(|group| group.number);
                let number = number.ok_or_else(|| before.expected("a group such as `#0`"))?;
                scanner.expect(b'=')?;
                self.groups.push((number, skip_to_next(scanner)));
            }
            (_, Some("module")) => self.module_assembly(scanner)?,
            (_, Some("uselistorder")) => self.use_orders.push(skip_to_next(scanner)),
            (_, Some("uselistorder_bb")) => self.block_use_orders.push(skip_to_next(scanner)),
            (_, Some(word)) => {
                let word =
                    if word == "target" { scanner.eat_any(&TARGET_SETTINGS) } else { Some(word) };
                let word = word.ok_or_else(|| {
                    scanner.expected_among("`triple` or `datalayout`", TARGET_SETTINGS)
                })?;
                scanner.expect(b'=')?;
                self.settings.push((word, spanned(scanner, Scanner::raw_string)?));
            }
            (_, None) => {
                let known = WORDS.into_iter().chain(["define", "declare"]);
                return Err(scanner.expected_among("a definition or declaration", known));
            }
        }
        Ok(())
    }
}

/// The name in `name = word`.
fn definition_of<'a>(scanner: &mut Scanner<'a>, sigil: u8, word: &str) -> Parse<Identifier<'a>> {
    let name = scanner.identifier(sigil)?;
    scanner.expect(b'=')?;
    scanner.expect_word(word).map(|()| name)
}

fn spanned<'a, T>(
    scanner: &mut Scanner<'a>,
    read: impl FnOnce(&mut Scanner<'a>) -> Parse<T>,
) -> Parse<Span> {
    let start = scanner.at;
    read(scanner).map(|_| scanner.since(start))
}

/// Skips to the next definition or directive, and gives what was skipped.
fn skip_to_next(scanner: &mut Scanner<'_>) -> Span {
    let start = scanner.at;
    while !scanner.is_top_level() {
        scanner.token();
    }
    scanner.since(start)
}
