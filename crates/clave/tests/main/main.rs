//! Tests that run the `clave` command.

mod cache;
mod command;
mod compiler;
mod files;
mod native;
mod outputs;
mod readme;
mod run;
mod watch;

use std::path::PathBuf;
use std::process::{Command, Output};

/// The command, with no setting from the environment.
fn clave() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_clave"));
    command
        .env_remove("RUST_BACKTRACE")
        .env("CLAVE_CACHE_DIR", concat!(env!("CARGO_TARGET_TMPDIR"), "/cache"));
    command
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// Everything that a run printed, then its status unless that is 0.
fn transcript(output: &Output) -> String {
    let status =
        if output.status.success() { String::new() } else { format!("{}\n", output.status) };
    text(&output.stdout) + &text(&output.stderr) + &status
}

/// A module with a function that returns `answer`, beside one that never changes.
fn module(answer: u32) -> String {
    format!(
        "define i32 @answer() {{\n  ret i32 {answer}\n}}\n\ndefine void @other() {{\n  ret void\n}}\n"
    )
}

/// A temporary folder to run the command in.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    /// A file's text, which is empty if there is no such file.
    fn read(&self, name: &str) -> String {
        text(&std::fs::read(self.path(name)).unwrap_or_default())
    }

    /// The command with these space-separated arguments.
    fn command(&self, arguments: &str) -> Command {
        let mut command = clave();
        command.current_dir(self.0.path()).args(arguments.split(' '));
        command
    }

    fn run(&self, arguments: &str) -> Output {
        self.command(arguments).output().unwrap()
    }

    /// Each call, with its transcript.
    fn session(&self, calls: &[&str]) -> String {
        let entry = |call: &&str| format!("$ clave {call}\n{}", transcript(&self.run(call)));
        calls.iter().map(entry).collect::<Vec<_>>().join("\n")
    }
}
