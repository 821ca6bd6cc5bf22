//! Writes the passes' table of what intrinsics do, from the definitions that come with LLVM.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::files;
use crate::llvm::{self, Llvm};

const TABLE: &str = "crates/clave-passes/src/analysis/intrinsic/attributes.txt";
/// The prefixes of the targets whose intrinsics are listed. The empty one is that of all targets.
const TARGETS: [&str; 4] = ["", "aarch64", "wasm", "x86"];
const COLUMNS: usize = 100;
const HEADING: &str = "\
# What intrinsics do. `cargo xtask intrinsics` writes this file.
#
# A line that starts with `=` describes the names below it: their function attributes, their
# `memory(...)`, and a letter for each argument, as `Behavior::with_arguments` reads them.
";

/// The arguments of `cargo xtask intrinsics`.
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    llvm: llvm::Options,
}

/// Writes the table.
pub fn run(arguments: &Arguments) -> Result<()> {
    let llvm = Llvm::find(&arguments.llvm)?;
    let headers = llvm.tool("llvm-config").arg("--includedir").line()?;
    let definitions = format!("{headers}/llvm/IR/Intrinsics.td");
    let dump =
        llvm.tool("llvm-tblgen").args(["--dump-json", "-I", &headers, &definitions]).run()?;
    let records: Value = serde_json::from_slice(&dump)?;

    let mut groups: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for key in records["!instanceof"]["Intrinsic"].as_array().context("no intrinsics")? {
        let intrinsic = &records[text(key)];
        if TARGETS.contains(&text(&intrinsic["TargetPrefix"])) {
            let description = Properties::of(intrinsic, &records).describe();
            groups.entry(description).or_default().insert(name(intrinsic));
        }
    }
    files::write(&files::in_project(TABLE), lay_out(&groups)?)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The name after `llvm.`.
fn name(intrinsic: &Value) -> String {
    match text(&intrinsic["LLVMName"]).strip_prefix("llvm.") {
        Some(name) => name.to_owned(),
        None => text(&intrinsic["!name"]).trim_start_matches("int_").replace('_', "."),
    }
}

/// The names of an intrinsic's properties, each with the index of the argument that it is about.
struct Properties<'a>(Vec<(&'a str, Option<u64>)>);

impl<'a> Properties<'a> {
    fn of(intrinsic: &'a Value, records: &'a Value) -> Self {
        let mut properties = Vec::new();
        if intrinsic["DisableDefaultAttributes"] == 0 {
            properties.push(("IntrWillReturn", None));
        }
        for reference in intrinsic["IntrProperties"].as_array().into_iter().flatten() {
            let property = &records[text(&reference["def"])];
            // Position 0 is the result.
            properties.push(match property["ArgNo"].as_u64() {
                Some(position) => (text(&property["!superclasses"][1]), position.checked_sub(1)),
                None => (text(&property["!name"]), None),
            });
        }
        Self(properties)
    }

    fn has(&self, name: &str) -> bool {
        self.0.contains(&(name, None))
    }

    fn describe(&self) -> String {
        let attributes = [
            ("nounwind", !self.has("Throws")),
            ("willreturn", self.has("IntrWillReturn")),
            ("noreturn", self.has("IntrNoReturn")),
            ("speculatable", self.has("IntrSpeculatable")),
            ("convergent", self.has("IntrConvergent")),
            ("noduplicate", self.has("IntrNoDuplicate")),
            ("cold", self.has("IntrCold")),
        ];
        let words: Vec<&str> = attributes.iter().filter(|it| it.1).map(|it| it.0).collect();
        let count = self.0.iter().filter_map(|property| property.1).max().map_or(0, |it| it + 1);
        let letters: String = (0..count).map(|index| self.letter(index)).collect();
        format!("= {}; {}; {}", words.join(" "), self.memory(), letters.trim_end_matches('M'))
    }

    fn memory(&self) -> String {
        let access = if self.has("IntrHasSideEffects") {
            "readwrite"
        } else if self.has("IntrNoMem") {
            "none"
        } else if self.has("IntrReadMem") {
            "read"
        } else if self.has("IntrWriteMem") {
            "write"
        } else {
            "readwrite"
        };
        if self.has("IntrArgMemOnly") {
            format!("argmem: {access}")
        } else if self.has("IntrInaccessibleMemOnly") {
            format!("inaccessiblemem: {access}")
        } else if self.has("IntrInaccessibleMemOrArgMemOnly") {
            format!("argmem: {access}, inaccessiblemem: {access}")
        } else {
            access.to_owned()
        }
    }

    fn letter(&self, index: u64) -> char {
        let has = |name| self.0.contains(&(name, Some(index)));
        let accesses = [("ReadNone", 'n'), ("ReadOnly", 'r'), ("WriteOnly", 'w')];
        let letter = accesses.iter().find(|access| has(access.0)).map_or('m', |access| access.1);
        if has("NoCapture") { letter } else { letter.to_ascii_uppercase() }
    }
}

fn lay_out(groups: &BTreeMap<String, BTreeSet<String>>) -> Result<String> {
    let mut table = HEADING.to_owned();
    for (description, names) in groups {
        write!(table, "\n{}", description.trim_end())?;
        let mut column = COLUMNS;
        for name in names {
            if column + 1 + name.len() > COLUMNS {
                table.push_str("\n ");
                column = 1;
            }
            write!(table, " {name}")?;
            column += 1 + name.len();
        }
        table.push('\n');
    }
    Ok(table)
}
