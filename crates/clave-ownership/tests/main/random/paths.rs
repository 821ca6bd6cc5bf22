//! The rules of ownership, checked the plain way: by following every path, with a state of its own.
//!
//! A path is given up only when it reaches an operation in a state that an earlier path had there.

use std::collections::{BTreeMap, BTreeSet};

use clave_ir::{Body, Op, Opcode, Value};
use clave_ownership::{Kind, OwnOp};

use super::control::{Way, ways};
use crate::module::field_index;

/// Why a function is invalid.
type Verdict = Result<(), (&'static str, Value)>;

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct State {
    /// The values that may be used, each with the lifetimes that it is borrowed from.
    valid: BTreeMap<Value, BTreeSet<Value>>,
    /// The lifetimes that are yet to end, each with the field that it borrows, if any.
    open: BTreeMap<Value, Option<(Value, usize)>>,
}

pub fn check(body: &Body) -> Verdict {
    let entry = body.entry().unwrap();
    let mut state = State::default();
    for &parameter in body.arguments(entry) {
        state.define(body, parameter, Kind::of(body, parameter) == Kind::Owned, BTreeSet::new())?;
    }
    let mut pending = vec![(body.first_op(entry).unwrap(), state)];
    let mut seen = BTreeSet::new();
    while let Some((mut op, mut state)) = pending.pop() {
        while body.regions(op).is_empty()
            && let Some(next) = body.next_op(op)
        {
            state.use_operands(body, op)?;
            state.define_results(body, op)?;
            op = next;
        }
        let is_switch = OwnOp::of(body, op) == Some(OwnOp::Switch);
        if is_switch || body.opcode(op) == Opcode::Return {
            state.use_operands(body, op)?;
        }
        if let (Opcode::Return, Some((&value, _))) = (body.opcode(op), state.open.first_key_value())
        {
            return Err(("leak", value));
        }
        for (index, way) in ways(body, op).into_iter().enumerate() {
            let mut state = state.clone();
            if is_switch && index == 0 {
                state.define_results(body, op)?;
            }
            state.follow(body, &way)?;
            if seen.insert((way.next, state.clone())) {
                pending.push((way.next, state));
            }
        }
    }
    Ok(())
}

impl State {
    fn use_operands(&mut self, body: &Body, op: Op) -> Verdict {
        let sort = OwnOp::of(body, op);
        let consumes = |&value: &Value| match Kind::of(body, value) {
            Kind::Owned => !matches!(sort, Some(OwnOp::Copy | OwnOp::BeginBorrow)),
            _ => sort == Some(OwnOp::EndBorrow),
        };
        let (ended, kept): (Vec<Value>, Vec<Value>) =
            tracked(body, body.operands(op)).partition(consumes);
        for &value in ended.iter() {
            self.require(value).and_then(|()| self.end(value))?;
        }
        for &value in kept.iter() {
            self.require(value)?;
        }
        if matches!(sort, Some(OwnOp::LoadTake | OwnOp::StoreInit | OwnOp::StoreAssign)) {
            let written = field(body, kept[0]);
            if let Some((&scope, _)) = self.open.iter().find(|entry| *entry.1 == Some(written)) {
                return Err(("written under", scope));
            }
        }
        Ok(())
    }

    fn define_results(&mut self, body: &Body, op: Op) -> Verdict {
        let sort = OwnOp::of(body, op);
        for result in body.results(op) {
            let is_owned = Kind::of(body, result) == Kind::Owned;
            let mut bases = BTreeSet::new();
            let sources = if is_owned { &[] } else { body.operands(op) };
            for operand in tracked(body, sources) {
                bases.extend(self.valid.get(&operand).into_iter().flatten().chain([&operand]));
            }
            self.define(
                body,
                result,
                is_owned || matches!(sort, Some(OwnOp::BeginBorrow | OwnOp::LoadBorrow)),
                bases,
            )?;
            if sort == Some(OwnOp::LoadBorrow) {
                self.open.insert(result, Some(field(body, body.operands(op)[0])));
            }
        }
        Ok(())
    }

    /// Hands the arguments to the receivers all at once. A scope follows an owner that is handed on
    /// with it.
    fn follow(&mut self, body: &Body, way: &Way) -> Verdict {
        let before = self.clone();
        for value in tracked(body, &way.arguments) {
            before.require(value).and_then(|()| self.end(value))?;
        }
        let renamed = |base: &Value| {
            way.arguments
                .iter()
                .position(|value| value == base)
                .map_or(*base, |index| way.receivers[index])
        };
        for (argument, &receiver) in way.arguments.iter().zip(&way.receivers) {
            self.define(
                body,
                receiver,
                true,
                before.valid.get(argument).into_iter().flatten().map(renamed).collect(),
            )?;
            if let Some(&borrowed) = before.open.get(argument) {
                self.open.insert(receiver, borrowed);
            }
        }
        Ok(())
    }

    fn define(
        &mut self,
        body: &Body,
        value: Value,
        must_end: bool,
        bases: BTreeSet<Value>,
    ) -> Verdict {
        if Kind::of(body, value) != Kind::Trivial {
            self.valid.insert(value, bases);
            if must_end && self.open.insert(value, None).is_some() {
                return Err(("defined again while live", value));
            }
        }
        Ok(())
    }

    fn require(&self, value: Value) -> Verdict {
        if self.valid.contains_key(&value) { Ok(()) } else { Err(("used when invalid", value)) }
    }

    fn end(&mut self, value: Value) -> Verdict {
        self.valid.retain(|&other, bases| other != value && !bases.contains(&value));
        self.open.remove(&value).map(drop).ok_or(("ended when not open", value))
    }
}

fn tracked(body: &Body, values: &[Value]) -> impl Iterator<Item = Value> {
    values.iter().copied().filter(|&value| Kind::of(body, value) != Kind::Trivial)
}

/// The object that `address` points into, under its first name, and the index of the field.
fn field(body: &Body, address: Value) -> (Value, usize) {
    let op = body.defining_op(address).unwrap();
    let mut object = body.operands(op)[0];
    while let Some(source) = body.defining_op(object)
        && matches!(OwnOp::of(body, source), Some(OwnOp::BeginBorrow | OwnOp::Copy | OwnOp::Move))
    {
        object = body.operands(source)[0];
    }
    (object, field_index(body, op))
}
