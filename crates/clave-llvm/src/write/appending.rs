//! Joins the arrays with appending linkage that several files define under one name.

use clave_ir::format::OutputItem;
use clave_ir::{Diagnostic, Span};

use super::Writer;
use crate::syntax::spelling::push_number;
use crate::syntax::{Scanner, code};

/// The most members that a `zeroinitializer` is spelled out to.
const LONGEST_FILLER: u64 = 1 << 20;

/// The text of `@name = appending global [2 x ptr] [ptr @a, ptr @b], section "s"`, taken apart.
struct Array {
    /// Up to the length.
    head: Vec<u8>,
    length: u64,
    element: Vec<u8>,
    /// The members with their types, and commas between them.
    members: Vec<u8>,
    /// From the end of the initializer.
    tail: Vec<u8>,
}

impl Writer<'_> {
    pub(super) fn join(&mut self, parts: &[&OutputItem<'_>]) -> Result<(), Diagnostic> {
        let take_apart = |part: &&OutputItem<'_>| {
            let mut text = Vec::new();
            self.spellings.fill_item(&mut text, part.printed);
            Array::of(&text)
        };
        let arrays: Vec<_> =
            parts.iter().map(take_apart).collect::<Option<_>>().unwrap_or_default();
        let Some(first) = arrays
            .first()
            .filter(|first| arrays.iter().all(|array| array.element == first.element))
        else {
            let message = format!(
                "the files' arrays called `@{}` have different element types",
                parts[0].entry.name
            );
            return Err(Diagnostic::error(code::LINK, message)
                .at(parts[0].entry.symbol, "this cannot be appended to"));
        };
        let members: Vec<_> = arrays
            .iter()
            .filter(|array| array.length > 0)
            .map(|array| &array.members[..])
            .collect();
        self.output.extend_from_slice(&first.head);
        push_number(&mut self.output, arrays.iter().map(|array| array.length).sum::<u64>());
        self.output.extend(
            [b" x ", &first.element[..], b"] [", &members.join(&b", "[..]), b"]", &first.tail]
                .concat(),
        );
        Ok(())
    }
}

impl Array {
    fn of(text: &[u8]) -> Option<Self> {
        let open = Scanner::new(text, 0).tokens().find(|token| token.1 == b"[")?.0.end as usize;
        let mut scanner = Scanner::new(text, open);
        let length = scanner.unsigned(u64::MAX).ok()?;
        scanner.expect_word("x").ok()?;
        let element = &text[operand(&mut scanner).range()];
        scanner.expect(b']').ok()?;
        let members = match &text[operand(&mut scanner).range()] {
            [b'[', members @ .., b']'] => members.to_vec(),
            [b'c', string @ ..] => {
                let bytes = Scanner::new(string, 0).string().ok()?;
                bytes
                    .iter()
                    .map(|byte| format!("i8 {byte}"))
                    .collect::<Vec<_>>()
                    .join(", ")
                    .into_bytes()
            }
            _ if length > LONGEST_FILLER => return None,
            filler => vec![[element, b" ", filler].concat(); length as usize].join(&b", "[..]),
        };
        Some(Self {
            head: text[..open].to_vec(),
            length,
            element: element.to_vec(),
            members,
            tail: text[scanner.end..].to_vec(),
        })
    }
}

fn operand(scanner: &mut Scanner<'_>) -> Span {
    let start = scanner.at;
    scanner.skip_operand();
    scanner.since(start)
}
