//! The first phases of a build: read, verify and link.

use rustc_hash::FxHashSet;

use super::Queries;
use super::driver::{BATCH, Driver};
use super::journal::Placed;
use crate::link::{self, Member, Module};
use crate::optimize::is_skipped;
use crate::read::{self, SourceFile};
use crate::report::Context;
use crate::{Cancelled, Report};

/// What checking a member has shown.
struct Verdict {
    is_function: bool,
    is_skipped: bool,
    is_sound: bool,
}

impl<'db> Driver<'db> {
    /// Reads, verifies and links. Of a module whose exported symbols are known, it reads only the
    /// headers and what those symbols reach.
    pub(crate) fn check(&mut self) -> Result<(), Cancelled> {
        let db = self.db;
        let mut files = Vec::new();
        for module in self.sound_modules() {
            files.extend(module.files(db).iter().map(|&file| (module, file)));
        }
        let files = self.prepare("reading", files, 1, |db, (_, file)| _ = read::items(db, file))?;
        let (on_demand, whole) = self.items_of(&files);
        self.prepare("reading", on_demand, BATCH, |db, placed| _ = placed.member.header(db))?;
        self.verify(whole)?;
        self.report_files(files)?;

        let link = |db: &Queries, module| _ = link::exposure(db, module);
        for module in self.prepare("linking", self.sound_modules(), 1, link)? {
            self.report_clashes(module, &link::linked(db, module).clashes);
            if let Some((file, warning)) = link::foreign_layout(db, module) {
                self.report(module, [&warning], Context::File(file));
            }
        }
        let mut instances = Vec::new();
        for module in self.sound_modules() {
            if is_on_demand(db, module) {
                self.verify_needed(module)?;
                continue;
            }
            let members = link::linked(db, module).all.iter();
            let made = members.filter(|member| matches!(member, Member::Made(_)));
            instances.extend(made.map(|&member| Placed { module, member }));
        }
        self.forget_replaced(&instances);
        self.verify(instances)
    }

    /// Refuses the modules that LLVM's code generator would lay out otherwise than passes do.
    pub(crate) fn check_layouts(&mut self) {
        for module in self.sound_modules() {
            if let Some((member, error)) = link::layout_conflict(self.db, module) {
                self.report(module, [&error], Context::Member(module, member));
            }
        }
    }

    /// The items of `files`: those that are read on demand, and the others.
    fn items_of(&self, files: &[(Module, SourceFile)]) -> (Vec<Placed<'db>>, Vec<Placed<'db>>) {
        let mut on_demand = Vec::new();
        let mut whole = Vec::new();
        for &(module, file) in files {
            let list = if is_on_demand(self.db, module) { &mut on_demand } else { &mut whole };
            let items = read::items(self.db, file).iter();
            list.extend(items.map(|&item| Placed { module, member: Member::Read(item) }));
        }
        (on_demand, whole)
    }

    /// Reports what is wrong with `files` outside their items, and puts all reports in order.
    fn report_files(&mut self, files: Vec<(Module, SourceFile)>) -> Result<(), Cancelled> {
        let db = self.db;
        let check = |db: &Queries, (_, file)| _ = link::redefinitions(db, file);
        for (module, file) in self.prepare("checking", files, 1, check)? {
            self.report_clashes(module, link::redefinitions(db, file));
            self.report(module, &read::outline(db, file).diagnostics, Context::File(file));
            self.report(module, &read::tables(db, file).diagnostics, Context::Interface(file));
            if self.is_sound(module) {
                self.report(module, &read::target_fault(db, file), Context::File(file));
                self.report(module, &link::index_fault(db, module, file), Context::File(file));
            }
        }
        let place = |report: &Report| {
            report.excerpts.first().map(|excerpt| (excerpt.path.clone(), excerpt.span.start))
        };
        self.reports.sort_by_cached_key(place);
        // The tables and the reader both see a faulty header.
        self.reports.dedup_by(|later, earlier| {
            place(later) == place(earlier) && later.message == earlier.message
        });
        Ok(())
    }

    /// Reads and verifies what the roots of `module` reach, in waves.
    fn verify_needed(&mut self, module: Module) -> Result<(), Cancelled> {
        let mut outcome = Ok(());
        link::needed_positions(self.db, module, |wave| {
            let wave = wave.into_iter().map(|member| Placed { module, member }).collect();
            outcome = self.verify(wave);
            outcome.is_ok() && self.is_sound(module)
        });
        outcome
    }

    /// An item that lives on as its instance counts once.
    fn forget_replaced(&mut self, instances: &[Placed<'db>]) {
        let db = self.db;
        let mut replaced = FxHashSet::default();
        for &Placed { module, member } in instances {
            let item = member.item(db);
            if item.symbol(db) == member.symbol(db) && replaced.insert((module, Member::Read(item)))
            {
                self.functions -= usize::from(read::header(db, item).is_defined_function());
            }
        }
        if !replaced.is_empty() {
            self.checked.retain(|placed| !replaced.contains(&(placed.module, placed.member)));
            self.skipped.retain(|placed| !replaced.contains(&(placed.module, placed.member)));
        }
    }

    /// Reports the faults of `members`, and counts the functions.
    fn verify(&mut self, members: Vec<Placed<'db>>) -> Result<(), Cancelled> {
        let db = self.db;
        for (placed, verdict) in self.run("checking", members, BATCH, judge)? {
            self.checked.push(placed);
            self.functions += usize::from(verdict.is_function);
            if verdict.is_skipped {
                self.skipped.push(placed);
            }
            if !verdict.is_sound {
                let Placed { module, member } = placed;
                self.report(module, faults(db, member), Context::Member(module, member));
            }
        }
        Ok(())
    }
}

fn is_on_demand(db: &Queries, module: Module) -> bool {
    module.boundary(db).exported.is_some()
}

fn judge(db: &Queries, Placed { module, member }: Placed<'_>) -> Verdict {
    let header = member.header(db);
    let is_sound = faults(db, member).is_empty();
    if is_on_demand(db, module) {
        member.mentions(db);
    }
    Verdict {
        is_function: header.is_defined_function(),
        is_skipped: is_skipped(db, module, &header),
        is_sound,
    }
}

fn faults<'db>(db: &'db Queries, member: Member<'db>) -> &'db [clave_ir::Diagnostic] {
    match read::faults(db, member.item(db)) {
        [] => link::instance_faults(db, member),
        faults => faults,
    }
}
