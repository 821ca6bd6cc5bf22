//! The phases of a build that run passes, and print what they leave.

use clave_ir::Diagnostic;
use clave_passes::Order;

use super::Queries;
use super::driver::{BATCH, Driver};
use super::journal::Placed;
use crate::Cancelled;
use crate::emit::{printed, written};
use crate::link::Module;
use crate::optimize::{
    BisectedStep, Stage, Version, bisected_step, call_order, facts, inputs, made_versions, outputs,
    schedule, summary,
};
use crate::report::Context;

impl<'db> Driver<'db> {
    /// Takes all modules through their first stage, then through their second, and so on.
    pub(crate) fn optimize(&mut self) -> Result<(), Cancelled> {
        let db = self.db;
        self.prepare("linking", self.sound_modules(), 1, |db, module| db.cache().open(db, module))?;
        self.tell_of_skipped();
        self.tell_of_bisection();
        for index in 0.. {
            let mut modules = self.sound_modules();
            modules.retain(|&module| index < schedule(db, module).runs.len());
            if modules.is_empty() {
                break;
            }
            self.run_stages(modules.iter().map(|&module| Stage::new(db, module, index)).collect())?;
        }
        Ok(())
    }

    fn run_stages(&mut self, stages: Vec<Stage<'db>>) -> Result<(), Cancelled> {
        let db = self.db;
        let stages = self.prepare("linking", stages, 1, |db, stage| _ = inputs(db, stage))?;
        for &stage in stages.iter().filter(|stage| stage.previous(db).is_some()) {
            let module = stage.module(db);
            for clash in &made_versions(db, stage).clashes {
                self.report(module, [&clash.error(db)], Context::Member(module, clash.second));
            }
        }
        self.survey(&stages)?;
        let stages = self.prepare("planning", stages, 1, |db, stage| {
            outputs(db, stage);
            if stage.order(db) == Order::BottomUp {
                call_order(db, stage);
            }
        })?;

        let mut in_any_order: Vec<Version<'db>> = Vec::new();
        let mut callees_first: Vec<Version<'db>> = Vec::new();
        for stage in stages {
            if stage.order(db) == Order::BottomUp {
                callees_first.extend(call_order(db, stage));
            } else if !stage.is_last(db) {
                // The last stage runs as its results are printed, while they are in the
                // processor's cache.
                in_any_order.extend(edited_in(db, stage));
            }
        }
        self.prepare("simplifying", in_any_order, BATCH, |db, version| _ = version.mentions(db))?;
        self.prepare("optimizing", callees_first, 1, |db, version| {
            version.mentions(db);
            version.origins(db);
            summary(db, version);
        })?;
        Ok(())
    }

    /// Gathers what the plans among `stages` need to know of their inputs.
    fn survey(&mut self, stages: &[Stage<'db>]) -> Result<(), Cancelled> {
        let db = self.db;
        let mut examined = Vec::new();
        for &stage in stages {
            // Passes have listed the mentions of their results, so only facts may be missing.
            let is_first = stage.index(db) == 0;
            if stage.rewrites_headers(db) || is_first && stage.order(db) != Order::Any {
                examined.extend(inputs(db, stage).all.iter().map(|&input| (stage, input)));
            }
        }
        self.prepare("planning", examined, BATCH, |db, (stage, input)| {
            input.mentions(db);
            facts(db, stage, input);
        })?;
        Ok(())
    }

    /// Prints the items that are written.
    pub(crate) fn print(&mut self) -> Result<(), Cancelled> {
        self.print_modules(self.sound_modules())
    }

    pub(super) fn print_modules(&mut self, modules: Vec<Module>) -> Result<(), Cancelled> {
        let db = self.db;
        let list = |db: &Queries, module| _ = written(db, module);
        let modules = self.prepare("linking", modules, 1, list)?;
        let versions = modules.into_iter().flat_map(|module| &written(db, module).all);
        let prints = |db: &Queries, version: Version<'_>| printed(db, version).is_ok();
        for (version, is_ok) in self.run("printing", versions.copied().collect(), BATCH, prints)? {
            if !is_ok {
                let error = printed(db, version).as_ref().err();
                self.report(version.stage(db).module(db), error, Context::Version(version));
            }
        }
        Ok(())
    }

    fn tell_of_skipped(&mut self) {
        let db = self.db;
        let mut skipped = self.skipped.iter().filter(|placed| self.is_sound(placed.module));
        let Some(&first) = skipped.next() else { return };
        let message = match skipped.count() {
            0 => format!("`@{}` is marked `optnone`, and is not optimized", first.member.name(db)),
            others => {
                format!("{} functions are marked `optnone`, and are not optimized", others + 1)
            }
        };
        let help = "`clang -O0` marks every function so; pass --ignore-optnone, \
                    or compile with `-O2 -Xclang -disable-llvm-passes`";
        self.warn(first, Diagnostic::warning("clave::optnone", message).help(help));
    }

    fn tell_of_bisection(&mut self) {
        let db = self.db;
        for module in self.sound_modules() {
            let Some(BisectedStep { member, pass, total }) = bisected_step(db, module) else {
                continue;
            };
            let message =
                format!("the last step that runs is `{}` on `@{}`", pass.name(), member.name(db));
            let help = format!("the module has {total} steps");
            let warning = Diagnostic::warning("clave::bisect", message).help(help);
            self.warn(Placed { module, member }, warning);
        }
    }

    fn warn(&mut self, Placed { module, member }: Placed<'db>, warning: Diagnostic) {
        let warning = warning.at(member.entry(self.db).name_span, "");
        self.report(module, [&warning], Context::Member(module, member));
    }
}

/// The outputs of `stage` that its passes run on.
fn edited_in<'db>(db: &'db Queries, stage: Stage<'db>) -> impl Iterator<Item = Version<'db>> {
    let versions = outputs(db, stage).all.iter().copied();
    versions.filter(move |version| version.stage(db) == stage && version.input(db).is_some())
}
