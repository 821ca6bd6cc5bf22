//! Finds the names of one top-level operation or alias.
//!
//! Each region is a scope. The arguments that an operation names before a region, such as the
//! parameters of a function, belong to that region. An operation at the start of a line closes the
//! brackets that the one before has left open.

use clave_ir::{Dialects, Span};
use clave_mlir::tokens::defines_symbol;

use super::{Mlir, patterns};
use crate::names::tokens::Tokens;
use crate::names::{Form, Grammar, Kind, Mention, Role, Scan};

pub(super) fn scan<'a>(text: &'a [u8], statement: Span, dialects: &Dialects) -> Scan<'a> {
    let mut reader = Reader {
        tokens: Tokens::new(text, Mlir.tokens(text, statement)),
        scan: Scan::new(statement),
        dialects,
        region: Region::default(),
        outer: Vec::new(),
    };
    let mut index = 0;
    while index < reader.tokens.count() {
        index = reader.take(index);
    }
    while !reader.outer.is_empty() {
        reader.close_region(index, statement.end);
    }
    reader.start_operation(index);
    reader.scan
}

struct Reader<'a, 'b> {
    tokens: Tokens<'a>,
    scan: Scan<'a>,
    dialects: &'b Dialects,
    region: Region,
    outer: Vec<Region>,
}

#[derive(Default)]
struct Region {
    scope: usize,
    /// The definition of the current block.
    block: Option<usize>,
    operation: Operation,
}

#[derive(Default)]
struct Operation {
    start: u32,
    defines_symbol: bool,
    /// The definition of its symbol.
    symbol: Option<usize>,
    /// The scope of its first region. In the generic form, the symbol may come after that.
    first_scope: Option<usize>,
    /// The scope of its next region, once that has an argument.
    next_scope: Option<usize>,
    brackets: Vec<Bracket>,
}

#[derive(Clone, Copy, PartialEq)]
enum Bracket {
    Plain,
    Dictionary,
    /// Holds `%name: type` for the next region.
    RegionArguments,
    /// Holds `%name: type` for the block that starts here.
    BlockArguments,
}

impl Reader<'_, '_> {
    /// Takes one token or more, and gives the index of the next.
    fn take(&mut self, index: usize) -> usize {
        match self.tokens.at(index) {
            [b'%', ..] => return self.values(index),
            [b'^', ..] => self.block(index),
            [b'@', ..] => self.symbol(index),
            [b'#', ..] => self.alias(index, Kind::Attribute),
            [b'!', ..] => self.alias(index, Kind::Type),
            b"(" => self.open_parenthesis(index),
            b"[" => self.region.operation.brackets.push(Bracket::Plain),
            b")" | b"]" => {
                _ = self.region.operation.brackets.pop_if(|open| *open != Bracket::Dictionary)
            }
            b"{" => self.open_brace(index),
            b"}" => self.close_brace(index),
            [b'"', _, ..] if self.is_symbol_name(index) => self.define_symbol(index, Form::String),
            _ if self.starts_operation(index) => {
                self.start_operation(index);
                self.region.operation.defines_symbol =
                    defines_symbol(self.tokens.at(index), self.dialects);
            }
            _ => {}
        }
        index + 1
    }

    fn starts_operation(&self, index: usize) -> bool {
        if !patterns::is_operation_name(&self.tokens, index) {
            return false;
        }
        if self.region.operation.brackets.is_empty() {
            return self.tokens.starts_line(index)
                || !matches!(self.tokens.before(index), b"<" | b",");
        }
        self.tokens.starts_line(index) && !matches!(self.tokens.at(index + 1), b"=" | b"," | b"}")
    }

    fn start_operation(&mut self, index: usize) {
        self.scan.extend(self.region.operation.symbol, self.tokens.end_before(index));
        let start = self.tokens.span(index).start;
        self.region.operation = Operation { start, ..Operation::default() };
    }

    /// Takes a list of values, which all define or all use.
    fn values(&mut self, index: usize) -> usize {
        if self.is_initial_value(index) {
            self.add(index, Kind::Value, Role::Use);
            return index + 1;
        }
        let end = patterns::after_values(&self.tokens, index);
        let scope = self.scope_of_values(index, end);
        for value in index..end {
            match (self.tokens.at(value), scope) {
                ([b'%', ..], Some(scope)) => {
                    _ = self.define(value, Kind::Value, Form::Sigil, scope)
                }
                ([b'%', ..], None) => self.add(value, Kind::Value, Role::Use),
                _ => {}
            }
        }
        end
    }

    /// Whether this is `%b` in `iter_args(%a = %b, %c = %d)`, which starts no list.
    fn is_initial_value(&self, index: usize) -> bool {
        let follows_argument = !self.region.operation.brackets.is_empty()
            && self.tokens.at(index.wrapping_sub(2)).starts_with(b"%");
        self.tokens.before(index) == b"=" && (follows_argument || !self.tokens.starts_line(index))
    }

    /// The scope that the values from `index` to `end` are defined in, unless they are uses.
    fn scope_of_values(&mut self, index: usize, end: usize) -> Option<usize> {
        let bracket = self.region.operation.brackets.last().copied();
        let is_argument = match (self.tokens.at(end), bracket) {
            (b"=", None) if patterns::is_loop_variable(&self.tokens, index) => true,
            (b"=", Some(_)) if self.tokens.at(end + 1).starts_with(b"%") => true,
            (b"=", _) => {
                self.start_operation(index);
                return Some(self.region.scope);
            }
            (b":", Some(Bracket::BlockArguments)) => return Some(self.region.scope),
            (b":", Some(Bracket::RegionArguments)) => true,
            (b")", _) => {
                self.tokens.before(index) == b"(" && matches!(self.tokens.at(end + 1), b"=" | b"in")
            }
            _ => false,
        };
        is_argument.then(|| self.next_scope(index))
    }

    fn next_scope(&mut self, index: usize) -> usize {
        let Region { scope, operation, .. } = &mut self.region;
        let span = self.tokens.span(index);
        *operation.next_scope.get_or_insert_with(|| self.scan.add_scope(*scope, span))
    }

    fn block(&mut self, index: usize) {
        if !patterns::is_label(&self.tokens, index) {
            return self.add(index, Kind::Block, Role::Use);
        }
        self.start_operation(index);
        self.scan.extend(self.region.block, self.tokens.end_before(index));
        self.region.block = Some(self.define(index, Kind::Block, Form::Sigil, self.region.scope));
    }

    fn symbol(&mut self, index: usize) {
        let Operation { defines_symbol, symbol, brackets, .. } = &self.region.operation;
        if *defines_symbol && symbol.is_none() && brackets.is_empty() {
            return self.define_symbol(index, Form::Sigil);
        }
        let role = if patterns::is_member(&self.tokens, index) { Role::Member } else { Role::Use };
        self.add(index, Kind::Symbol, role);
    }

    fn is_symbol_name(&self, index: usize) -> bool {
        self.tokens.before(index) == b"="
            && matches!(self.tokens.at(index.wrapping_sub(2)), b"sym_name" | b"\"sym_name\"")
            && self.region.operation.brackets == [Bracket::Dictionary]
    }

    fn define_symbol(&mut self, index: usize, form: Form) {
        let definition = self.define(index, Kind::Symbol, form, self.region.scope);
        if let Role::Definition { extent, .. } = &mut self.scan.mentions[definition].role {
            extent.start = self.region.operation.start;
        }
        self.region.operation.symbol = Some(definition);
        if let Some(scope) = self.region.operation.first_scope {
            self.scan.own(Some(definition), scope);
        }
    }

    fn alias(&mut self, index: usize, kind: Kind) {
        if !patterns::is_alias(&self.tokens, index) {
            return;
        }
        let is_at_top = self.outer.is_empty() && self.tokens.starts_line(index);
        if is_at_top && self.tokens.at(index + 1) == b"=" {
            self.start_operation(index);
            self.region.operation.symbol = Some(self.define(index, kind, Form::Sigil, 0));
        } else {
            self.add(index, kind, Role::Use);
        }
    }

    fn open_parenthesis(&mut self, index: usize) {
        let operation = &mut self.region.operation;
        let previous = self.tokens.span(index.wrapping_sub(1));
        let follows_label =
            self.region.block.is_some_and(|block| self.scan.mentions[block].span == previous);
        let bracket = match self.tokens.before(index) {
            _ if follows_label => Bracket::BlockArguments,
            _ if !operation.brackets.is_empty() => Bracket::Plain,
            _ if operation.defines_symbol => Bracket::RegionArguments,
            // As in `linalg.map ins(..) outs(..) (%in: f32) {`.
            b")" | b"]" | b"}" => Bracket::RegionArguments,
            _ => Bracket::Plain,
        };
        operation.brackets.push(bracket);
    }

    fn open_brace(&mut self, index: usize) {
        if patterns::is_dictionary(&self.tokens, index) {
            return self.region.operation.brackets.push(Bracket::Dictionary);
        }
        let scope = self.next_scope(index);
        self.region.operation.next_scope = None;
        self.region.operation.first_scope.get_or_insert(scope);
        self.scan.scopes[scope].span = self.tokens.span(index);
        self.scan.scopes[scope].code = Some(self.tokens.span(index).start);
        self.scan.own(self.region.operation.symbol, scope);
        let inner = Region { scope, ..Region::default() };
        self.outer.push(std::mem::replace(&mut self.region, inner));
        self.start_operation(index + 1);
    }

    fn close_brace(&mut self, index: usize) {
        let brackets = &mut self.region.operation.brackets;
        while let Some(bracket) = brackets.pop() {
            if bracket == Bracket::Dictionary {
                return;
            }
        }
        self.close_region(index, self.tokens.span(index).end);
    }

    fn close_region(&mut self, index: usize, end: u32) {
        let Some(outer) = self.outer.pop() else { return };
        self.start_operation(index);
        self.scan.extend(self.region.block, self.tokens.end_before(index));
        self.scan.scopes[self.region.scope].span.end = end;
        self.region = outer;
    }

    fn define(&mut self, index: usize, kind: Kind, form: Form, scope: usize) -> usize {
        let span = self.tokens.span(index);
        let name = Mlir.name(&self.tokens.at(index)[usize::from(form == Form::Sigil)..]);
        let role = Role::Definition { extent: span, inner: None };
        self.scan.add(Mention { span, kind, name, form, role, scope })
    }

    fn add(&mut self, index: usize, kind: Kind, role: Role) {
        let span = self.tokens.span(index);
        let name = Mlir.name(&self.tokens.at(index)[1..]);
        self.scan.add(Mention {
            span,
            kind,
            name,
            form: Form::Sigil,
            role,
            scope: self.region.scope,
        });
    }
}
