//! The command line.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::sync::Arc;

use camino::Utf8PathBuf;
use clap::{Args, Parser, Subcommand, ValueEnum};
use clave_db::{Encoding, Level, Options, Pipeline, Record, Store};
use clave_ir::{Diagnostic, Name};
use clave_native::view::replaced_symbols;
use clave_native::{Artifact, CodeGenerator};

use crate::Tool;
use crate::cache::{CacheAction, CacheArguments};
use crate::environment::path;
use crate::format::Emit;
use crate::messages::Messages;
use crate::service::DaemonAction;
use crate::show::ShowArguments;

const EXAMPLES: &str = "\
Examples:
  clang -O2 -Xclang -disable-llvm-passes -S -emit-llvm main.c
  clave build main.ll -o main.opt.ll         optimize once
  clave watch ir/ --out-dir optimized/       optimize again on every save
  clave build ir/ --link -O1 -o all.ll       merge a folder into one module
  clave build kernel.mlir --emit llvm        lower MLIR to LLVM IR
  clave watch ir/ --emit exe -o app --run    rebuild and restart a program
  clave check ir/                            report errors, with their lines";

/// An incremental optimizer for LLVM IR and MLIR
#[derive(Parser)]
#[command(name = "clave", version, after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// How to report. With `json`, one event a line goes to standard output
    #[arg(long, global = true, value_name = "FORMAT", default_value = "human")]
    pub message_format: MessageFormat,
}

#[derive(Subcommand)]
pub enum Command {
    /// Optimize once
    #[command(after_help = EXAMPLES)]
    Build(BuildArguments),
    /// Optimize, then redo what each save invalidates
    #[command(after_help = EXAMPLES)]
    Watch {
        #[command(flatten)]
        build: BuildArguments,
        /// Restart the program after each good build
        #[arg(long)]
        run: bool,
    },
    /// Compile in memory, and run `main`
    Run(crate::run::RunArguments),
    /// Parse and verify
    Check(SourceArguments),
    /// A filter that takes the flags of opt and mlir-opt
    #[command(disable_help_flag = true)]
    Opt {
        #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
        flags: Vec<String>,
    },
    /// Draw a function's graphs, or show what each pass does to it
    Show(ShowArguments),
    /// Serve an editor with the language server protocol, on standard input and output
    Lsp {
        /// Changes nothing; some editors pass it
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Show or clear the disk cache
    Cache {
        #[command(subcommand)]
        action: Option<CacheAction>,
        #[command(flatten)]
        cache: CacheArguments,
    },
    /// Compile and link C, with clang's command line. Also the program `clave-cc`
    #[command(disable_help_flag = true)]
    Cc(CompilerArguments),
    /// The same for C++. Also the program `clave-c++`
    #[command(name = "c++", disable_help_flag = true)]
    Cxx(CompilerArguments),
    /// Build a Rust project, with cargo's command line. Also `cargo clave`
    #[command(disable_help_flag = true)]
    Cargo(CompilerArguments),
    /// Show or stop the background daemon of `clave-cc` and `cargo clave`
    Daemon {
        #[command(subcommand)]
        action: Option<DaemonAction>,
        #[command(flatten)]
        cache: CacheArguments,
    },
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    #[command(name = crate::native::WORKER, hide = true)]
    Worker,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum MessageFormat {
    Human,
    Json,
}

#[derive(Args)]
pub struct CompilerArguments {
    #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
    pub arguments: Vec<OsString>,
}

/// What to read.
#[derive(Args, Clone)]
pub struct SourceArguments {
    /// Files, folders of them, or `-` for standard input
    #[arg(required = true, value_name = "INPUT", value_parser = path)]
    pub inputs: Vec<Utf8PathBuf>,
    /// Merge the inputs into one module first
    #[arg(long)]
    pub link: bool,
    /// Pick the definitions and the back end for this target
    #[arg(long, value_name = "TRIPLE")]
    pub target: Option<String>,
    /// The number of threads [default: all cores]
    #[arg(short, long = "jobs", value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// List the functions that were worked on, the steps that ran, and why
    #[arg(long)]
    pub explain: bool,
    /// Neither read nor write the disk cache
    #[arg(long)]
    pub no_cache: bool,
    #[command(flatten)]
    pub cache: CacheArguments,
}

/// What to read, what to do to it, and where to write it.
#[derive(Args, Clone)]
pub struct BuildArguments {
    #[command(flatten)]
    pub sources: SourceArguments,
    /// The output [default: standard output]
    #[arg(short, long, value_name = "FILE", value_parser = path, conflicts_with = "out_dir")]
    pub output: Option<Utf8PathBuf>,
    /// Write one output per input, under the same relative name
    #[arg(long, value_name = "DIR", value_parser = path)]
    pub out_dir: Option<Utf8PathBuf>,
    /// The format of the output [default: from the extension of -o, else the input's]
    #[arg(long, value_name = "FORMAT")]
    pub emit: Option<Emit>,
    #[command(flatten)]
    pub passes: PassArguments,
    /// What makes machine code [default: CLAVE_BACKEND, or llvm if one is installed]
    #[arg(long, value_name = "llvm|cranelift")]
    pub backend: Option<CodeGenerator>,
    /// The `llc` that makes machine code [default: CLAVE_LLC, or any LLVM that is installed]
    #[arg(long, value_name = "PROGRAM", value_parser = path)]
    pub llc: Option<Utf8PathBuf>,
    /// The C compiler driver that links [default: CLAVE_LINKER, or found on PATH]
    #[arg(long, value_name = "PROGRAM", value_parser = path)]
    pub linker: Option<Utf8PathBuf>,
    /// What the linker gets after the objects, such as `-lm`
    #[arg(last = true, value_name = "LINKER-ARGS")]
    pub linker_arguments: Vec<String>,
}

/// Which passes to run.
#[derive(Args, Clone)]
pub struct PassArguments {
    /// 0 only reads, verifies and prints [default: 2]
    #[arg(short = 'O', value_name = "0|1|2|3|s|z", value_parser = crate::level::parse, conflicts_with = "passes", overrides_with = "level")]
    pub level: Option<Level>,
    /// These passes, by LLVM's or MLIR's names, in place of a level
    #[arg(long, value_name = "a,b,c", value_delimiter = ',')]
    pub passes: Option<Vec<String>>,
    /// Also optimize functions marked `optnone`, as `clang -O0` marks all
    #[arg(long)]
    pub ignore_optnone: bool,
    /// Give line tables to MLIR that is lowered without debug information
    #[arg(short = 'g')]
    pub line_tables: bool,
    /// Verify after each pass, and name the one that breaks a function
    #[arg(long)]
    pub verify_each: bool,
    /// Run only the first N steps, each one pass on one function, and name the last
    #[arg(long, value_name = "N")]
    pub bisect: Option<usize>,
}

impl SourceArguments {
    pub fn options(&self, tool: &Tool) -> Options {
        let defaults = tool.options();
        let threads = self.jobs.unwrap_or(defaults.threads);
        Options { link: self.link, target: self.target.clone(), threads, ..defaults }
    }

    /// How much a build must tell about its work.
    pub fn record(&self, messages: Messages) -> Record {
        if self.explain {
            Record::Reasons
        } else if messages.tells_activity() {
            Record::Steps
        } else {
            Record::Nothing
        }
    }

    pub fn store(&self, tool: &Tool) -> Result<Option<Arc<dyn Store>>, Diagnostic> {
        if self.no_cache {
            return Ok(None);
        }
        Ok(self.cache.open(tool)?.map(|cache| Arc::new(cache) as _))
    }
}

impl PassArguments {
    pub fn apply(&self, tool: &Tool, options: Options) -> Result<Options, Diagnostic> {
        let pipeline = match &self.passes {
            Some(names) => {
                let passes = names.iter().map(|name| tool.pass(name));
                Pipeline::new(passes.collect::<Result<_, _>>()?)
            }
            None => (tool.pipeline)(self.level.unwrap_or_default()),
        };
        let Self { ignore_optnone, verify_each, bisect, .. } = *self;
        let print =
            clave_ir::format::PrintOptions { line_tables: self.line_tables, ..options.print };
        Ok(Options { pipeline, print, ignore_optnone, verify_each, bisect, ..options })
    }
}

impl BuildArguments {
    pub fn options(&self, tool: &Tool) -> Result<Options, Diagnostic> {
        let format = self.format();
        let emit = format.and_then(Emit::language);
        let mut encoding = format.map(Emit::encoding);
        if format.is_none() && self.goes_to_standard_output() {
            encoding = Some(Encoding::Text);
        }
        let link = self.sources.link || format.is_some_and(Emit::implies_link);
        let mut options = self
            .passes
            .apply(tool, Options { emit, encoding, link, ..self.sources.options(tool) })?;
        if self.artifact().is_some() {
            options.pipeline = crate::native::compilable(options.pipeline, tool);
            options.code_generator = Some(clave_native::code_generator());
            let replaced = replaced_symbols(&self.linker_arguments);
            options.boundary.replaceable = replaced.iter().map(Name::new).collect();
        }
        // The other passes run faster than their results would load.
        if self.artifact().is_some()
            || options.pipeline.passes.iter().any(|pass| pass.crosses_calls())
        {
            options.store = self.sources.store(tool)?;
        }
        Ok(options)
    }

    /// The kind of output that is asked for, if it is not to be the input's.
    pub fn format(&self) -> Option<Emit> {
        self.emit.or_else(|| Emit::of_path(self.output.as_ref()?))
    }

    /// The native output that is asked for, if one is.
    pub fn artifact(&self) -> Option<Artifact> {
        self.format()?.artifact()
    }

    pub fn goes_to_standard_output(&self) -> bool {
        self.out_dir.is_none() && self.output.as_ref().is_none_or(|path| path == "-")
    }
}
