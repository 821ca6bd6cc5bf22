//! Small files, on which starting up is most of the work.

use anyhow::Result;

use crate::bench::Bench;
use crate::bench::measure::{Cost, median};
use crate::bench::peers::{MLIR_OPT_PASSES, MLIR_PASSES};
use crate::bench::table::{Goal, Row, Table};
use crate::generate::{Shape, mlir};
use crate::process::Process;

/// This many slots make 50 lines.
const SLOTS: u32 = 4;
/// Such short times scatter, so each run is this many calls.
const CALLS_PER_RUN: usize = 25;

/// An LLVM file of 50 lines, and an MLIR file with one function of some 200.
pub fn files(bench: &Bench, table: &mut Table<'_>) -> Result<()> {
    let llvm = bench.folder.file("small.ll", Shape::Slots.text(SLOTS))?;
    let mlir = bench.folder.file("small.mlir", mlir::module(0, 1))?;
    let opt = bench.llvm.tool("opt").args(["-S", "-O2"]).arg(&llvm);
    let mlir_opt = bench.llvm.tool("mlir-opt").args(MLIR_OPT_PASSES).arg(&mlir);
    let figures = [
        ("LLVM IR: build -O2", bench.clave.build(&llvm).arg("-O2"), &opt),
        ("LLVM IR: clave opt -O2", bench.clave.opt(&llvm).args(["-S", "-O2"]), &opt),
        ("MLIR: canonicalize, cse", bench.clave.build(&mlir).arg(MLIR_PASSES), &mlir_opt),
    ];
    for (title, ours, theirs) in figures {
        table.add(title, |name| {
            Ok([Row::speed(
                name,
                time(bench, &ours)?,
                theirs.program(),
                time(bench, theirs)?,
                Goal::AtLeast(4.0),
            )])
        });
    }
    Ok(())
}

/// The median time of `process`. Measuring its memory too would add as much time as clave takes.
fn time(bench: &Bench, process: &Process) -> Result<Cost> {
    let times =
        (0..bench.runs * CALLS_PER_RUN).map(|_| Ok(process.attempt(&[])?.successful()?.elapsed));
    Ok(median(times.collect::<Result<Vec<_>>>()?).into())
}
