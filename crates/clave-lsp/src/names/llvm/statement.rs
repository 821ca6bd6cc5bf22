//! Finds the names of one definition, declaration or directive.
//!
//! Each label, each `%name =` and each line that starts with an opcode begins anew, so an
//! unfinished instruction does not affect the next.

use clave_ir::{Opcode, Span, Traits};
use clave_llvm::tokens::opcode;

use super::Llvm;
use super::operands::Operands;
use crate::names::tokens::Tokens;
use crate::names::{Form, Grammar, Kind, Mention, Name, Role, Scan};

pub(super) fn scan<'a>(text: &'a [u8], statement: Span, heading: Option<Mention<'a>>) -> Scan<'a> {
    let mut reader = Reader {
        tokens: Tokens::new(text, Llvm.tokens(text, statement)),
        scan: Scan::new(statement),
        heading,
        part: Part::Outside,
        scope: 0,
        operands: Operands::default(),
        next_number: 0,
        block: None,
        is_terminated: true,
    };
    for index in 0..reader.tokens.count() {
        reader.take(index);
    }
    let count = reader.tokens.count();
    let last = count - usize::from(reader.tokens.before(count) == b"}");
    reader.scan.extend(reader.block, reader.tokens.end_before(last));
    reader.scan
}

struct Reader<'a> {
    tokens: Tokens<'a>,
    scan: Scan<'a>,
    heading: Option<Mention<'a>>,
    part: Part,
    scope: usize,
    operands: Operands,
    /// The number of the next value or block that has no name.
    next_number: u32,
    /// The definition of the current block.
    block: Option<usize>,
    is_terminated: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    /// Before a function's name, or in a statement that is no function.
    Outside,
    Parameters,
    AfterParameters,
    Code,
}

impl<'a> Reader<'a> {
    fn take(&mut self, index: usize) {
        let token = self.tokens.at(index);
        let span = self.tokens.span(index);
        if let Some(heading) = self.heading.as_ref().filter(|heading| heading.span == span) {
            return self.begin(heading.clone());
        }
        let is_taken = match self.part {
            Part::Outside => false,
            Part::Parameters | Part::AfterParameters => self.header(index),
            Part::Code => self.code(index),
        };
        if !is_taken {
            self.mention(index);
            self.operands.take(token);
        }
    }

    fn begin(&mut self, heading: Mention<'a>) {
        let span = Span { start: heading.span.end, end: self.scan.span().end };
        let definition = self.scan.add(heading);
        if matches!(self.tokens.at(0), b"define" | b"declare") {
            self.part = Part::Parameters;
            self.operands = Operands::default();
            self.scope = self.scan.add_scope(0, span);
            self.scan.own(Some(definition), self.scope);
        }
    }

    /// Defines the parameters, and finds where the code starts. Says whether that took the token.
    fn header(&mut self, index: usize) -> bool {
        let token = self.tokens.at(index);
        let previous = self.tokens.before(index);
        let is_data =
            self.operands.depth() > 0 || matches!(previous, b"prefix" | b"prologue" | b"!");
        if token == b"{" && (self.tokens.starts_line(index + 1) || !is_data) {
            self.part = Part::Code;
            self.scan.scopes[self.scope].code = Some(self.tokens.span(index).start);
            self.operands = Operands::default();
            return true;
        }
        if self.part != Part::Parameters || self.operands.depth() != 1 {
            return false;
        }
        if token.starts_with(b"%") && self.operands.has_type() {
            self.define(index, Kind::Value, Form::Sigil);
            return true;
        }
        let last = self.scan.mentions.last();
        let is_named = last
            .is_some_and(|last| last.is_definition() && last.span == self.tokens.span(index - 1));
        if matches!(token, b"," | b")") && self.operands.has_type() && !is_named {
            self.define(index, Kind::Value, Form::Implied);
        }
        if token == b")" {
            self.part = Part::AfterParameters;
        }
        false
    }

    /// Defines blocks and results. Says whether that took the token.
    fn code(&mut self, index: usize) -> bool {
        let token = self.tokens.at(index);
        let next = self.tokens.at(index + 1);
        if next == b":" && (self.tokens.starts_line(index) || self.operands.depth() == 0) {
            self.start_block(index, Form::Label);
            return true;
        }
        let names_result = token.starts_with(b"%") && next == b"=";
        if !names_result && !self.is_opcode(index) {
            return false;
        }
        if self.is_terminated {
            self.start_block(index, Form::Implied);
        }
        if names_result {
            self.define(index, Kind::Value, Form::Sigil);
            self.operands = Operands::default();
            return true;
        }
        if self.tokens.before(index) != b"=" && self.has_result(index) {
            self.define(index, Kind::Value, Form::Implied);
        }
        self.is_terminated = opcode(token).is_some_and(|opcode| opcode.is(Traits::TERMINATOR));
        self.operands = Operands::of(opcode(token));
        true
    }

    /// Whether the token is the opcode of an instruction, and not that of a constant.
    fn is_opcode(&self, index: usize) -> bool {
        let token = self.tokens.at(index);
        if !token[0].is_ascii_lowercase() {
            return false;
        }
        let previous = self.tokens.before(index);
        let is_first = self.tokens.starts_line(index) || matches!(previous, b"=" | b":" | b"{");
        match opcode(token) {
            None => token == b"phi",
            Some(Opcode::Call) => is_first || opcode(previous).is_none(),
            Some(opcode) => is_first || opcode == Opcode::Store || opcode.is(Traits::TERMINATOR),
        }
    }

    fn has_result(&self, index: usize) -> bool {
        let token = self.tokens.at(index);
        match opcode(token) {
            Some(Opcode::Store | Opcode::Fence) => false,
            Some(opcode) if opcode.is(Traits::CALL) => {
                let line = (index + 1..).take_while(|&index| !self.tokens.starts_line(index));
                let mut words = line.map(|index| self.tokens.at(index));
                words.find(|&word| matches!(word, b"void" | [b'@' | b'%', ..])) != Some(b"void")
            }
            Some(opcode) if opcode.is(Traits::TERMINATOR) => token == b"catchswitch",
            _ => true,
        }
    }

    fn start_block(&mut self, index: usize, form: Form) {
        self.scan.extend(self.block, self.tokens.end_before(index));
        self.block = Some(self.define(index, Kind::Block, form));
        self.is_terminated = false;
        self.operands = Operands::default();
    }

    fn define(&mut self, index: usize, kind: Kind, form: Form) -> usize {
        let mut span = self.tokens.span(index);
        let name = if form == Form::Implied {
            span.end = span.start;
            Name::numbered(self.next_number)
        } else {
            Llvm.name(&self.tokens.at(index)[usize::from(form == Form::Sigil)..])
        };
        if let Some(number) = name.number {
            self.next_number = number.saturating_add(1);
        }
        let role = Role::Definition { extent: span, inner: None };
        self.scan.add(Mention { span, kind, name, form, role, scope: self.scope })
    }

    /// Adds the token as a use, if it is a name.
    fn mention(&mut self, index: usize) {
        let token = self.tokens.at(index);
        let next = self.tokens.at(index + 1);
        let previous = self.tokens.before(index);
        let names_block = self.tokens.at(index.wrapping_sub(4)) == b"blockaddress"
            || self.tokens.at(index.wrapping_sub(3)) == b"uselistorder_bb";
        let is_member = names_block && self.tokens.at(index - 2).starts_with(b"@");
        let (kind, role) = match token {
            [b'%', ..] if is_member => (Kind::Block, Role::Member),
            [b'%', ..] => (self.operands.kind(previous), Role::Use),
            [b'@', ..] => (Kind::Symbol, Role::Use),
            [b'$', ..] => (Kind::Comdat, Role::Use),
            [b'#'] | [b'#', b'0'..=b'9', ..] => (Kind::Attribute, Role::Use),
            [b'!', b'0'..=b'9' | b' ' | b'\t', ..] => (Kind::Metadata, Role::Use),
            [b'!'] if !matches!(next, [b'{' | b'"', ..]) => (Kind::Metadata, Role::Use),
            b"comdat" if next != b"(" && previous != b"=" => return self.own_comdat(index),
            _ => return,
        };
        let span = self.tokens.span(index);
        let name = Llvm.name(&token[1..]);
        self.scan.add(Mention { span, kind, name, form: Form::Sigil, role, scope: self.scope });
    }

    /// `comdat` alone names the one that is called as its symbol is.
    fn own_comdat(&mut self, index: usize) {
        let Some(heading) = self.heading.clone() else { return };
        let span = self.tokens.span(index);
        let form = Form::Implied;
        self.scan.add(Mention { span, kind: Kind::Comdat, form, role: Role::Use, ..heading });
    }
}
