//! Runs a program, and records what the outside world sees of it.
//!
//! A value is a [`Constant`], and a pointer is its address as an `i64`. Arithmetic is left to
//! [`clave_ir::eval`], which has tests of its own.

mod externals;
mod memory;
mod values;

use clave_ir::{Align, Block, Body, Constant, Op, Opcode, Symbol, Type, Value};
use fastrand::Rng;
use memory::{Memory, encode};

use crate::module::Module;

/// How many operations the original may run. What is made of it may run many more.
const FUEL: usize = 6000;
const DEEPEST_CALL: usize = 24;

/// How a run takes the values that may be anything: `undef`, fresh memory and frozen poison.
#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    /// As poison, which covers every choice.
    Loose,
    /// As random bits.
    Concrete,
}

/// Why a run does not go on with the next operation.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Stop {
    Returned,
    Unwound,
    Trapped,
    OutOfFuel,
    Undefined(&'static str),
}

type Step<T> = Result<T, Stop>;

/// Something that the outside world sees.
#[derive(Debug)]
struct Event {
    what: &'static str,
    bytes: Vec<Option<u8>>,
}

pub struct Outcome {
    events: Vec<Event>,
    pub stop: Stop,
}

impl Outcome {
    /// The first thing in this outcome that `original` does not allow.
    pub fn departure_from(&self, original: &Self) -> Option<String> {
        for (index, (actual, expected)) in self.events.iter().zip(&original.events).enumerate() {
            if actual.what != expected.what || actual.bytes.len() != expected.bytes.len() {
                return Some(format!("event {index} is {actual:?} and not {expected:?}"));
            }
            for (place, (byte, allowed)) in actual.bytes.iter().zip(&expected.bytes).enumerate() {
                if allowed.is_some() && byte != allowed {
                    return Some(format!(
                        "byte {place} of event {index}, {}, is {byte:?} and not {allowed:?}",
                        actual.what
                    ));
                }
            }
        }
        let end = |outcome: &Self| (outcome.stop, outcome.events.len());
        (end(self) != end(original))
            .then(|| format!("it ends with {:?} and not {:?}", end(self), end(original)))
    }
}

/// Calls the last function of `module` with arguments that `input` determines.
pub fn run(module: &Module, input: u64, reading: Reading) -> Outcome {
    let mut random = Rng::with_seed(input);
    let mut machine = Machine {
        module,
        reading,
        noise: random.fork(),
        memory: Memory::default(),
        globals: Vec::new(),
        watched: Vec::new(),
        saved: None,
        events: Vec::new(),
        fuel: if reading == Reading::Loose { FUEL } else { 20 * FUEL },
        depth: 0,
    };
    machine.place_globals();
    let mut arguments = Vec::new();
    for _ in 0..2 {
        let bytes = (0..module.object_size).map(|_| Some(random.u8(..4))).collect();
        let address = machine.memory.allocate(bytes, Align::new(8).unwrap());
        machine.watched.push(address);
        arguments.push(pointer(address));
    }
    arguments.push(Constant::integer(Type::I32, random.i64(0..5)));
    let stop = match machine.call(&module.items.last().unwrap().1, arguments) {
        Ok(results) => {
            machine.note("the result", &results[0]);
            Stop::Returned
        }
        Err(stop) => stop,
    };
    if matches!(stop, Stop::Returned | Stop::Unwound | Stop::Trapped) {
        machine.show_memory();
    }
    Outcome { events: machine.events, stop }
}

fn pointer(address: u64) -> Constant {
    Constant::integer(Type::I64, address as i64)
}

/// The bits of an address, a length or a condition.
fn number(value: &Constant) -> Step<u64> {
    value.as_int().and_then(|int| int.to_u64()).ok_or(Stop::Undefined("a use of poison"))
}

struct Machine<'a> {
    module: &'a Module,
    reading: Reading,
    noise: Rng,
    memory: Memory,
    globals: Vec<(Symbol, u64)>,
    /// The objects that the outside world can always read.
    watched: Vec<u64>,
    /// The pointer that the outside world has last been given to keep.
    saved: Option<externals::Saved>,
    events: Vec<Event>,
    fuel: usize,
    depth: usize,
}

/// One call of a function.
struct Frame<'a> {
    body: &'a Body,
    values: Vec<Option<Constant>>,
    slots: Vec<u64>,
}

impl Frame<'_> {
    fn assign(&mut self, targets: impl IntoIterator<Item = Value>, values: Vec<Constant>) {
        for (target, value) in targets.into_iter().zip(values) {
            self.values[target.as_u32() as usize] = Some(value);
        }
    }
}

impl<'a> Machine<'a> {
    fn place_globals(&mut self) {
        for (symbol, body) in &self.module.items {
            let operator = body.operator(body.root());
            let Some(&initializer) = body.operands(body.root()).first() else { continue };
            let bytes = encode(body.as_constant(initializer).unwrap(), self.module.layout);
            let align = operator.align.or(self.module.layout.align(operator.subject)).unwrap();
            let address = self.memory.allocate(bytes, align);
            self.globals.push((*symbol, address));
            if operator.flags.is_empty() {
                self.watched.push(address);
            }
        }
    }

    fn call(&mut self, body: &'a Body, arguments: Vec<Constant>) -> Step<Vec<Constant>> {
        if self.depth == DEEPEST_CALL {
            return Err(Stop::OutOfFuel);
        }
        let mut frame = Frame { body, values: vec![None; body.value_count()], slots: Vec::new() };
        self.depth += 1;
        let results = self.region(&mut frame, body.entry(), arguments);
        self.depth -= 1;
        for slot in frame.slots {
            self.end_life(slot)?;
        }
        results
    }

    /// Runs the region that starts at `entry`, and gives the operands of the terminator that leaves
    /// it.
    fn region(
        &mut self,
        frame: &mut Frame<'a>,
        entry: Option<Block>,
        mut inputs: Vec<Constant>,
    ) -> Step<Vec<Constant>> {
        let body = frame.body;
        let Some(mut block) = entry else { return Ok(Vec::new()) };
        loop {
            frame.assign(body.arguments(block).iter().copied(), inputs);
            let terminator = body.terminator(block).unwrap();
            for op in body.ops(block).take_while(|&op| op != terminator) {
                self.execute(frame, op)?;
            }
            self.fuel = self.fuel.checked_sub(1).ok_or(Stop::OutOfFuel)?;
            let operands = self.read(frame, body.operands(terminator));
            let way = match body.opcode(terminator) {
                Opcode::Return | Opcode::Yield | Opcode::Condition => return Ok(operands),
                Opcode::Unreachable => return Err(Stop::Undefined("unreachable")),
                Opcode::Resume => return Err(Stop::Unwound),
                Opcode::Jump => 0,
                Opcode::Branch => usize::from(number(&operands[0])? == 0),
                Opcode::Switch => {
                    number(&operands[0])?;
                    (1..operands.len()).find(|&way| operands[way] == operands[0]).unwrap_or(0)
                }
                _ => match self.execute(frame, terminator) {
                    Err(Stop::Unwound) => 1,
                    other => other.map(|()| 0)?,
                },
            };
            let edge = body.edges(terminator).get(way);
            block = body.edge_target(edge);
            inputs = self.read(frame, body.edge_arguments(edge));
        }
    }

    fn execute(&mut self, frame: &mut Frame<'a>, op: Op) -> Step<()> {
        self.fuel = self.fuel.checked_sub(1).ok_or(Stop::OutOfFuel)?;
        let body = frame.body;
        let mut operands = self.read(frame, body.operands(op));
        let entry = |index| body.first_block(body.regions(op).get(index));
        let results = match body.opcode(op) {
            Opcode::If => {
                self.region(frame, entry(usize::from(number(&operands[0])? == 0)), Vec::new())?
            }
            Opcode::For => {
                let mut carried = operands.split_off(3);
                let counts = number(&operands[0])? as i32..number(&operands[1])? as i32;
                for count in counts.step_by(number(&operands[2])? as usize) {
                    carried.insert(0, Constant::integer(Type::I32, count.into()));
                    carried = self.region(frame, entry(0), carried)?;
                }
                carried
            }
            Opcode::While => loop {
                let mut passed = self.region(frame, entry(0), operands)?;
                if number(&passed.remove(0))? == 0 {
                    break passed;
                }
                operands = self.region(frame, entry(1), passed)?;
            },
            Opcode::Call | Opcode::Invoke => {
                let symbol = body.as_call(op).unwrap().symbol.expect("calls are direct");
                let arguments = operands.split_off(1);
                match self.module.item(symbol).filter(|callee| callee.entry().is_some()) {
                    Some(callee) => self.call(callee, arguments)?,
                    None => Vec::from_iter(self.external(
                        body,
                        op,
                        &symbol.stem().text(),
                        &arguments,
                    )?),
                }
            }
            Opcode::Alloca => vec![pointer(self.allocate_slot(frame, op))],
            Opcode::Store => {
                self.store(body.operator(op), &operands[0], number(&operands[1])?)?;
                Vec::new()
            }
            _ => vec![self.compute(body.operator(op), &operands, body.type_of(body.result(op)))?],
        };
        frame.assign(body.results(op), results);
        Ok(())
    }

    fn read(&mut self, frame: &Frame<'_>, values: &[Value]) -> Vec<Constant> {
        let read = |&value: &Value| match frame.body.as_constant(value) {
            Some(constant) => self.resolve(constant),
            None => frame.values[value.as_u32() as usize]
                .clone()
                .expect("a value is defined before its uses"),
        };
        values.iter().map(read).collect()
    }

    fn note(&mut self, what: &'static str, value: &Constant) {
        self.events.push(Event { what, bytes: encode(value, self.module.layout) });
    }

    fn show_memory(&mut self) {
        for address in self.watched.clone() {
            self.show_object(address);
        }
    }

    fn show_object(&mut self, address: u64) {
        let bytes =
            self.memory.object(address).unwrap().bytes.iter().map(|byte| byte.value).collect();
        self.events.push(Event { what: "an object", bytes });
    }
}
