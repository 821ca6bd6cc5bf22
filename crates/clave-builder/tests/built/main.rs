//! Built modules: what they are written as, their mistakes, and their edits.

mod edits;
mod misuse;
mod outputs;
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod running;

use clave_db::{Build, Language, Level, Options};

/// The options that write LLVM's text at `level`.
fn options(level: Level) -> Options {
    Options {
        pipeline: level.into(),
        emit: Some(Language::Llvm),
        target: Some("x86_64-unknown-linux-gnu".into()),
        verify_each: true,
        ..Options::default()
    }
}

fn text(build: &Build) -> &str {
    build.text().unwrap_or_else(|| panic!("{:#?}", build.reports))
}
