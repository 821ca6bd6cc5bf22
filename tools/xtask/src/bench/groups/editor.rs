//! `clave lsp`: from a keystroke to its error, and each request beside a tenth of the file.

use std::time::Duration;

use anyhow::{Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use fastrand::Rng;

use crate::bench::Bench;
use crate::bench::editor::{Editor, Place};
use crate::bench::measure::median;
use crate::bench::table::{Amount, Goal, Row, Table};
use crate::bench::workspace;
use crate::corpus::Program;
use crate::files;
use crate::generate::mlir;
use crate::process::Process;

/// How many keystrokes a median is taken over. Both servers get the same ones.
const KEYSTROKES: usize = 21;
/// The same for requests.
const REQUESTS: usize = 7;

/// Each request, with the sigil of the name that it is about.
const QUESTIONS: [(&str, char); 12] = [
    ("definition", '%'),
    ("definition", '@'),
    ("hover", '%'),
    ("completion", '%'),
    ("completion", '@'),
    ("references", '%'),
    ("references", '@'),
    ("rename", '%'),
    ("rename", '@'),
    ("codeAction", '%'),
    ("documentSymbol", '%'),
    ("foldingRange", '%'),
];

pub fn figures(bench: &Bench, table: &mut Table<'_>) -> Result<()> {
    for (program, goal) in
        [(Program::Sqlite, Goal::AtMost(0.05)), (Program::SqliteDebug, Goal::None)]
    {
        for sqlite in bench.programs(&[program])? {
            table.add(format_args!("{program}: keystroke to error"), |name| {
                let time = keystroke(&bench.clave.lsp(), sqlite.largest_module()?)?;
                Ok([Row::alone(name, Amount::Time(time), goal)])
            });
        }
    }
    table.add("15 MB of MLIR: keystroke to error", |name| {
        let module = bench.mlir_module()?;
        let ours = keystroke(&bench.clave.lsp(), &module)?;
        let theirs = keystroke(&bench.llvm.tool("mlir-lsp-server"), &module)?;
        Ok([Row::speed(name, ours.into(), "mlir-lsp-server", theirs.into(), Goal::AtLeast(20.0))])
    });
    for extension in ["mlir", "ll"] {
        table.add(format_args!("requests in .{extension}"), |name| {
            let times = |count| requests(bench, &module(bench, count, extension)?);
            let tenth = times(mlir::MODULE_FUNCTIONS / 10)?;
            let full = times(mlir::MODULE_FUNCTIONS)?;
            let mut rows = Vec::new();
            for (((method, sigil), full), tenth) in QUESTIONS.iter().zip(full).zip(tenth) {
                let name = format_args!("{name}: {method} at {sigil}");
                let [full, tenth] = [full, tenth].map(Amount::Time);
                rows.push(Row::share(name, full, "a tenth", tenth, Goal::AtMost(15.0)));
            }
            Ok(rows)
        });
    }
    Ok(())
}

fn keystroke(server: &Process, module: &Utf8Path) -> Result<Duration> {
    let text = files::read_text(module)?;
    let mut editor = Editor::open(server, workspace::name(module)?.into(), &text)?;
    let times = opcodes(&text, KEYSTROKES)?.into_iter().map(|place| editor.mistype(place));
    Ok(median(times.collect::<Result<Vec<_>>>()?))
}

/// The median time of each of [`QUESTIONS`]. Each is the first request after an edit.
fn requests(bench: &Bench, module: &Utf8Path) -> Result<Vec<Duration>> {
    let text = files::read_text(module)?;
    let mut editor = Editor::open(&bench.clave.lsp(), workspace::name(module)?.into(), &text)?;
    let edits = opcodes(&text, REQUESTS)?;
    let mut medians = Vec::new();
    for (method, sigil) in QUESTIONS {
        let places = sample(&text, REQUESTS, |line| Some(line.find(sigil)? + 1))?;
        let mut times = Vec::new();
        for (&edit, place) in edits.iter().zip(places) {
            editor.mistype(edit)?;
            times.push(editor.time_request(method, place)?);
        }
        medians.push(median(times));
    }
    Ok(medians)
}

/// A generated module of `count` functions, as MLIR or lowered to LLVM IR.
fn module(bench: &Bench, count: usize, extension: &str) -> Result<Utf8PathBuf> {
    let source = bench.folder.file(&format!("{count}.mlir"), mlir::module(0, count))?;
    let module = source.with_extension(extension);
    if module != source {
        bench.clave.build(&source).args(["-O0", "--emit", "llvm"]).output(&module).run()?;
    }
    Ok(module)
}

fn opcodes(text: &str, count: usize) -> Result<Vec<Place>> {
    sample(text, count, |line| Some(line.find(" = ")? + " = ".len()))
}

/// Seeded places on lines that define a value, at the column that `find` gives.
fn sample(text: &str, count: usize, find: impl Fn(&str) -> Option<usize>) -> Result<Vec<Place>> {
    let defines = |line: &str| line.starts_with(' ') && line.trim_start().starts_with('%');
    let lines = text.lines().enumerate().filter(|(_, line)| defines(line));
    let places: Vec<_> = lines.filter_map(|(number, line)| Some((number, find(line)?))).collect();
    ensure!(!places.is_empty(), "no line fits");
    let mut random = Rng::with_seed(0);
    Ok((0..count).map(|_| places[random.usize(..places.len())]).collect())
}
