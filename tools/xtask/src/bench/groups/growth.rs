//! What ten times the size of a hard shape costs.

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use clap::ValueEnum;

use crate::bench::Bench;
use crate::bench::measure::Cost;
use crate::bench::table::{Amount, Goal, Row, Table};
use crate::bench::watcher::{Rebuild, Watcher};
use crate::bench::workspace::{self, Change};
use crate::files::{self, Scratch};
use crate::generate::Shape;

/// The processor time after which a command counts as having failed.
const LONGEST_SECONDS: u32 = 60;
/// How many edits the median under watch is taken over.
const EDITS: usize = 3;

type Command = fn(&Bench, &Instance) -> Result<Cost>;

/// A shape on disk.
struct Instance {
    folder: Scratch,
    /// The file with the marker.
    marked: Utf8PathBuf,
    is_linked: bool,
}

/// Each shape in `check`, at `-O2` and for an edit under watch.
pub fn shapes(bench: &Bench, table: &mut Table<'_>) -> Result<()> {
    let commands: [(_, Command); 3] = [("check", check), ("-O2", optimize), ("edit", edit)];
    for &shape in Shape::value_variants() {
        for (title, command) in commands {
            table.add(format_args!("{shape}: {title}"), |name| {
                let cost = |size| command(bench, &Instance::new(shape, size)?);
                let tenth = cost(shape.full_size() / 10)?;
                Ok(growth_rows(name, cost(shape.full_size())?, tenth))
            });
        }
    }
    Ok(())
}

/// The time and the memory at some size, beside those at a tenth of it.
pub fn growth_rows(name: &str, full: Cost, tenth: Cost) -> [Row; 2] {
    let peer = "a tenth";
    let goal = Goal::AtMost(15.0);
    [
        Row::share(
            format_args!("{name}, time"),
            Amount::Time(full.time),
            peer,
            Amount::Time(tenth.time),
            goal,
        ),
        Row::memory(format_args!("{name}, memory"), full, peer, tenth, goal),
    ]
}

impl Instance {
    fn new(shape: Shape, size: u32) -> Result<Self> {
        let folder = Scratch::new()?;
        Ok(Self { marked: shape.write(size, &folder)?, folder, is_linked: shape == Shape::Files })
    }

    fn input(&self) -> &Utf8Path {
        if self.is_linked { &self.folder } else { &self.marked }
    }

    fn flags(&self) -> &[&str] {
        if self.is_linked { &["-O2", "--link"] } else { &["-O2"] }
    }
}

fn check(bench: &Bench, instance: &Instance) -> Result<Cost> {
    bench.measure(&bench.clave.check(instance.input()).limit_seconds(LONGEST_SECONDS))
}

fn optimize(bench: &Bench, instance: &Instance) -> Result<Cost> {
    let build = bench
        .clave
        .build(instance.input())
        .args(instance.flags())
        .output(&bench.folder.join("shape.ll"));
    bench.measure(&build.limit_seconds(LONGEST_SECONDS))
}

fn edit(bench: &Bench, instance: &Instance) -> Result<Cost> {
    let watcher = Watcher::start(&bench.clave, instance.input(), "output.ll", instance.flags())?;
    let name = workspace::name(&instance.marked)?;
    let text = files::read_text(&instance.marked)?;
    let save = |number: usize| {
        let text = text.replace(Shape::MARKER, &format!("200000000{number}")).into_bytes();
        watcher.save(&Change { name: name.to_owned(), text })
    };
    Ok(Rebuild::typical((0..EDITS).map(save))?.cost)
}
