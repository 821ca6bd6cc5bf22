//! `clave run`: compiles a program into this process, and runs it.

#![expect(unsafe_code, reason = "running the user's program is what the command is for")]

use std::ffi::{CString, OsString, c_char, c_int, c_void};
use std::os::unix::ffi::OsStringExt;
use std::time::Instant;

use camino::Utf8PathBuf;
use clap::Args;
use clave_db::{Boundary, Build, Options, Report};
use clave_ir::{Diagnostic, Name, Type};
use clave_native::{Binding, Jit, JitError, allocation_functions};

use crate::arguments::{PassArguments, SourceArguments};
use crate::environment::path;
use crate::files::Inputs;
use crate::messages::{Messages, with_progress_bar};
use crate::{Status, Tool};

/// What to run.
#[derive(Args, Clone)]
pub struct RunArguments {
    #[command(flatten)]
    sources: SourceArguments,
    #[command(flatten)]
    passes: PassArguments,
    /// The function to run
    #[arg(long, value_name = "NAME", default_value = "main")]
    entry: String,
    /// A shared library that the program needs; may be repeated
    #[arg(long = "library", value_name = "FILE", value_parser = path)]
    libraries: Vec<Utf8PathBuf>,
    /// The program's arguments
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<OsString>,
}

/// A function that can be run, by what it returns. Each takes as many of `main`'s three arguments
/// as it wants.
#[derive(Clone, Copy)]
enum Entry {
    Nothing(Main<()>),
    /// The exit status is the integer with this many bits.
    Status(Main<u64>, u32),
    Single(Main<f32>),
    Double(Main<f64>),
}

type Main<Result> = extern "C" fn(i64, *const *mut c_char, *const *mut c_char) -> Result;

unsafe extern "C" {
    static environ: *const *mut c_char;
    fn signal(number: c_int, handler: usize) -> usize;
    fn fflush(stream: *mut c_void) -> c_int;
}

/// Ends the process with the program's status, unless the program cannot start.
pub fn run(tool: &Tool, arguments: RunArguments, messages: Messages) -> Result<Status, Diagnostic> {
    let started = Instant::now();
    let options = options(tool, &arguments, messages)?;
    let (mut jit, build, entry) = match load(&arguments, options) {
        Ok(loaded) => loaded,
        Err(JitError { reports }) => {
            let build = Build { outputs: Vec::new(), reports, functions: 0, activity: Vec::new() };
            messages.finished(&build, None, started.elapsed());
            return Ok(Status::Failure);
        }
    };
    let Build { reports, functions, activity, .. } = build;
    messages.finished(
        &Build { outputs: Vec::new(), reports, functions, activity },
        None,
        started.elapsed(),
    );
    _ = jit.database().save_cache();

    let name = arguments.sources.inputs[0].as_str().into();
    let words = std::iter::once(name).chain(arguments.arguments);
    // An argument of a process has no zero in it.
    let words = words.filter_map(|word: OsString| CString::new(word.into_vec()).ok());
    let mut pointers: Vec<_> = words.map(CString::into_raw).collect();
    let count = pointers.len() as i64;
    pointers.push(std::ptr::null_mut());
    // SAFETY: the user has asked for the program to run. Rust ignores SIGPIPE, and C does not.
    let environment = unsafe {
        signal(rustix::process::Signal::PIPE.as_raw(), 0);
        jit.initialize();
        environ
    };
    let mut status = 0;
    match entry {
        Entry::Nothing(main) => main(count, pointers.as_ptr(), environment),
        Entry::Status(main, width) => {
            status = main(count, pointers.as_ptr(), environment) & u64::MAX >> (64 - width.min(8));
        }
        Entry::Single(main) => print_result(main(count, pointers.as_ptr(), environment)),
        Entry::Double(main) => print_result(main(count, pointers.as_ptr(), environment)),
    }
    std::process::exit(status as i32)
}

fn options(
    tool: &Tool,
    arguments: &RunArguments,
    messages: Messages,
) -> Result<Options, Diagnostic> {
    let sources = &arguments.sources;
    let mut options = arguments.passes.apply(tool, sources.options(tool))?;
    options.pipeline = crate::native::compilable(options.pipeline, tool);
    let exported = allocation_functions().chain([Name::new(&arguments.entry)]).collect();
    options.boundary = Boundary { exported: Some(exported), ..Boundary::default() };
    options.store = sources.store(tool)?;
    Ok(Options { builds_once: true, record: sources.record(messages), ..options })
}

fn load(arguments: &RunArguments, options: Options) -> Result<(Jit, Build<()>, Entry), JitError> {
    let mut jit = Jit::with_binding(options, Binding::Final)?;
    let inputs = Inputs::find(&arguments.sources.inputs, None);
    let mut errors = inputs.errors.clone();
    for (name, input) in &inputs.files {
        match input.read() {
            Ok(text) => {
                jit.database().set_source(name, text);
                jit.database().set_rank(name, input.rank);
            }
            Err(error) => errors.push(error),
        }
    }
    if !errors.is_empty() {
        return Err(JitError { reports: errors.into_iter().map(Report::unlocated).collect() });
    }
    for library in &arguments.libraries {
        // With no slash in it, the name is looked up only in the system's folders.
        let file =
            if library.is_file() { Utf8PathBuf::from(".").join(library) } else { library.clone() };
        // SAFETY: the user has asked for the library.
        unsafe { jit.load_library(file) }?;
    }
    let progress = jit.database().progress();
    // SAFETY: the user has asked for the program to run, and it has no threads yet.
    let build = with_progress_bar(&progress, || unsafe { jit.load() })?;
    let entry = entry(&jit, &arguments.entry)?;
    Ok((jit, build, entry))
}

fn entry(jit: &Jit, name: &str) -> Result<Entry, Diagnostic> {
    let refusal = |message: String| Diagnostic::error("clave::entry", message);
    let (Some(signature), Some(address)) = (jit.signature(name), jit.address(name)) else {
        let error = refusal(format!("there is no function `@{name}` to run"));
        return Err(error.help("name one with --entry; it must not be internal or private"));
    };
    let takes_arguments = match signature.parameters() {
        [] => true,
        [count, lists @ ..] => {
            count.is_int() && lists.len() <= 2 && lists.iter().all(|list| list.is_pointer())
        }
    };
    use std::mem::transmute;
    // SAFETY: a function may be given more arguments than it takes, and each type has its result.
    let entry = unsafe {
        match *signature.results() {
            [] => Some(Entry::Nothing(transmute::<*const c_void, Main<()>>(address))),
            [Type::F32] => Some(Entry::Single(transmute::<*const c_void, Main<f32>>(address))),
            [Type::F64] => Some(Entry::Double(transmute::<*const c_void, Main<f64>>(address))),
            [result] if let Some(width @ 1..=64) = result.int_width() => {
                Some(Entry::Status(transmute::<*const c_void, Main<u64>>(address), width))
            }
            _ => None,
        }
    };
    match entry {
        Some(entry) if takes_arguments => Ok(entry),
        _ => Err(refusal(format!("`@{name}` has a signature that cannot be run")).help(
            "it may take the arguments of C's `main`, and return nothing, an integer or a float",
        )),
    }
}

/// Prints a result after all that the program has printed.
fn print_result(result: impl std::fmt::Display) {
    // SAFETY: null stands for all streams.
    unsafe { fflush(std::ptr::null_mut()) };
    _ = crate::files::write_standard_output(format!("{result}\n").as_bytes());
}
