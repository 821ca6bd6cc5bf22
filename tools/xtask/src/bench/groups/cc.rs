//! From C and C++ sources to programs, with `clave-cc` beside clang. And the cost of code
//! generation beside `llc`.

use anyhow::{Context, Result};
use camino::Utf8Path;

use crate::bench::Bench;
use crate::bench::measure::Cost;
use crate::bench::table::Goal::{AtLeast, AtMost};
use crate::bench::table::{Amount, Goal, Row, Table};
use crate::corpus::Program;
use crate::files::{self, Scratch};
use crate::process::Process;
use crate::projects::{Compiler, PROJECTS, Project, System};

/// Builds a program of all C files in its folder.
const MAKEFILE: &str = "\
program: $(patsubst %.c,%.o,$(wildcard *.c))
\t$(CC) $(CFLAGS) $^ $(LDFLAGS) -lm -o $@
";

/// A corpus program, and a line of it that the edits change.
struct Subject {
    program: Program,
    file: &'static str,
    /// The start of a function. Each edit puts another statement after its brace.
    function: &'static str,
}

const SQLITE: Subject = Subject {
    program: Program::Sqlite,
    file: "sqlite3.c",
    function: "SQLITE_API int sqlite3_sleep(int ms){",
};

const LUA: Subject = Subject {
    program: Program::Lua,
    file: "lstrlib.c",
    function: "static int str_reverse (lua_State *L) {",
};

/// Which compiler a measurement is of.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    Clave,
    Clang,
}

impl Side {
    fn compiler(self, bench: &Bench, folder: &Utf8Path) -> Result<Compiler> {
        match self {
            Self::Clave => Compiler::clave(&bench.llvm, &bench.clave, folder),
            Self::Clang => Ok(Compiler::clang(&bench.llvm)),
        }
    }
}

/// A first step and a later one.
struct Steps {
    first: Cost,
    then: Cost,
}

/// The peak memory of make says nothing about a daemon, so only the time counts.
fn time(process: &Process) -> Result<Cost> {
    Ok(Cost::of(process)?.time.into())
}

pub fn builds(bench: &Bench, table: &mut Table<'_>) -> Result<()> {
    for flags in ["-O2", "-O2 -g"] {
        let peer = format!("clang {flags}");
        for project in &PROJECTS {
            table.add(format_args!("{project} {flags}"), |name| {
                let ours = from_cold(bench, project, Side::Clave, flags)?;
                let theirs = from_cold(bench, project, Side::Clang, flags)?;
                let goal = AtLeast(if project.is_cxx { 1.2 } else { 1.4 });
                let mut rows = vec![Row::speed(
                    format_args!("{name}: cold"),
                    ours.then,
                    &peer,
                    theirs.then,
                    goal,
                )];
                if project.system == System::Autotools {
                    let [ours, theirs] = [ours, theirs].map(|steps| Amount::Time(steps.first.time));
                    rows.push(Row::share(
                        format_args!("{name}: configure"),
                        ours,
                        &peer,
                        theirs,
                        AtMost(1.2),
                    ));
                }
                Ok(rows)
            });
        }
        for (subject, after_edit) in [(SQLITE, AtLeast(7.0)), (LUA, Goal::None)] {
            table.add(format_args!("{} {flags}", subject.program), |name| {
                let ours = with_edits(bench, &subject, Side::Clave, [flags, ""])?;
                let theirs = with_edits(bench, &subject, Side::Clang, [flags, ""])?;
                Ok(edit_rows(name, &ours, &peer, &theirs, [AtLeast(1.4), after_edit]))
            });
        }
    }
    for subject in [SQLITE, LUA] {
        table.add(format_args!("{} -flto", subject.program), |name| {
            let flags = ["-O2 -flto=thin", "-fuse-ld=lld -Wl,--thinlto-cache-dir=thin"];
            let ours = with_edits(bench, &subject, Side::Clave, flags)?;
            let theirs = with_edits(bench, &subject, Side::Clang, flags)?;
            Ok(edit_rows(name, &ours, "ThinLTO", &theirs, [Goal::None, AtLeast(2.0)]))
        });
    }
    Ok(())
}

fn edit_rows(name: &str, ours: &Steps, peer: &str, theirs: &Steps, goals: [Goal; 2]) -> [Row; 2] {
    [
        Row::speed(format_args!("{name}: cold"), ours.first, peer, theirs.first, goals[0]),
        Row::speed(format_args!("{name}: an edit"), ours.then, peer, theirs.then, goals[1]),
    ]
}

/// Configuring, and then building.
fn from_cold(bench: &Bench, project: &Project, side: Side, flags: &str) -> Result<Steps> {
    let folder = Scratch::new()?;
    let compiler = side.compiler(bench, &folder)?;
    let checkout = project.check_out(
        &Project::archives(&bench.corpus),
        &folder.join("project"),
        &compiler,
        flags,
    )?;
    let first = checkout.configure.as_ref().map(time).transpose()?.unwrap_or_default();
    let then = time(&checkout.build)?;
    compiler.check_that_clave_did_it()?;
    Ok(Steps { first, then })
}

/// A cold build with make, and then a typical one after an edit that moves no line.
fn with_edits(
    bench: &Bench,
    subject: &Subject,
    side: Side,
    [flags, link_flags]: [&str; 2],
) -> Result<Steps> {
    let folder = Scratch::new()?;
    let sources = bench.corpus.sources()?;
    let root = subject.program.root(&sources);
    for (source, name) in subject.program.c_files(&sources)? {
        folder.file(&format!("{name}.c"), files::read(&source)?)?;
    }
    let drivers = files::in_project("tools/corpus/drivers");
    folder.file("Makefile", MAKEFILE)?;
    let compiler = side.compiler(bench, &folder)?;
    let own_flags = subject.program.flags(&sources).join(" ");
    let make = Process::new("make")
        .arg(format!("--jobs={}", std::thread::available_parallelism()?))
        .arg(format!("CFLAGS=-w {flags} {own_flags} -I{drivers}"))
        .arg(format!("LDFLAGS={link_flags}"));
    let make = compiler.around(make).in_folder(&folder);
    let first = time(&make)?;
    let text = files::read_text(&root.join(subject.file))?;
    let (before, after) =
        text.split_once(subject.function).context("the edited function is gone")?;
    let mut rebuilds = Vec::new();
    for edit in 0..if side == Side::Clave { bench.runs } else { 1 } {
        let function = subject.function;
        folder
            .file(subject.file, format!("{before}{function} volatile int edit = {edit};{after}"))?;
        rebuilds.push(time(&make)?);
    }
    compiler.check_that_clave_did_it()?;
    Ok(Steps { first, then: Cost::typical(&rebuilds) })
}

/// Both get the same optimized bitcode and one thread, so their times are those of the processor.
/// clave's includes reading the module, cutting it into units and merging their objects.
pub fn code_generation(bench: &Bench, table: &mut Table<'_>) -> Result<()> {
    let programs = [Program::Sqlite, Program::SqliteDebug, Program::Regex, Program::RegexDebug];
    for program in bench.programs(&programs)? {
        table.add(program.program, |name| {
            let module = bench.folder.join("optimized.bc");
            let object = bench.folder.join("optimized.o");
            bench.clave.build(program.largest_module()?).output(&module).run()?;
            let build = bench.clave.build(&module).args(["--passes=always-inline", "--jobs=1"]);
            let llc =
                bench.llvm.tool("llc").args(["-O2", "-filetype=obj", "-relocation-model=pic"]);
            let ours = bench.measure(&build.output(&object))?;
            let theirs = bench.measure(&llc.arg(&module).output(&object))?;
            Ok([Row::share(
                name,
                Amount::Time(ours.time),
                "llc",
                Amount::Time(theirs.time),
                AtMost(1.1),
            )])
        });
    }
    Ok(())
}
