//! Joins the printed items of one or more files into a module.

use std::any::Any;

use clave_ir::format::{Assembly, Binding, Hole, Tables};
use clave_ir::{Attr, Diagnostic, Name, Reference, Symbol, Type, name};
use rustc_hash::{FxHashMap, FxHashSet};

use super::tables::Resource;
use super::{FileTables, is_whole, key};
use crate::attributes::{discardable_name, distinct, property, symbol_name_key, tag, untagged};
use crate::print::{Text, is_location_alias};
use crate::read::llvm_signature;
use crate::scanner::{Scanner, mentions};

pub(crate) fn write(assembly: &Assembly<'_>) -> Result<Vec<u8>, Diagnostic> {
    let files = assembly
        .files
        .iter()
        .map(|&tables| (tables as &dyn Any).downcast_ref())
        .collect::<Option<_>>();
    let files = files.ok_or_else(|| {
        Diagnostic::error("clave::emit", "LLVM IR cannot be written as MLIR")
            .help("write LLVM IR with `--emit llvm`, or convert the input with `mlir-translate --import-llvm`")
    })?;
    let whole = assembly.items.iter().map(|item| item.entry.symbol).find(|&it| is_whole(it));
    if let Some(whole) = whole
        && assembly.files.len() > 1
    {
        let message = "a module that defines values outside its functions cannot be linked";
        return Err(Diagnostic::error("clave::link", message)
            .at(whole, "")
            .help("move those operations into a function"));
    }
    let mut writer = Writer {
        assembly,
        files,
        output: Text::default(),
        spelled: FxHashMap::default(),
        identities: FxHashMap::default(),
        needs_locations: false,
        callees: Vec::new(),
    };
    writer.output.bytes.reserve(
        assembly
            .items
            .iter()
            .filter_map(|item| item.encoded.as_text())
            .map(|printed| printed.text.len() + 16 * printed.holes.len())
            .sum::<usize>()
            + 4096,
    );
    writer.aliases(!assembly.options.omit_locations);
    let start = writer.output.bytes.len();
    writer.module(whole.is_some());
    if writer.needs_locations && assembly.options.omit_locations {
        let module = writer.output.bytes.split_off(start);
        writer.output.bytes.clear();
        writer.aliases(true);
        writer.output.bytes.extend(module);
    }
    writer.resources()?;
    Ok(writer.output.bytes)
}

/// Copies text of the file at position `file`. Its aliases and identities get names that no other
/// file's have, and `symbol` gives the new name of a symbol.
pub(crate) fn copy_renaming(
    text: &[u8],
    file: u32,
    symbol: impl Fn(&[u8]) -> Option<Name>,
    output: &mut Text,
) {
    let mut done = 0;
    for range in mentions(text) {
        output.bytes.extend_from_slice(&text[done..range.start]);
        let mention = &text[range.clone()];
        match Scanner::new(mention, 0).symbol_name().ok().and_then(|name| symbol(&name)) {
            Some(name) => output.symbol_name(Attr::string(name.bytes())),
            None if mention[0] == b'd' => output.hole(Hole::Attr(distinct(mention))),
            None if mention[0] == b'@' => output.bytes.extend_from_slice(mention),
            None => alias(mention[0], &mention[1..], file, output),
        }
        done = range.end;
    }
    output.bytes.extend_from_slice(&text[done..]);
}

fn alias(sigil: u8, name: &[u8], file: u32, output: &mut Text) {
    output.bytes.push(sigil);
    if file > 0 {
        output.write_all(["file", itoa::Buffer::new().format(file), "$"]);
    }
    output.bytes.extend_from_slice(name);
}

struct Writer<'a> {
    assembly: &'a Assembly<'a>,
    files: Vec<&'a FileTables>,
    output: Text,
    /// Where the output has each type and attribute that was a hole in the text of some file.
    spelled: FxHashMap<(Hole, u32), std::ops::Range<usize>>,
    /// When linking, the new number of each file's `distinct[N]`.
    identities: FxHashMap<(Attr, u32), i64>,
    needs_locations: bool,
    /// What the items call, as a function type or an `!llvm.func`. A hole for one of these has no
    /// text of its own.
    callees: Vec<(Symbol, Type)>,
}

impl Writer<'_> {
    fn aliases(&mut self, with_locations: bool) {
        for (tables, file) in self.files.clone().into_iter().zip(0..) {
            let renamed = self.assembly.renamed;
            let renamed = |name: &[u8]| match Tables::lookup(tables, key(b'@', name))? {
                Binding::Symbol(symbol, _) => renamed.get(&symbol).copied(),
                _ => None,
            };
            for &(span, is_location) in &tables.definitions {
                if is_location && !with_locations && !tables.needs_locations {
                    continue;
                }
                let text = &tables.definition_text[span.range()];
                if self.files.len() == 1 {
                    self.output.bytes.extend_from_slice(text);
                } else {
                    let mut copy = Text::default();
                    copy_renaming(text, file, renamed, &mut copy);
                    self.fill(&copy.bytes, &copy.holes, file);
                }
            }
        }
    }

    fn module(&mut self, is_printed: bool) {
        let mut header = Text::default();
        let mut footer = Text::default();
        if !is_printed {
            self.module_ends(&mut header, &mut footer);
        }
        self.fill(&header.bytes, &header.holes, 0);
        for item in self.assembly.items {
            if let Some(printed) = item.encoded.as_text() {
                self.fill(&printed.text, &printed.holes, item.file);
            }
        }
        let declarations = if is_printed { Text::default() } else { self.declarations() };
        self.fill(&declarations.bytes, &declarations.holes, 0);
        self.fill(&footer.bytes, &footer.holes, 0);
    }

    /// Declares the functions that are called and that no item is.
    fn declarations(&self) -> Text {
        let mut known: FxHashSet<_> =
            self.assembly.items.iter().map(|item| item.entry.symbol).collect();
        let mut text = Text::default();
        for &(symbol, ty) in self.callees.iter().filter(|callee| known.insert(callee.0)) {
            let (start, signature) =
                llvm_signature(ty).map_or(("  func.func private ", ty), |it| ("  llvm.func ", it));
            let is_variadic = signature.is_variadic();
            text.write(start);
            text.symbol(symbol);
            text.write("(");
            text.types(signature.parameters());
            text.write_all([
                if is_variadic && !signature.parameters().is_empty() { ", " } else { "" },
                if is_variadic { "...)" } else { ")" },
            ]);
            text.optional_results(signature.results());
            text.write("\n");
        }
        text
    }

    /// Prints what stands around the items. The module has the first name that a file gives it, and
    /// all their attributes.
    fn module_ends(&self, header: &mut Text, footer: &mut Text) {
        let modules = || self.files.iter().filter_map(|tables| tables.module.as_ref());
        let find =
            |name| modules().find_map(|(body, _)| Some((name, property(body, body.root(), name)?)));
        let name = find(symbol_name_key());
        let visibility = find(name!("sym_visibility"));
        let mut attributes: Vec<_> = modules()
            .flat_map(|(body, _)| body.operator(body.root()).attributes.entries())
            .filter_map(|&(key, value)| Some((discardable_name(key)?, value)))
            .collect();
        if !self.assembly.options.generic {
            attributes.extend(visibility);
        }
        attributes.sort_by_key(|entry| entry.0.bytes());
        attributes.dedup_by_key(|entry| entry.0);
        let dictionary = |text: &mut Text, before, entries: &[(Name, Attr)], after| {
            if !entries.is_empty() {
                text.write(before);
                text.dictionary(entries);
                text.write(after);
            }
        };
        if self.assembly.options.generic {
            header.write("\"builtin.module\"()");
            dictionary(header, " <", &name.into_iter().chain(visibility).collect::<Vec<_>>(), ">");
            header.write(if self.assembly.items.is_empty() { " ({\n^bb0:\n" } else { " ({\n" });
            footer.write("})");
            dictionary(footer, " ", &attributes, "");
            footer.write(" : () -> ()");
        } else {
            header.write(if name.is_some() { "module " } else { "module" });
            if let Some((_, name)) = name {
                header.symbol_name(name);
            }
            dictionary(header, " attributes ", &attributes, "");
            header.write(" {\n");
            footer.write("}");
        }
        if let Some((body, map)) = self.files.first().and_then(|tables| tables.module.as_ref())
            && !self.assembly.options.omit_locations
            && let Some(Reference::Text(span)) = map.location(&map.ops[body.root()])
        {
            footer.bytes.extend([b" loc(", map.bytes(span), b")"].concat());
        }
        footer.write("\n");
    }

    fn fill(&mut self, text: &[u8], holes: &[(u32, Hole)], mut file: u32) {
        let mut done = 0;
        for &(offset, hole) in holes {
            self.output.bytes.extend_from_slice(&text[done..offset as usize]);
            done = offset as usize;
            match hole {
                Hole::Symbol(symbol) => self.symbol(symbol),
                Hole::Callee(symbol, signature) => self.callees.push((symbol, signature)),
                Hole::Node { file: next, .. } => file = next,
                Hole::Attr(attr)
                    if self.files.len() > 1 && untagged(attr, tag::DISTINCT).is_some() =>
                {
                    let next = self.identities.len() as i64;
                    let number = *self.identities.entry((attr, file)).or_insert(next);
                    self.output.write_all(["distinct[", itoa::Buffer::new().format(number), "]"]);
                }
                Hole::Attr(attr) if is_location_alias(attr) => {
                    self.needs_locations = true;
                    let name = attr
                        .items()
                        .first()
                        .and_then(|name| name.as_name())
                        .map_or(&b""[..], Name::bytes);
                    copy_renaming(name, file, |_| None, &mut self.output);
                }
                _ => self.shared(hole, file),
            }
        }
        self.output.bytes.extend_from_slice(&text[done..]);
    }

    /// Writes the name of `symbol`: after an `@` as a reference, and else as a string.
    fn symbol(&mut self, symbol: Symbol) {
        let name = self.assembly.renamed.get(&symbol).copied().unwrap_or(symbol.stem());
        if self.output.bytes.ends_with(b"@") {
            self.output.key(name.bytes())
        } else {
            self.output.string(name.bytes())
        }
    }

    /// Writes a type or an attribute, as an alias if a file has one for it.
    fn shared(&mut self, hole: Hole, file: u32) {
        if let Some(range) = self.spelled.get(&(hole, file)) {
            return self.output.bytes.extend_from_within(range.clone());
        }
        let start = self.output.bytes.len();
        let mut text = Text::default();
        let (sigil, binding) = match hole {
            Hole::Type(ty) => (b'!', Binding::Type(ty)),
            Hole::Attr(attr) => (b'#', Binding::Attr(attr)),
            _ => return,
        };
        let alias_in =
            |file: u32| Some((*self.files.get(file as usize)?.aliases.get(&binding)?, file));
        let mut found = alias_in(file);
        // Another file's attribute may have the same text and another identity.
        if found.is_none() && sigil == b'!' {
            found = (0..self.files.len() as u32).find_map(alias_in);
        }
        match (found, binding) {
            (Some((name, file)), _) => alias(sigil, name.bytes(), file, &mut text),
            (_, Binding::Type(ty)) => text.spelled_type(ty),
            (_, Binding::Attr(attr)) => text.spelled_attribute(attr),
            _ => {}
        }
        self.fill(&text.bytes, &text.holes, file);
        self.spelled.insert((hole, file), start..self.output.bytes.len());
    }

    fn resources(&mut self) -> Result<(), Diagnostic> {
        let mut resources = Vec::<&Resource>::new();
        let mut seen = FxHashMap::default();
        let files = self.files.iter().enumerate();
        for (file, resource) in files.flat_map(|(file, tables)| {
            tables.resources.iter().map(move |resource| (file, resource))
        }) {
            match seen.get(&resource.path).copied() {
                None => {
                    seen.insert(resource.path, (file, resources.len()));
                    resources.push(resource);
                }
                // Within one file, the later value counts.
                Some((first, index)) if first == file || resources[index] == resource => {
                    resources[index] = resource
                }
                Some(_) => {
                    return Err(Diagnostic::error(
                        "clave::link",
                        format!("the resource `{}` has two values", resource.path[2]),
                    ));
                }
            }
        }
        if !resources.is_empty() {
            resources.sort_by_key(|resource| [0, 1].map(|level| resource.path[level].bytes()));
            self.output.write("\n{-#\n");
            write_resources(&resources, 0, &mut self.output);
            self.output.write("#-}\n");
        }
        Ok(())
    }
}

/// Writes resources whose paths agree before `level`.
fn write_resources(resources: &[&Resource], level: usize, output: &mut Text) {
    let indentation = "  ".repeat(level + 1);
    for (index, group) in
        resources.chunk_by(|left, right| left.path[level] == right.path[level]).enumerate()
    {
        output.write_all([if index > 0 { ",\n" } else { "" }, &indentation]);
        output.key(group[0].path[level].bytes());
        if level + 1 == group[0].path.len() {
            output.write(": ");
            output.bytes.extend_from_slice(&group[0].value);
        } else {
            output.write(": {\n");
            write_resources(group, level + 1, output);
            output.write_all([&indentation, "}"]);
        }
    }
    output.write("\n");
}
