//! Finds the symbols that a body refers to.

use rustc_hash::FxHashSet;

use super::Body;
use crate::{Attr, AttrKind, Attributes, Constant, ConstantKind, Symbol, recent};

impl Body {
    /// Every symbol that a constant or an attribute mentions, once each, in an order that the body
    /// alone decides.
    pub fn symbols(&self) -> Vec<Symbol> {
        let mut search = Search::default();
        for constant in &self.constants {
            search.constant(constant);
        }
        self.search_attributes(&mut search);
        search.found
    }

    /// Every symbol that an attribute mentions, such as a function's personality.
    pub fn symbols_in_attributes(&self) -> Vec<Symbol> {
        let mut search = Search::default();
        self.search_attributes(&mut search);
        search.found
    }

    fn search_attributes(&self, search: &mut Search) {
        for op in self.ops.values() {
            let attributes = op.operator.attributes;
            if !attributes.is_empty() && recent!(Attributes => bool, attributes, has_symbols) {
                search.attributes(attributes);
            }
        }
    }
}

impl Constant {
    /// Every symbol that it mentions, once each, in order.
    pub fn symbols(&self) -> Vec<Symbol> {
        let mut search = Search::default();
        search.constant(self);
        search.found
    }
}

/// Few do, and the others may be deep, as the types of alias analysis are.
fn has_symbols(attributes: Attributes) -> bool {
    let mut search = Search::default();
    search.attributes(attributes);
    !search.found.is_empty()
}

#[derive(Default)]
struct Search {
    found: Vec<Symbol>,
    symbols: FxHashSet<Symbol>,
    attrs: FxHashSet<Attr>,
}

impl Search {
    fn symbol(&mut self, symbol: Symbol) {
        if self.symbols.insert(symbol) {
            self.found.push(symbol);
        }
    }

    fn constant(&mut self, constant: &Constant) {
        match &constant.kind {
            ConstantKind::Symbol(symbol) | ConstantKind::BlockAddress(symbol, _) => {
                self.symbol(*symbol)
            }
            ConstantKind::Aggregate(members) => {
                for member in members.iter() {
                    self.constant(member);
                }
            }
            ConstantKind::Expression(expression) => {
                for operand in &expression.operands {
                    self.constant(operand);
                }
            }
            ConstantKind::Splat(lane) => self.constant(lane),
            ConstantKind::Other(attr) => self.attr(*attr),
            _ => {}
        }
    }

    fn attributes(&mut self, attributes: Attributes) {
        for &(_, value) in attributes.entries() {
            self.attr(value);
        }
    }

    fn attr(&mut self, attr: Attr) {
        if !self.attrs.insert(attr) {
            return;
        }
        match attr.kind() {
            AttrKind::Symbol(symbol) => self.symbol(symbol),
            AttrKind::Constant(constant) => self.constant(constant),
            AttrKind::Dictionary(entries) => self.attributes(entries),
            _ => {
                for &item in attr.items() {
                    self.attr(item);
                }
            }
        }
    }
}
