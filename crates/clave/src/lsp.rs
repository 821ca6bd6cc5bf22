//! `clave lsp`: the language server, with the tool's dialects and passes.

use clave_db::{Level, Options};

use crate::messages::say;
use crate::{Status, Tool};

pub fn run(tool: &Tool) -> Status {
    // Whoever asks what the passes make of a function from `clang -O0` wants them to run.
    let options =
        Options { pipeline: (tool.pipeline)(Level::O2), ignore_optnone: true, ..tool.options() };
    match clave_lsp::serve_streams(options, std::io::stdin(), std::io::stdout()) {
        Ok(()) => Status::Success,
        Err(error) => {
            say(&format!("{error}\n"));
            Status::Failure
        }
    }
}
