//! Reads the text of a pattern.

use std::iter::Peekable;
use std::vec::IntoIter;

use clave_ir::{Flags, Opcode, Predicate};

use crate::rules::{DISJOINT, EXACT, NSW, NUW};

type Tokens = Peekable<IntoIter<&'static str>>;

/// A pattern.
pub enum Tree {
    /// Any value. Equal names, but for `_`, are the same one.
    Variable(&'static str),
    /// This constant, or any.
    Constant(Option<i64>),
    Operation(Operation),
}

#[derive(Default)]
pub struct Operation {
    pub opcodes: Vec<Opcode>,
    pub required_flags: Flags,
    /// Whether the rule looks at the other flags.
    pub reads_flags: bool,
    /// The predicate, unless any will do.
    pub predicate: Option<Predicate>,
    pub operands: Vec<Tree>,
}

impl Tree {
    /// The pattern, unless it needs an opcode that the interpreter lacks.
    pub fn parse(text: &'static str) -> Option<Self> {
        let is_word = |letter: char| letter.is_alphanumeric() || "_-".contains(letter);
        let mut tokens = Vec::new();
        let mut rest = text;
        while !rest.is_empty() {
            let (token, tail) =
                rest.split_at(rest.find(|letter| !is_word(letter)).unwrap_or(rest.len()).max(1));
            tokens.push(token);
            rest = tail.trim_start();
        }
        Self::read(&mut tokens.into_iter().peekable())
    }

    fn read(tokens: &mut Tokens) -> Option<Self> {
        Some(match tokens.next()? {
            "(" => Self::Operation(Operation::read(tokens)?),
            "{" => Self::Variable(until(tokens, "}")[0]),
            "[" => Self::Constant(until(tokens, "]").concat().parse().ok()),
            name => Self::Variable(name),
        })
    }
}

impl Operation {
    fn read(tokens: &mut Tokens) -> Option<Self> {
        let names = if tokens.next_if_eq(&"[").is_some() {
            until(tokens, "]")
        } else {
            vec![tokens.next()?]
        };
        let is_named = |opcode: &Opcode| names.contains(&&*format!("{opcode:?}"));
        let opcodes = Opcode::BUILT_IN
            .iter()
            .copied()
            .filter(is_named)
            .filter(super::interpreter::knows)
            .collect();
        let mut operation = Self { opcodes, ..Self::default() };
        while let Some(mark) = tokens.next_if(|token| "!:.=@<".contains(token)) {
            match (mark, if mark == "!" { "" } else { tokens.next()? }) {
                (":", name) => {
                    let flags =
                        [("NSW", NSW), ("NUW", NUW), ("EXACT", EXACT), ("DISJOINT", DISJOINT)];
                    operation.required_flags |=
                        flags.iter().find(|entry| entry.0 == name).expect("a known flag").1;
                }
                (".", _) => operation.reads_flags = true,
                ("<", name) => {
                    operation.predicate =
                        Predicate::INT.iter().map(|it| it.0).find(|it| format!("{it:?}") == name);
                    tokens.next();
                }
                _ => {}
            }
        }
        while tokens.next_if_eq(&")").is_none() {
            operation.operands.push(Tree::read(tokens)?);
        }
        (!operation.opcodes.is_empty()).then_some(operation)
    }
}

fn until(tokens: &mut Tokens, end: &str) -> Vec<&'static str> {
    tokens.take_while(|&token| token != end).collect()
}
