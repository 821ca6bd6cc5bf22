//! Runs those of the README's commands that need only Rust, and that end by themselves.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::{Folder, transcript};

const README: &str = include_str!("../../../../README.md");
const FROM_THE_CHECKOUT: &str = "cargo run --release -- ";

/// A command with one of these words needs a C compiler, LLVM or a project, or does not end.
const LEFT_OUT: [&str; 7] = ["watch", "lsp", "exe", "shared", "cc", "c++", "cargo"];

const LLVM: &str = "define i32 @main() {\n  ret i32 0\n}\n";
const MLIR: &str = "func.func @main() {\n  return\n}\n";

/// The lines of the blocks of shell commands, without their comments.
fn shown_commands() -> impl Iterator<Item = &'static str> {
    let blocks = README.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next());
    blocks.flat_map(str::lines).filter_map(|line| line.split(" #").next())
}

/// Gives `folder` the inputs that `words` name.
fn add_inputs(folder: &Folder, words: &[&str]) {
    for pair in words.windows(2).filter(|pair| !["-o", "--out-dir", ">"].contains(&pair[0])) {
        match pair[1] {
            name if name.ends_with(".ll") => folder.write(name, LLVM),
            name if name.ends_with(".mlir") => folder.write(name, MLIR),
            name if name.ends_with('/') => folder.write(&format!("{name}main.ll"), LLVM),
            _ => {}
        }
    }
}

#[test]
fn its_commands_succeed() {
    let mut count = 0;
    for line in shown_commands() {
        let Some(arguments) = line.strip_prefix(FROM_THE_CHECKOUT).or(line.strip_prefix("clave "))
        else {
            continue;
        };
        let words: Vec<_> = arguments.split_whitespace().collect();
        if words.iter().any(|word| LEFT_OUT.contains(word)) {
            continue;
        }
        let folder = Folder::new();
        let mut shell = Command::new("sh");
        if arguments.contains("testdata/") {
            shell.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."));
        } else {
            add_inputs(&folder, &words);
            shell.current_dir(folder.path(""));
        }
        shell.args(["-c", &format!("\"$0\" {arguments}"), env!("CARGO_BIN_EXE_clave")]);
        shell.env("CLAVE_CACHE_DIR", folder.path(".cache")).stdin(Stdio::null());
        let output = shell.output().unwrap();
        assert!(output.status.success(), "{line}\n{}", transcript(&output));
        count += 1;
    }
    assert!(count >= 3, "only {count} commands were found");
}
