//! From `linalg` to LLVM IR and to running kernels, beside MLIR's own pipeline.

use anyhow::{Context, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};

use crate::bench::Bench;
use crate::bench::measure::{Cost, median};
use crate::bench::table::{Goal, Row, Table};
use crate::files;
use crate::generate::tensors::kernels::{self, Kernel};
use crate::llvm::TENSOR_LOWERING;
use crate::process::Process;

const PEER: &str = "mlir-opt, mlir-translate";
/// How often a program runs its kernel, so that filling the operands counts for little.
const ROUNDS: usize = 4;

/// Lowering a module of 10 MB and the median real file, and running two kernels.
pub fn figures(bench: &Bench, table: &mut Table<'_>) -> Result<()> {
    table.add("lowering 10 MB", |name| {
        let module =
            bench.folder.file("layers.mlir", kernels::module(kernels::MODULE_FUNCTIONS))?;
        let [ours, theirs] = lowering_costs(bench, &module)?;
        Ok([Row::speed(name, ours, PEER, theirs, Goal::AtLeast(15.0))])
    });
    if let Some(public) = &bench.public {
        table.add("lowering the median real file", |name| {
            let files = files::with_extension(&public.join("mlir/kernels"), "mlir")?;
            // A file counts if both can lower it.
            let mut costs: Vec<_> =
                files.iter().filter_map(|file| lowering_costs(bench, file).ok()).collect();
            let gain = |[ours, theirs]: &[Cost; 2]| theirs.time.div_duration_f64(ours.time);
            costs.sort_by(|first, second| gain(first).total_cmp(&gain(second)));
            let [ours, theirs] = *costs.get(costs.len() / 2).context("no file can be lowered")?;
            Ok([Row::speed(
                format_args!("{name} of {}", costs.len()),
                ours,
                PEER,
                theirs,
                Goal::AtLeast(8.0),
            )])
        });
    }
    let programs = [
        ("512×512 matmul", Kernel::matrix_product(512, 512, 512)),
        ("convolution of 56×56×64 with 64 filters", Kernel::convolution(56, 64, 64)),
    ];
    for (title, kernel) in programs {
        table.add(title, |name| {
            let [ours, theirs] = running_costs(bench, &kernel)?;
            Ok([Row::speed(name, ours, "MLIR's pipeline, clang -O2", theirs, Goal::AtLeast(3.0))])
        });
    }
    Ok(())
}

/// The two calls that make LLVM IR of `input` with MLIR's tools, and that file.
fn upstream(bench: &Bench, input: &Utf8Path) -> ([Process; 2], Utf8PathBuf) {
    let lowered = bench.folder.join("upstream.mlir");
    let module = bench.folder.join("upstream.ll");
    let lower = bench.llvm.tool("mlir-opt").args(TENSOR_LOWERING).arg(input).output(&lowered);
    let translate =
        bench.llvm.tool("mlir-translate").arg("--mlir-to-llvmir").arg(&lowered).output(&module);
    ([lower, translate], module)
}

/// The median time of `process`. Measuring its memory too would take as long as a small file.
fn time(bench: &Bench, process: &Process) -> Result<Cost> {
    let times = (0..bench.runs).map(|_| Ok(process.attempt(&[])?.successful()?.elapsed));
    Ok(median(times.collect::<Result<Vec<_>>>()?).into())
}

fn lowering_costs(bench: &Bench, input: &Utf8Path) -> Result<[Cost; 2]> {
    let ([lower, translate], _) = upstream(bench, input);
    let theirs = time(bench, &lower)?.then(time(bench, &translate)?);
    let ours = bench
        .clave
        .build(input)
        .args(["-O0", "--emit", "llvm"])
        .output(&bench.folder.join("ours.ll"));
    Ok([time(bench, &ours)?, theirs])
}

fn running_costs(bench: &Bench, kernel: &Kernel) -> Result<[Cost; 2]> {
    let input = bench.folder.file("kernel.mlir", kernel.program(ROUNDS))?;
    let paths = ["ours", "theirs"].map(|name| bench.folder.join(name));
    bench.clave.build(&input).args(["-O2", "--emit", "exe"]).output(&paths[0]).run()?;
    let (steps, module) = upstream(bench, &input);
    for step in steps {
        step.run()?;
    }
    bench.llvm.link(&[module], &bench.llvm.mlir_run_time()?, &paths[1]).arg("-O2").run()?;
    let [ours, theirs] = paths.map(Process::new);
    ensure!(ours.run()? == theirs.run()?, "the results differ");
    Ok([time(bench, &ours)?, time(bench, &theirs)?])
}
