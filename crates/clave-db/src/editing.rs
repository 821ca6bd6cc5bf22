//! What an editor asks about a module of one text file, by offsets in that file.

use std::panic::AssertUnwindSafe;

use clave_ir::format::{Piece, Position, Reader};
use clave_ir::lower::SourcePosition;
use clave_ir::{Body, Op, SourceMap};

use crate::build::Driver;
use crate::read::{self, Item, SourceFile};
use crate::report::piece_start;
use crate::{Build, Cancelled, Language, Output, Snapshot};

/// An item that reads without an error. It need not pass the verifier.
pub struct ReadItem<'a> {
    /// The offset of its text in the file.
    pub start: u32,
    /// Its text, which the spans of the map are relative to.
    pub text: &'a [u8],
    /// Its body.
    pub body: &'a Body,
    /// Its names and spans.
    pub map: &'a SourceMap,
    /// What has read it.
    pub format: &'static dyn Reader,
    tables: &'a read::FileTables,
}

impl ReadItem<'_> {
    /// Where the file says that `op` stands in the user's source, and then each call that it was
    /// inlined at.
    pub fn source_positions(&self, op: Op) -> Vec<SourcePosition> {
        let tables = self.tables.of_text();
        let mut chain = Vec::new();
        if let Some(mut locator) = tables.locator(self.map) {
            if op != self.body.root() {
                locator.locate(op, &mut chain);
            } else if let Some(function) = locator.subprogram() {
                let file = function.file.name;
                return vec![SourcePosition { file, line: function.line, column: 0 }];
            }
        }
        if chain.is_empty() {
            let stated = tables.described().and_then(|file| file.source_position(op, self.map));
            return Vec::from_iter(stated);
        }
        let plain =
            |Position { file, line, column, .. }| SourcePosition { file: file.name, line, column };
        chain.into_iter().map(plain).collect()
    }
}

impl Snapshot {
    /// The pieces of the first file.
    pub fn pieces(&self) -> Result<&[Piece], Cancelled> {
        let db = &self.queries;
        unless_cancelled(|| {
            self.first_file().map_or(&[][..], |file| &read::outline(db, file).pieces)
        })
    }

    /// What `look` finds in the item at `offset` of the first file, if there is one and it reads.
    /// No other item is read.
    pub fn with_item_at<T>(
        &self,
        offset: u32,
        look: impl FnOnce(&ReadItem<'_>) -> T,
    ) -> Result<Option<T>, Cancelled> {
        let db = &self.queries;
        unless_cancelled(|| {
            let item = self.item_at(offset)?;
            let parsed = read::parsed(db, item);
            if !parsed.diagnostics.is_empty() {
                return None;
            }
            Some(look(&ReadItem {
                start: piece_start(db, item),
                text: read::text(db, item),
                body: &parsed.body,
                map: &parsed.map,
                format: item.file(db).format(db),
                tables: read::tables(db, item.file(db)),
            }))
        })
    }

    /// Checks and optimizes. The outputs are the text that the passes make of the item at `offset`
    /// of the first file: one for a function, and one for each specialization of a template.
    pub fn optimize_item_at(&self, offset: u32) -> Result<Build<String>, Cancelled> {
        let db = &self.queries;
        let mut build = Driver::drive(db, &self.modules, |driver| {
            driver.check()?;
            driver.optimize()?;
            Ok(Vec::new())
        })?;
        if !build.is_ok() {
            return Ok(build);
        }
        unless_cancelled(|| {
            let Some(item) = self.item_at(offset) else { return };
            let file = item.file(db);
            for inspected in self.inspect().iter().filter(|inspected| inspected.item() == item) {
                build.outputs.push(Output {
                    input: file.path(db).clone(),
                    language: file.language(db),
                    encoding: file.encoding(db),
                    bytes: inspected.last_text(),
                });
            }
        })?;
        Ok(build)
    }

    fn first_file(&self) -> Option<SourceFile> {
        self.modules.first()?.files(&self.queries).first().copied()
    }

    fn item_at(&self, offset: u32) -> Option<Item<'_>> {
        let db = &self.queries;
        let file = self.first_file()?;
        let pieces = &read::outline(db, file).pieces;
        let entries = read::tables(db, file).tables.entries();
        let index = entries.iter().position(|entry| {
            let span = pieces[entry.piece as usize].span;
            (span.start..=span.end).contains(&offset)
        })?;
        Some(read::items(db, file)[index])
    }
}

impl Language {
    /// The pieces of `text`, without a database.
    pub fn pieces(self, text: &[u8]) -> Vec<Piece> {
        self.format().split(text).pieces
    }
}

fn unless_cancelled<T>(work: impl FnOnce() -> T) -> Result<T, Cancelled> {
    salsa::Cancelled::catch(AssertUnwindSafe(work)).map_err(|_| Cancelled)
}
