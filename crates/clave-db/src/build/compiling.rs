//! The phase that makes machine code.

use super::Queries;
use super::driver::{BATCH, Driver};
use crate::emit::machine::{Division, compiled, lines};
use crate::emit::written;
use crate::optimize::Version;
use crate::report::Context;
use crate::{Cancelled, Fallback};

impl<'db> Driver<'db> {
    /// Compiles each item, and prints the modules that need LLVM as a whole.
    pub(crate) fn compile(&mut self, fallback: Fallback) -> Result<(), Cancelled> {
        let db = self.db;
        let modules = self.prepare("linking", self.sound_modules(), 1, |db, module| {
            written(db, module);
            db.cache().open_code(db, module);
        })?;
        let versions = modules.into_iter().flat_map(|module| &written(db, module).all);
        let compile = |db: &Queries, version: Version<'_>| {
            let item = compiled(db, version).as_ref().ok()?;
            if item.own.declaration.is_defined_function() {
                lines(db, version);
            }
            Some(item.outcomes().all(|outcome| outcome.code.is_ok()))
        };
        let mut has_refusals = false;
        for (version, is_done) in
            self.run("compiling", versions.copied().collect(), BATCH, compile)?
        {
            has_refusals |= is_done == Some(false);
            if is_done.is_none() {
                let error = compiled(db, version).as_ref().err();
                self.report(version.stage(db).module(db), error, Context::Version(version));
            }
        }

        let mut printed = Vec::new();
        for module in self.sound_modules() {
            if !has_refusals && !Division::has_assembly(db, module) {
                continue;
            }
            let division = Division::new(db, module, fallback);
            if let Fallback::Refuse(advice) = fallback {
                for (version, error) in division.errors(advice) {
                    let context =
                        version.map_or(Context::File(module.files(db)[0]), Context::Version);
                    self.report(module, [&error], context);
                }
            } else if division.is_whole() {
                printed.push(module);
            }
        }
        self.print_modules(printed)
    }
}
