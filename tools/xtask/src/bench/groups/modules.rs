//! Linking modules, and storing them as bytecode.

use anyhow::Result;

use super::watch::{edited_by_hand, rebuild_rows};
use crate::bench::Bench;
use crate::bench::table::{Amount, Goal, Row, Table};
use crate::corpus::Program;
use crate::files;

/// `--link` beside `llvm-link -S`, from cold and under watch.
pub fn link(bench: &Bench, table: &mut Table<'_>) -> Result<()> {
    let output = bench.folder.join("linked.ll");
    for program in bench.programs(&[Program::Lua, Program::Zstd])? {
        let llvm_link =
            bench.llvm.tool("llvm-link").arg("-S").args(&program.modules).output(&output);
        let theirs = || bench.shared(&llvm_link, |llvm_link| bench.measure(llvm_link));
        table.add(format_args!("{}: --link -O0", program.program), |name| {
            let ours = bench.measure(
                &bench.clave.build(&program.folder).args(["--link", "-O0"]).output(&output),
            )?;
            Ok([Row::speed(name, ours, "llvm-link", theirs()?, Goal::AtLeast(4.0))])
        });
        table.add(format_args!("{}: --link -O1, hand edit under watch", program.program), |name| {
            let rebuild = edited_by_hand(bench, &program.folder, "output.ll", &["--link", "-O1"])?;
            Ok(rebuild_rows(name, rebuild, "llvm-link", theirs()?, [Goal::None, Goal::AtMost(1.0)]))
        });
    }
    Ok(())
}

/// The size of bytecode and the time to check it, beside the text's.
pub fn bytecode(bench: &Bench, table: &mut Table<'_>) -> Result<()> {
    let bytecode = bench.folder.join("module.clb");
    for program in bench.programs(&[Program::Sqlite, Program::SqliteDebug, Program::Regex])? {
        table.add(program.program, |name| {
            let text = program.largest_module()?;
            bench.clave.build(text).arg("-O0").output(&bytecode).run()?;
            let (size, text_size) =
                (Amount::Bytes(files::size(&bytecode)?), Amount::Bytes(files::size(text)?));
            let check = |input| bench.measure(&bench.clave.check(input));
            let is_judged = program.program == Program::Sqlite;
            let goals =
                if is_judged { [Goal::AtMost(0.25), Goal::AtLeast(2.0)] } else { [Goal::None; 2] };
            Ok([
                Row::share(format_args!("{name}: size"), size, "text", text_size, goals[0]),
                Row::speed(
                    format_args!("{name}: check"),
                    check(&bytecode)?,
                    "text",
                    check(text)?,
                    goals[1],
                ),
            ])
        });
    }
    Ok(())
}
