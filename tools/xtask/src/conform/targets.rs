//! The suite that checks the layouts that clave derives from triples.
//!
//! A unit test of `clave-ir` holds clave to `testdata/targets/layouts.txt`. This holds that table
//! to LLVM.

use anyhow::{Context, Result, ensure};

use super::group::Group;
use crate::files;

/// `opt` derives the layout of each row from its triple.
pub fn layouts() -> Result<Vec<Group>> {
    let table = files::read(&files::in_project("testdata/targets/layouts.txt"))?;
    let table = String::from_utf8(table)?;
    let rows = table.lines().filter(|row| !row.ends_with(" unknown")).map(str::to_owned);
    Ok(vec![Group::new("targets", rows, |case, row| {
        let (triple, layout) = row.split_once(' ').context("a row has two columns")?;
        let module = format!("target triple = \"{triple}\"");
        let printed = case.llvm.tool("opt").arg("-S").filter(module.as_bytes())?;
        let printed = String::from_utf8(printed)?;
        let expected = format!("target datalayout = \"{}\"", layout.trim_start());
        ensure!(printed.contains(&expected), "opt prints {printed}");
        Ok(())
    })])
}
