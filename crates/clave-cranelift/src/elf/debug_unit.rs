//! One compilation unit of DWARF, for lines, functions and inlined calls. It describes no types and
//! no variables.

use clave_ir::Description;
use clave_ir::format::{SourcePath, Subprogram};
use clave_ir::machine::{Lines, SourcePlace};
use gimli::write::{
    self, Address, AttributeValue, DwarfUnit, FileId, LineProgram, LineString, Range, RangeList,
    Sections, UnitEntryId,
};
use gimli::{Encoding, Format, LineEncoding};
use rustc_hash::FxHashMap;

use super::relocations::Relocatable;
use super::rust_path;
use crate::code::Code;

const ENCODING: Encoding = Encoding { address_size: 8, format: Format::Dwarf32, version: 4 };

/// A function that has debug information.
#[derive(Clone, Copy)]
pub(super) struct Described<'a> {
    pub code: &'a Code,
    pub lines: &'a Lines,
}

impl Described<'_> {
    pub fn is_rust(&self) -> bool {
        let Subprogram { linkage_name, file, .. } = self.lines.scopes[0].subprogram;
        file.name.bytes().ends_with(b".rs") || linkage_name.bytes().starts_with(b"_R")
    }
}

/// The sections of a unit. The symbol of each address in them is the position of a function, so
/// they hold wherever the functions lie.
pub(super) type Written = Vec<(gimli::SectionId, Relocatable)>;

/// The unit for `functions`, of which there is at least one. All have the same language.
pub(super) fn write(functions: &[Described<'_>]) -> write::Result<Written> {
    let mut unit = Unit::new(functions[0].lines.scopes[0].subprogram.file, functions[0].is_rust());
    let mut ranges = Vec::new();
    for (position, function) in functions.iter().enumerate() {
        let address = Address::Symbol { symbol: position, addend: 0 };
        unit.add_rows(function, address);
        unit.add_scopes(function, address);
        ranges
            .push(Range::StartLength { begin: address, length: function.code.bytes.len() as u64 });
    }
    unit.set_ranges(unit.dwarf.unit.root(), ranges);

    let mut sections = Sections::new(Relocatable::default());
    unit.dwarf.write(&mut sections)?;
    let mut written = Written::new();
    sections.for_each_mut(|id, content| -> write::Result<()> {
        if !content.bytes().is_empty() {
            written.push((id, std::mem::take(content)));
        }
        Ok(())
    })?;
    Ok(written)
}

/// Stands for all that [`write`] reads, within one process.
pub(super) fn fingerprint(functions: &[Described<'_>]) -> u128 {
    let fields = |SourcePlace { file, line, column, scope }| (file, line, column, scope);
    let mut description = Description::default();
    for Described { code, lines } in functions {
        let Lines { scopes, places } = lines;
        description.plain((code.bytes.len(), code.marks.len(), scopes.len(), places.len()));
        for scope in scopes {
            description.plain((scope.subprogram, scope.call.map(fields)));
        }
        for (mark, place) in code.marks.iter().zip(places) {
            description.plain((mark.offset, place.map(fields)));
        }
    }
    description.fingerprint()
}

struct Unit {
    dwarf: DwarfUnit,
    files: FxHashMap<SourcePath, FileId>,
    /// The entry that all inlined copies of a function refer to.
    origins: FxHashMap<Subprogram, UnitEntryId>,
    is_rust: bool,
    /// By parent and name.
    namespaces: FxHashMap<(UnitEntryId, String), UnitEntryId>,
}

/// DWARF has no empty paths, and ends each string with a zero.
fn text(name: &[u8]) -> Vec<u8> {
    let text: Vec<u8> = name.iter().copied().filter(|&byte| byte != 0).collect();
    if text.is_empty() { b".".to_vec() } else { text }
}

impl Unit {
    fn new(main: SourcePath, is_rust: bool) -> Self {
        let mut dwarf = DwarfUnit::new(ENCODING);
        let directory = LineString::String(text(main.directory.bytes()));
        let name = LineString::String(text(main.name.bytes()));
        dwarf.unit.line_program =
            LineProgram::new(ENCODING, LineEncoding::default(), directory, None, name, None);
        let root = dwarf.unit.get_mut(dwarf.unit.root());
        root.set(gimli::DW_AT_producer, AttributeValue::String(b"clave".to_vec()));
        // As C++, a function is known by its linkage name if it has one, which serves C too.
        let language = if is_rust { gimli::DW_LANG_Rust } else { gimli::DW_LANG_C_plus_plus };
        root.set(gimli::DW_AT_language, AttributeValue::Language(language));
        root.set(gimli::DW_AT_name, AttributeValue::String(text(main.name.bytes())));
        root.set(gimli::DW_AT_comp_dir, AttributeValue::String(text(main.directory.bytes())));
        root.set(gimli::DW_AT_low_pc, AttributeValue::Address(Address::Constant(0)));
        Self {
            dwarf,
            files: FxHashMap::default(),
            origins: FxHashMap::default(),
            is_rust,
            namespaces: FxHashMap::default(),
        }
    }

    fn file(&mut self, path: SourcePath) -> FileId {
        let program = &mut self.dwarf.unit.line_program;
        *self.files.entry(path).or_insert_with(|| {
            let directory = program.add_directory(LineString::String(text(path.directory.bytes())));
            program.add_file(LineString::String(text(path.name.bytes())), directory, None)
        })
    }

    fn add_rows(&mut self, function: &Described<'_>, address: Address) {
        let own = function.lines.scopes[0].subprogram;
        self.dwarf.unit.line_program.begin_sequence(Some(address));
        self.add_row(0, own.file, own.line, 0);
        self.dwarf.unit.line_program.row().prologue_end = true;
        let mut last = None;
        for (mark, &place) in function.code.marks.iter().zip(&function.lines.places) {
            if let Some(found) = place
                && place != last
            {
                self.add_row(mark.offset, found.file, found.line, found.column);
                last = place;
            }
        }
        self.dwarf.unit.line_program.end_sequence(function.code.bytes.len() as u64);
    }

    fn add_row(&mut self, offset: u32, file: SourcePath, line: u32, column: u32) {
        let file = self.file(file);
        let program = &mut self.dwarf.unit.line_program;
        let row = program.row();
        row.is_statement =
            offset == 0 || row.prologue_end || row.line != u64::from(line) || row.file != file;
        row.address_offset = offset.into();
        row.file = file;
        row.line = line.into();
        row.column = column.into();
        program.generate_row();
    }

    fn add_scopes(&mut self, function: &Described<'_>, address: Address) {
        let scopes = &function.lines.scopes;
        let own = self.add_subprogram(scopes[0].subprogram);
        self.set_range(own, address, 0..function.code.bytes.len() as u32);
        let mut entries = vec![own];
        for (scope, ranges) in scopes.iter().zip(ranges_of_scopes(function)) {
            let Some(call) = scope.call else { continue };
            let origin = self.origin(scope.subprogram);
            let file = self.file(call.file);
            let id =
                self.dwarf.unit.add(entries[call.scope as usize], gimli::DW_TAG_inlined_subroutine);
            entries.push(id);
            let entry = self.dwarf.unit.get_mut(id);
            entry.set(gimli::DW_AT_abstract_origin, AttributeValue::UnitRef(origin));
            entry.set(gimli::DW_AT_call_file, AttributeValue::FileIndex(Some(file)));
            entry.set(gimli::DW_AT_call_line, AttributeValue::Udata(call.line.into()));
            entry.set(gimli::DW_AT_call_column, AttributeValue::Udata(call.column.into()));
            if let [only] = &ranges[..] {
                self.set_range(id, address, only.clone());
                continue;
            }
            let mut list = vec![Range::BaseAddress { address }];
            list.extend(ranges.iter().map(|range| Range::OffsetPair {
                begin: range.start.into(),
                end: range.end.into(),
            }));
            self.set_ranges(id, list);
        }
    }

    fn origin(&mut self, subprogram: Subprogram) -> UnitEntryId {
        if let Some(&known) = self.origins.get(&subprogram) {
            return known;
        }
        let id = self.add_subprogram(subprogram);
        self.dwarf
            .unit
            .get_mut(id)
            .set(gimli::DW_AT_inline, AttributeValue::Inline(gimli::DW_INL_inlined));
        self.origins.insert(subprogram, id);
        id
    }

    /// The entry that holds `subprogram`. Debuggers name a Rust function by the entries around it.
    fn parent_of(&mut self, subprogram: Subprogram) -> UnitEntryId {
        let unit = &mut self.dwarf.unit;
        let mut parent = unit.root();
        if !self.is_rust {
            return parent;
        }
        for name in rust_path::namespaces(&subprogram.linkage_name.text()) {
            parent = *self.namespaces.entry((parent, name)).or_insert_with_key(|(parent, name)| {
                let id = unit.add(*parent, gimli::DW_TAG_namespace);
                unit.get_mut(id)
                    .set(gimli::DW_AT_name, AttributeValue::String(text(name.as_bytes())));
                id
            });
        }
        parent
    }

    fn add_subprogram(&mut self, subprogram: Subprogram) -> UnitEntryId {
        let parent = self.parent_of(subprogram);
        let id = self.dwarf.unit.add(parent, gimli::DW_TAG_subprogram);
        let file = self.file(subprogram.file);
        let entry = self.dwarf.unit.get_mut(id);
        for (key, name) in [
            (gimli::DW_AT_name, subprogram.name),
            (gimli::DW_AT_linkage_name, subprogram.linkage_name),
        ] {
            if !name.bytes().is_empty() {
                entry.set(key, AttributeValue::String(text(name.bytes())));
            }
        }
        entry.set(gimli::DW_AT_decl_file, AttributeValue::FileIndex(Some(file)));
        entry.set(gimli::DW_AT_decl_line, AttributeValue::Udata(subprogram.line.into()));
        id
    }

    fn set_range(&mut self, id: UnitEntryId, mut base: Address, range: std::ops::Range<u32>) {
        if let Address::Symbol { addend, .. } = &mut base {
            *addend += i64::from(range.start);
        }
        let entry = self.dwarf.unit.get_mut(id);
        entry.set(gimli::DW_AT_low_pc, AttributeValue::Address(base));
        entry.set(gimli::DW_AT_high_pc, AttributeValue::Udata(range.len() as u64));
    }

    fn set_ranges(&mut self, id: UnitEntryId, ranges: Vec<Range>) {
        let list = self.dwarf.unit.ranges.add(RangeList(ranges));
        self.dwarf.unit.get_mut(id).set(gimli::DW_AT_ranges, AttributeValue::RangeListRef(list));
    }
}

/// The code of each inlined call. What has no place of its own continues what is before it.
fn ranges_of_scopes(function: &Described<'_>) -> Vec<Vec<std::ops::Range<u32>>> {
    let scopes = &function.lines.scopes;
    let mut ranges = vec![Vec::<std::ops::Range<u32>>::new(); scopes.len()];
    let marks = &function.code.marks;
    let mut innermost = 0;
    for (index, (mark, place)) in marks.iter().zip(&function.lines.places).enumerate() {
        let end = marks.get(index + 1).map_or(function.code.bytes.len() as u32, |next| next.offset);
        innermost = place.map_or(innermost, |place| place.scope as usize);
        let mut scope = innermost;
        while let Some(call) = scopes[scope].call
            && mark.offset < end
        {
            match ranges[scope].last_mut() {
                Some(last) if last.end == mark.offset => last.end = end,
                _ => ranges[scope].push(mark.offset..end),
            }
            scope = call.scope as usize;
        }
    }
    ranges
}
