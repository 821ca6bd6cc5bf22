//! Attributes and metadata.

use clave_ir::format::{Binding, Hole};
use clave_ir::{Attr, AttrKind, Attributes, Name};

use super::{Text, name_bytes};
use crate::attributes::spelled_for;
use crate::metadata::text::View;
use crate::parse::{Names, key_of};

impl Text {
    /// The attributes of a parameter or result, each after a space.
    #[inline]
    pub fn attributes(&mut self, attributes: Attributes) {
        for &(key, value) in spelled_for(attributes, self.version).entries() {
            self.attribute(key, value, false);
        }
    }

    /// One attribute after a space.
    pub fn attribute(&mut self, key: Name, value: Attr, in_group: bool) {
        self.byte(b' ');
        let word = key.bytes();
        if let Some(name) = word.strip_prefix(b"\"") {
            self.string(name);
            if !name_bytes(value).is_empty() {
                self.byte(b'=');
                self.string(name_bytes(value));
            }
            return;
        }
        self.raw(word);
        let (open, close) = match word {
            _ if value == Attr::UNIT => return,
            b"align" | b"alignstack" if in_group => ("=", ""),
            b"align" => (" ", ""),
            _ => ("(", ")"),
        };
        self.push(open);
        match value.kind() {
            AttrKind::Int(number) => self.number(number as u64),
            AttrKind::Type(ty) => self.ty(ty),
            AttrKind::Text(text) => self.raw(text.bytes()),
            AttrKind::List([low, high])
                if let (Some(low), Some(high)) = (low.as_constant(), high.as_constant()) =>
            {
                self.ty(low.ty);
                self.byte(b' ');
                self.list(
                    [low, high].into_iter().filter_map(|bound| bound.as_int()),
                    Self::integer,
                );
            }
            _ => self.refuse(format!("this value of the attribute `{key}`")),
        }
        self.push(close);
    }

    /// The group for the attributes of a function or call, after a space.
    #[inline]
    pub fn group(&mut self, attributes: Attributes) {
        if !spelled_for(attributes, self.version).is_empty() {
            self.byte(b' ');
            self.hole(Hole::Attributes(attributes));
        }
    }

    /// Metadata that is held by content.
    #[inline]
    pub fn metadata(&mut self, attr: Attr) {
        match attr.kind() {
            AttrKind::List(_) => self.hole(Hole::Attr(attr)),
            AttrKind::Unit => self.push("null"),
            AttrKind::Constant(constant) => self.typed_constant(constant),
            AttrKind::String(string) => {
                self.byte(b'!');
                self.string(string.bytes());
            }
            AttrKind::Tagged(_, items) => {
                self.push("!DIExpression(");
                self.list(items, |text, &item| match item.as_int() {
                    Some(number) => text.number(number as u64),
                    None => text.word(item),
                });
                self.byte(b')');
            }
            _ => self.refuse("this metadata".to_owned()),
        }
    }

    /// Metadata from the text of a `file`, spaced as LLVM prints it.
    pub fn respell(&mut self, view: View<'_>, file: u32, names: &dyn Names) {
        let mut scanner = view.scanner();
        let mut previous = b'(';
        // The function of the block address that is being written.
        let mut in_block_address = false;
        let mut function = None;
        while !scanner.is_done() {
            let opens = matches!(previous, b'(' | b'[' | b'{' | b'<' | b'!');
            if !opens
                && !matches!(scanner.peek(), b',' | b':' | b'*' | b'(' | b')' | b']' | b'}' | b'>')
            {
                self.byte(b' ');
            }
            if let Some(number) = scanner.eat_node() {
                self.hole(Hole::Node { file, number });
                previous = b'0';
                continue;
            }
            let name = matches!(scanner.peek(), b'@' | b'%')
                .then(|| { scanner }.identifier(scanner.peek()));
            let token = scanner.token();
            match name.and_then(|name| names.lookup(key_of(&name.ok()?))) {
                _ if let Some(function) = function.take_if(|_| token[0] == b'%') => {
                    self.label(function, Name::new(&token[1..]))
                }
                Some(Binding::Symbol(symbol, _)) => {
                    function = std::mem::take(&mut in_block_address).then_some(symbol);
                    self.hole(Hole::Symbol(symbol));
                }
                Some(Binding::Type(ty)) => self.ty(ty),
                _ => self.raw(token),
            }
            in_block_address |= token == b"blockaddress";
            previous = token[token.len() - 1];
        }
    }
}
