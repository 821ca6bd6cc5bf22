//! Finds all mentions of a name. The bytes are searched first, and only the statements with a hit
//! are scanned.

use clave_db::{Cancelled, Canceller};
use clave_ir::Span;
use memchr::{memchr_iter, memmem};

use super::{Kind, Resolver, Scan, Target};

impl<'a> Resolver<'a> {
    /// Calls `visit` with each mention of `target`, in the order of the text.
    pub(crate) fn each_mention(
        &self,
        target: &Target<'a>,
        canceller: &Canceller,
        mut visit: impl FnMut(&Scan<'a>, usize),
    ) -> Result<(), Cancelled> {
        for statement in self.candidates(target) {
            if canceller.is_cancelled() {
                return Err(Cancelled);
            }
            let scan = self.document.scan(statement);
            for (index, mention) in scan.mentions.iter().enumerate() {
                if mention.name == target.name && self.target(&scan, index).as_ref() == Some(target)
                {
                    visit(&scan, index);
                }
            }
        }
        Ok(())
    }

    /// The statements that may mention `target`.
    pub(crate) fn candidates(&self, target: &Target<'a>) -> Vec<Span> {
        let hits = match target.kind {
            Kind::Value => Vec::new(),
            Kind::Block => self.blocks_named_elsewhere(),
            _ => self.hits(target),
        };
        let statements = hits.into_iter().filter_map(|hit| self.statement_at(hit));
        let mut spans: Vec<_> = statements.map(|statement| statement.span).collect();
        spans.extend(target.home.map(|home| home.statement));
        spans.sort_unstable();
        spans.dedup();
        spans
    }

    /// Where LLVM's text may name a block outside its function.
    fn blocks_named_elsewhere(&self) -> Vec<u32> {
        let mut hits = self.document.layout().inner.clone();
        let orders = memmem::find_iter(self.document.bytes(), "uselistorder_bb");
        hits.extend(orders.map(|hit| hit as u32));
        hits
    }

    /// Where the name of `target` stands, and any name with an escape, which may be the same.
    fn hits(&self, target: &Target<'a>) -> Vec<u32> {
        let text: &[u8] = self.document.bytes();
        let mut needle = target.name.text.to_vec();
        // A few digits alone are everywhere.
        if target.name.number.is_some() {
            needle.insert(0, self.grammar.sigil(target.kind) as u8);
        }
        let is_whole =
            |&at: &usize| !text.get(at + needle.len()).is_some_and(u8::is_ascii_alphanumeric);
        let mut hits: Vec<_> = memmem::find_iter(text, &needle).filter(is_whole).collect();
        // LLVM allows space in `! 7`.
        if target.kind == Kind::Metadata {
            hits.extend(["! ", "!\t"].into_iter().flat_map(|gap| memmem::find_iter(text, gap)));
        }
        let mut string_end = 0;
        for escape in memchr_iter(b'\\', text) {
            if escape < string_end {
                continue;
            }
            string_end = memchr::memchr(b'"', &text[escape..]).map_or(text.len(), |at| escape + at);
            let before = &text[..memchr::memrchr(b'"', &text[..escape]).unwrap_or(0)];
            // Most escapes are in LLVM's `c"..."`.
            if !before.ends_with(b" c") {
                hits.push(escape);
            }
        }
        hits.into_iter().map(|hit| hit as u32).collect()
    }
}
