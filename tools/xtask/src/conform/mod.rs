//! Conformance suites: clave's results, judged by LLVM's and MLIR's own tools.
//!
//! A suite lists its cases in [`group`]s, which [`tally`] runs and judges. Each [`case`] works in a
//! folder of its own, and [`oracle`] holds the checks that several suites share.

mod bitcode;
mod cargo;
mod case;
mod cc;
mod compare;
mod cranelift;
mod editor;
mod front_ends;
mod group;
mod inputs;
mod native;
mod oracle;
mod programs;
mod random;
mod selection;
mod tally;
mod targets;
mod tensors;
mod text;

use std::num::NonZeroUsize;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use camino::Utf8PathBuf;

use self::group::Group;
use self::selection::{Selection, Suite};
use self::tally::Tally;
use crate::clave::{self, Clave, Profile};
use crate::corpus::Corpus;
use crate::files;
use crate::llvm::{self, Llvm};

/// The arguments of `cargo xtask conform`.
#[derive(clap::Args)]
pub struct Arguments {
    /// What to check
    #[arg(required = true, value_name = "SUITE")]
    suites: Vec<Suite>,
    /// Run only the cases whose name contains this text; may be repeated
    #[arg(long, value_name = "TEXT")]
    filter: Vec<String>,
    /// Run only every Nth case
    #[arg(long, value_name = "N", default_value = "1")]
    every: NonZeroUsize,
    #[command(flatten)]
    selection: Selection,
    /// How many cases run at once [default: all cores]
    #[arg(short, long, value_name = "N")]
    jobs: Option<usize>,
    /// The folder with other projects' test files
    #[arg(long, env = "CLAVE_PUBLIC_TESTS", value_name = "DIR", value_parser = files::absolute)]
    public: Option<Utf8PathBuf>,
    #[command(flatten)]
    corpus: Corpus,
    #[command(flatten)]
    llvm: llvm::Options,
    #[command(flatten)]
    clave: clave::Options,
}

/// What the suites work with.
struct Context {
    clave: Clave,
    llvm: Llvm,
    corpus: Corpus,
    public: Option<Utf8PathBuf>,
}

/// Runs the suites. The status is a failure if one misses its threshold, or if clave crashes on any
/// case.
pub fn run(arguments: Arguments) -> Result<ExitCode> {
    rayon::ThreadPoolBuilder::new().num_threads(arguments.jobs.unwrap_or(0)).build_global()?;
    let context = Context {
        llvm: Llvm::find(&arguments.llvm)?,
        clave: Clave::find(&arguments.clave, Profile::Dev)?,
        corpus: arguments.corpus,
        public: arguments.public,
    };
    case::remove_old_folders();
    let mut tally = Tally::default();
    for &bundle in &arguments.suites {
        let selection = if bundle == Suite::Ci {
            arguments.selection.sample()
        } else {
            arguments.selection.clone()
        };
        for suite in bundle.expand(context.public.is_some()) {
            let groups = groups(suite, &context, &selection).unwrap_or_else(|error| {
                tally.fail(suite.to_string(), &error);
                Vec::new()
            });
            for group in groups {
                let group = group.narrowed(&arguments.filter, arguments.every);
                tally.run(&group, |name, check| case::judge(&context, &group, name, check));
            }
        }
    }
    let shortfall = tally.shortfall();
    if let Some(shortfall) = &shortfall {
        eprintln!("error: {shortfall}");
    }
    println!("{tally}");
    Ok(if shortfall.is_some() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn groups(suite: Suite, context: &Context, selection: &Selection) -> Result<Vec<Group>> {
    ensure!(context.public.is_some() || !suite.needs_public(), "this suite needs --public DIR");
    match suite {
        Suite::LlvmRoundTrip => text::llvm_round_trip(context, selection),
        Suite::LlvmInvalid => text::invalid(context, "llvm"),
        Suite::LlvmVerify => text::llvm_verify(context, selection),
        Suite::MlirValid => text::mlir_valid(context, selection),
        Suite::MlirOther => text::mlir_other(context),
        Suite::MlirInvalid => text::invalid(context, "mlir"),
        Suite::MlirVerify => text::mlir_verify(context, selection),
        Suite::TensorText => tensors::text(context),
        Suite::TensorKernels => tensors::kernels(context, selection),
        Suite::TensorPrograms => Ok(tensors::programs(selection)),
        Suite::Bytecode => text::bytecode(context, selection),
        Suite::Bitcode => bitcode::bitcode(context, selection),
        Suite::FrontEnds => front_ends::front_ends(context, selection),
        Suite::Targets => targets::layouts(),
        Suite::Traps => programs::traps(selection),
        Suite::Corpus => programs::corpus(context, selection),
        Suite::Generics => Ok(programs::generics(selection)),
        Suite::Ownership => programs::ownership(selection),
        Suite::Calc => Ok(programs::calc(selection)),
        Suite::Native => native::native(selection),
        Suite::Cargo => Ok(cargo::workspace()?),
        Suite::Editor => Ok(editor::neovim()),
        Suite::Crates => Ok(cargo::crates(context, selection)),
        Suite::Itself => cargo::itself(context),
        Suite::Cc => cc::scripts(),
        Suite::Projects => Ok(cc::projects(context, selection)),
        Suite::Cranelift => cranelift::programs(context, selection),
        Suite::CraneliftAarch64 => cranelift::aarch64(context, selection),
        Suite::Csmith => random::csmith(selection),
        Suite::Loops => Ok(random::loops(selection)),
        Suite::LlvmStress => Ok(random::llvm_stress(selection)),
        Suite::MlirPrograms => Ok(random::mlir_programs(selection)),
        Suite::Ci | Suite::All => unreachable!("these expand to other suites"),
    }
}
