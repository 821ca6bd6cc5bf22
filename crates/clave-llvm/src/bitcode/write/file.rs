//! Writes the blocks of a module that has been numbered.

use clave_ir::format::in_parallel;
use clave_ir::{Name, Symbol};
use rustc_hash::FxHashMap;

use super::bits::{self, Numbers};
use super::globals::NameList;
use super::nodes::{Nodes, Slot};
use super::records::{Need, Place, Word};
use super::{Joiner, Numbered, WIDTH, characters, shares};
use crate::bitcode::codes::{block, function, identification, list, metadata, module as code};
use crate::bitcode::numbers::{SELECTIONS, number};
use crate::bitcode::stream::{Abbreviation, Encoding, MAGIC, Tail, Writer};
use crate::module::{Member, Module};
use crate::syntax::spelling::unescape;

/// The version of the records whose names are in the table of strings.
const RECORDS_VERSION: u64 = 2;

/// What the threads need to write the large blocks.
struct Shared<'a> {
    module: &'a Module<'a>,
    globals: &'a [Member<'a>],
    numbered: &'a [Numbered],
    nodes: &'a Nodes<'a>,
    named: &'a [(Name, Vec<Slot>)],
    values: Vec<[u64; 2]>,
    /// The number of values outside functions.
    first_local: u32,
    /// For each function, the others that take the address of one of its blocks.
    block_users: FxHashMap<Symbol, Vec<u32>>,
}

pub(super) fn write(mut joiner: Joiner<'_>) -> Vec<u8> {
    let module = joiner.module;
    let shared = Shared::of(&joiner);
    let (metadata, functions) = shared.large_blocks();

    let mut writer = Writer::new();
    let names: usize = joiner.strings.len() + 64 * joiner.globals.len();
    writer.reserve(
        names + metadata.len() + functions.iter().map(|block| block.len() + 8).sum::<usize>(),
    );
    writer.bytes(&MAGIC);
    writer.enter(block::IDENTIFICATION, WIDTH);
    let producer = format!("LLVM{}.0.0", module.version.0);
    writer.record(identification::PRODUCER, &characters(producer.as_bytes()));
    writer.record(identification::EPOCH, &[0]);
    writer.exit();

    writer.enter(block::MODULE, WIDTH);
    writer.record(code::VERSION, &[RECORDS_VERSION]);
    bits::write_abbreviations(&mut writer);
    joiner.types.write(&mut writer);
    joiner.lists.write(&mut writer);
    joiner.write_settings(&mut writer);
    joiner.write_globals(&mut writer);
    write_kinds(&mut writer, &joiner.kinds);
    if joiner.nodes.count() > 0 || !joiner.named.is_empty() {
        writer.append_block(block::METADATA, WIDTH, &metadata);
    }
    write_names(&mut writer, block::BUNDLE_TAGS, &joiner.bundle_tags);
    write_names(&mut writer, block::SYNC_SCOPES, &joiner.sync_scopes);
    for entries in &functions {
        writer.append_block(block::FUNCTION, WIDTH, entries);
    }
    writer.exit();

    writer.enter(block::STRINGS, WIDTH);
    let shape = Abbreviation::new(list::ENTRY, &[], Tail::Blob);
    let id = writer.define(&shape);
    writer.blob(id, &shape, &[], &joiner.strings);
    writer.exit();
    writer.finish()
}

impl Joiner<'_> {
    /// The absolute number of a value outside functions.
    fn absolute(&self, place: Place) -> u64 {
        match place {
            Place::Symbol(symbol) => self.symbols[&(symbol, None)].into(),
            Place::Local(local) => self.globals.len() as u64 + u64::from(local),
        }
    }

    /// The target, the assembly, and what the records of globals refer to.
    fn write_settings(&mut self, writer: &mut Writer) {
        let target = self.module.target();
        let settings = [
            (code::TRIPLE, target.triple),
            (code::LAYOUT, target.layout),
            (code::SOURCE, target.source),
        ];
        for (code, value) in settings {
            if let Some(value) = value {
                writer.record(code, &characters(value.bytes()));
            }
        }
        self.write_assembly(writer);
        for (code, names) in [(code::SECTION, &self.sections), (code::COLLECTOR, &self.collectors)]
        {
            for name in names {
                writer.record(code, &characters(name.bytes()));
            }
        }
        for (name, selection) in std::mem::take(&mut self.comdats) {
            let [offset, length] = self.string(name.bytes());
            writer.record(
                code::COMDAT,
                &[offset, length, number(&SELECTIONS, selection).unwrap_or(1)],
            );
        }
    }

    fn write_assembly(&self, writer: &mut Writer) {
        if self.module.code.is_empty() {
            return;
        }
        // There may be megabytes, so they are not gathered as operands first.
        let id =
            writer.define(&Abbreviation::new(code::ASSEMBLY, &[], Tail::Array(Encoding::Fixed(8))));
        for run in self.module.code.chunk_by(|left, right| left.properties == right.properties) {
            for (key, value) in run[0].properties {
                let bytes = [key.bytes(), value.bytes()].join(&0);
                let operands: Vec<u64> = bytes.into_iter().map(u64::from).collect();
                writer.record(code::ASSEMBLY_PROPERTY, &operands);
            }
            let lines: Vec<_> = run.iter().flat_map(|fragment| fragment.code.lines()).collect();
            writer.start(id);
            writer.variable(lines.iter().map(|line| line.len() as u64 + 1).sum(), 6);
            for &byte in lines.iter().flat_map(|line| line.iter().chain(b"\n")) {
                writer.fixed(byte.into(), 8);
            }
        }
    }

    /// The record of each global, and the constants outside functions.
    fn write_globals(&self, writer: &mut Writer) {
        let mut operands = Vec::new();
        for Numbered { header, .. } in &self.numbered {
            operands.clone_from(&header.operands);
            for &(index, place) in &header.constants {
                operands[index] += self.absolute(place);
            }
            writer.record(header.code, &operands);
        }
        let records = &self.recorder.records;
        if !records.words.is_empty() {
            let first_local = self.globals.len() as u32;
            let numbers = Numbers { needs: &self.constant_needs, first_local, locations: &[] };
            let entries = bits::block_entries(block::CONSTANTS, records, &records.words, &numbers);
            writer.append_block(block::CONSTANTS, WIDTH, &entries);
        }
    }
}

impl<'a> Shared<'a> {
    fn of(joiner: &'a Joiner<'_>) -> Self {
        let mut block_users = FxHashMap::<Symbol, Vec<u32>>::default();
        for (user, global) in (0..).zip(&joiner.globals) {
            for &(function, _) in &global.item.ties().block_addresses {
                let users = block_users.entry(function).or_default();
                let is_other = global.declaration.is_function() && global.symbol != function;
                if is_other && users.last() != Some(&user) {
                    users.push(user);
                }
            }
        }
        Self {
            module: joiner.module,
            globals: &joiner.globals,
            numbered: &joiner.numbered,
            nodes: &joiner.nodes,
            named: &joiner.named,
            values: joiner
                .values
                .iter()
                .map(|&(ty, place)| [ty.into(), joiner.absolute(place)])
                .collect(),
            first_local: joiner.globals.len() as u32 + joiner.constants.next,
            block_users,
        }
    }

    /// The entries of the block of metadata, and those of each function's.
    fn large_blocks(&self) -> (Vec<u8>, Vec<Vec<u8>>) {
        let runs = shares(self.globals, self.module.threads);
        let functions = |run: std::ops::Range<usize>| {
            let defined =
                run.filter(|&index| self.globals[index].declaration.is_defined_function());
            defined.map(|index| self.function(index)).collect::<Vec<_>>()
        };
        if runs.len() < 2 {
            return (self.metadata(), functions(0..self.globals.len()));
        }
        let tasks = [None].into_iter().chain(runs.into_iter().map(Some));
        let blocks =
            in_parallel(tasks, |task| task.map_or_else(|| vec![self.metadata()], functions));
        let mut blocks = blocks.into_iter().flatten();
        (blocks.next().unwrap_or_default(), blocks.collect())
    }

    fn function(&self, index: usize) -> Vec<u8> {
        let global = &self.globals[index];
        let parts = global.parts();
        let numbered = &self.numbered[index];
        let number = |(need, &number): (&Need, &u32)| match need {
            Need::Metadata(_) => self.nodes.number(number),
            Need::LocalMetadata(_) => self.nodes.count() + number,
            _ => number,
        };
        let needs: Vec<_> = parts.code.needs.iter().zip(&numbered.needs).map(number).collect();
        let locations = numbered.locations.iter();
        let locations: Vec<_> = locations
            .map(|location| Some((*location)?.map(|slot| self.nodes.number(slot))))
            .collect();
        let numbers =
            Numbers { needs: &needs, first_local: self.first_local, locations: &locations };
        let mut words = &parts.code.words[..];
        if self.module.is_unit() {
            words = &words[..parts.nameless];
        }
        let with_users: Vec<u32>;
        if let Some(users) = self.block_users.get(&global.symbol).filter(|users| !users.is_empty())
        {
            let users = users.iter().map(|&user| Word::Number.with(user));
            let end = Word::End.with(function::BLOCK_ADDRESS_USERS);
            with_users = words.iter().copied().chain(users).chain([end]).collect();
            words = &with_users;
        }
        bits::block_entries(block::FUNCTION, &parts.code, words, &numbers)
    }

    fn metadata(&self) -> Vec<u8> {
        let mut writer = Writer::inside(WIDTH, 0);
        self.nodes.write(&mut writer, self.module.version, &self.values);
        for (name, slots) in self.named {
            writer.record(metadata::NAME, &characters(&unescape(&name.bytes()[1..])));
            let nodes: Vec<_> = slots.iter().map(|&slot| self.nodes.number(slot).into()).collect();
            writer.record(metadata::NAMED_NODE, &nodes);
        }
        for (global, Numbered { attachments, .. }) in (0..).zip(self.numbered) {
            if !attachments.is_empty() {
                let pairs =
                    attachments.iter().flat_map(|&(kind, slot)| [kind, self.nodes.number(slot)]);
                let operands: Vec<_> = [global].into_iter().chain(pairs).map(u64::from).collect();
                writer.record(metadata::SYMBOL_ATTACHMENT, &operands);
            }
        }
        writer.finish_block()
    }
}

fn write_kinds(writer: &mut Writer, kinds: &NameList) {
    if kinds.is_empty() {
        return;
    }
    writer.enter(block::METADATA_KINDS, WIDTH);
    for (number, kind) in (0..).zip(kinds) {
        writer.record(
            metadata::KIND,
            &[vec![number], characters(&unescape(&kind.bytes()[1..]))].concat(),
        );
    }
    writer.exit();
}

fn write_names(writer: &mut Writer, block: u32, names: &NameList) {
    if names.is_empty() {
        return;
    }
    writer.enter(block, WIDTH);
    for name in names {
        writer.record(list::ENTRY, &characters(name.bytes()));
    }
    writer.exit();
}
