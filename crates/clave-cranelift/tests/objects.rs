//! What an object tells linkers and debuggers.

use std::sync::Arc;

use clave_cranelift::{Cranelift, DebugUnits, ObjectOptions, write_object};
use clave_db::{Database, Fallback, Level, Machined, Options};
use gimli::{EndianSlice, LittleEndian};
use object::read::elf::{ElfFile64, SectionHeader};
use object::{Endianness, Object, ObjectSection, ObjectSymbol, elf};

type File<'a> = ElfFile64<'a, Endianness>;

/// Links `sources` for x86-64, and gives what `read` makes of their code.
fn compile<T: Send>(sources: &[&str], read: impl Fn(&Machined<'_>) -> T + Sync) -> T {
    let mut database = Database::new(Options {
        pipeline: Level::O0.into(),
        link: true,
        code_generator: Some(Arc::new(Cranelift::ForObjects)),
        ..Options::default()
    });
    for (number, source) in sources.iter().enumerate() {
        let source = format!("target triple = \"x86_64-unknown-linux-gnu\"\n{source}");
        database.set_source(format!("{number}.ll").as_str(), source);
    }
    let build = database.snapshot().compile_with(Fallback::Items, |machined| Ok(read(machined)));
    let mut build = build.unwrap();
    assert!(build.is_ok(), "{:?}", build.reports);
    build.outputs.remove(0).bytes
}

fn object_of(sources: &[&str]) -> Vec<u8> {
    compile(sources, |machined| {
        write_object(&machined.program, ObjectOptions::default(), &DebugUnits::default()).unwrap()
    })
}

fn dwarf_of<'a>(file: &File<'a>) -> gimli::Dwarf<EndianSlice<'a, LittleEndian>> {
    let section = |id: gimli::SectionId| {
        let bytes = file.section_by_name(id.name()).map(|section| section.data().unwrap());
        Ok::<_, ()>(EndianSlice::new(bytes.unwrap_or_default(), LittleEndian))
    };
    gimli::Dwarf::load(section).unwrap()
}

/// A function from the file `path`. `!5` and `!6` are its lines 5 and 6.
fn described(path: &str, linkage_name: &str, body: &str) -> String {
    format!(
        r#"declare void @variadic(...)
        define void @{linkage_name}() !dbg !3 {{
          {body}
        }}
        !llvm.dbg.cu = !{{!0}}
        !llvm.module.flags = !{{!2}}
        !0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
        !1 = !DIFile(filename: "{path}", directory: "/")
        !2 = !{{i32 2, !"Debug Info Version", i32 3}}
        !3 = distinct !DISubprogram(name: "work", linkageName: "{linkage_name}", file: !1, line: 4,
                                    type: !4, spFlags: DISPFlagDefinition, unit: !0)
        !4 = !DISubroutineType(types: !{{}})
        !5 = !DILocation(line: 5, scope: !3)
        !6 = !DILocation(line: 6, scope: !3)"#
    )
}

#[test]
fn the_constructors_of_all_files_are_listed() {
    let source = "define internal void @start() {\n  ret void\n}\n\
        @llvm.global_ctors = appending global [1 x {i32, ptr, ptr}] \
          [{i32, ptr, ptr} {i32 65535, ptr @start, ptr null}]";
    let bytes = object_of(&[source; 3]);
    let list = File::parse(&*bytes).unwrap();
    assert_eq!(list.section_by_name(".init_array").unwrap().relocations().count(), 3);
}

#[test]
fn only_the_members_of_llvm_used_are_retained() {
    let bytes = object_of(&[
        "@first = internal constant i8 1\n@plain = constant i8 2\n@optimizer = constant i8 3\n\
         @llvm.used = appending global [1 x ptr] [ptr @first]\n\
         @llvm.compiler.used = appending global [1 x ptr] [ptr @optimizer]",
        "@placed = constant i8 4, section \".meta\"\ndefine void @code() {\n  ret void\n}\n\
         @llvm.used = appending global [2 x ptr] [ptr @placed, ptr @code]",
    ]);
    let file = File::parse(&*bytes).unwrap();
    let is_retained = |name| {
        let index = file.symbol_by_name(name).unwrap().section_index().unwrap();
        let section = file.section_by_index(index).unwrap();
        section.elf_section_header().sh_flags(file.endian()).contains(elf::SHF_GNU_RETAIN)
    };
    assert_eq!(["first", "placed", "code"].map(is_retained), [true; 3]);
    assert_eq!(["plain", "optimizer"].map(is_retained), [false; 2]);
    assert_eq!(file.elf_header().e_ident.os_abi, elf::ELFOSABI_GNU);
}

#[test]
fn an_indirect_function_marks_its_object() {
    let resolver = "define ptr @pick() {\n  ret ptr null\n}\n";
    let abi = |source: &str| {
        let bytes = object_of(&[source]);
        File::parse(&*bytes).unwrap().elf_header().e_ident.os_abi
    };
    assert_eq!(abi(resolver), elf::ELFOSABI_NONE);
    assert_eq!(abi(&format!("{resolver}@picked = ifunc void (), ptr @pick")), elf::ELFOSABI_GNU);
}

#[test]
fn what_goes_to_llvm_stays_in_llvm_used() {
    let source = "@stays = constant i8 1\ndefine void @goes() naked {\n  unreachable\n}\n\
        @llvm.used = appending global [2 x ptr] [ptr @stays, ptr @goes]";
    let lengths = compile(&[source], |machined| {
        let lists = machined.rest.unwrap().items.iter().filter(|item| item.is_used_list());
        lists.map(|list| list.declaration.operator.subject.member_count()).collect::<Vec<_>>()
    });
    assert_eq!(lengths, [Some(1)]);
}

#[test]
fn a_stub_lies_inside_the_line_of_its_call() {
    let body = "call void (...) @variadic(), !dbg !5\n\
                call void (...) @variadic(), !dbg !6\n  ret void, !dbg !6";
    let bytes = object_of(&[&described("a.c", "work", body)]);
    let file = File::parse(&*bytes).unwrap();
    let dwarf = dwarf_of(&file);
    let unit = dwarf.unit(dwarf.units().next().unwrap().unwrap()).unwrap();
    let mut rows = unit.line_program.unwrap().rows();
    let mut lines = Vec::new();
    while let Some((_, row)) = rows.next_row().unwrap() {
        lines.push((row.address(), row.line().unwrap().get()));
    }
    // Each stub is `mov al, 0` and a jump, whose operand is the only kind of relocation here.
    let stubs = file.section_by_name(".text").unwrap().relocations().map(|(offset, _)| offset - 3);
    let line_before = |start| lines.iter().rfind(|row| row.0 < start).unwrap().1;
    assert_eq!(stubs.map(line_before).collect::<Vec<_>>(), [5, 6]);
}

#[test]
fn a_rust_function_lies_in_its_modules_and_in_a_unit_of_rust() {
    let body = "ret void, !dbg !5";
    let bytes = object_of(&[
        &described("a.rs", "_RNvNtCs1234_1p1m4work", body),
        &described("b.cpp", "_ZN1p4workEv", body),
    ]);
    let dwarf = dwarf_of(&File::parse(&*bytes).unwrap());
    // Only the first unit can be read without the relocations.
    let unit = dwarf.unit(dwarf.units().next().unwrap().unwrap()).unwrap();
    let mut entries = unit.entries();
    let language = entries.next_dfs().unwrap().unwrap().attr_value(gimli::DW_AT_language);
    assert_eq!(language, Some(gimli::AttributeValue::Language(gimli::DW_LANG_Rust)));
    let mut found = Vec::new();
    while let Some(entry) = entries.next_dfs().unwrap() {
        let name = dwarf.attr_string(&unit, entry.attr_value(gimli::DW_AT_name).unwrap()).unwrap();
        found.push((entry.depth(), name.to_string().unwrap()));
    }
    assert_eq!(found, [(1, "p"), (2, "m"), (3, "work")]);
}
