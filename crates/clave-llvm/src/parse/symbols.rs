//! The words that start a function or global, which the tables need as much as the item does.

use clave_ir::{Attr, Constant, Linkage, key};

use super::{Entries, Parser};
use crate::keys;
use crate::syntax::{Parse, code, fault, words};

impl Parser<'_> {
    /// Adds the linkage, preemption, visibility and storage class to `entries`. Gives the linkage
    /// if it is written.
    pub fn linkage(&mut self, entries: &mut Entries) -> Option<Linkage> {
        let linkage = self.eat_known(Linkage::from_word);
        if let Some(linkage) = linkage.filter(|&linkage| linkage != Linkage::External) {
            entries.push((key::LINKAGE, Attr::text(linkage.word())));
        }
        if self.eat_any(&["dso_local", "dso_preemptable"]) == Some("dso_local") {
            entries.push((key::DSO_LOCAL, Attr::UNIT));
        }
        if let Some(word) =
            self.eat_any(&["hidden", "protected", "default"]).filter(|&word| word != "default")
        {
            entries.push((key::VISIBILITY, Attr::text(word)));
        }
        if let Some(word) = self.eat_any(&["dllimport", "dllexport"]) {
            entries.push((keys::dll_storage(), Attr::text(word)));
        }
        linkage
    }

    /// Adds what stands between a global's linkage and its address space to `entries`.
    pub fn global_qualifiers(&mut self, entries: &mut Entries) -> Parse<()> {
        const MODELS: [&str; 3] = ["localdynamic", "initialexec", "localexec"];
        if self.eat_word("thread_local") {
            let model = |parser: &mut Self| {
                parser
                    .eat_any(&MODELS)
                    .map(Attr::text)
                    .ok_or_else(|| parser.expected_among("a storage model", MODELS))
            };
            entries.push((
                key::THREAD_LOCAL,
                if self.peek() == b'(' { self.parenthesized(model)? } else { Attr::UNIT },
            ));
        }
        self.unnamed_address(entries);
        Ok(())
    }

    pub fn unnamed_address(&mut self, entries: &mut Entries) {
        if let Some(word) = self.eat_any(&["unnamed_addr", "local_unnamed_addr"]) {
            entries.push((key::UNNAMED_ADDRESS, Attr::text(word)));
        }
    }

    /// What an alias or ifunc stands for. An expression may come without its type.
    pub fn alias_target(&mut self) -> Parse<Constant> {
        let start = self.at;
        let target = if words::opcode(self.peek_word()).is_some() {
            self.expression()?
        } else {
            self.typed_constant()?
        };
        if !target.ty.is_pointer() {
            return Err(fault(
                code::TYPE,
                self.since(start),
                "the target of an alias or ifunc must be a pointer",
            ));
        }
        Ok(target)
    }

    /// What follows `uselistorder_bb`.
    pub fn block_use_order(&mut self) -> Parse<()> {
        self.symbol(None)?;
        self.expect(b',')?;
        match self.identifier(b'%')? {
            block if block.number.is_some() => {
                Err(fault(code::SYNTAX, block.span, "this block needs a name"))
            }
            _ => self.use_order(),
        }
    }

    /// What follows the value of a `uselistorder` directive. The order of uses means nothing, so it
    /// is only checked.
    pub fn use_order(&mut self) -> Parse<()> {
        self.expect(b',')?;
        let start = self.at;
        let mut order = Vec::new();
        self.expect(b'{')?;
        self.list(b'}', |parser| parser.unsigned_32().map(|index| order.push(index)))?;
        let changes = !order.is_sorted();
        order.sort_unstable();
        if !changes || !order.iter().copied().eq(0..order.len() as u32) {
            let message = "a use-list order must be a permutation that changes the order";
            return Err(fault(code::SYNTAX, self.since(start), message));
        }
        Ok(())
    }
}
