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
fn a_name_that_is_taken_or_not_valid_is_refused() {
    let cases = [
        ("a.ll", LLVM, "%|sum =", "loop", "is taken"),
        ("a.ll", LLVM, "@|other", "größe", "is taken"),
        ("a.ll", LLVM, "%|sum =", "7", "choose a name"),
        ("a.ll", LLVM, "%|sum =", "%", "cannot be empty"),
        ("a.ll", LLVM, "!|7 =", "seven", "only have a number"),
        ("a.ll", LLVM, "[ %|3", "x", "write it first"),
        ("a.ll", LLVM, "ic|mp", "x", "no name here"),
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
