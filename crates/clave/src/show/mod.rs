//! `clave show`: pictures of one function.

mod diff;
mod dot;
mod html;

use std::io::IsTerminal;

use camino::Utf8PathBuf;
use clap::{Args, ValueEnum};
use clave_db::{Database, Detail, Encoding, Inspected, Level, Options, Record};
use clave_ir::Diagnostic;

use crate::Status;
use crate::arguments::PassArguments;
use crate::files::{self, Input};
use crate::messages::{Messages, allows_colour};

const EXAMPLES: &str = "\
Examples:
  clave show cfg main.ll --function parse | dot -Tsvg > cfg.svg
  clave show dom main.ll --function parse -O2 -o tree.dot
  clave show passes main.ll --function parse
  clave show passes main.ll --function parse -o passes.html";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct ShowArguments {
    view: View,
    /// A file, or `-` for standard input
    input: Utf8PathBuf,
    /// The function [default: the only one]
    #[arg(short, long, value_name = "NAME")]
    function: Option<String>,
    /// The output [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<Utf8PathBuf>,
    /// Show the passes side by side on one HTML page [default: if the output ends in .html]
    #[arg(long)]
    html: bool,
    #[command(flatten)]
    passes: PassArguments,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum View {
    /// The control-flow graph as DOT: of the input, or after the passes if any are named
    Cfg,
    /// The dominator tree, likewise
    Dom,
    /// What each pass changes
    Passes,
}

/// An error is a wrong call.
pub fn run(mut arguments: ShowArguments, messages: Messages) -> Result<Status, Diagnostic> {
    let (name, input) = Input::named(&arguments.input, 0);
    if let Some(output) = &arguments.output {
        let inputs = files::Inputs { files: [(name.clone(), input.clone())].into(), ..Default::default() };
        files::Destination::File(output.clone()).check(&inputs, false, |_| "")?;
    }
    if arguments.view != View::Passes {
        arguments.passes.level.get_or_insert(Level::O0);
    }
    let plain = Options { encoding: Some(Encoding::Text), record: Record::Nothing, ..Options::default() };
    let mut database = Database::new(arguments.passes.apply(plain.clone()));
    match input.read() {
        Ok(text) => database.set_source(&name, text),
        Err(error) => return Ok(messages.outcome(Err(error))),
    };
    let mut build = database.build().expect("nothing cancels this build");
    messages.reports(&build.reports);
    let Some(output) = build.outputs.pop() else { return Ok(Status::Failure) };
    if arguments.view != View::Passes {
        // A picture quotes text, so it is drawn from the output, read anew.
        database = Database::new(plain);
        database.set_source_as(&name, (output.language, output.encoding), output.bytes);
    }
    let shown = choose(database.inspect(), arguments.function.as_deref()).map(|function| render(&function, &arguments));
    Ok(messages.outcome(shown.and_then(|text| match &arguments.output {
        Some(path) => files::write_file(path, &text.into(), false).map(drop),
        None => files::write_standard_output(text.as_bytes()),
    })))
}

fn choose<'a>(functions: Vec<Inspected<'a>>, wanted: Option<&str>) -> Result<Inspected<'a>, Diagnostic> {
    let error = |message: String| Diagnostic::error("clave::usage", message);
    match (wanted.map(|name| name.strip_prefix('@').unwrap_or(name)), &functions[..]) {
        (None, [only]) => Ok(*only),
        (None, _) => {
            Err(error(format!("the input defines {} functions", functions.len())).help("name one with --function"))
        }
        (Some(name), _) => functions.iter().copied().find(|function| function.name() == name).ok_or_else(|| {
            error(format!("no function `@{name}` is defined")).suggest(name, functions.iter().map(Inspected::name))
        }),
    }
}

fn render(function: &Inspected<'_>, arguments: &ShowArguments) -> String {
    let extension = arguments.output.as_ref().and_then(|path| path.extension());
    match arguments.view {
        View::Cfg => dot::control_flow(&function.name(), &function.source()),
        View::Dom => dot::dominators(&function.name(), &function.source()),
        View::Passes if arguments.html || matches!(extension, Some("html" | "htm")) => {
            html::page(&function.name(), &function.replay(Detail::StableText))
        }
        View::Passes => {
            let coloured = arguments.output.is_none() && allows_colour(std::io::stdout().is_terminal());
            diff::text(&function.replay(Detail::StableText), coloured)
        }
    }
}
