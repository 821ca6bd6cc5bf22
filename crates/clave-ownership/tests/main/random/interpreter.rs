//! Runs a generated function with real reference counts. It panics on any use of a freed object.
//!
//! Destructors print, and some of them clear a field of the function's first parameter, as the
//! worst of them might.

use std::collections::BTreeMap;

use clave_ir::{Body, Op, Opcode, Value};
use clave_ownership::OwnOp;
use fastrand::Rng;

use super::control::ways;
use crate::module::field_index;

/// How many choices a run may make.
const CHOICES: usize = 40;

#[derive(Default)]
pub struct Outcome {
    pub output: Vec<(&'static str, i64)>,
    pub retains: usize,
}

/// An optional is a list of no or one member.
#[derive(Clone)]
enum Datum {
    Number(i64),
    Object(usize),
    List(Vec<Datum>),
    Address(usize, usize),
}

const NONE: Datum = Datum::List(Vec::new());

struct Machine<'a> {
    body: &'a Body,
    values: BTreeMap<Value, Datum>,
    /// Each object's count and fields.
    heap: Vec<(usize, Vec<Datum>)>,
    outcome: Outcome,
}

pub fn run(body: &Body, seed: u64) -> Outcome {
    let heap = Vec::from([2, 1].map(|number| (1, vec![Datum::Number(number), NONE, NONE])));
    let entry = body.entry().unwrap();
    let mut random = Rng::with_seed(seed);
    let mut choices = 0;
    let values = body
        .arguments(entry)
        .iter()
        .copied()
        .zip([Datum::Object(0), Datum::Object(1), NONE])
        .collect();
    let mut machine = Machine { body, values, heap, outcome: Outcome::default() };
    let mut op = body.first_op(entry).unwrap();
    loop {
        match body.opcode(op) {
            Opcode::Load if choices < CHOICES => {
                choices += 1;
                machine.values.insert(body.result(op), Datum::Number(random.i64(0..2)));
            }
            Opcode::Load | Opcode::Unreachable => return machine.outcome,
            Opcode::Return => {
                machine.release(&machine.operand(op, 0));
                machine.release(&Datum::Object(0));
                return machine.outcome;
            }
            _ if body.next_op(op).is_none() || !body.regions(op).is_empty() => {
                op = machine.branch(op);
                continue;
            }
            _ => {
                let results = machine.execute(op);
                machine.values.extend(body.results(op).iter().zip(results));
            }
        }
        op = body.next_op(op).unwrap();
    }
}

impl Machine<'_> {
    fn branch(&mut self, op: Op) -> Op {
        let body = self.body;
        let ways = ways(self.body, op);
        let counting = [op, body.parent_op(op).unwrap()]
            .into_iter()
            .find(|&owner| body.opcode(owner) == Opcode::For);
        let takes_first = match (body.opcode(op), counting) {
            _ if ways.len() == 1 => true,
            (Opcode::For | Opcode::Yield, Some(owner)) => {
                let counter = body.arguments(body.child_blocks(owner).next().unwrap())[0];
                let count = if owner == op { 0 } else { self.value(counter).number() + 1 };
                self.values.insert(counter, Datum::Number(count));
                count < self.operand(owner, 1).number()
            }
            _ => match self.operand(op, 0) {
                Datum::List(payload) => payload
                    .first()
                    .map(|payload| self.values.insert(body.result(op), payload.clone()))
                    .is_some(),
                condition => condition.number() != 0,
            },
        };
        let way = &ways[usize::from(!takes_first)];
        let handed: Vec<Datum> =
            way.arguments.iter().map(|&argument| self.value(argument)).collect();
        self.values.extend(way.receivers.iter().copied().zip(handed));
        way.next
    }

    fn execute(&mut self, op: Op) -> Vec<Datum> {
        let mut operands: Vec<Datum> =
            self.body.operands(op).iter().map(|&operand| self.value(operand)).collect();
        let index = || field_index(self.body, op);
        let Some(sort) = OwnOp::of(self.body, op) else {
            return self.execute_built_in(op, operands);
        };
        let result = match (sort, &operands[..]) {
            (OwnOp::Alloc, _) => {
                self.heap.push((1, operands));
                Datum::Object(self.heap.len() - 1)
            }
            (OwnOp::Tuple | OwnOp::Some | OwnOp::None, _) => Datum::List(operands),
            (OwnOp::Destructure, [Datum::List(fields)]) => return fields.clone(),
            (OwnOp::Extract, [Datum::List(fields)]) => fields[index()].clone(),
            (OwnOp::Field, &[Datum::Object(object)]) => Datum::Address(object, index()),
            (OwnOp::LoadCopy | OwnOp::LoadBorrow, &[Datum::Address(object, index)]) => {
                self.fields(object)[index].clone()
            }
            (_, &[.., Datum::Address(object, index)]) => {
                let new = if sort == OwnOp::LoadTake { NONE } else { operands.swap_remove(0) };
                std::mem::replace(&mut self.fields(object)[index], new)
            }
            _ => operands.swap_remove(0),
        };
        match sort {
            OwnOp::Copy | OwnOp::LoadCopy => self.retain(&result),
            OwnOp::Destroy | OwnOp::StoreAssign => self.release(&result),
            _ => {}
        }
        vec![result]
    }

    fn execute_built_in(&mut self, op: Op, operands: Vec<Datum>) -> Vec<Datum> {
        let (Some(call), &[_, Datum::Object(object)]) = (self.body.as_call(op), &operands[..])
        else {
            assert_eq!(self.body.opcode(op), Opcode::Constant);
            return operands;
        };
        self.print("call", object);
        match call.symbol.unwrap().stem().bytes() {
            b"consume" => self.release(&Datum::Object(object)),
            b"unlink" => self.unlink(object),
            _ => {}
        }
        self.outcome.output.push(("returned", 0));
        Vec::new()
    }

    fn retain(&mut self, datum: &Datum) {
        match *datum {
            Datum::Object(object) => {
                assert!(self.heap[object].0 > 0, "a freed object is retained");
                self.heap[object].0 += 1;
                self.outcome.retains += 1;
            }
            Datum::List(ref members) => {
                for member in members.iter() {
                    self.retain(member);
                }
            }
            _ => {}
        }
    }

    fn release(&mut self, datum: &Datum) {
        match *datum {
            Datum::Object(object) if self.heap[object].0 > 1 => self.heap[object].0 -= 1,
            Datum::Object(object) => {
                self.print("destructor", object);
                let fields = std::mem::take(&mut self.heap[object]).1;
                if fields[0].number() % 2 != 0 && self.heap[0].0 > 0 {
                    self.unlink(0);
                }
                self.release(&Datum::List(fields));
            }
            Datum::List(ref members) => {
                for member in members.iter() {
                    self.release(member);
                }
            }
            _ => {}
        }
    }

    fn unlink(&mut self, object: usize) {
        let old = std::mem::replace(&mut self.fields(object)[1], NONE);
        self.release(&old);
    }

    fn print(&mut self, event: &'static str, object: usize) {
        let number = self.fields(object)[0].number();
        self.outcome.output.push((event, number));
    }

    fn fields(&mut self, object: usize) -> &mut [Datum] {
        assert!(self.heap[object].0 > 0, "a freed object is used");
        &mut self.heap[object].1
    }

    fn operand(&self, op: Op, index: usize) -> Datum {
        self.value(self.body.operands(op)[index])
    }

    fn value(&self, value: Value) -> Datum {
        match self.body.as_constant(value) {
            Some(constant) => {
                Datum::Number(constant.as_int().and_then(|int| int.to_i64()).unwrap_or_default())
            }
            None => self.values[&value].clone(),
        }
    }
}

impl Datum {
    fn number(&self) -> i64 {
        if let Self::Number(number) = *self { number } else { panic!("a number is needed") }
    }
}
