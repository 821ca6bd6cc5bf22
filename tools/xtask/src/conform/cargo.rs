//! The suite for `cargo clave`: a workspace must do what it does under cargo, also after an edit.

use anyhow::Result;

use super::case::Case;
use super::group::Group;
use crate::files;
use crate::process::Process;
use crate::projects::Compiler;

const WORKSPACE: &str = "testdata/cargo";

/// One for each way through clave: Cranelift, LLVM, and LLVM with the standard library taken in.
const PROFILES: [&str; 3] = ["dev", "release", "whole"];

pub fn workspace() -> Vec<Group> {
    vec![Group::new("cargo", PROFILES, |case, profile| works_as_under_cargo(case, profile))]
}

fn works_as_under_cargo(case: &Case<'_>, profile: &str) -> Result<()> {
    let original = files::in_project(WORKSPACE);
    let folder = case.folder.join("workspace");
    for file in files::below(&original)? {
        files::write(&folder.join(file.strip_prefix(&original)?), files::read(&file)?)?;
    }
    let compiler = Compiler::clave(case.llvm, case.clave, &case.folder)?;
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
