//! What an output holds beside its items, for text and bitcode alike: the parts that its files
//! share, joined into one.

mod flags;
mod named;

use clave_ir::format::Assembly;
pub(crate) use named::{NamedList, named_metadata};

use crate::tables::FileTables;

/// One of the LLVM files that an output is made from.
#[derive(Clone, Copy)]
pub(crate) struct File<'a> {
    /// Its position among the files of all formats.
    pub position: u32,
    pub tables: &'a FileTables,
}

/// The files of `assembly` that are LLVM's.
pub(crate) fn files<'a>(assembly: &Assembly<'a>) -> Vec<File<'a>> {
    let file = |(position, &tables)| Some(File { position, tables: FileTables::of(tables)? });
    (0..).zip(assembly.files).filter_map(file).collect()
}
