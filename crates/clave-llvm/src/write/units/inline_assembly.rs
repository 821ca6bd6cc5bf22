//! The names that tie a function's inline assembly to other items. Only the assembler sees them,
//! and it sees one unit.

use std::borrow::Cow;

use clave_ir::format::{Assembly, OutputItem};
use clave_ir::{Diagnostic, Symbol};
use memchr::memmem;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::syntax::{Scanner, assembly_words};
use crate::tables::FileTables;

/// The directives that define the name after them.
const DEFINING: [&[u8]; 6] = [b".macro", b".set", b".equ", b".equiv", b".comm", b".lcomm"];

/// What the inline assembly of a module mentions.
pub(super) struct InlineAssembly<'a> {
    /// Each piece of code, with the index of its item.
    pieces: Vec<(usize, Cow<'a, [u8]>)>,
}

impl<'a> InlineAssembly<'a> {
    pub(super) fn of(items: &[OutputItem<'a>]) -> Self {
        let finder = memmem::Finder::new(b" asm ");
        let mut pieces = Vec::new();
        for (index, item) in
            items.iter().enumerate().filter(|item| item.1.declaration.is_function())
        {
            let text = &item.printed.text[..];
            for at in finder.find_iter(text) {
                let code = Scanner::new(text, at).tokens().find(|token| token.1.starts_with(b"\""));
                pieces.extend(
                    code.and_then(|code| {
                        Some((index, Scanner::within(text, code.0).string().ok()?))
                    }),
                );
            }
        }
        Self { pieces }
    }

    /// The indices of the items that have any.
    pub(super) fn items(&self) -> impl Iterator<Item = usize> {
        self.pieces.iter().map(|piece| piece.0)
    }

    /// Each word, with the index of its item.
    fn words(&self) -> impl Iterator<Item = (usize, &[u8])> {
        self.pieces.iter().flat_map(|(index, code)| assembly_words(code).map(|word| (*index, word)))
    }

    /// Each mention of a local symbol by its name in the output, with the index of the item that it
    /// stands in.
    pub(super) fn locals(&self, assembly: &Assembly<'_>) -> Vec<(usize, Symbol)> {
        let locals = assembly
            .items
            .iter()
            .filter(|item| !self.pieces.is_empty() && item.declaration.linkage().is_local());
        let entries = locals
            .map(|item| item.entry)
            .filter(|entry| !assembly.renamed.contains_key(&entry.symbol));
        let symbols: FxHashMap<_, _> =
            entries.map(|entry| (entry.name.bytes(), entry.symbol)).collect();
        // A word may start with `$` for an immediate, or with the `_` that some targets put before
        // every name.
        let symbol = |word: &[u8]| {
            let unprefixed =
                word.iter().position(|&byte| byte != b'$').map_or(word, |start| &word[start..]);
            symbols.get(unprefixed).or_else(|| symbols.get(unprefixed.strip_prefix(b"_")?)).copied()
        };
        self.words().filter_map(|(index, word)| Some((index, symbol(word)?))).collect()
    }

    /// Pairs of items of which one mentions a label or macro that the other defines.
    pub(super) fn sharers(&self) -> Vec<(usize, usize)> {
        let mut owners = FxHashMap::<&[u8], usize>::default();
        for (index, code) in &self.pieces {
            let labels =
                code.split_inclusive(|&byte| byte == b':').filter(|part| part.ends_with(b":"));
            let labels = labels.filter_map(|part| assembly_words(part).last());
            let pairs = assembly_words(code).zip(assembly_words(code).skip(1));
            let names =
                labels.chain(pairs.filter(|pair| DEFINING.contains(&pair.0)).map(|pair| pair.1));
            // Numbered labels, and those with `${:uid}`, belong to their own piece.
            for name in names.filter(|name| !name[0].is_ascii_digit() && !name.ends_with(b"$")) {
                owners.entry(name).or_insert(*index);
            }
        }
        self.words().filter_map(|(index, word)| Some((index, *owners.get(word)?))).collect()
    }
}

/// Refuses assembly that may mean a local symbol, if linking has given that one's name to another.
pub fn check_names(assembly: &Assembly<'_>) -> Result<(), Diagnostic> {
    if assembly.renamed.is_empty() {
        return Ok(());
    }
    let mut pinned = super::groups::used(assembly);
    pinned.extend(assembly.files.iter().flat_map(|file| file.kept()));
    pinned.retain(|symbol| assembly.renamed.contains_key(symbol));
    if pinned.is_empty() {
        return Ok(());
    }
    let inline = InlineAssembly::of(assembly.items);
    let inline_words: FxHashSet<_> = inline.words().map(|word| word.1).collect();
    let is_named = |item: &&OutputItem<'_>| {
        let in_module = |tables: &FileTables| tables.named_in_assembly.contains(&item.entry.symbol);
        pinned.contains(&item.entry.symbol)
            && (inline_words.contains(item.entry.name.bytes())
                || FileTables::of(assembly.files[item.file as usize]).is_some_and(in_module))
    };
    assembly.items.iter().find(is_named).map_or(Ok(()), |item| {
        let message = format!("assembly names `{}`, which several files define", item.entry.name);
        Err(Diagnostic::error("clave::link", message).help(
            "rename one of them, or compile each file to an object with --emit obj --out-dir",
        ))
    })
}
