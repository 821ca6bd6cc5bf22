//! The suites for `clave-cc`: scripts that must print what they print with clang, and real projects
//! that must pass their own tests.

use anyhow::{Context as _, Result, ensure};
use camino::Utf8Path;

use super::Context;
use super::case::Case;
use super::group::Group;
use super::selection::Selection;
use crate::files;
use crate::process::Process;
use crate::projects::{Compiler, PROJECTS, Project};

/// Shell scripts that use `$CC` and `$CXX` in an empty folder. With clang, `$CLAVE` is empty.
const SCRIPTS: &str = "testdata/cc";

pub fn scripts() -> Result<Vec<Group>> {
    let scripts = files::with_extension(Utf8Path::new(SCRIPTS), "sh")?;
    Ok(vec![Group::new("cc", scripts, |case, script| prints_as_with_clang(case, script))])
}

pub fn projects(context: &Context, selection: &Selection) -> Vec<Group> {
    let group = |flags: &'static str| {
        let archives = Project::archives(&context.corpus);
        let check = move |case: &Case<'_>, project: &Project| {
            passes_its_tests(case, project, &archives, flags)
        };
        Group::new(format!("projects {flags}"), selection.projects(&PROJECTS), check)
    };
    ["-O2", "-O2 -g -flto"].map(group).into()
}

fn prints_as_with_clang(case: &Case<'_>, script: &Utf8Path) -> Result<()> {
    let run = |name: &str, compiler: &Compiler| {
        let folder = case.folder.join(name);
        std::fs::create_dir(&folder)?;
        let shell = Process::new("sh").arg("-e").arg(files::in_project(script.as_str()));
        let printed = compiler
            .around(shell)
            .in_folder(&folder)
            .line()
            .with_context(|| format!("with {name}"))?;
        case.folder.file(&format!("{name}.txt"), &printed)?;
        anyhow::Ok(printed)
    };
    let clave = Compiler::clave(case.llvm, case.clave, &case.folder)?;
    let expected = run("clang", &Compiler::clang(case.llvm))?;
    ensure!(!expected.is_empty(), "the script prints nothing");
    case.same("clang", expected.as_bytes(), run("clave-cc", &clave)?.as_bytes())?;
    // The first kind checks what clave declines, and the second gives IR to `clave build`.
    let name = script.file_name().unwrap_or_default();
    if name.starts_with("left-") || name.starts_with("ir-") {
        return Ok(());
    }
    clave.check_that_clave_did_it()
}

fn passes_its_tests(
    case: &Case<'_>,
    project: &Project,
    archives: &Utf8Path,
    flags: &str,
) -> Result<()> {
    let compiler = Compiler::clave(case.llvm, case.clave, &case.folder)?;
    let checkout = project.check_out(archives, &case.folder.join("project"), &compiler, flags)?;
    for step in checkout.configure.iter().chain([&checkout.build, &checkout.test]) {
        case.step(step)?;
    }
    compiler.check_that_clave_did_it()
}
