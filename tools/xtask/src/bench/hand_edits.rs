//! Seeded edits of IR, each of which changes one constant in one function.

use anyhow::{Result, ensure};
use camino::Utf8Path;
use fastrand::Rng;

use super::workspace::{self, Change};
use crate::files;

/// How a line that starts a function starts, in LLVM IR and in MLIR.
const FUNCTION_STARTS: [&str; 2] = ["define ", "func.func "];
/// What precedes a constant that may take any small value.
const BEFORE_CONSTANT: [&str; 4] = ["store i32 ", "ret i32 ", ", i32 noundef ", "arith.constant "];
/// A longer constant might leave the range of its type.
const MOST_DIGITS: usize = 4;

/// An endless sequence of edits, each on top of the last.
pub struct HandEdits {
    modules: Vec<Change>,
    /// For each function that has constants: its module, and where each constant has its last
    /// digit.
    functions: Vec<(usize, Vec<usize>)>,
    random: Rng,
}

impl HandEdits {
    /// The edits of a module or of a folder of modules. Each function is as likely as any other.
    pub fn of(input: &Utf8Path) -> Result<Self> {
        let mut modules = Vec::new();
        let mut functions = Vec::new();
        for module in workspace::modules(input)? {
            let text = files::read_text(&module)?;
            functions.extend(last_digits(&text).into_iter().map(|digits| (modules.len(), digits)));
            modules.push(Change {
                name: workspace::name(&module)?.to_owned(),
                text: text.into_bytes(),
            });
        }
        ensure!(!functions.is_empty(), "{input} has no constant to change");
        Ok(Self { modules, functions, random: Rng::with_seed(0) })
    }

    /// Makes the next edit.
    pub fn advance(&mut self) -> &Change {
        let (module, digits) = &self.functions[self.random.usize(..self.functions.len())];
        let digit = &mut self.modules[*module].text[digits[self.random.usize(..digits.len())]];
        *digit = if *digit == b'9' { b'0' } else { *digit + 1 };
        &self.modules[*module]
    }
}

/// The offsets of the last digits of the constants in `text`, by function.
fn last_digits(text: &str) -> Vec<Vec<usize>> {
    let mut functions = Vec::new();
    let mut offset = 0;
    for line in text.split_inclusive('\n') {
        if FUNCTION_STARTS.iter().any(|start| line.trim_start().starts_with(start)) {
            functions.push(Vec::new());
        } else if line.starts_with(' ')
            && let Some(digits) = functions.last_mut()
        {
            digits.extend(
                BEFORE_CONSTANT
                    .iter()
                    .find_map(|before| last_digit(line, before))
                    .map(|at| offset + at),
            );
        }
        offset += line.len();
    }
    functions.retain(|digits| !digits.is_empty());
    functions
}

fn last_digit(line: &str, before: &str) -> Option<usize> {
    let start = line.find(before)? + before.len();
    let length = line[start..].bytes().take_while(u8::is_ascii_digit).count();
    (1..=MOST_DIGITS).contains(&length).then(|| start + length - 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_small_constants_in_functions_are_changed() {
        let text = "define i32 @f() {\n  store i32 %x, ptr %p\n  ret i32 127\n}\n\
                    define i32 @g() {\n  ret i32 2147483647\n}\n!0 = !{!\"ret i32 5\"}\n";
        assert_eq!(last_digits(text), [[text.find("127").unwrap() + 2]]);
    }
}
