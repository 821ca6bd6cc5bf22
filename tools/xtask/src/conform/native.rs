//! The suite for objects and executables: programs whose items all lie in different units, and the
//! disk cache.

use std::collections::BTreeSet;
use std::process::{Child, Stdio};
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};

use super::case::Case;
use super::group::{Group, for_each_pipeline};
use super::selection::Selection;
use crate::bench::Watcher;
use crate::files;
use crate::process::Process;

/// It has a folder for each program, with files of C, C++ or LLVM IR (`.ir`).
const PROGRAMS: &str = "testdata/native";
/// The program that is built many times.
const SMALL_PROGRAM: &str = "testdata/native/statics";
/// The length of a string that is large enough to get a unit of its own, and so separates its
/// neighbours.
const PADDING: usize = 121_000;
const EXECUTABLE: [&str; 4] = ["--emit", "exe", "--", "-lstdc++"];
const KILLS: usize = 6;

/// The programs run as they do after clang, and their bytes do not depend on how they came about.
pub fn native(selection: &Selection) -> Result<Vec<Group>> {
    let sources = files::below(Utf8Path::new(PROGRAMS))?;
    let mut programs: BTreeSet<_> =
        sources.iter().filter_map(|file| Some(file.parent()?.to_owned())).collect();
    programs
        .retain(|folder| cfg!(target_arch = "x86_64") || !folder.as_str().ends_with("assembly"));
    let small = [Utf8Path::new(SMALL_PROGRAM)];
    let groups = [
        Group::new("native programs", programs, |case, folder| runs_as_after_clang(case, folder)),
        Group::new("native cache", small, |case, folder| survives_the_cache(case, folder)),
        Group::new("native edits", small, |case, folder| follows_edits(case, folder)),
        Group::new("native messages", small, |case, _| tells_of_faults(case)),
    ];
    Ok(for_each_pipeline(&selection.pipelines_from(2), &groups))
}

fn runs_as_after_clang(case: &Case<'_>, sources: &Utf8Path) -> Result<()> {
    let input = padded(case, sources)?;
    let objects = case.folder.join("objects");
    let link = |folder: &Utf8Path, extension, name| -> Result<Process> {
        let program = case.folder.join(name);
        case.llvm
            .link(&files::with_extension(folder, extension)?, &["-lstdc++".to_owned()], &program)
            .run()?;
        Ok(Process::new(program))
    };
    let expected = link(&input, "ll", "reference")?.run()?;
    let program = case.build(&input, "program", &EXECUTABLE)?.path;
    case.prints(Process::new(&program), &expected).context("as an executable")?;
    case.llvm.tool("llvm-dwarfdump").arg("--verify").arg(&program).run()?;

    let build = case.clave.build(&input).args([
        case.pipeline,
        "--emit",
        "obj",
        "--out-dir",
        objects.as_str(),
    ]);
    case.attempt(build, &input)?.successful()?;
    let globals = case
        .llvm
        .tool("llvm-nm")
        .arg("--extern-only")
        .args(files::with_extension(&objects, "o")?)
        .line()?;
    ensure!(!globals.contains(".llvm."), "a local symbol has become global:\n{globals}");
    case.prints(link(&objects, "o", "from-objects")?, &expected).context("from objects")
}

/// Builds give a cold build's bytes after others were killed, beside another, from the cache, and
/// from a damaged one.
fn survives_the_cache(case: &Case<'_>, sources: &Utf8Path) -> Result<()> {
    let input = padded(case, sources)?;
    let cache = case.folder.join("cache");
    let cold = case.build(&input, "cold", &EXECUTABLE)?.content;
    let start = |name: &str| -> Result<Child> {
        let build = case
            .clave
            .build_cached(&input, &cache)
            .arg(case.pipeline)
            .output(&case.folder.join(name));
        Ok(build
            .args(EXECUTABLE)
            .command()
            .env("TMPDIR", case.folder.as_str())
            .stderr(Stdio::null())
            .spawn()?)
    };
    let finish = |mut build: Child, name: &str| {
        ensure!(build.wait()?.success(), "the build `{name}` failed");
        ensure!(files::read(&case.folder.join(name))? == cold, "`{name}` differs from `cold`");
        Ok(())
    };
    let build = |name| finish(start(name)?, name);

    let mut random = fastrand::Rng::with_seed(0);
    for _ in 0..KILLS {
        let mut victim = start("after-kills")?;
        std::thread::sleep(Duration::from_millis(random.u64(..150)));
        victim.kill()?;
        victim.wait()?;
    }
    build("after-kills")?;
    build("from-the-cache")?;

    let entries = files::below(&cache)?;
    ensure!(entries.len() > 2, "the cache holds no units");
    for entry in entries {
        let mut bytes = files::read(&entry)?;
        let at = random.usize(..=bytes.len());
        if at < bytes.len() && random.bool() {
            bytes[at] ^= 1;
        } else {
            bytes.truncate(at);
        }
        files::write(&entry, bytes)?;
    }
    build("after-damage")?;

    std::fs::remove_dir_all(&cache)?;
    let first = start("first-of-two")?;
    let second = start("second-of-two")?;
    finish(first, "first-of-two").and(finish(second, "second-of-two"))
}

/// The daemon's executable is a cold build's, and units keep what a debugger needs and nothing that
/// every edit changes.
fn follows_edits(case: &Case<'_>, sources: &Utf8Path) -> Result<()> {
    let input = padded(case, sources)?;
    let watcher = Watcher::start(case.clave, &input, "program", &[case.pipeline, "--emit", "exe"])?;
    watcher.edit_by_hand(2)?;
    watcher.finish()?;

    let before = case.build(&input, "before", &EXECUTABLE)?;
    let debug = case.llvm.tool("llvm-dwarfdump").arg(&before.path).line()?;
    let has_both = |unit: &str| unit.contains("(\"calls\")") && unit.contains("(\"scaled\")");
    ensure!(
        debug.split("DW_TAG_compile_unit").any(has_both),
        "`calls` is described apart from its user"
    );

    let module = input.join("main.ll");
    let text = files::read_text(&module)?;
    let (head, rest) =
        text.split_once("checksum: \"").context("the source file has no checksum")?;
    files::write(&module, format!("{head}checksum: \"{:032}{}", 0, &rest[32..]))?;
    ensure!(
        case.build(&input, "after", &EXECUTABLE)?.content == before.content,
        "a checksum has changed the units"
    );
    Ok(())
}

/// What the linker prints is shown, and assembly never gets another file's variable.
fn tells_of_faults(case: &Case<'_>) -> Result<()> {
    let module = |function: &str| {
        format!(
            "@tag = internal global i32 0\n@llvm.used = appending global [1 x ptr] [ptr @tag]\n\
             define i32 @{function}() {{\n  call void asm sideeffect \".local tag\", \"\"()\n  ret i32 0\n}}\n"
        )
    };
    let says = |input: &Utf8Path, status, words: &str| {
        let build = case.clave.build(input).arg(case.pipeline).output(&case.folder.join("program"));
        let outcome = case.attempt(build.args(EXECUTABLE).arg("-Wl,--trace-symbol=main"), input)?;
        ensure!(
            outcome.code() == Some(status) && outcome.stderr.contains(words),
            "no `{words}`: {outcome}"
        );
        Ok(())
    };
    says(&case.folder.file("input/main.ll", module("main"))?, 0, "definition of main")?;
    case.folder.file("input/other.ll", module("other"))?;
    says(&case.folder.join("input"), 1, "assembly names `tag`, which several files define")
}

/// A folder with the IR of `sources`, which has debug information, and padding before each
/// definition.
fn padded(case: &Case<'_>, sources: &Utf8Path) -> Result<Utf8PathBuf> {
    let folder = case.folder.join("input");
    let padding = "x".repeat(PADDING);
    for source in files::below(sources)?.into_iter().filter(|file| file.extension() != Some("h")) {
        let stem = source.file_stem().unwrap_or_default();
        let language: &[&str] = match source.extension() {
            Some("cpp") => &["-std=c++20"],
            Some("ir") => &["-x", "ir"],
            _ => &[],
        };
        let module =
            case.llvm.front_end().arg("-g").args(language).arg(&source).args(["-o", "-"]).line()?;
        let pad = |(number, line): (usize, &str)| {
            if line.starts_with("define") || line.starts_with('@') && !line.contains(" extern") {
                format!(
                    "@padding.{stem}.{number} = constant [{PADDING} x i8] c\"{padding}\"\n{line}\n"
                )
            } else {
                format!("{line}\n")
            }
        };
        files::write(
            &folder.join(format!("{stem}.ll")),
            module.lines().enumerate().map(pad).collect::<String>(),
        )?;
    }
    Ok(folder)
}
