//! Renaming.

use clave_db::{Database, Level, Options};

use crate::editor::{Editor, list};
use crate::{LLVM, MLIR};

/// The text after a renaming, which must leave it without errors, or why it is refused.
fn rename(file: &str, text: &str, marked: &str, name: &str) -> Result<String, String> {
    let mut editor = Editor::open(file, text);
    let edit = editor.ask_at("rename", editor.find(marked), name).map_err(|error| error.message)?;
    editor.apply(&edit);
    assert_eq!(serde_json::Value::from(editor.diagnostics()), serde_json::json!([]), "{marked}");
    Ok(editor.text)
}

#[test]
fn names_get_quotes_where_they_need_them() {
    let text = rename("a.ll", LLVM, "label %|loop", "%a b").unwrap();
    assert_eq!(text, LLVM.replace("%loop", "%\"a b\"").replace("loop:", "\"a b\":"));
    let text = rename("a.ll", LLVM, "\"the |end\":", "end").unwrap();
    assert_eq!(text, LLVM.replace("\"the end\"", "end"));
    let text = rename("a.mlir", MLIR, "@|inner", "süß").unwrap();
    assert_eq!(text, MLIR.replace("@inner", "@\"süß\""));
}

#[test]
fn every_spelling_of_a_name_is_renamed() {
    let text = rename("a.ll", LLVM, "@|\"größe", "size").unwrap();
    assert_eq!(text.matches("@size").count(), 2);
    let text = rename("a.ll", "!0 = !{! 1}\n!1 = !{}\n", "!|1 =", "5").unwrap();
    assert_eq!(text, "!0 = !{!5}\n!5 = !{}\n");
}

#[test]
fn what_has_no_name_stays_tied_to_its_uses() {
    let text = rename("a.ll", LLVM, "i32 %|0,", "first").unwrap();
    assert!(text.contains("add i32 %first, %0") && text.contains("[ %2, %1 ]"), "{text}");
    let text = rename("a.ll", LLVM, "@|_Z4areai", "area").unwrap();
    assert!(text.contains("@area(i32 %0, i32) #3 comdat($_Z4areai)"), "{text}");
    let text = rename("a.ll", LLVM, "$|_Z4areai", "group").unwrap();
    assert!(text.contains("@_Z4areai(i32 %0, i32) #3 comdat($group)"), "{text}");
}

#[test]
fn a_block_that_gets_another_number_keeps_its_address() {
    let text = "@t = global ptr blockaddress(@f, %2)\n\
                define i32 @f(i32 %0) {\n  br label %2\n  br label %3\n  ret i32 %0\n}\n";
    let text = rename("a.ll", text, "f(i32 %|0", "x").unwrap();
    assert!(text.contains("blockaddress(@f, %1)") && text.contains("label %1\n"), "{text}");
}

#[test]
fn uses_in_unusual_places_are_renamed() {
    let header = "#t = 1 : i32\nmodule @m attributes {x.entry = @f, x.size = #t} {\n  \
                  func.func private @f()\n}\n";
    let late_name = "\"builtin.module\"() ({\n  func.func private @f()\n}) \
                     {sym_name = \"a\"} : () -> ()\n\"x.y\"() {r = @a::@f} : () -> ()\n";
    let wrapped = "func.func @f(%n: index, %z: f32) {\n  \
                   %r:2 = scf.for %i = %n to %n step %n iter_args(%a =\n    \
                   %z, %b = %z) -> (f32, f32) {\n    scf.yield %z, %b : f32, f32\n  }\n  return\n}\n";
    let order = "define void @f(i1 %c) {\n  br i1 %c, label %bb, label %bb\n\
                 bb:\n  ret void\n}\nuselistorder_bb @f, %bb, {1, 0}\n";
    let cases = [
        ("a.mlir", header, "private @|f", header.replace("@f", "@new")),
        ("a.mlir", header, "size = #|t", header.replace("#t", "#new")),
        ("a.mlir", late_name, "private @|f", late_name.replace("@f", "@new")),
        ("a.mlir", wrapped, "%|z: f32", wrapped.replace("%z", "%new")),
        ("a.ll", order, "b|b:", order.replace("%bb", "%new").replace("bb:", "new:")),
    ];
    for (file, text, marked, expected) in cases {
        assert_eq!(rename(file, text, marked, "new").unwrap(), expected);
    }
}

#[test]
fn loops_whose_variable_starts_a_line_each_have_their_own() {
    let one_loop = "  scf.for\n    %i = %n to %n step %n {\n  }\n";
    let text = format!("func.func @f(%n: index) {{\n{one_loop}{one_loop}  return\n}}\n");
    let renamed = rename("a.mlir", &text, "%|i =", "j").unwrap();
    assert_eq!(renamed, text.replacen("%i", "%j", 1));
}

#[test]
fn a_new_name_stays_apart_from_the_next_token() {
    let text = "func.func @f(%m: memref<8xf32>, %0: index) {\n  \
                %v = affine.load %m[%0-1] : memref<8xf32>\n  return\n}\n";
    let text = rename("a.mlir", text, "%|0:", "i").unwrap();
    assert!(text.contains("%m[%i -1]"), "{text}");
}

#[test]
fn a_name_that_is_taken_or_not_valid_is_refused() {
    let cases = [
        ("a.ll", LLVM, "%|sum =", "loop", "is taken"),
        ("a.ll", LLVM, "@|other", "größe", "is taken"),
        ("a.ll", LLVM, "%|sum =", "7", "choose a name"),
        ("a.ll", LLVM, "%|sum =", "%", "cannot be empty"),
        ("a.ll", LLVM, "!|7 =", "seven", "only have a number"),
        ("a.ll", LLVM, "[ %|3", "x", "write it first"),
        ("a.ll", LLVM, "ic|mp", "x", "no name here"),
        ("a.ll", LLVM, "@|other", "llvm.other", "has a meaning"),
        ("a.ll", "declare void @llvm.trap()\n", "@|llvm", "trap", "has a meaning"),
        ("a.ll", "!llvm.ident = !{}\n", "!|llvm", "ident", "has a meaning"),
        ("a.ll", "@0 = global i8 1\n@\"\" = global i8 2\n", "@|0", "x", "write its number"),
        ("a.mlir", MLIR, "%|flag", "more", "is taken"),
        ("a.mlir", MLIR, "%|more", "flag", "is taken"),
        ("a.mlir", MLIR, "%|more", "a b", "is not valid"),
        ("a.mlir", MLIR, "!|word", "a.b", "belong to dialects"),
    ];
    for (file, text, marked, name, reason) in cases {
        let refusal = rename(file, text, marked, name).unwrap_err();
        assert!(refusal.contains(reason), "{marked}: {refusal}");
    }
    assert!(rename("a.mlir", MLIR, "%|more", "y").is_ok());
}

#[test]
fn preparing_gives_the_name_without_its_sigil() {
    let mut editor = Editor::open("a.mlir", MLIR);
    let range = editor.at("prepareRename", "%|pair#1");
    assert_eq!(&MLIR[editor.span(&range)], "pair");
}

/// The reader is the judge of the tokens: a use that is missed, or taken for another's, is an error.
#[test]
fn values_and_blocks_of_all_test_files_can_be_renamed() {
    const NAMES_PER_FILE: usize = 6;
    let root = concat!(env!("CARGO_MANIFEST_DIR"), "/../../testdata");
    let mut random = fastrand::Rng::with_seed(0);
    let mut editor = Editor::open("empty.ll", "");
    let mut renamed = 0;
    for entry in walkdir::WalkDir::new(root).sort_by_file_name() {
        let path = camino::Utf8PathBuf::try_from(entry.unwrap().into_path()).unwrap();
        let Some(extension @ ("ll" | "mlir")) = path.extension() else { continue };
        let Ok(text) = std::fs::read_to_string(&path) else { continue };
        let mut database =
            Database::new(Options { pipeline: Level::O0.into(), ..Options::default() });
        database.set_source(&path, text.clone());
        if !database.check().unwrap().reports.is_empty() {
            continue;
        }
        editor.switch_to(&format!("file:///a.{extension}"), &text);
        for number in 0..NAMES_PER_FILE {
            let sigils = editor.text.match_indices(['%', '^']).map(|(at, _)| at);
            let Some(offset) = random.choice(sigils.collect::<Vec<_>>()) else { break };
            let line = editor.text[..offset].rsplit('\n').next().unwrap().to_owned();
            if !line.contains([';', '"']) && !line.contains("//") {
                let definitions = editor.ask_at("definition", offset, "").unwrap();
                assert_eq!(list(&definitions).len(), 1, "{path}: after `{line}`");
            }
            if let Ok(edit) = editor.ask_at("rename", offset, &format!("fresh_{number}")) {
                editor.apply(&edit);
                let errors = editor.diagnostics();
                assert!(errors.is_empty(), "{path}: after `{line}`: {}", errors[0]);
                renamed += 1;
            }
        }
    }
    assert!(renamed > 500, "{renamed}");
}
