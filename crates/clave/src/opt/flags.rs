//! The flags of `opt` and `mlir-opt`. They take one dash or two, which is why clap does not read
//! them.

use std::fmt::Write;

use camino::Utf8PathBuf;
use clave_db::{Encoding, Language, Level, Options, Record};
use clave_ir::Diagnostic;

use super::pipeline::Passes;
use crate::Tool;
use crate::files::wrong_call;

pub struct Flags {
    pub options: Options,
    pub input: Option<Utf8PathBuf>,
    pub output: Option<Utf8PathBuf>,
    /// The language of an input with no telling extension, if a flag belongs to one tool only.
    pub language: Option<Language>,
    pub split_marker: Option<String>,
    pub checks_expectations: bool,
    pub discards_output: bool,
    pub writes_text: bool,
    pub forces_output: bool,
    pub prints_before: bool,
    pub prints_after: bool,
    pub prints_times: bool,
    pub wants_help: bool,
    passes: Passes,
}

struct Flag {
    names: &'static [&'static str],
    tool: Option<Language>,
    help: &'static str,
    action: Action,
}

enum Action {
    Switch(fn(&mut Flags, bool)),
    Value(fn(&mut Flags, &str)),
    /// A value that is a pipeline.
    Passes,
    /// A value that may be left out, with what it is then.
    OptionalValue(&'static str, fn(&mut Flags, &str)),
    Level(Level),
}

const OPT: Option<Language> = Some(Language::Llvm);
const MLIR_OPT: Option<Language> = Some(Language::Mlir);

macro_rules! flags {
    ($($($name:literal)|+, $tool:expr, $help:literal, $action:expr;)*) => {
        &[$(Flag { names: &[$($name),+], tool: $tool, help: $help, action: { use Action::*; $action } }),*]
    };
}

static FLAGS: &[Flag] = flags! {
    "o", None, "The output file", Value(|flags, path| flags.output = Some(path.into()));
    "S", OPT, "Write text, and not bitcode", Switch(|flags, on| flags.writes_text = on);
    "f", OPT, "Write bitcode even to a terminal", Switch(|flags, on| flags.forces_output = on);
    "passes" | "p", OPT, "A pipeline, as in function(sroa,sccp)", Passes;
    "pass-pipeline", MLIR_OPT, "A pipeline, as in builtin.module(func.func(cse))", Passes;
    "O0", None, "No passes", Level(clave_db::Level::O0);
    "O1", None, "clave's -O1", Level(clave_db::Level::O1);
    "O2", None, "clave's -O2", Level(clave_db::Level::O2);
    "O3", None, "clave's -O3", Level(clave_db::Level::O3);
    "Os", None, "clave's -Os", Level(clave_db::Level::Os);
    "Oz", None, "clave's -Oz", Level(clave_db::Level::Oz);
    "disable-output", None, "Write nothing", Switch(|flags, on| flags.discards_output = on);
    "mtriple", OPT, "The target", Value(|flags, triple| flags.options.target = Some(triple.into()));
    "verify-each" | "verify-dom-info" | "verify-loop-info" | "verify-memoryssa", None, "Verify after each pass",
        Switch(|flags, on| flags.options.verify_each = on);
    "print-before-all" | "mlir-print-ir-before-all", None, "Print each function before each pass",
        Switch(|flags, on| flags.prints_before = on);
    "print-after-all" | "mlir-print-ir-after-all", None, "Print each function after each pass",
        Switch(|flags, on| flags.prints_after = on);
    "time-passes" | "mlir-timing", None, "Print the time of each pass", Switch(|flags, on| flags.prints_times = on);
    "split-input-file", MLIR_OPT, "Treat the parts between `// -----` lines as separate files",
        OptionalValue("// -----", |flags, marker| flags.split_marker = Some(marker.into()));
    "verify-diagnostics", MLIR_OPT, "Compare the errors with the `expected-error` comments",
        Switch(|flags, on| flags.checks_expectations = on);
    "allow-unregistered-dialect", MLIR_OPT, "Accept unknown operations, which is always so", Switch(|_, _| {});
    "mlir-print-op-generic", MLIR_OPT, "Write the generic form", Switch(|flags, on| flags.options.print.generic = on);
    "mlir-print-debuginfo", MLIR_OPT, "Write locations", Switch(|flags, on| flags.options.print.omit_locations = !on);
    "mlir-disable-threading", MLIR_OPT, "Use one thread",
        Switch(|flags, on| flags.options.threads = if on { std::num::NonZeroUsize::MIN } else { flags.options.threads });
    "help" | "h", None, "Print this", Switch(|flags, on| flags.wants_help = on);
};

impl Flags {
    pub fn parse(tool: &Tool, arguments: &[String]) -> Result<Self, Diagnostic> {
        let mut options = Options { record: Record::Nothing, builds_once: true, ..tool.options() };
        options.encoding = Some(Encoding::Text);
        options.print.omit_locations = true;
        let mut flags = Self {
            options,
            input: None,
            output: None,
            language: None,
            split_marker: None,
            checks_expectations: false,
            writes_text: false,
            forces_output: false,
            discards_output: false,
            prints_before: false,
            prints_after: false,
            prints_times: false,
            wants_help: false,
            passes: Passes::default(),
        };
        let mut rest = arguments.iter().map(String::as_str);
        while let Some(argument) = rest.next() {
            match argument
                .strip_prefix("--")
                .or(argument.strip_prefix('-'))
                .filter(|flag| !flag.is_empty())
            {
                Some(flag) => flags.apply(tool, flag, &mut rest)?,
                None if flags.input.is_none() => flags.input = Some(argument.into()),
                None => {
                    return Err(wrong_call(
                        "`clave opt` takes one input",
                        "`clave build` takes many",
                    ));
                }
            }
        }
        flags.options.pipeline = flags.passes.finish();
        Ok(flags)
    }

    fn apply<'a>(
        &mut self,
        tool: &Tool,
        flag: &'a str,
        rest: &mut impl Iterator<Item = &'a str>,
    ) -> Result<(), Diagnostic> {
        let (name, value) =
            flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
        let Some(flag) = FLAGS.iter().find(|flag| flag.names.contains(&name)) else {
            if Passes::is_known(tool, name) {
                return self.passes.add_named(tool, name, value.unwrap_or_default(), &[]);
            }
            let names = FLAGS.iter().flat_map(|flag| flag.names).copied().chain(tool.pass_names());
            let help = format!("`{} opt --help` lists them", tool.name);
            return Err(wrong_call(format!("there is no flag or pass `-{name}`"), &help)
                .suggest(name, names));
        };
        self.language = self.language.or(flag.tool);
        let missing =
            || wrong_call(format!("`-{name}` needs a value"), &format!("write -{name}=VALUE"));
        let mut required = || value.or_else(|| rest.next()).ok_or_else(missing);
        match (&flag.action, value) {
            (Action::Switch(set), None | Some("true" | "1" | "all")) => set(self, true),
            (Action::Switch(set), Some("false" | "0")) => set(self, false),
            (Action::Level(level), None) => self.passes.add_level(tool, *level),
            (Action::Switch(_) | Action::Level(_), Some(_)) => {
                return Err(wrong_call(
                    format!("`-{name}` takes no such value"),
                    "leave the value out",
                ));
            }
            (Action::OptionalValue(default, set), value) => set(self, value.unwrap_or(default)),
            (Action::Value(set), _) => set(self, required()?),
            (Action::Passes, _) => self.passes.add_pipeline(tool, required()?)?,
        }
        Ok(())
    }
}

pub fn help(tool: &Tool) -> String {
    let mut text =
        "A filter that takes the flags of opt and mlir-opt\n\nUsage: clave opt [FLAGS] [INPUT]\n\n\
                    Examples:\n  clave opt -S -passes='function(sroa,instcombine)' < main.ll\n  \
                    clave opt --canonicalize --cse kernel.mlir -o out.mlir\n"
            .to_owned();
    let flags = FLAGS.iter().map(|flag| (flag.names, flag.help)).collect::<Vec<_>>();
    let passes = tool.passes.iter().map(|pass| (pass.names, pass.summary)).collect();
    for (heading, rows) in
        [("Flags, with one dash or two", flags), ("Passes, each also a flag", passes)]
    {
        _ = writeln!(text, "\n{heading}:");
        for (names, help) in rows {
            _ = writeln!(text, "  -{}\n        {help}", names.join(", -"));
        }
    }
    text
}
