//! Joins the assembly of several files so that each means what it meant alone.
//!
//! Each file starts in the section for code. A macro that an earlier file has is forgotten first. A
//! label that is private to its file gets another name if that one is taken, and so does a weak
//! definition that loses. What cannot be mended so is refused.

mod outline;

use std::borrow::Cow;

use clave_ir::format::OutputItem;
use clave_ir::{Diagnostic, Name, Symbol};
use memchr::memmem;
pub(crate) use outline::Outline;
use outline::{Effect, Statement, statements};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{File, Member, Program};
use crate::syntax::spelling::show;
use crate::syntax::{assembly_words, code, is_name_byte};
use crate::tables::{FileTables, ModuleAssembly};

const ADVICE: &str =
    "rename one of them, or compile each file to an object with --emit obj --out-dir";

/// Some assembly outside functions.
pub(crate) struct Fragment<'a> {
    pub code: Cow<'a, ModuleAssembly>,
    /// See [`FileTables::assembly_properties`].
    pub properties: &'a [(Name, Name)],
}

impl<'a> Fragment<'a> {
    fn of(file: &File<'a>) -> Self {
        let tables = file.tables;
        Self { code: Cow::Borrowed(&tables.assembly), properties: &tables.assembly_properties }
    }
}

/// The outline of a file's assembly outside functions.
pub(crate) fn outline_of(tables: &FileTables) -> Outline {
    Outline::of(&tables.assembly.statements().join(&b'\n'))
}

/// The assembly of `files`, in a module with these `members`.
pub(super) fn join<'a>(
    files: &[File<'a>],
    members: &[Member<'_>],
) -> Result<Vec<Fragment<'a>>, Diagnostic> {
    let files: Vec<_> = files.iter().filter(|file| !file.tables.assembly.is_empty()).collect();
    let is_alone = |file: &File<'_>| members.iter().all(|member| member.file == file.position);
    if files.is_empty() || matches!(files[..], [file] if is_alone(file)) {
        return Ok(files.into_iter().map(Fragment::of).collect());
    }
    let joiner = Joiner {
        outlines: files.iter().map(|file| outline_of(file.tables)).collect(),
        members: members.iter().map(|member| (member.name.bytes(), member)).collect(),
        inline_words: inline_words(members),
    };
    let mut parts = Vec::new();
    for (index, file) in files.iter().enumerate() {
        let changed = |code| Fragment { code: Cow::Owned(code), ..Fragment::of(file) };
        let prelude = joiner.prelude(index, &files)?;
        if !prelude.is_empty() {
            parts.push(changed(ModuleAssembly::plain(prelude.into())));
        }
        let renamed = joiner.renamed(index, file)?;
        if renamed.is_empty() {
            parts.push(Fragment::of(file));
        } else {
            parts.push(changed(rename(&file.tables.assembly, &renamed, file.position)));
        }
    }
    Ok(parts)
}

/// The words of all inline assembly, each with the position of its file.
fn inline_words(members: &[Member<'_>]) -> FxHashSet<(u32, &'static [u8])> {
    let pieces = members.iter().flat_map(|member| &member.item.ties().assembly);
    pieces
        .flat_map(|&(file, code)| assembly_words(code.bytes()).map(move |word| (file, word)))
        .collect()
}

/// Which mentions of a name get another.
#[derive(Clone, Copy, PartialEq)]
enum Renaming {
    All,
    /// Only its definition, so that the others mean the one that wins.
    Definition,
}

struct Joiner<'a> {
    outlines: Vec<Outline>,
    members: FxHashMap<&'a [u8], &'a Member<'a>>,
    inline_words: FxHashSet<(u32, &'static [u8])>,
}

impl Joiner<'_> {
    /// The lines that undo what the files before the one at `index` have left behind.
    fn prelude(&self, index: usize, files: &[&File<'_>]) -> Result<Vec<u8>, Diagnostic> {
        let mut lines = Vec::new();
        let Some(previous) = index.checked_sub(1) else { return Ok(lines) };
        if self.outlines[previous].switches_section {
            lines.extend_from_slice(b".text\n");
        }
        let statements = files[previous].tables.assembly.statements();
        if statements.iter().any(|line| memmem::find(line, b".intel_syntax").is_some()) {
            lines.extend_from_slice(b".att_syntax\n");
        }
        let mut macros: Vec<_> = self.outlines[index].macros.iter().collect();
        macros.sort_unstable();
        for (name, text) in macros {
            let earlier = (0..index)
                .filter_map(|other| Some((other, self.outlines[other].macros.get(name)?)));
            let is_displaced = |(other, other_text): (usize, &Vec<u8>)| {
                other_text != text && self.inline_words.contains(&(files[other].position, name))
            };
            if earlier.clone().any(is_displaced) {
                let message =
                    format!("two files define the assembler's macro `{}` differently", show(name));
                return Err(Diagnostic::error(code::LINK, message).help(ADVICE));
            }
            if earlier.count() > 0 {
                lines.extend([b".purgem ", &name[..], b"\n"].concat());
            }
        }
        Ok(lines)
    }

    /// The names that the file at `index` defines and has to give up.
    fn renamed(
        &self,
        index: usize,
        file: &File<'_>,
    ) -> Result<FxHashMap<&[u8], Renaming>, Diagnostic> {
        let own = &self.outlines[index];
        let mut names: Vec<_> = own.defined.keys().map(|name| &name[..]).collect();
        names.sort_unstable();
        let mut renamed = FxHashMap::default();
        for name in names {
            let member = self.members.get(name);
            let rivals = (0..self.outlines.len()).filter(|&other| other != index);
            let mut rivals =
                rivals.filter(|&other| self.outlines[other].defined.contains_key(name));
            if own.weak.contains(name) {
                let wins = |other: usize| {
                    let rival = &self.outlines[other];
                    rival.exported.contains(name) && (other < index || !rival.weak.contains(name))
                };
                if member.is_some_and(|member| member.declaration.defined) || rivals.any(wins) {
                    renamed.insert(name, Renaming::Definition);
                }
            } else if !own.exported.contains(name) {
                let is_used = self.is_used_outside_assembly(name, file);
                let keeps =
                    |other: usize| other < index || self.outlines[other].exported.contains(name);
                let is_member = member.is_some_and(|member| member.declaration.defined || !is_used);
                if !is_member && !rivals.clone().any(keeps) {
                    continue;
                }
                // The same value may be assigned twice.
                let statement = &own.defined[name];
                let agrees = |other: usize| self.outlines[other].defined[name] == *statement;
                if !is_used {
                    renamed.insert(name, Renaming::All);
                } else if is_member || statement.is_empty() || !rivals.all(agrees) {
                    let message = format!(
                        "assembly defines `{}`, which another file defines too",
                        show(name)
                    );
                    return Err(Diagnostic::error(code::LINK, message).help(ADVICE));
                }
            }
        }
        Ok(renamed)
    }

    /// Whether the functions or variables of `file` may mention `name`.
    fn is_used_outside_assembly(&self, name: &[u8], file: &File<'_>) -> bool {
        self.inline_words.contains(&(file.position, name)) || file.tables.has_symbol_called(name)
    }
}

/// `code`, in which each name that is `renamed` ends with the position of its file.
fn rename(
    code: &ModuleAssembly,
    renamed: &FxHashMap<&[u8], Renaming>,
    file: u32,
) -> ModuleAssembly {
    let mut output = Vec::new();
    for line in code.lines() {
        for text in statements(&line) {
            let statement = Statement::of(text);
            let is_about_definition = matches!(
                statement.effect,
                Some(Effect::Assigns | Effect::Exports | Effect::Weakens | Effect::Describes)
            );
            let mut in_labels = text.len() - statement.rest.len();
            let mut in_string = false;
            let is_word = |byte: u8| is_name_byte(byte) && !b"-$".contains(&byte);
            for token in text.chunk_by(|&left, &right| is_word(left) && is_word(right)) {
                let is_definition =
                    in_labels > 0 || is_about_definition && statement.subjects.contains(&token);
                in_labels = in_labels.saturating_sub(token.len());
                in_string ^= token == b"\"";
                output.extend_from_slice(token);
                if !in_string
                    && renamed
                        .get(token)
                        .is_some_and(|&which| which == Renaming::All || is_definition)
                {
                    output.extend(format!(".file{file}").bytes());
                }
            }
        }
        output.push(b'\n');
    }
    ModuleAssembly::plain(output.into())
}

/// The members of `llvm.used` and `llvm.compiler.used`.
pub(crate) fn used(program: &Program<'_>) -> FxHashSet<Symbol> {
    let lists = program.assembly.items.iter().filter(|item| item.is_used_list());
    lists.flat_map(|item| item.encoded.symbols()).collect()
}

/// Refuses assembly that may mean a local symbol, if linking has given that one's name to another.
pub(super) fn check_names(program: &Program<'_>) -> Result<(), Diagnostic> {
    let assembly = program.assembly;
    if assembly.renamed.is_empty() {
        return Ok(());
    }
    let mut pinned = used(program);
    pinned.extend(assembly.files.iter().flat_map(|file| file.kept()));
    pinned.retain(|symbol| assembly.renamed.contains_key(symbol));
    if pinned.is_empty() {
        return Ok(());
    }
    let members: Vec<_> = (0..assembly.items.len()).map(|index| program.member(index)).collect();
    let inline_words = inline_words(&members);
    let is_named = |item: &&OutputItem<'_>| {
        let in_module = |tables: &FileTables| tables.named_in_assembly.contains(&item.entry.symbol);
        pinned.contains(&item.entry.symbol)
            && (inline_words.contains(&(item.file, item.entry.name.bytes()))
                || program.tables(item.file).is_some_and(in_module))
    };
    let Some(item) = assembly.items.iter().find(is_named) else { return Ok(()) };
    let message = format!("assembly names `{}`, which several files define", item.entry.name);
    Err(Diagnostic::error(code::LINK, message).help(ADVICE))
}
