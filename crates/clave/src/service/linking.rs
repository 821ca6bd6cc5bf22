//! A link with whole-program optimization, for `clave-cc -flto` and `cargo clave`.

use std::path::Path;
use std::process::{Command, ExitStatus};
use std::time::Instant;

use bytes::Bytes;
use clave_ir::Diagnostic;
use clave_native::{Cut, Scratch, Toolchain, View};

use super::protocol::Boundary;
use super::{Done, Job, Service};
use crate::messages::Summary;

/// A link that is about to be done.
pub struct Link<'a> {
    /// Its `level` and `code` are what the command line asks for, and may be changed.
    pub view: View,
    pub toolchain: Toolchain,
    /// Holds the temporary files, until the linker has run.
    pub scratch: &'a Scratch,
    /// A name for a file of bitcode that stays the same from one build to the next.
    pub stable_name: &'a dyn Fn(&str) -> String,
}

/// A link whose bitcode has been compiled.
pub struct Prepared {
    /// The real linker, with objects in place of the bitcode.
    pub command: Command,
    /// What the code generator has said.
    pub warnings: Vec<Diagnostic>,
    pub summary: Summary,
}

#[derive(Default)]
struct Settled {
    objects: Vec<Bytes>,
    warnings: Vec<Diagnostic>,
    summary: Summary,
}

impl Link<'_> {
    /// Optimizes and compiles the program. It writes nothing but temporary files.
    pub fn prepare(mut self, service: &Service<'_>) -> Result<Prepared, Diagnostic> {
        let started = Instant::now();
        let Settled { objects, warnings, mut summary } = self.settle(service)?;
        let command = self.view.command(&objects, self.scratch)?;
        summary.time = started.elapsed();
        Ok(Prepared { command, warnings, summary })
    }

    /// Optimizes and compiles the program, and gives it as a static library in place of linking it.
    pub fn archive(mut self, service: &Service<'_>) -> Result<Vec<u8>, Diagnostic> {
        let objects = self.settle(service)?.objects;
        self.view.archive(&objects)
    }

    /// Compiles until the objects need nothing that the view has not taken into account.
    fn settle(&mut self, service: &Service<'_>) -> Result<Settled, Diagnostic> {
        let mut settled = Settled::default();
        while !self.view.program().files.is_empty() {
            let Done { compiled, summary } = self.compile(service)?;
            settled = Settled { objects: compiled.objects, warnings: compiled.warnings, summary };
            if !self.view.widen(&settled.objects)? {
                break;
            }
        }
        Ok(settled)
    }

    fn compile(&self, service: &Service<'_>) -> Result<Done, Diagnostic> {
        // The daemon has the files of many builds, so their names are absolute.
        let absolute =
            |name: &str| self.toolchain.directory.join(Path::new(name)).display().to_string();
        let program = self.view.program();
        let name = absolute(&(self.stable_name)(self.view.output()));
        let file_name = |(file, _): &(String, Bytes)| match Path::new(file)
            .strip_prefix(self.scratch.path())
        {
            Ok(temporary) => format!("{name}/{}", (self.stable_name)(&temporary.to_string_lossy())),
            Err(_) => absolute(&(self.stable_name)(file)),
        };
        let job = Job {
            files: program.files.iter().map(file_name).collect(),
            name,
            level: self.view.level,
            skipped_passes: Vec::new(),
            program: Some(Boundary {
                exported: program.exported.clone(),
                replaceable: program.replaceable.clone(),
                overridden: program.overridden.clone(),
            }),
            code: crate::native::with_chosen_generator(self.view.code.clone())?,
            toolchain: self.toolchain.clone(),
            cut: Cut::ForLinker,
        };
        let contents: Vec<_> = program.files.iter().map(|(_, bytes)| bytes.clone()).collect();
        service.compile(&job, &contents)
    }
}

impl Prepared {
    /// Runs the linker, on the standard streams of this process.
    pub fn run(&mut self) -> std::io::Result<ExitStatus> {
        let started = Instant::now();
        let status = self.command.status();
        self.summary.add_linking(started.elapsed());
        status
    }
}
