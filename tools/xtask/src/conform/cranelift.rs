//! The suites of the built-in back end: programs run right, and its code works with LLVM's.

use std::sync::Arc;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use super::Context;
use super::case::Case;
use super::group::{Group, for_each_pipeline};
use super::inputs::{self, Input};
use super::random::{self, Seed};
use super::selection::Selection;
use crate::corpus::Program;
use crate::examples::{self, expected_output};
use crate::files;
use crate::generate::machine::{self, Machine};
use crate::process::Process;

const PROGRAMS: &str = "testdata/programs";
const GENERATED_SEEDS: u64 = 500;
/// With this as its `llc`, clave fails if a function needs LLVM.
const NO_LLVM: [&str; 3] = ["--llc", "/bin/false", "--explain"];
const LIBRARIES: [&str; 2] = ["-lstdc++", "-lm"];

/// The programs of the other suites, built into executables and run in memory.
pub fn programs(context: &Context, selection: &Selection) -> Result<Vec<Group>> {
    let corpus = context.corpus.prepare(&context.llvm, selection.programs())?;
    let mut examples = examples::ownership()?;
    examples.push(examples::GENERICS.into());
    examples.extend(files::with_extension(Utf8Path::new(PROGRAMS), "ll")?);
    let mut groups = own_programs(Machine::X86_64)?;
    groups.extend([
        Group::new("cranelift run traps", inputs::traps()?, |case, trap| {
            case.prints(run(case, &trap.load(case)?.path), b"")
        }),
        Group::new("cranelift run examples", examples, |case, example| {
            case.prints(run(case, example), &expected_output(example)?)
        }),
        Group::new("cranelift corpus", corpus.into_iter().map(Arc::new), |case, program| {
            let flags: Vec<_> = program.link_flags.iter().map(String::as_str).collect();
            case.prints(
                Machine::X86_64.build(case, &program.folder, &[], &flags)?,
                &program.expected,
            )
        }),
        Group::new(
            "cranelift mlir-programs",
            selection.seeds_or_first(random::MLIR_SEEDS).map(Input::generated),
            |case, program| {
                let input = program.load(case)?;
                case.prints(run(case, &input.path), &random::mlir_reference(case, &input.content)?)
            },
        ),
    ]);
    let mut groups = for_each_pipeline(&selection.pipelines_from(0), &groups);
    let csmith = random::csmith_group("cranelift csmith", selection, |case, input, checksum| {
        case.prints(Machine::X86_64.build(case, input, &NO_LLVM, &[])?, checksum)
    })?;
    groups.extend(for_each_pipeline(&selection.pipelines_from(2), &[csmith]));
    groups.extend(generated(Machine::X86_64, selection));
    Ok(groups)
}

/// The same for AArch64, under `qemu-aarch64`.
pub fn aarch64(context: &Context, selection: &Selection) -> Result<Vec<Group>> {
    let mut groups = own_programs(Machine::Aarch64)?;
    groups.push(cross_compiled_corpus(context, Machine::Aarch64)?);
    let mut groups = for_each_pipeline(&selection.pipelines_from(0), &groups);
    groups.extend(generated(Machine::Aarch64, selection));
    Ok(groups)
}

/// The C and C++ programs of the corpus print on `machine` what they print on this one.
fn cross_compiled_corpus(context: &Context, machine: Machine) -> Result<Group> {
    let programs = [Program::Sqlite, Program::Lua, Program::Bzip2, Program::Zstd, Program::Cxx];
    let corpus = context.corpus.prepare(&context.llvm, &programs)?.into_iter().map(Arc::new);
    let sources = context.corpus.sources()?;
    Ok(Group::new(machine.title("corpus"), corpus, move |case, prepared| {
        let folder = case.folder.join("modules");
        std::fs::create_dir_all(&folder)?;
        for (source, name) in prepared.program.c_files(&sources)? {
            let front_end = case.llvm.front_end().arg(format!("--target={}", machine.triple()));
            let module = folder.join(name + ".ll");
            front_end.args(prepared.program.flags(&sources)).arg(source).output(&module).run()?;
        }
        let flags: Vec<_> = prepared.link_flags.iter().map(String::as_str).collect();
        case.prints(machine.build(case, &folder, &[], &flags)?, &prepared.expected)
    }))
}

/// The traps, and the programs that try what a code generator must do itself. None needs LLVM.
fn own_programs(machine: Machine) -> Result<Vec<Group>> {
    let check = move |case: &Case<'_>, text: &[u8], expected: &[u8]| {
        let text = String::from_utf8_lossy(text);
        let lines = text.lines().filter(|line| !line.starts_with("target "));
        let input = case.folder.file("input.ll", lines.collect::<Vec<_>>().join("\n"))?;
        case.prints(machine.build(case, &input, &NO_LLVM, &LIBRARIES)?, expected)
    };
    let programs = files::with_extension(Utf8Path::new(PROGRAMS), "ll")?;
    Ok(vec![
        Group::new(machine.title("traps"), inputs::traps()?, move |case, trap| {
            check(case, &trap.load(case)?.content, b"")
        }),
        Group::new(machine.title("programs"), programs, move |case, file| {
            check(case, &files::read(file)?, &expected_output(file)?)
        }),
    ])
}

/// Random operations and calls print what they print when `llc` compiles all.
fn generated(machine: Machine, selection: &Selection) -> [Group; 2] {
    let seeds = || selection.seeds_or_first(GENERATED_SEEDS).map(Seed);
    let operations = Group::new(machine.title("operations"), seeds(), move |case, &Seed(seed)| {
        let input = case.folder.file("input.ll", machine::operations(seed, machine))?;
        let expected = machine.link(case, &[with_llc(case, &input)?])?.run()?;
        case.prints(machine.build(case, &input, &NO_LLVM, &LIBRARIES)?, &expected)
    });
    let calls = Group::new(machine.title("calls"), seeds(), move |case, &Seed(seed)| {
        let pair = machine::calls(seed, machine);
        let inputs = [
            case.folder.file("caller.ll", pair.caller)?,
            case.folder.file("callee.ll", pair.callee)?,
        ];
        let references = [with_llc(case, &inputs[0])?, with_llc(case, &inputs[1])?];
        let expected = machine.link(case, &references)?.run()?;
        for (side, input) in inputs.iter().enumerate() {
            let ours =
                case.build(input, &format!("cranelift-{side}.o"), &["--backend", "cranelift"])?;
            case.prints(
                machine.link(case, &[ours.path, references[1 - side].clone()])?,
                &expected,
            )?;
        }
        Ok(())
    });
    [operations, calls]
}

fn run(case: &Case<'_>, input: &Utf8Path) -> Process {
    case.clave.run(input).arg(case.pipeline)
}

fn with_llc(case: &Case<'_>, input: &Utf8Path) -> Result<Utf8PathBuf> {
    let object = input.with_extension("o");
    let flags = ["-O1", "-filetype=obj", "-relocation-model=pic"];
    case.llvm.tool("llc").args(flags).arg(input).output(&object).run()?;
    Ok(object)
}

impl Machine {
    fn title(self, subject: &str) -> String {
        match self {
            Self::X86_64 => format!("cranelift {subject}"),
            Self::Aarch64 => format!("cranelift-aarch64 {subject}"),
        }
    }

    fn linker(self) -> &'static str {
        match self {
            Self::X86_64 => "cc",
            Self::Aarch64 => "aarch64-linux-gnu-gcc",
        }
    }

    fn start(self, program: &Utf8Path) -> Process {
        match self {
            Self::X86_64 => Process::new(program),
            Self::Aarch64 => {
                Process::new("qemu-aarch64").args(["-L", "/usr/aarch64-linux-gnu"]).arg(program)
            }
        }
    }

    /// The program that clave makes of `input` with Cranelift.
    fn build(
        self,
        case: &Case<'_>,
        input: &Utf8Path,
        flags: &[&str],
        link_flags: &[&str],
    ) -> Result<Process> {
        let mut all = vec!["--emit", "exe", "--backend", "cranelift"];
        if self == Self::Aarch64 {
            all.extend(["--target", self.triple(), "--linker", self.linker()]);
        }
        let all = [&all, flags, &["--"], link_flags].concat();
        Ok(self.start(&case.build(input, "program", &all)?.path))
    }

    fn link(self, case: &Case<'_>, objects: &[Utf8PathBuf]) -> Result<Process> {
        let program = case.folder.join("linked");
        Process::new(self.linker()).args(objects).arg("-lm").output(&program).run()?;
        Ok(self.start(&program))
    }
}
