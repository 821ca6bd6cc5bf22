//! The text of one item on its own, for people to read.

use std::io::Write;

use clave_ir::format::{Hole, Printed, Reader, Sources, Tables};
use clave_ir::verify::Terms;
use clave_ir::{Body, LocalName, SourceMap, Symbol, Trace};
use indexmap::IndexSet;

use super::frames::Frames;
use super::printing::{Draft, print};
use crate::link::{ModuleSymbol, form, resolve};
use crate::optimize::{Db, Version};

/// `body`, which stems from `version`, in the first format that can print it.
pub(crate) fn draft<'db>(
    db: &'db dyn Db,
    version: Version<'db>,
    body: &Body,
    trace: Option<&Trace>,
    names_all: bool,
) -> String {
    let module = version.stage(db).module(db);
    let frames = Frames::new(db, version, trace);
    let named = Named { map: with_names(version.stock(db).member.map(db)), frames: &frames };
    let sources: &dyn Sources = if names_all { &named } else { &frames };
    let draft = Draft { symbol: version.symbol(db), body, trace, sources };
    let name = |symbol: Symbol| match resolve(db, ModuleSymbol::new(db, module, symbol)) {
        Some(member) => member.name(db),
        None => symbol.stem().to_string(),
    };
    let mut problem = String::new();
    for language in [version.file(db).language(db), form(db, module).language] {
        match print(db, version, language.writer(), &draft) {
            Ok(encoded) => {
                let text = encoded.as_text().map(|printed| fill(printed, language.format(), &name));
                return text.unwrap_or_default();
            }
            Err(error) => problem = error.message,
        }
    }
    format!("(between two formats: {problem})\n")
}

/// Fills the holes without a writer. What only a writer would number gets a number that is good
/// within this text.
fn fill(printed: &Printed, format: &dyn Reader, name: &dyn Fn(Symbol) -> String) -> String {
    let mut text = Vec::new();
    let mut done = 0;
    let mut unnumbered = IndexSet::new();
    let is_mlir = matches!(format.terms(), Terms::Mlir);
    for &(offset, hole) in printed.holes.iter().take_while(|hole| hole.0 <= printed.end) {
        text.extend_from_slice(
            &printed.text[std::mem::replace(&mut done, offset as usize)..offset as usize],
        );
        _ = match hole {
            // MLIR writes its own sigil, and its holes for callees only ask for a declaration.
            Hole::Symbol(symbol) if is_mlir && text.ends_with(b"@") => {
                write!(text, "{}", quoted_if_odd(name(symbol)))
            }
            Hole::Symbol(symbol) if is_mlir => write!(text, "{:?}", name(symbol)),
            Hole::Callee(..) if is_mlir => Ok(()),
            Hole::Symbol(symbol) | Hole::Callee(symbol, _) => {
                write!(text, "@{}", quoted_if_odd(name(symbol)))
            }
            Hole::Type(ty) => write!(text, "{}", format.type_name(ty)),
            Hole::Node { number, .. } => write!(text, "!{number}"),
            Hole::Attributes(_) => write!(text, "#_"),
            Hole::Attr(attr) if let Some(spelled) = format.attribute_text(attr) => {
                write!(text, "{spelled}")
            }
            Hole::Attr(_) => write!(text, "!_{}", unnumbered.insert_full(hole).0),
            Hole::Fresh(_) => write!(text, "!_"),
        };
    }
    text.extend_from_slice(&printed.text[done..printed.end as usize]);
    String::from_utf8_lossy(text.trim_ascii_end()).into_owned() + "\n"
}

fn quoted_if_odd(name: String) -> String {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.$".contains(&byte));
    if is_plain { name } else { format!("{name:?}") }
}

/// `map` with `%_7` for `%7`.
fn with_names(map: &SourceMap) -> SourceMap {
    let mut named = map.clone();
    let mut name = |old: &LocalName| match old {
        LocalName::Number(number) => LocalName::Text(named.store(format!("_{number}").as_bytes())),
        other => *other,
    };
    let names: Vec<_> = map.values.values().chain(map.blocks.values()).map(&mut name).collect();
    for (old, new) in named.values.values_mut().chain(named.blocks.values_mut()).zip(names) {
        *old = new;
    }
    named
}

struct Named<'a> {
    map: SourceMap,
    frames: &'a dyn Sources,
}

impl Sources for Named<'_> {
    fn map(&self, frame: usize) -> &SourceMap {
        if frame == 0 { &self.map } else { self.frames.map(frame) }
    }

    fn file(&self, frame: usize) -> u32 {
        self.frames.file(frame)
    }

    fn tables(&self, frame: usize) -> &dyn Tables {
        self.frames.tables(frame)
    }
}
