//! The suites for `cargo clave`: a workspace must do what it does under cargo, also after an edit,
//! and real programs must pass their own tests.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use camino::Utf8Path;
use clap::ValueEnum;

use super::Context;
use super::case::Case;
use super::group::{Group, for_each_pipeline};
use super::selection::Selection;
use crate::corpus::{Prepared, Program};
use crate::files;
use crate::process::Process;
use crate::projects::{CRATES, Compiler, Crate};

const WORKSPACE: &str = "testdata/cargo";

/// One for each way through clave: Cranelift, LLVM, and LLVM with the standard library taken in.
const PROFILES: [&str; 3] = ["dev", "release", "whole"];

/// Shell scripts that use `$CARGO` in an empty folder. With plain cargo, `$CLAVE` is empty.
const SCRIPTS: &str = "testdata/cargo/scripts";

/// Gives a script `package NAME FILE SOURCE`, and runs it. The packages are in no other workspace.
const PRELUDE: &str = r#"
package() {
  mkdir -p "$1/src"
  printf '[package]\nname = "%s"\nedition = "2021"\n[workspace]\n' "$1" > "$1/Cargo.toml"
  printf '%s\n' "$3" > "$1/src/$2"
}
unset CARGO_TARGET_DIR RUSTFLAGS CARGO
CARGO=$1
. "$0"
"#;

/// Each of clave's own test programs has hundreds of thousands of functions.
const LONGEST_TESTS: Duration = Duration::from_secs(3 * 60 * 60);

pub fn workspace() -> Result<Vec<Group>> {
    let scripts = files::with_extension(Utf8Path::new(SCRIPTS), "sh")?;
    Ok(vec![
        Group::new("cargo", PROFILES, |case, profile| works_as_under_cargo(case, profile)),
        Group::new("cargo scripts", scripts, |case, script| prints_as_with_cargo(case, script)),
    ])
}

pub fn crates(context: &Context, selection: &Selection) -> Vec<Group> {
    let group = |profile: &'static str| {
        let downloads = Crate::downloads(&context.corpus);
        let check = move |case: &Case<'_>, project: &Crate| {
            let folder = case.folder.join("project");
            project.check_out(&downloads, &folder)?;
            passes_its_tests(case, &folder, &[&["--profile", profile], project.options].concat())
        };
        Group::new(format!("crates {profile}"), selection.projects(&CRATES), check)
    };
    ["release", "dev"].map(group).into()
}

pub fn itself(context: &Context) -> Result<Vec<Group>> {
    let corpus = context.corpus.prepare(&context.llvm, Program::value_variants())?;
    let corpus = Arc::new(corpus);
    let group = Group::new("itself", ["clave"], move |case, _| builds_itself(case, &corpus));
    Ok(for_each_pipeline(&["-O2".to_owned()], &[group]))
}

fn works_as_under_cargo(case: &Case<'_>, profile: &str) -> Result<()> {
    let folder = case.folder.join("workspace");
    files::copy_folder(&files::in_project(WORKSPACE), &folder)?;
    let compiler = Compiler::for_rust(case.clave, &case.folder)?;
    let call = |program: &str, command: &str| {
        let cargo = Process::new(program).args([command, "--profile", profile]);
        let cargo = cargo.arg("--target-dir").arg(folder.join("target"));
        compiler.around(cargo).in_folder(&folder).limit_seconds(300)
    };
    let clave = case.clave.beside("cargo-clave");
    let runs_alike = || {
        let expected = call("cargo", "run").run()?;
        case.same("cargo", &expected, &call(clave.as_str(), "run").run()?)
    };

    runs_alike()?;
    let library = folder.join("shapes/src/lib.rs");
    files::write(&library, files::read_text(&library)?.replace("metres", "yards"))?;
    runs_alike()?;
    call(clave.as_str(), "test").arg("--workspace").run()?;
    compiler.check_that_clave_did_it()
}

fn prints_as_with_cargo(case: &Case<'_>, script: &Utf8Path) -> Result<()> {
    let shell = |name: &str, cargo: &str| {
        let folder = case.folder.join(name);
        std::fs::create_dir(&folder)?;
        let shell = Process::new("sh").args(["-ec", PRELUDE]);
        let shell = shell.arg(files::in_project(script.as_str())).arg(cargo);
        anyhow::Ok(shell.in_folder(&folder).limit_seconds(300))
    };
    let expected = shell("cargo", "cargo")?.under(Process::new("env").arg("CLAVE=")).run()?;
    ensure!(!expected.is_empty(), "the script prints nothing");
    let compiler = Compiler::for_rust(case.clave, &case.folder)?;
    let with_clave = shell("clave", case.clave.beside("cargo-clave").as_str())?;
    case.same("cargo", &expected, &compiler.around(with_clave).run()?)
}

fn passes_its_tests(case: &Case<'_>, workspace: &Utf8Path, options: &[&str]) -> Result<()> {
    let compiler = Compiler::for_rust(case.clave, &case.folder)?;
    let test = Process::new(case.clave.beside("cargo-clave")).arg("test").args(options);
    let test = test.arg("--target-dir").arg(case.folder.join("target"));
    let printed =
        case.step(&compiler.around(test).in_folder(workspace).with_patience(LONGEST_TESTS))?;
    ensure!(String::from_utf8_lossy(&printed).contains("... ok"), "no test has run");
    compiler.check_that_clave_did_it()
}

fn builds_itself(case: &Case<'_>, corpus: &[Prepared]) -> Result<()> {
    passes_its_tests(case, &files::in_project("."), &["--release", "--workspace"])?;
    let host = Process::new("rustc").args(["--print", "host-tuple"]).line()?;
    let second = case.folder.join(format!("target/clave/{host}/release/clave"));
    for program in corpus {
        let expected = case.build(&program.folder, "first.ll", &["--link"])?;
        let build = Process::new(&second).args(["build", "--no-cache", "--link", case.pipeline]);
        let written = build.arg(&program.folder).output("-".into()).run()?;
        case.same(&program.to_string(), &expected.content, &written)?;
    }
    Ok(())
}
