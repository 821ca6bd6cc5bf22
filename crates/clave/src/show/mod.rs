//! `clave show`: pictures of one function.

mod diff;
mod dot;
mod html;

use std::io::IsTerminal;

use camino::Utf8PathBuf;
use clap::{Args, ValueEnum};
use clave_db::{Database, Detail, Encoding, Inspected, Level, Options, Output, Record};
use clave_ir::Diagnostic;

use crate::arguments::PassArguments;
use crate::files::{self, Input, wrong_call};
use crate::messages::{Messages, allows_colour};
use crate::{Status, Tool};

/// How many of the functions a request for one lists.
const LISTED: usize = 5;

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

impl ShowArguments {
    fn extension(&self) -> Option<&str> {
        self.output.as_ref()?.extension()
    }

    fn wants_html(&self) -> bool {
        self.html || matches!(self.extension(), Some("html" | "htm"))
    }

    /// Refuses a format that the view does not come in.
    fn check_format(&self) -> Result<(), Diagnostic> {
        let is_picture = matches!(self.extension(), Some("svg" | "png" | "pdf" | "jpg"));
        match self.view {
            View::Passes if is_picture => {
                Err(wrong_call("passes are shown as text or HTML", "give -o passes.html"))
            }
            View::Cfg | View::Dom if is_picture || self.wants_html() => Err(wrong_call(
                "a graph is written as DOT",
                "have Graphviz draw it: `| dot -Tsvg > graph.svg`",
            )),
            _ => Ok(()),
        }
    }
}

/// An error is a wrong call.
pub fn run(
    tool: &Tool,
    mut arguments: ShowArguments,
    messages: Messages,
) -> Result<Status, Diagnostic> {
    arguments.check_format()?;
    let (name, input) = Input::named(&arguments.input, 0);
    if let Some(output) = &arguments.output {
        let inputs =
            files::Inputs { files: [(name.clone(), input.clone())].into(), ..Default::default() };
        files::Destination::File(output.clone()).check(&inputs, &[(&name, "")])?;
    }
    if arguments.view != View::Passes {
        arguments.passes.level.get_or_insert(Level::O0);
    }
    let plain =
        Options { encoding: Some(Encoding::Text), record: Record::Nothing, ..tool.options() };
    let mut database = Database::new(arguments.passes.apply(tool, plain.clone())?);
    match input.read() {
        Ok(text) => database.set_source(&name, text),
        Err(error) => return Ok(messages.outcome(Err(error))),
    };
    let mut build = database.build().expect("nothing cancels this build");
    messages.reports(&build.reports);
    let Some(output) = build.outputs.pop() else { return Ok(Status::Failure) };
    let mut show = || {
        let function = choose(database.inspect(), arguments.function.as_deref())?;
        let text = match arguments.view {
            View::Passes => render(&function, &arguments),
            View::Cfg | View::Dom => draw(&function.name(), &output, &plain, &arguments)?,
        };
        match &arguments.output {
            Some(path) => files::write_file(path, &text.into(), false).map(drop),
            None => files::write_standard_output(text.as_bytes()),
        }
    };
    Ok(messages.outcome(show()))
}

/// A picture quotes text, so it is drawn from the `output`, read anew.
fn draw(
    name: &str,
    output: &Output,
    options: &Options,
    arguments: &ShowArguments,
) -> Result<String, Diagnostic> {
    let mut database = Database::new(options.clone());
    database.set_source_as(&output.input, (output.language, output.encoding), output.bytes.clone());
    match database.inspect().iter().find(|function| function.name() == name) {
        Some(function) => Ok(render(function, arguments)),
        None => {
            let error = Diagnostic::error("clave::usage", format!("the passes remove `@{name}`"));
            Err(error.help("nothing uses it any more; leave out -O and --passes to draw the input"))
        }
    }
}

fn choose<'a>(
    functions: Vec<Inspected<'a>>,
    wanted: Option<&str>,
) -> Result<Inspected<'a>, Diagnostic> {
    let error = |message: String| Diagnostic::error("clave::usage", message);
    match (wanted.map(|name| name.strip_prefix('@').unwrap_or(name)), &functions[..]) {
        (None, []) => Err(error("the input defines no function".to_owned())),
        (None, [only]) => Ok(*only),
        (None, _) => {
            let names: Vec<_> = functions.iter().take(LISTED).map(Inspected::name).collect();
            let help = format!("name one with --function, such as `{}`", names.join("`, `"));
            Err(error(format!("the input defines {} functions", functions.len())).help(help))
        }
        (Some(name), _) => {
            functions.iter().copied().find(|function| function.name() == name).ok_or_else(|| {
                error(format!("no function `@{name}` is defined"))
                    .suggest(name, functions.iter().map(Inspected::name))
            })
        }
    }
}

fn render(function: &Inspected<'_>, arguments: &ShowArguments) -> String {
    match arguments.view {
        View::Cfg => dot::control_flow(&function.name(), &function.source()),
        View::Dom => dot::dominators(&function.name(), &function.source()),
        View::Passes if arguments.wants_html() => {
            html::page(&function.name(), &function.replay(Detail::StableText))
        }
        View::Passes => {
            let coloured =
                arguments.output.is_none() && allows_colour(std::io::stdout().is_terminal());
            diff::text(&function.replay(Detail::StableText), coloured)
        }
    }
}
