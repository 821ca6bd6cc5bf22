//! Nodes of metadata that have no text behind them.

use clave_ir::format::Hole;
use clave_ir::node::is_constructed;

use super::Text;
use crate::metadata::dwarf::Family;
use crate::metadata::{Content, Kind, Location, Node, Operand};
use crate::origins::Fresh;

impl Text {
    /// A numbered node, a fresh one, or content.
    #[inline]
    pub fn reference(&mut self, hole: Hole) {
        match hole {
            Hole::Attr(content) if !is_constructed(content) => self.metadata(content),
            _ => self.hole(hole),
        }
    }

    /// The line that defines `name` as `node`. The numbers in it are those of `file`.
    pub fn definition(&mut self, name: Hole, node: &Node<'_>, file: u32) {
        self.start_definition(name, node.distinct);
        self.node(node, file);
        self.byte(b'\n');
    }

    /// The line that defines the item's nth fresh node.
    pub fn fresh_definition(&mut self, nth: u32, fresh: &Fresh<'_>) {
        match fresh {
            Fresh::Other { file, node } => self.definition(Hole::Fresh(nth), node, *file),
            Fresh::Location { location, distinct } => {
                self.start_definition(Hole::Fresh(nth), *distinct);
                self.location(location);
                self.byte(b'\n');
            }
        }
    }

    fn start_definition(&mut self, name: Hole, distinct: bool) {
        self.hole(name);
        self.push(if distinct { " = distinct " } else { " = " });
    }

    fn location(&mut self, location: &Location<Hole>) {
        self.push("!DILocation(line: ");
        self.number(location.line);
        self.unless_zero(", column: ", location.column.into());
        self.push(", scope: ");
        self.reference(location.scope);
        if let Some(call) = location.inlined_at {
            self.push(", inlinedAt: ");
            self.reference(call);
        }
        if location.is_implicit {
            self.push(", isImplicitCode: true");
        }
        self.unless_zero(", atomGroup: ", location.atom_group);
        self.unless_zero(", atomRank: ", location.atom_rank.into());
        self.byte(b')');
    }

    #[inline]
    fn unless_zero(&mut self, before: &str, number: u64) {
        if number != 0 {
            self.push(before);
            self.number(number);
        }
    }

    /// A node without its `distinct`. The numbers in it are those of `file`.
    pub fn node(&mut self, node: &Node<'_>, file: u32) {
        match node.kind {
            Kind::Expression => self.metadata(node.expression_content()),
            Kind::Tuple => {
                self.byte(b'!');
                self.braced_operands(node, file);
            }
            kind => {
                self.push(kind.name());
                self.byte(b'(');
                let written = (0..node.operands.len()).filter(|&index| is_written(node, index));
                self.list(written, |text, index| text.field(node, index, file));
                self.byte(b')');
            }
        }
    }

    fn braced_operands(&mut self, tuple: &Node<'_>, file: u32) {
        self.byte(b'{');
        self.list(&tuple.operands, |text, operand| text.operand(operand, file));
        self.byte(b'}');
    }

    fn operand(&mut self, operand: &Operand<'_>, file: u32) {
        match *operand {
            Operand::Null => self.push("null"),
            Operand::Node(number) => self.hole(Hole::Node { file, number }),
            Operand::Fresh(fresh) => self.hole(Hole::Fresh(fresh)),
            Operand::Content(content) => self.reference(Hole::Attr(content)),
            Operand::Inline(ref node) => self.node(node, file),
            Operand::Constant(ref constant) => self.typed_constant(constant),
            Operand::String(ref string) => {
                self.byte(b'!');
                self.string(string);
            }
            Operand::Integer(number) => {
                self.push("i64 ");
                self.number(number.cast_signed());
            }
        }
    }

    fn field(&mut self, node: &Node<'_>, index: usize, file: u32) {
        let field = &node.kind.fields()[index];
        let operand = &node.operands[index];
        let number = operand.signed().unwrap_or(0);
        self.push(field.name);
        self.push(": ");
        match (field.content, operand) {
            (Content::String | Content::Name, _) => {
                self.string(operand.string().unwrap_or_default())
            }
            (Content::Bool, _) => self.push(if number == 0 { "false" } else { "true" }),
            (Content::Keyword(family), _) => self.keyword(family, number as u64),
            (Content::Set(family), _) => self.flag_set(family, number as u64),
            (Content::Operands, Operand::Inline(tuple)) => self.braced_operands(tuple, file),
            (Content::Integer, Operand::Constant(constant))
                if let Some(value) = constant.as_int() =>
            {
                if node.integer("isUnsigned") == Some(1) {
                    self.push(&value.unsigned().to_string());
                } else {
                    self.integer(value);
                }
            }
            (Content::Unsigned(_), _) => self.number(number as u64),
            (Content::Signed | Content::Integer, _) => self.number(number),
            (Content::Size, _) if operand.signed().is_some() => self.number(number as u64),
            (Content::Bound | Content::Count, Operand::Integer(_)) => self.number(number),
            (Content::Bound | Content::Count, _)
                if node.kind == Kind::Subrange && operand.signed().is_some() =>
            {
                self.number(number)
            }
            _ => self.operand(operand, file),
        }
    }

    fn keyword(&mut self, family: Family, number: u64) {
        match family.word(number) {
            Some(word) => self.push(word),
            None => self.number(number),
        }
    }

    fn flag_set(&mut self, family: Family, set: u64) {
        if set == 0 {
            return self.byte(b'0');
        }
        for (index, flag) in family.split(set).enumerate() {
            self.push(if index == 0 { "" } else { " | " });
            self.keyword(family, flag);
        }
    }
}

/// Whether the field at `index` says more than its absence would.
fn is_written(node: &Node<'_>, index: usize) -> bool {
    let field = &node.kind.fields()[index];
    let is_default = match &node.operands[index] {
        Operand::Null => true,
        Operand::String(string) => string.is_empty() && field.default.is_some(),
        Operand::Constant(_) if !matches!(field.content, Content::Size | Content::Integer) => false,
        Operand::Inline(tuple) if field.content == Content::Operands => tuple.operands.is_empty(),
        operand => {
            field.default.is_some() && operand.signed().map(i64::cast_unsigned) == field.default
        }
    };
    !is_default || node.kind.requires(index)
}
