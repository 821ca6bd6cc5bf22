//! The generated module, beside mlir-opt with its threads on.

use anyhow::Result;
use camino::Utf8Path;

use super::ANY_FEATURE;
use super::watch::{edited_by_hand, rebuild_rows};
use crate::bench::Bench;
use crate::bench::peers::{MLIR_OPT_PASSES, MLIR_PASSES};
use crate::bench::table::{Amount, Goal, Row, Table};
use crate::llvm::MLIR_LOWERING;

/// Canonicalizing, printing, lowering, and an edit under watch.
pub fn module(bench: &Bench, table: &mut Table<'_>) -> Result<()> {
    let module = bench.mlir_module()?;
    let output = bench.folder.join("output.mlir");
    let build = bench.clave.build(&module).output(&output);
    table.add("canonicalize, cse", |name| {
        let ours = bench.measure(&build.clone().arg(MLIR_PASSES))?;
        let peer = bench.mlir_opt()?;
        // mlir-opt runs its passes again, since it cannot read back every `cf.switch` that it
        // prints.
        let left = operations(bench, &output, &[])?;
        let left_by_peer = operations(bench, &module, &MLIR_OPT_PASSES)?;
        Ok([
            Row::speed(name, ours, "mlir-opt", peer, Goal::AtLeast(10.0)),
            Row::share(
                format_args!("{name}: operations"),
                left,
                "mlir-opt",
                left_by_peer,
                Goal::AtMost(1.1),
            ),
        ])
    });
    table.add("canonicalize, cse: clave opt", |name| {
        let ours =
            bench.measure(&bench.clave.opt(&module).args(MLIR_OPT_PASSES).output(&output))?;
        Ok([Row::speed(name, ours, "mlir-opt", bench.mlir_opt()?, Goal::AtLeast(10.0))])
    });
    let mlir_opt = bench.llvm.tool("mlir-opt").arg(&module).output(&output);
    table.add("-O0", |name| {
        Ok([Row::speed(
            name,
            bench.measure(&build.arg("-O0"))?,
            "mlir-opt",
            bench.measure(&mlir_opt)?,
            ANY_FEATURE,
        )])
    });
    table.add("lowering to LLVM IR", |name| {
        let lowered = bench.folder.join("lowered.ll");
        let ours = bench.measure(
            &bench.clave.build(&module).args(["-O0", "--emit", "llvm"]).output(&lowered),
        )?;
        // Neither tool starts its work before the other has ended its own, so a file does as well
        // as a pipe.
        let translate =
            bench.llvm.tool("mlir-translate").arg("--mlir-to-llvmir").arg(&output).output(&lowered);
        let theirs = bench.measure(&mlir_opt.args(MLIR_LOWERING))?.then(bench.measure(&translate)?);
        Ok([Row::speed(name, ours, "mlir-opt, mlir-translate", theirs, Goal::AtLeast(10.0))])
    });
    table.add("hand edit under watch", |name| {
        let rebuild = edited_by_hand(bench, &module, "output.mlir", &[MLIR_PASSES])?;
        Ok(rebuild_rows(
            name,
            rebuild,
            "mlir-opt",
            bench.mlir_opt()?,
            [Goal::AtLeast(50.0), Goal::AtMost(1.0)],
        ))
    });
    Ok(())
}

/// How many operations `module` has after `passes`. In generic form, each has a line with its
/// quoted name.
fn operations(bench: &Bench, module: &Utf8Path, passes: &[&str]) -> Result<Amount> {
    let generic = bench
        .llvm
        .tool("mlir-opt")
        .arg("--mlir-print-op-generic")
        .args(passes)
        .arg(module)
        .run()?;
    Ok(Amount::Count(
        String::from_utf8(generic)?.lines().filter(|line| line.contains("\"(")).count(),
    ))
}
