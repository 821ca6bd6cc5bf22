//! What a module says of itself in the `llvm` dialect, for writing it as LLVM IR.
//!
//! A faulty operation is skipped here. It is an item too, and reading that reports it.

use clave_ir::format::Interface;
use clave_ir::lower::{DebugRequest, Described, SourcePosition};
use clave_ir::{Attr, AttrKind, Body, Name, Op, SourceMap, Symbol, Type, name};
use cranelift_entity::SecondaryMap;

use super::{FileTables, piece};
use crate::attributes::{int, property, symbol_name_key};
use crate::dialects::SELECTIONS;
use crate::metadata::{self, Record, Term};
use crate::read::Parser;
use crate::scanner::Scanner;

/// What to do with a flag that two modules have, by LLVM's numbers from 1.
const BEHAVIORS: [&str; 8] =
    ["error", "warning", "require", "override", "append", "append_unique", "max", "min"];

impl Described for FileTables {
    fn named_metadata(&self) -> &[(Name, Attr)] {
        &self.named_metadata
    }

    fn assembly(&self) -> &[Attr] {
        self.module_attribute(name!("llvm.module_asm")).map_or(&[], Attr::items)
    }

    fn index_width(&self) -> Option<u32> {
        index_entry(self.module_attribute(name!("dlti.dl_spec"))?)
    }

    fn has_nested_module(&self) -> bool {
        self.has_nested_module
    }

    fn debug_locations(&self, request: &DebugRequest<'_>) -> SecondaryMap<Op, Option<Attr>> {
        metadata::debug_locations(request, self)
    }

    fn source_position(&self, op: Op, map: &SourceMap) -> Option<SourcePosition> {
        metadata::source_position(op, map, self)
    }
}

/// The number in the entry for `index` of a `dlti` specification, which is kept as text. The entry
/// is `#dlti.dl_entry<index, 32 : i64>`, or `index = 32 : i64`.
fn index_entry(specification: Attr) -> Option<u32> {
    match specification.kind() {
        AttrKind::Tagged(_, parts) => parts.iter().copied().find_map(index_entry),
        AttrKind::Text(text) => {
            let text: String = text.text().split_whitespace().collect();
            let starts = ["<index,", "<index=", ",index="];
            let (_, rest) = starts.iter().find_map(|start| text.split_once(start))?;
            rest.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok()
        }
        _ => None,
    }
}

impl FileTables {
    pub(super) fn describe_module(&mut self, interface: &Interface) {
        self.has_nested_module = interface.pieces.iter().any(|piece| {
            let operation = Scanner::new(&interface.text[piece.span.range()], 0).key("");
            piece.kind == piece::ITEM_WITH_CODE
                && operation.is_ok_and(|name| matches!(&*name, b"module" | b"builtin.module"))
        });
        for piece in interface.pieces.iter().filter(|piece| piece.kind == piece::ITEM) {
            let text = &interface.text[piece.span.range()];
            let Ok(operation) = Scanner::new(text, 0).key("") else { continue };
            let describe = match &*operation {
                b"llvm.comdat" => Self::add_comdats,
                b"llvm.module_flags" => Self::add_flags,
                b"llvm.linker_options" => Self::add_linker_options,
                _ => continue,
            };
            let nobody = Symbol::external(name!(""));
            let mut parser = Parser::new(Scanner::new(text, 0), nobody, self, &interface.dialects);
            if parser.item().is_ok() {
                let body = parser.builder.finish();
                describe(self, &body, body.root());
            }
        }
        for name in ["llvm.ident", "llvm.commandline"] {
            if let Some(text) = self.module_attribute(Name::new(name)).and_then(Attr::as_name) {
                self.add_named(name, &[Attr::string(text.bytes())]);
            }
        }
        let libraries = self.module_attribute(name!("llvm.dependent_libraries"));
        for &library in libraries.map_or(&[][..], Attr::items) {
            self.add_named("llvm.dependent-libraries", &[library]);
        }
    }

    fn add_named(&mut self, name: &str, tuple: &[Attr]) {
        self.named_metadata.push((Name::new(format!("!{name}")), Attr::list(tuple)));
    }

    fn add_comdats(&mut self, body: &Body, comdat: Op) {
        for selector in body.nested_ops(comdat) {
            let name = property(body, selector, symbol_name_key()).and_then(Attr::as_name);
            let selection = property(body, selector, name!("comdat")).and_then(Attr::as_int);
            let selection = selection.and_then(|index| SELECTIONS.get(index as usize).copied());
            self.comdats.extend(name.zip(selection));
        }
    }

    fn add_flags(&mut self, body: &Body, op: Op) {
        for &flag in property(body, op, name!("flags")).map_or(&[][..], Attr::items) {
            if let Some(flag) = module_flag(flag) {
                self.add_named("llvm.module.flags", &flag);
            }
        }
    }

    fn add_linker_options(&mut self, body: &Body, op: Op) {
        if let Some(options) = property(body, op, name!("options")) {
            self.add_named("llvm.linker.options", options.items());
        }
    }
}

/// A flag whose value is a number or a string. The others hold a profile, which is only a hint.
fn module_flag(flag: Attr) -> Option<[Attr; 3]> {
    let flag = Record::of(flag)?;
    let behavior = flag.at(0)?.text()?;
    let behavior = BEHAVIORS.iter().position(|known| known.as_bytes() == behavior.bytes())?;
    let value = match flag.at(2)? {
        Term::String(text) => Attr::string(text.bytes()),
        other => int(Type::I32, other.number()?),
    };
    Some([int(Type::I32, behavior as i64 + 1), Attr::string(flag.at(1)?.text()?.bytes()), value])
}
