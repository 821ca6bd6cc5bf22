//! Turns a module's text into bytecode.

use bytes::Bytes;
use clave_ir::format::{Entry, Interface, WholeFile, in_parallel};
use clave_ir::{Diagnostic, Dialects};

use crate::wire::Writer;
use crate::{Bytecode, PoolWriter, container, source_map};

impl Bytecode {
    /// The bytecode of a module that is given as valid text.
    ///
    /// Starting from text means that inlining, linking and renumbering are settled, and that only
    /// one reading of the module has to be stored.
    pub fn encode(
        &self,
        text: &Bytes,
        dialects: &Dialects,
        threads: usize,
    ) -> Result<Vec<u8>, Diagnostic> {
        let split = self.text.split(text);
        let interface = Interface::new(text.clone(), &split.pieces, threads, dialects);
        let (tables, faults) = self.text.tables(&interface, 0);
        let entries = tables.entries();
        let scope = WholeFile { tables: &*tables, dialects };
        let read = |entry: &Entry| {
            self.text.read(
                &text[split.pieces[entry.piece as usize].span.range()],
                entry.symbol,
                &scope,
            )
        };
        let chunks = entries.chunks(entries.len().div_ceil(threads).max(1));
        let items: Vec<_> = in_parallel(chunks, |chunk| chunk.iter().map(read).collect::<Vec<_>>())
            .into_iter()
            .flatten()
            .collect();
        let mut faults = split
            .diagnostics
            .iter()
            .chain(&faults)
            .chain(items.iter().flat_map(|item| &item.diagnostics));
        if let Some(fault) = faults.find(|fault| fault.is_error()) {
            let message = format!(
                "the module holds something that its language cannot spell: {}",
                fault.message
            );
            let help = "if an input is bytecode, it is damaged or was not written by clave; if not, clave is at fault";
            return Err(Diagnostic::error("clave::bytecode", message).help(help));
        }

        let mut pool =
            PoolWriter::new(&entries.iter().map(|entry| entry.symbol).collect::<Vec<_>>());
        let mut sections = Writer::default();
        for item in &items {
            let mut section = Writer::default();
            let order = pool.ordered_body(&mut section, &item.body);
            source_map::write(&mut section, &item.map, &order);
            sections.compressed(&section.bytes);
        }
        let mut shared = Writer::default();
        write_interface(&mut shared, &interface);
        shared.string(pool.records());
        let mut payload = Writer::default();
        payload.number(self.origin as u8);
        payload.compressed(&shared.bytes);
        payload.bytes.append(&mut sections.bytes);
        Ok(container::seal(&payload.bytes))
    }
}

fn write_interface(out: &mut Writer, interface: &Interface) {
    out.count(interface.pieces.len());
    for piece in &interface.pieces {
        out.number(piece.kind);
        out.string(&interface.text[piece.span.range()]);
    }
}
