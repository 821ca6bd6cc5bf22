//! Compiles the text of a format into its parts.

use clave_ir::Name;

use super::signature::{Count, Signature, Term};
use super::{Property, Takes};

/// One part of a format. Operands and variables are numbered as in the signature.
pub(super) enum Part {
    /// A keyword or punctuation, and its text with the spaces around it. It may be nothing but a
    /// space.
    Literal(&'static str, &'static str),
    Operands(usize),
    Property(Name, Takes),
    /// A variable, and whether it holds a list.
    Types(usize, bool),
    Functional,
    Arrow(usize),
    Mixed(usize, Name),
    Successor(usize),
    Region(usize),
    Regions,
    Attributes {
        keyword: bool,
    },
    Optional(Vec<Part>),
}

pub(super) struct Compiler<'a> {
    pub rest: &'static str,
    pub signature: &'a Signature,
    pub properties: &'a [Property],
    /// The properties that the format writes.
    pub written: Vec<Name>,
    pub successors: usize,
    pub regions: usize,
}

impl Compiler<'_> {
    pub(super) fn format(&mut self) -> Vec<Part> {
        let is_spaced = !self.rest.is_empty()
            && !["(", "{", " ", "attr-dict", "arrow"]
                .iter()
                .any(|start| self.rest.starts_with(start));
        let mut parts = self.parts();
        if is_spaced {
            parts.insert(0, Part::Literal("", " "));
        }
        parts
    }

    fn parts(&mut self) -> Vec<Part> {
        let mut parts = Vec::new();
        while !self.rest.is_empty() && !self.eat("}") {
            parts.push(self.part());
        }
        parts
    }

    fn eat(&mut self, prefix: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(prefix) else { return false };
        self.rest = rest;
        true
    }

    fn word(&mut self) -> &'static str {
        let length = self
            .rest
            .find(|next: char| !next.is_ascii_alphanumeric() && next != '_')
            .unwrap_or(self.rest.len());
        let (word, rest) = self.rest.split_at(length);
        self.rest = rest;
        word
    }

    fn group(&mut self) -> usize {
        let name = self.word();
        self.signature.group(name).unwrap_or_else(|| panic!("there is no operand `{name}`"))
    }

    fn property(&mut self) -> (Name, Takes) {
        let name = self.word();
        let property = self.properties.iter().find(|property| property.name == name);
        self.written.push(Name::new(name));
        (Name::new(name), property.unwrap_or_else(|| panic!("there is no property `{name}`")).takes)
    }

    fn part(&mut self) -> Part {
        let start = self.rest;
        let is_spaced = self.eat(" ");
        if self.eat("attr-dict") {
            return Part::Attributes { keyword: self.eat("-with-keyword") };
        }
        if self.eat("arrow(") {
            let variable = self.signature.variable(self.word());
            self.eat(")");
            return Part::Arrow(variable);
        }
        let before = self.rest;
        let word = self.word();
        let is_variable = word.len() == 1 && word.starts_with(char::is_uppercase);
        let is_special = is_variable
            || ["functional", "mixed", "region", "regions"].contains(&word)
            || word.is_empty() && self.rest.starts_with(['%', '$', '^', '{', '}']);
        if !is_special {
            if word.is_empty() && !self.eat("->") {
                self.rest = &self.rest[1..];
            }
            let token = &before[..before.len() - self.rest.len()];
            if !self.rest.starts_with(" a") {
                self.eat(" ");
            }
            return Part::Literal(token, &start[..start.len() - self.rest.len()]);
        }
        if is_spaced {
            self.rest = before;
            return Part::Literal("", " ");
        }
        self.special(word)
    }

    fn special(&mut self, word: &str) -> Part {
        let next = |count: &mut usize| std::mem::replace(count, *count + 1);
        match word {
            "functional" => Part::Functional,
            "region" => Part::Region(next(&mut self.regions)),
            "regions" => Part::Regions,
            "mixed" => {
                self.eat("(%");
                let group = self.group();
                self.eat(" $");
                let (name, _) = self.property();
                self.eat(")");
                Part::Mixed(group, name)
            }
            "" if self.eat("%") => Part::Operands(self.group()),
            "" if self.eat("^") => Part::Successor(next(&mut self.successors)),
            "" if self.eat("{") => Part::Optional(self.parts()),
            "" if self.eat("$") => {
                let (name, takes) = self.property();
                Part::Property(name, takes)
            }
            _ => {
                let variable = self.signature.variable(word);
                let mut groups = self.signature.operands.iter().chain(&self.signature.results);
                Part::Types(
                    variable,
                    groups.any(|group| {
                        group.term == Term::Variable(variable) && group.count != Count::One
                    }),
                )
            }
        }
    }
}
