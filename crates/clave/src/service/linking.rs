//! A link with whole-program optimization, for `clave-cc -flto` and `cargo clave`.

use std::path::Path;
use std::process::{Command, ExitStatus};
use std::time::Instant;

use bytes::Bytes;
use clave_ir::Diagnostic;
use clave_native::{Artifact, Cut, Packager, Scratch, Toolchain, View};

use super::protocol::Boundary;
use super::{Done, Job, Service};
use crate::messages::Summary;

/// A link that is about to be done.
pub struct Link<'a> {
    /// Its `level` and `code` are what the command line asks for, and may be changed.
    pub view: View,
    /// The passes of the level that are left out.
    pub skipped_passes: Vec<String>,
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

impl Link<'_> {
    /// Optimizes and compiles the program. It writes nothing but temporary files.
    pub fn prepare(mut self, service: &Service<'_>) -> Result<Prepared, Diagnostic> {
        let started = Instant::now();
        let (objects, warnings, mut summary) = match self.settle(service, Cut::ForLinker)? {
            Some(Done { compiled, summary }) => (compiled.objects, compiled.warnings, summary),
            None => Default::default(),
        };
        let command = self.view.command(&objects, self.scratch)?;
        summary.time = started.elapsed();
        Ok(Prepared { command, warnings, summary })
    }

    /// Optimizes and compiles the program, and gives it as one object in place of linking it. The
    /// symbols that are not exported are local there, so they can meet those of no other object.
    pub fn object(mut self, service: &Service<'_>) -> Result<Option<Bytes>, Diagnostic> {
        let packager = Packager {
            artifact: Artifact::Object,
            toolchain: self.toolchain.clone(),
            linker: None,
            linker_arguments: Vec::new(),
        };
        let Some(done) = self.settle(service, packager.cut())? else { return Ok(None) };
        Ok(Some(packager.package(&done.compiled)?.bytes))
    }

    /// Compiles until the objects need nothing that the view has not taken into account.
    /// It is `None` if there is no bitcode.
    fn settle(&mut self, service: &Service<'_>, cut: Cut) -> Result<Option<Done>, Diagnostic> {
        while !self.view.program().files.is_empty() {
            let done = self.compile(service, cut)?;
            if !self.view.widen(&done.compiled.objects)? {
                return Ok(Some(done));
            }
        }
        Ok(None)
    }

    fn compile(&self, service: &Service<'_>, cut: Cut) -> Result<Done, Diagnostic> {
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
            skipped_passes: self.skipped_passes.clone(),
            program: Some(Boundary {
                exported: program.exported.clone(),
                replaceable: program.replaceable.clone(),
                overridden: program.overridden.clone(),
            }),
            code: crate::native::with_chosen_generator(self.view.code.clone())?,
            toolchain: self.toolchain.clone(),
            cut,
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
