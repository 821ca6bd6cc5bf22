//! Cuts source text into tokens.

use crate::Fault;

const KEYWORDS: [&str; 5] = ["def", "if", "then", "else", "print"];

/// A position in some text. It is always at a token or at the end.
pub(crate) struct Tokens<'a> {
    text: &'a str,
    rest: &'a str,
    /// The offset and the answer of the last call of [`place`](Self::place).
    last_place: (usize, Place),
}

/// A line and a column in characters, both counted from 1.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub line: u32,
    pub column: u32,
}

impl Place {
    pub const START: Self = Self { line: 1, column: 1 };

    /// Where `text` ends, if it starts here.
    pub fn after(mut self, text: &str) -> Self {
        for character in text.chars() {
            match character {
                '\n' => self = Self { line: self.line.saturating_add(1), column: 1 },
                '\u{feff}' => {}
                _ => self.column = self.column.saturating_add(1),
            }
        }
        self
    }
}

impl<'a> Tokens<'a> {
    /// For a text that begins at `start` in its file.
    pub fn new(text: &'a str, start: Place) -> Self {
        Self { text, rest: skip_blanks(text), last_place: (0, start) }
    }

    pub fn offset(&self) -> usize {
        self.text.len() - self.rest.len()
    }

    /// The next word, number or other character. It is empty at the end.
    pub fn peek(&self) -> &'a str {
        let word = self.rest.find(|character| !is_in_word(character)).unwrap_or(self.rest.len());
        &self.rest[..word.max(self.rest.chars().next().map_or(0, char::len_utf8))]
    }

    pub fn take(&mut self) -> &'a str {
        let token = self.peek();
        self.rest = skip_blanks(&self.rest[token.len()..]);
        token
    }

    pub fn eat(&mut self, token: &str) -> bool {
        self.peek() == token && self.take() == token
    }

    pub fn expect(&mut self, token: &str) -> Result<(), Fault> {
        if self.eat(token) { Ok(()) } else { Err(self.fault(format!("expected `{token}`"))) }
    }

    /// Takes a name. `wanted` says what to ask for if there is none.
    pub fn name(&mut self, wanted: &str) -> Result<&'a str, Fault> {
        let is_name =
            self.peek().starts_with(char::is_alphabetic) && !KEYWORDS.contains(&self.peek());
        if is_name { Ok(self.take()) } else { Err(self.fault(format!("expected {wanted}"))) }
    }

    /// Takes `def name(parameters) =`.
    pub fn header(&mut self) -> Result<(&'a str, Vec<&'a str>), Fault> {
        self.expect("def")?;
        let name = self.name("a name")?;
        let mut parameters = Vec::new();
        self.expect("(")?;
        while !self.eat(")") {
            if !parameters.is_empty() {
                self.expect(",")?;
            }
            if parameters.contains(&self.peek()) {
                return Err(self.fault(format!("there is already a parameter `{}`", self.peek())));
            }
            parameters.push(self.name("a parameter")?);
        }
        self.expect("=").map(|()| (name, parameters))
    }

    /// Where the next token stands.
    pub fn place(&mut self) -> Place {
        let (offset, place) = self.last_place;
        let place = place.after(&self.text[offset..self.offset()]);
        self.last_place = (self.offset(), place);
        place
    }

    /// A fault at the next token.
    pub fn fault(&self, message: String) -> Fault {
        Fault { offset: self.offset(), message }
    }
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// `text` after its leading spaces, byte-order mark and `#` comments.
fn skip_blanks(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(|character: char| {
            character.is_whitespace() || character == '\u{feff}'
        });
        if !text.starts_with('#') {
            return text;
        }
        text = text.split_once('\n').map_or("", |(_, rest)| rest);
    }
}
