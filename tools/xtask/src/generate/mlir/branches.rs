//! The operations of `cf`. Each statement ends in a fresh block that all its paths reach.

use super::builder::Builder;
use super::values::{Type, Value, parameters, typed};

/// A block, with the values that are its arguments.
struct Block {
    number: u32,
    arguments: Vec<Value>,
}

impl Block {
    /// The block as a successor.
    fn with(&self, values: &[Value]) -> String {
        format!("^b{}({})", self.number, typed(values))
    }

    fn types(&self) -> Vec<Type> {
        self.arguments.iter().map(|argument| argument.kind).collect()
    }
}

impl Builder<'_> {
    /// A statement: two paths that join, of which one may be a bare edge.
    pub fn diamond(&mut self) {
        let condition = self.condition();
        let kinds = self.outcome_types();
        let [first, second, join] = [(); 3].map(|()| self.fresh_block(&kinds));
        let has_second = self.random.bool();
        let when_true = self.edge(&first);
        let when_false = self.edge(if has_second { &second } else { &join });
        self.line(format_args!("cf.cond_br {condition}, {when_true}, {when_false}"));
        self.arm(&first, &join);
        if has_second {
            self.arm(&second, &join);
        }
        self.join(&join);
    }

    /// A statement: `cf.switch`, with edges that share a target but not their values.
    pub fn switch(&mut self) {
        let selector = self.up_to(Type::I32, 7);
        let kinds = self.outcome_types();
        let [first, second, join] = [(); 3].map(|()| self.fresh_block(&kinds));
        let cases = [
            ("default", &first),
            ("0", &second),
            ("1", &second),
            ("3", &join),
            ("6", &join),
            ("7", &first),
        ];
        let cases = cases.map(|(case, target)| format!("{case}: {}", self.edge(target)));
        self.line(format_args!("cf.switch {selector} : i32, [{}]", cases.join(", ")));
        self.arm(&first, &join);
        self.arm(&second, &join);
        self.join(&join);
    }

    /// A statement: a loop that counts down, and that may also end early.
    pub fn block_loop(&mut self) {
        let carried = self.outcome_types();
        let kinds = [&[Type::I32], &carried[..]].concat();
        let [header, body, exit] = [(); 3].map(|()| self.fresh_block(&kinds));
        let initial = [vec![self.trip_count(Type::I32)], self.operands(&carried)].concat();
        self.line(format_args!("cf.br {}", header.with(&initial)));

        self.start(&header);
        let goes_on = self.is_positive(header.arguments[0]);
        let state = &header.arguments;
        self.line(format_args!("cf.cond_br {goes_on}, {}, {}", body.with(state), exit.with(state)));

        self.start(&body);
        let next = self.countdown_body(&body.arguments);
        if self.random.bool() {
            let stops = self.scope(&next, 1, Self::condition);
            self.line(format_args!(
                "cf.cond_br {stops}, {}, {}",
                exit.with(&next),
                header.with(&next)
            ));
        } else {
            self.line(format_args!("cf.br {}", header.with(&next)));
        }
        self.join(&exit);
    }

    fn fresh_block(&mut self, kinds: &[Type]) -> Block {
        Block { number: self.fresh_number(), arguments: self.fresh_values(kinds) }
    }

    fn edge(&mut self, target: &Block) -> String {
        target.with(&self.operands(&target.types()))
    }

    fn start(&mut self, block: &Block) {
        self.label(format_args!("^b{}({})", block.number, parameters(&block.arguments)));
    }

    fn arm(&mut self, block: &Block, join: &Block) {
        self.start(block);
        let outcome = self.body(&block.arguments, 1, &join.types());
        self.line(format_args!("cf.br {}", join.with(&outcome)));
    }

    fn join(&mut self, block: &Block) {
        self.start(block);
        self.offer(&block.arguments);
    }
}
