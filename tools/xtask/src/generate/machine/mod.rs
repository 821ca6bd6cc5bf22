//! Random LLVM IR that tries a code generator: every operation at every type, and every way to pass
//! a value. The programs have no undefined behaviour, and print all that they compute.

mod calls;
mod operations;
mod types;

use std::collections::BTreeSet;
use std::fmt::{Display, Write};

pub use self::calls::calls;
pub use self::operations::operations;
use self::types::Type;

/// The machine that a program is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Machine {
    X86_64,
    Aarch64,
}

impl Machine {
    /// Its triple.
    pub fn triple(self) -> &'static str {
        match self {
            Self::X86_64 => "x86_64-unknown-linux-gnu",
            Self::Aarch64 => "aarch64-unknown-linux-gnu",
        }
    }
}

/// A module that is being written.
struct Module {
    rng: fastrand::Rng,
    machine: Machine,
    /// Globals and declarations.
    head: BTreeSet<String>,
    code: String,
    names: usize,
}

impl Module {
    fn new(seed: u64, machine: Machine) -> Self {
        let head = [
            "declare i32 @printf(ptr, ...)",
            r#"@word = private constant [9 x i8] c"%d %llx\0A\00""#,
        ];
        let head = head.into_iter().map(str::to_owned).collect();
        Self { rng: fastrand::Rng::with_seed(seed), machine, head, code: String::new(), names: 0 }
    }

    fn finish(self) -> String {
        let head = Vec::from_iter(self.head).join("\n");
        format!("target triple = \"{}\"\n{head}\n{}", self.machine.triple(), self.code)
    }

    fn line(&mut self, text: impl Display) {
        _ = writeln!(self.code, "{text}");
    }

    /// The name of a new instruction's result.
    fn value(&mut self, instruction: impl Display) -> String {
        self.names += 1;
        let name = format!("%v{}", self.names);
        self.line(format!("  {name} = {instruction}"));
        name
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    /// A random value that no compiler knows.
    fn unknown(&mut self, ty: &Type) -> String {
        let constant = ty.constant(&mut self.rng);
        let global = format!("@g{}", self.names);
        self.head.insert(format!("{global} = internal global {ty} {constant}"));
        self.value(format!("load volatile {ty}, ptr {global}"))
    }

    /// Prints each word of `value` after `label`. All NaNs print the same.
    fn show(&mut self, label: usize, ty: &Type, value: &str) {
        match ty {
            Type::Aggregate { members, .. } => {
                for (index, member) in members.iter().enumerate() {
                    let part = self.value(format!("extractvalue {ty} {value}, {index}"));
                    self.show(label, member, &part);
                }
            }
            Type::Vector(length, lane) => {
                for index in 0..*length {
                    let part = self.value(format!("extractelement {ty} {value}, i32 {index}"));
                    self.show(label, lane, &part);
                }
            }
            Type::Float(_, width) => {
                let is_nan = self.value(format!("fcmp uno {ty} {value}, {value}"));
                let bits = self.value(format!("bitcast {ty} {value} to i{width}"));
                let bits = self.value(format!("select i1 {is_nan}, i{width} -1, i{width} {bits}"));
                self.show(label, &Type::Int(*width), &bits);
            }
            Type::Int(width) => {
                let padded = width + 64;
                let wide = self.value(format!("zext {ty} {value} to i{padded}"));
                for start in (0..*width).step_by(64) {
                    let shifted = self.value(format!("lshr i{padded} {wide}, {start}"));
                    let word = self.value(format!("trunc i{padded} {shifted} to i64"));
                    self.value(format!(
                        "call i32 (ptr, ...) @printf(ptr @word, i32 {label}, i64 {word})"
                    ));
                }
            }
        }
    }
}
