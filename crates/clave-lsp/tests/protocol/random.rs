//! Seeded edits, with requests in between.

use clave_db::{Database, Options};
use fastrand::Rng;
use lsp_server::ErrorCode;
use serde_json::{Value, json};

use crate::editor::{Editor, string};
use crate::{LLVM, MLIR};

const SEEDS: u64 = 60;
const ROUNDS: usize = 12;
const SNIPPETS: [&str; 20] = [
    "", "\n", "\r\n", "\r", " ", "é", "𝄞", "\"", "{", "}", "(", ")", "%", "@", "^", "#", "!", ":",
    "=", "\\",
];
const METHODS: [&str; 9] = [
    "definition",
    "references",
    "hover",
    "completion",
    "prepareRename",
    "rename",
    "documentSymbol",
    "foldingRange",
    "codeAction",
];

#[test]
fn random_edits_end_equal_to_a_fresh_check() {
    for seed in 0..SEEDS {
        let mut random = Rng::with_seed(seed);
        let (name, text) = [("a.ll", LLVM), ("a.mlir", MLIR)][seed as usize % 2];
        let encoding = ["utf-8", "utf-16", "utf-32"][seed as usize % 3];
        let mut editor = Editor::with(Options::default(), encoding, name, text);
        for _ in 0..ROUNDS {
            if random.u8(..4) == 0 {
                editor.change(&[(0..editor.text.len(), text.to_owned())]);
            }
            for _ in 0..random.usize(1..4) {
                edit(&mut editor, &mut random);
            }
            for method in METHODS {
                let outcome = editor.ask_at(method, place(&editor, &mut random), "fresh");
                if let Err(error) = outcome {
                    assert_eq!(error.code, ErrorCode::RequestFailed as i32, "{seed}: {error:?}");
                }
            }
            let summary = |it: &Value| {
                let message = string(&it["message"]);
                json!([it["range"], it["code"], message.split("\nhelp: ").next()])
            };
            let published: Vec<_> = editor.diagnostics().iter().map(summary).collect();
            assert_eq!(published, fresh_check(&editor), "seed {seed}:\n{}", editor.text);
        }
    }
}

fn edit(editor: &mut Editor, random: &mut Rng) {
    let start = place(editor, random);
    let end = settled(&editor.text, start + random.usize(..3) * random.usize(..8));
    let from = place(editor, random);
    let new = match random.bool() {
        true => SNIPPETS[random.usize(..SNIPPETS.len())],
        false => &editor.text[from..settled(&editor.text, from + random.usize(..40))],
    };
    editor.change(&[(start..end, new.to_owned())]);
}

fn place(editor: &Editor, random: &mut Rng) -> usize {
    settled(&editor.text, random.usize(..=editor.text.len()))
}

/// The nearest offset up to `offset` that has a position.
fn settled(text: &str, offset: usize) -> usize {
    let offset = text.floor_char_boundary(offset);
    offset - usize::from(text[..offset].ends_with('\r') && text[offset..].starts_with('\n'))
}

fn fresh_check(editor: &Editor) -> Vec<Value> {
    let mut database = Database::new(Options::default());
    database.set_source(&editor.uri, editor.text.clone());
    let reports = database.check().unwrap().reports;
    let summary = |report: &clave_db::Report| {
        let span = report.excerpts.first().map(|excerpt| excerpt.span).unwrap_or_default();
        json!([editor.range(span.range()), report.code, report.message])
    };
    reports.iter().map(summary).collect()
}
