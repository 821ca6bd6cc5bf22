//! Object files for a program that uses clave as a library.

use std::ops::{Deref, DerefMut};

use clave_db::{Build, Cancelled, Database, Encoding, Language, Options};

use crate::{
    Artifact, Backend, CodeGenerator, CodeOptions, Cut, LocalJobs, Packager, Request, Toolchain,
    code_generator,
};

/// A database whose outputs are object files. It dereferences to that database.
pub struct ObjectCompiler {
    database: Database,
    backend: Backend,
    options: CodeOptions,
    packager: Packager,
}

impl ObjectCompiler {
    /// A compiler with no sources. It sets the options about outputs itself.
    pub fn new(options: Options, generator: CodeGenerator) -> Self {
        let level = options.pipeline.level.unwrap_or_default();
        let options = Options {
            emit: Some(Language::Llvm),
            encoding: Some(Encoding::Text),
            code_generator: Some(code_generator()),
            ..options
        };
        Self {
            database: Database::new(options),
            backend: Backend::new(None, None),
            options: CodeOptions { generator, ..CodeOptions::new(level) },
            packager: Packager {
                artifact: Artifact::Object,
                toolchain: Toolchain::of_process(),
                linker: None,
                linker_arguments: Vec::new(),
            },
        }
    }

    /// Makes one object of each default module.
    pub fn compile(&mut self) -> Result<Build, Cancelled> {
        let request = Request {
            options: &self.options,
            toolchain: &self.packager.toolchain,
            cut: Cut::Never,
            isolated: &[],
            jobs: &LocalJobs::inherit(self.database.options().threads),
            canceller: &self.database.canceller(),
            progress: &self.database.progress(),
        };
        self.backend.build(&self.database.own_snapshot(), &request, |compile, _| {
            Ok(self.packager.package(&compile()?)?.bytes)
        })
    }
}

impl Deref for ObjectCompiler {
    type Target = Database;

    fn deref(&self) -> &Database {
        &self.database
    }
}

impl DerefMut for ObjectCompiler {
    fn deref_mut(&mut self) -> &mut Database {
        &mut self.database
    }
}
