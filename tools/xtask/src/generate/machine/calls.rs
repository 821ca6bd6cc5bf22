//! Two modules, of which one calls the other's functions with random signatures.

use super::types::{DOUBLE, SINGLE, Type};
use super::{Machine, Module};

const FUNCTIONS: usize = 12;

/// The two modules of one program.
pub struct CallPair {
    /// It has `main`, and prints the results.
    pub caller: String,
    /// It prints the arguments.
    pub callee: String,
}

/// An argument or a result.
struct Passed {
    ty: Type,
    manner: Manner,
}

#[derive(Clone, Copy, PartialEq)]
enum Manner {
    Plain,
    /// With this attribute, and the cast that relies on it.
    Extended(&'static str, &'static str),
    /// `byval` or `sret`.
    InMemory,
}

/// The program of `seed`.
pub fn calls(seed: u64, machine: Machine) -> CallPair {
    let mut caller = Module::new(seed, machine);
    let mut callee = Module::new(!seed, machine);
    caller.line("define i32 @main() {");
    for index in 0..FUNCTIONS {
        let result = passed(&mut caller);
        let mut arguments = Vec::new();
        for _ in 0..caller.rng.usize(..20) {
            arguments.push(passed(&mut caller));
        }
        let convention = if caller.rng.u32(..4) == 0 { "fastcc" } else { "" };
        let function = Function { index, convention, result, arguments };
        function.define(&mut callee);
        function.call(&mut caller);
    }
    caller.line("  ret i32 0\n}");
    CallPair { caller: caller.finish(), callee: callee.finish() }
}

fn passed(module: &mut Module) -> Passed {
    let ty = any_type(module, 2);
    let manner = match ty {
        Type::Int(..32) => module.pick(&[
            Manner::Plain,
            Manner::Extended("zeroext", "zext"),
            Manner::Extended("signext", "sext"),
        ]),
        Type::Aggregate { .. } if module.rng.u32(..3) == 0 => Manner::InMemory,
        _ => Manner::Plain,
    };
    Passed { ty, manner }
}

fn any_type(module: &mut Module, depth: u32) -> Type {
    match module.rng.u32(..if depth == 0 { 9 } else { 12 }) {
        0..5 => Type::integer(&mut module.rng, if depth == 2 { 128 } else { 64 }),
        5..8 => Type::float(&mut module.rng, module.machine),
        8 => {
            let lanes = [Type::Int(8), Type::Int(16), Type::Int(32), SINGLE, DOUBLE];
            let lane = lanes[module.rng.usize(..lanes.len())].clone();
            let bits = if lane == DOUBLE { 128 } else { module.pick(&[64, 128]) };
            Type::Vector(bits / lane.width(), lane.into())
        }
        9 => {
            let member = any_type(module, 0);
            Type::Aggregate { members: vec![member; module.rng.usize(1..5)], is_array: true }
        }
        _ => {
            let members =
                (0..module.rng.usize(1..5)).map(|_| any_type(module, depth - 1)).collect();
            Type::Aggregate { members, is_array: false }
        }
    }
}

struct Function {
    index: usize,
    convention: &'static str,
    result: Passed,
    arguments: Vec<Passed>,
}

impl Passed {
    /// Its type and attributes in a list of parameters. `word` is `byval` or `sret`.
    fn parameter(&self, word: &str) -> String {
        let ty = &self.ty;
        match self.manner {
            Manner::Plain => ty.to_string(),
            Manner::Extended(attribute, _) => format!("{ty} {attribute}"),
            Manner::InMemory => format!("ptr {word}({ty})"),
        }
    }

    fn show(&self, module: &mut Module, label: usize, value: &str) {
        let ty = &self.ty;
        match self.manner {
            Manner::Plain => module.show(label, ty, value),
            Manner::Extended(_, cast) => {
                let wide = module.value(format!("{cast} {ty} {value} to i32"));
                module.show(label, &Type::Int(32), &wide);
            }
            Manner::InMemory => {
                let loaded = module.value(format!("load {ty}, ptr {value}"));
                module.show(label, ty, &loaded);
            }
        }
    }

    /// A random value to pass.
    fn make(&self, module: &mut Module) -> String {
        let value = module.unknown(&self.ty);
        if self.manner != Manner::InMemory {
            return value;
        }
        let slot = module.value(format!("alloca {}", self.ty));
        module.line(format!("  store {} {value}, ptr {slot}", self.ty));
        slot
    }
}

impl Function {
    /// What follows `define`, `declare` or `call`.
    fn signature(&self, result_address: &str, arguments: &[String]) -> String {
        let pairs = self.arguments.iter().zip(arguments);
        let mut list: Vec<_> =
            pairs.map(|(passed, name)| format!("{} {name}", passed.parameter("byval"))).collect();
        let result = match self.result.manner {
            Manner::Plain => self.result.ty.to_string(),
            Manner::Extended(attribute, _) => format!("{attribute} {}", self.result.ty),
            Manner::InMemory => {
                list.insert(0, format!("{} {result_address}", self.result.parameter("sret")));
                "void".to_owned()
            }
        };
        format!("{} {result} @f{}({})", self.convention, self.index, list.join(", "))
    }

    fn parameters(&self) -> Vec<String> {
        (0..self.arguments.len()).map(|index| format!("%a{index}")).collect()
    }

    fn define(&self, module: &mut Module) {
        let parameters = self.parameters();
        module.line(format!("define {} {{", self.signature("%result", &parameters)));
        for (position, (passed, name)) in self.arguments.iter().zip(&parameters).enumerate() {
            passed.show(module, 100 * self.index + position, name);
        }
        let ty = &self.result.ty;
        let value = module.unknown(ty);
        if self.result.manner == Manner::InMemory {
            module.line(format!("  store {ty} {value}, ptr %result\n  ret void\n}}"));
        } else {
            module.line(format!("  ret {ty} {value}\n}}"));
        }
    }

    fn call(&self, module: &mut Module) {
        module.head.insert(format!("declare {}", self.signature("%result", &self.parameters())));
        let arguments: Vec<_> = self.arguments.iter().map(|passed| passed.make(module)).collect();
        let mut result = self.result.make(module);
        let call = format!("call {}", self.signature(&result, &arguments));
        if self.result.manner == Manner::InMemory {
            module.line(format!("  {call}"));
        } else {
            result = module.value(call);
        }
        self.result.show(module, 100 * self.index + 99, &result);
    }
}
