//! The nodes that another format gives by content.

use std::borrow::Cow;

use clave_ir::node::Opened;
use clave_ir::{Attr, AttrKind, limits, name};
use rustc_hash::FxHashMap;

use super::{Content, Kind, Node, Operand};
use crate::module::Member;

pub(super) fn constructed(content: Attr) -> Node<'static> {
    let opened = Opened::new(content);
    let kind = opened.kind().and_then(|kind| Kind::named(&[b"!", kind.bytes()].concat()));
    let Some(kind) = kind else {
        let operands = opened.operands().map(Operand::Content).collect();
        return Node { distinct: opened.is_distinct, ..Node::tuple(operands) };
    };
    let mut node = Node::new(kind, opened.is_distinct);
    for (name, value) in opened.fields() {
        if let Some(index) = kind.field_index(&name.text()) {
            node.operands[index] = field(value, kind.fields()[index].content);
        }
    }
    node
}

fn field(value: Attr, content: Content) -> Operand<'static> {
    match (value.kind(), content) {
        (AttrKind::Unit, _) => Operand::Null,
        (AttrKind::String(string), _) => Operand::String(Cow::Borrowed(string.bytes())),
        (AttrKind::Constant(constant), _) => Operand::Constant(constant.clone().into()),
        _ if let Some(number) = value.as_int() => Operand::Integer(number.cast_unsigned()),
        (_, Content::Keyword(family) | Content::Set(family)) => {
            let words = value.as_name().map_or(&[][..], |words| words.bytes());
            let numbers = words.split(|&byte| byte == b'|').map(<[u8]>::trim_ascii);
            let numbers = numbers.filter_map(|word| family.number(word));
            Operand::Integer(numbers.fold(0, |set, number| set | number))
        }
        _ => Operand::Content(value),
    }
}

/// The global variables of each compile unit that is given by content, which cannot list them.
#[derive(Default)]
pub(crate) struct UnitVariables(FxHashMap<Attr, Vec<Attr>>);

impl UnitVariables {
    pub fn of(members: &[Member<'_>]) -> Self {
        let mut units = FxHashMap::<Attr, Vec<Attr>>::default();
        for member in members {
            if let Some(variable) = member.item.description
                && let Some(unit) = unit_of_variable(variable)
            {
                units.entry(unit).or_default().push(variable);
            }
        }
        Self(units)
    }

    /// The node that `content` stands for.
    pub fn node(&self, content: Attr) -> Node<'static> {
        let mut node = Node::of_content(content);
        if let Some(variables) = self.0.get(&content) {
            node.set("globals", Operand::Content(Attr::list(variables)));
        }
        node
    }
}

/// The unit around the variable of a `DIGlobalVariableExpression`.
fn unit_of_variable(expression: Attr) -> Option<Attr> {
    let mut scope = Opened::new(expression).field(name!("var"))?;
    // Scopes could form a cycle.
    for _ in 0..limits::NESTING {
        let opened = Opened::new(scope);
        if opened.kind()? == name!("DICompileUnit") {
            return Some(scope);
        }
        scope = opened.field(name!("unit")).or(opened.field(name!("scope")))?;
    }
    None
}
