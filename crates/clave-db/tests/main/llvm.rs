//! What LLVM's format promises for any text: layout means nothing, and no input ends in a panic.

use std::num::NonZeroUsize;

use clave_db::{Build, Database, Level, Options};

const SAMPLES: [&str; 5] = [
    include_str!("../../../../testdata/llvm/constants.ll"),
    include_str!("../../../../testdata/llvm/debug-information.ll"),
    include_str!("../../../../testdata/llvm/instructions.ll"),
    include_str!("../../../../testdata/llvm/old-spellings.ll"),
    include_str!("../../../../testdata/llvm/symbols.ll"),
];

fn options(threads: usize) -> Options {
    Options {
        pipeline: Level::O0.into(),
        threads: NonZeroUsize::new(threads).unwrap(),
        ..Options::default()
    }
}

fn build_on(threads: usize, text: impl Into<Vec<u8>>) -> Build {
    let mut database = Database::new(options(threads));
    database.set_source("input.ll", text.into());
    database.build().unwrap()
}

fn messages(build: &Build) -> Vec<&str> {
    build.reports.iter().map(|report| &report.message[..]).collect()
}

fn output(build: &Build) -> &str {
    build.text().unwrap_or_else(|| panic!("{:?}", messages(build)))
}

fn link(files: &[&str]) -> Build {
    let mut database = Database::new(Options { link: true, ..options(1) });
    for (index, text) in files.iter().enumerate() {
        database.set_source(format!("{index}.ll"), text.to_string());
    }
    database.build().unwrap()
}

#[test]
fn layout_does_not_change_the_output() {
    for sample in SAMPLES {
        let (_, code) = sample.split_once('\n').unwrap();
        let variants = [
            format!("\u{feff}{}", code.replace('\n', "\r\n").trim_end()),
            code.replace('\n', " "),
            code.replace('\n', " ; \" } @a = é\n"),
            code.replace(" = ", "\t=\n/* { \" ; */").replace(", !", ",!"),
        ];
        let clean = build_on(1, sample);
        for variant in variants {
            assert_eq!(output(&build_on(1, variant)), output(&clean));
        }
    }
}

#[test]
fn the_output_reads_back_as_itself() {
    for sample in SAMPLES {
        let first = build_on(1, sample);
        assert_eq!(output(&build_on(1, output(&first))), output(&first));
    }
}

#[test]
fn damaged_text_is_read_or_refused_at_a_place() {
    let mut random = fastrand::Rng::with_seed(7);
    let mut database = Database::new(options(1));
    for _ in 0..1500 {
        let mut text = SAMPLES[random.usize(..SAMPLES.len())].as_bytes().to_vec();
        let at = random.usize(..text.len() - 12);
        let from = random.usize(..text.len() - 12);
        match random.u8(..4) {
            0 => text.truncate(at),
            1 => text[at] = *random.choice(b"\"{}()[]<>!%@#,;=*0\\\xff\0").unwrap(),
            2 => drop(text.drain(at..at + random.usize(..12))),
            _ => text.copy_within(from..from + random.usize(..12), at),
        }
        database.set_source("input.ll", text.clone());
        for report in database.build().unwrap().reports {
            let is_sound = report.code != "clave::internal" && !report.excerpts.is_empty();
            assert!(is_sound, "{}\n{}", report.message, String::from_utf8_lossy(&text));
        }
    }
}

#[test]
fn deep_nesting_is_refused() {
    let nest = |open: &str, inside: &str, close: &str| {
        open.repeat(50_000) + inside + &close.repeat(50_000)
    };
    let chain: String =
        (0..2_000).map(|index| format!("%t{index} = type {{ %t{} }}\n", index + 1)).collect();
    for text in [
        format!("@a = external global {}", nest("[1 x ", "i8", "]")),
        format!("@a = global i8 {}", nest("xor (i8 1, i8 ", "1", ")")),
        format!("!0 = {}", nest("!{", "", "}")),
        format!("define void @f() {{ ret void, !a {} }}", nest("!{", "", "}")),
        chain + "%t2000 = type {}",
    ] {
        assert_eq!(messages(&build_on(1, text))[0], "this is nested more than 256 deep");
    }
}

#[test]
fn metadata_is_the_same_on_any_number_of_threads() {
    // The strings hold lines that look like definitions, where a thread might start.
    for string in ["plain", "\n!0 = !{}\n!1 = !{}\n"] {
        let node =
            |index| format!("!{index} = !{{!{}, !\"{string} and some more text\"}}\n", index + 1);
        let text = (0..20_000).map(node).collect::<String>() + "!20000 = !{}\n";
        for threads in [1, 3] {
            assert!(output(&build_on(threads, text.clone())) == text);
        }
    }
}

#[test]
fn files_of_other_kinds_are_recognized() {
    assert_eq!(
        messages(&build_on(1, *b"ML\xefR\x0dMLIR22\0")),
        ["this is MLIR's bytecode, not text"]
    );
    assert_eq!(messages(&build_on(1, *b"\x7fELF\x02")), ["this is machine code, not IR"]);
    let coloured = build_on(1, *b"\x1b[32mdeclare void @f()\x1b[0m");
    assert!(coloured.reports[0].help.as_ref().is_some_and(|help| help.contains("colour code")));
    assert_eq!(
        messages(&build_on(1, *b"BC\xc0\xde\x35\x14")),
        ["this bitcode is damaged: it holds no module"]
    );
}

#[test]
fn linking_merges_what_the_files_share() {
    let file = |name: &str, field: &str, level: u32| {
        format!(
            "module asm \"# {name}\"
            %same = type {{ i8 }}
            %clashing = type {{ {field} }}
            @0 = private global %same zeroinitializer
            @own = internal global %clashing zeroinitializer
            @llvm.used = appending global [1 x ptr] [ptr @own], section \"llvm.metadata\"
            define ptr @{name}() #0 {{ ret ptr @0, !note !3 }}
            attributes #0 = {{ \"file\"=\"{name}\" }}
            !llvm.module.flags = !{{!0, !1}}
            !llvm.ident = !{{!2}}
            !0 = !{{i32 7, !\"level\", i32 {level}}}
            !1 = !{{i32 5, !\"files\", !{{!\"{name}\"}}}}
            !2 = !{{!\"compiler!1\"}}
            !3 = distinct !{{!3, ptr @own}}"
        )
    };
    insta::assert_snapshot!(output(&link(&[&file("first", "i16", 1), &file("second", "i64", 2)])));
}

#[test]
fn linking_refuses_conflicting_module_flags() {
    let file = |size: u32| {
        format!("!llvm.module.flags = !{{!0}}\n!0 = !{{i32 1, !\"wchar_size\", i32 {size}}}")
    };
    assert_eq!(
        messages(&link(&[&file(2), &file(4)])),
        ["the files disagree on the module flag `wchar_size`"]
    );
}
