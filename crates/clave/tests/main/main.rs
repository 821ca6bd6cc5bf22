//! Tests that run the `clave` command.

mod files;

use std::process::{Command, Output};

/// The command, with no setting from the environment.
fn clave() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_clave"));
    command.env_remove("RUST_BACKTRACE").env("CLAVE_CACHE_DIR", concat!(env!("CARGO_TARGET_TMPDIR"), "/cache"));
    command
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// Everything that a run printed, then its status unless that is 0.
fn transcript(output: &Output) -> String {
    let status = if output.status.success() { String::new() } else { format!("{}\n", output.status) };
    text(&output.stdout) + &text(&output.stderr) + &status
}
