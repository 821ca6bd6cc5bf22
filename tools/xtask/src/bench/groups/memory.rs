//! The daemon's size over a long run of edits that keep the project's size.

use anyhow::Result;

use crate::bench::Bench;
use crate::bench::table::{Amount, Goal, Row, Table};
use crate::bench::watcher::Watcher;
use crate::bench::workspace::Change;
use crate::corpus::Program;
use crate::files::{self, Scratch};
use crate::generate;

const EDITS: usize = 5_000;

/// After how many edits the daemon is first measured.
const WARM_UP: usize = 100;

/// Every so many edits the file gets a new name. The daemon waits for a file that is gone, so more
/// would take too long.
const EDITS_PER_NAME: usize = 20;

/// In each language, a steady file and one in which all that can be interned is new at each edit.
pub fn long_run(bench: &Bench, table: &mut Table<'_>) -> Result<()> {
    for lua in bench.programs(&[Program::Lua])? {
        table.add("LLVM IR", |name| {
            let steady = files::read(lua.largest_module()?)?;
            measure(bench, name, "ll", &steady, llvm)
        });
    }
    table.add("MLIR", |name| {
        measure(bench, name, "mlir", generate::mlir::module(0, 100).as_bytes(), mlir)
    });
    Ok(())
}

fn measure(
    bench: &Bench,
    name: &str,
    extension: &str,
    steady: &[u8],
    version: fn(usize) -> String,
) -> Result<[Row; 2]> {
    let file_name = |edit: usize| format!("changing{}.{extension}", edit / EDITS_PER_NAME);
    let project = Scratch::new()?;
    project.file(&format!("steady.{extension}"), steady)?;
    project.file(&file_name(0), version(0))?;
    let watcher = Watcher::start(&bench.clave, &project, &format!("all.{extension}"), &["--link"])?;

    let mut sizes = Vec::new();
    for edit in 1..=EDITS {
        if file_name(edit) != file_name(edit - 1) {
            watcher.rename(&file_name(edit - 1), &file_name(edit))?;
        }
        watcher.save(&Change { name: file_name(edit), text: version(edit).into_bytes() })?;
        if edit >= WARM_UP {
            sizes.push(watcher.resident_bytes()?);
        }
    }
    watcher.finish()?;
    let row = |when: &str, size: Option<&u64>| {
        let [size, first] = [size, sizes.first()].map(|size| Amount::Bytes(*size.unwrap_or(&0)));
        Row::share(format_args!("{name}: {when}"), size, "after 100", first, Goal::AtMost(1.5))
    };
    Ok([row("after the last edit", sizes.last()), row("at most", sizes.iter().max())])
}

/// 8 kB of hexadecimal digits that no other edit has.
fn digits(edit: usize) -> String {
    format!("{edit:08x}").repeat(1000)
}

fn llvm(edit: usize) -> String {
    let text = digits(edit);
    let size = text.len();
    format!(
        "%record{edit} = type {{ i32, [{edit} x i8] }}
@text{edit} = constant [{size} x i8] c\"{text}\"
define i32 @function{edit}(ptr %record) \"edit\"=\"{edit}\" {{
  %field = getelementptr %record{edit}, ptr %record, i64 1
  %value{edit} = load i32, ptr %field, !tbaa !0
  ret i32 %value{edit}
}}
!0 = !{{!1, !1, i64 0}}
!1 = !{{!\"type {text}\", !2, i64 0}}
!2 = !{{!\"root\"}}
"
    )
}

fn mlir(edit: usize) -> String {
    let weights = digits(edit);
    format!(
        "func.func @changing{edit}(%buffer{edit}: memref<{edit}xf32>) -> tensor<1000xi32>
    attributes {{edit = \"{edit}\"}} {{
  %weights = arith.constant dense<\"0x{weights}\"> : tensor<1000xi32>
  return %weights : tensor<1000xi32> loc(\"edit{edit}.src\":1:1)
}}
"
    )
}
