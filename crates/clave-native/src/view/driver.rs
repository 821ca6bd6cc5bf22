//! Asks a C compiler driver which programs it would run.

use std::path::Path;
use std::process::Command;

use clave_ir::Diagnostic;

use crate::Scratch;
use crate::process::{run, tool_error};

/// How deep response files may name each other.
const DEEPEST_RESPONSE_FILE: usize = 16;

/// What gcc passes on to its own programs.
const GCC_VARIABLES: [&str; 5] =
    ["COLLECT_GCC", "COLLECT_GCC_OPTIONS", "COLLECT_LTO_WRAPPER", "COMPILER_PATH", "LIBRARY_PATH"];

/// One program that a driver would run.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Invocation {
    /// The program.
    pub program: String,
    /// Its arguments.
    pub arguments: Vec<String>,
    /// The variables that the driver would set for it.
    pub variables: Vec<(String, String)>,
}

/// What a driver says with `-###`.
pub struct Rehearsal {
    /// The programs, in order.
    pub invocations: Vec<Invocation>,
    /// Its own warnings, as it printed them.
    pub warnings: String,
    /// All that it printed.
    pub said: String,
}

impl Rehearsal {
    /// Asks `driver`, which is clang or gcc, about `arguments`. The temporary files that it names
    /// are in `scratch`.
    pub fn of(driver: &Path, arguments: &[String], scratch: &Scratch) -> Result<Self, Diagnostic> {
        let mut command = Command::new(driver);
        command.arg("-###").args(expand_response_files(arguments)).env("TMPDIR", scratch.path());
        let rehearsal = Self::parse(run(&mut command, &[])?.remarks + "\n");
        if rehearsal.invocations.is_empty() {
            return Err(tool_error(format!("`{}` does not say how it links", driver.display())));
        }
        Ok(rehearsal)
    }

    /// Reads what `-###` prints. A command is a line that starts with a space, and may go on
    /// inside quotes.
    pub fn parse(said: String) -> Self {
        let mut rehearsal =
            Self { invocations: Vec::new(), warnings: String::new(), said: String::new() };
        let mut text = said.as_str();
        let mut variables = Vec::new();
        while !text.is_empty() {
            if text.starts_with(' ') && !text.starts_with(" (in-process)") {
                let mut words = take_words(&mut text, true).into_iter();
                let Some(program) = words.next() else { continue };
                let arguments = words.collect();
                rehearsal.invocations.push(Invocation {
                    program,
                    arguments,
                    variables: variables.clone(),
                });
                continue;
            }
            let line;
            (line, text) = text.split_once('\n').unwrap_or((text, ""));
            match line.split_once('=') {
                Some((name, value)) if GCC_VARIABLES.contains(&name) => {
                    variables.push((name.to_owned(), value.to_owned()));
                }
                _ if line.contains("warning: ") => rehearsal.warnings += &format!("{line}\n"),
                _ => {}
            }
        }
        Self { said, ..rehearsal }
    }

    /// The folder that clang says it is in.
    pub fn installation(&self) -> Option<&Path> {
        self.said.lines().find_map(|line| line.strip_prefix("InstalledDir: ")).map(Path::new)
    }
}

impl Invocation {
    /// A command for its program and variables, with no arguments yet.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.envs(self.variables.iter().map(|(name, value)| (name, value)));
        command
    }
}

/// `arguments` with the words of each `@file` in its place. One that cannot be read stays, as it
/// does for the drivers and linkers.
pub fn expand_response_files(arguments: &[String]) -> Vec<String> {
    let mut expanded = Vec::new();
    expand(arguments, 0, &mut expanded);
    expanded
}

fn expand(arguments: &[String], depth: usize, expanded: &mut Vec<String>) {
    for argument in arguments {
        if depth < DEEPEST_RESPONSE_FILE
            && let Some(path) = argument.strip_prefix('@')
            && let Ok(text) = std::fs::read_to_string(path)
        {
            let words = take_words(&mut text.trim_start_matches('\u{feff}'), false);
            expand(&words, depth + 1, expanded);
        } else {
            expanded.push(argument.clone());
        }
    }
}

/// The text of a response file that holds `arguments`.
pub(super) fn response_file(arguments: &[String]) -> String {
    let quoted =
        |word: &String| format!("\"{}\"\n", word.replace('\\', "\\\\").replace('"', "\\\""));
    arguments.iter().map(quoted).collect()
}

/// Takes words from the front of `text` by GNU's rules: quotes group, and a backslash escapes.
fn take_words(text: &mut &str, ends_with_line: bool) -> Vec<String> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut quote = None;
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        match (character, quote) {
            ('\\', _) => word.get_or_insert_default().extend(characters.next()),
            (_, Some(open)) if character == open => quote = None,
            ('"' | '\'', None) => {
                quote = Some(character);
                word.get_or_insert_default();
            }
            ('\n', None) if ends_with_line => break,
            (_, None) if character.is_ascii_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(character),
        }
    }
    *text = characters.as_str();
    words.extend(word);
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn odd_words_survive_quoting() {
        let words = ["a b", "", "it's", "\"\\$", "two\nlines", "é"].map(String::from);
        assert_eq!(take_words(&mut &*response_file(&words), false), words);
    }

    #[test]
    fn commands_are_told_from_the_rest() {
        let said = "Target: x86\ncc: warning: odd\nCOMPILER_PATH=/a:/b\n (in-process)\n ld -o \"a\n \\\"b\" x.o\nend";
        let rehearsal = Rehearsal::parse(said.to_owned());
        let [ld] = &rehearsal.invocations[..] else { panic!("{:?}", rehearsal.invocations) };
        assert_eq!(ld.program, "ld");
        assert_eq!(ld.arguments, ["-o", "a\n \"b", "x.o"]);
        assert_eq!(ld.variables, [("COMPILER_PATH".to_owned(), "/a:/b".to_owned())]);
        assert_eq!(rehearsal.warnings, "cc: warning: odd\n");
    }
}
