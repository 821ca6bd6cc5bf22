//! Outline, folding and completion.

use serde_json::Value;

use crate::editor::{Editor, list, string};
use crate::{LLVM, MLIR};

fn outline(symbols: &Value) -> String {
    let entry = |symbol: &Value| match &symbol["children"] {
        Value::Null => string(&symbol["name"]),
        children => format!("{}({})", string(&symbol["name"]), outline(children)),
    };
    list(symbols).iter().map(entry).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_outline_nests_blocks_and_symbols() {
    assert_eq!(
        outline(&Editor::open("a.ll", LLVM).at("documentSymbol", "")),
        r#"%node $_Z4areai @"größe" @_Z4areai(%2 %loop %"the end") @other(%0) #3"#
    );
    assert_eq!(
        outline(&Editor::open("a.mlir", MLIR).at("documentSymbol", "")),
        "!word @inner(@leaf) @leaf @pick(^exit)"
    );
}

#[test]
fn items_regions_blocks_and_runs_fold() {
    let folds = |name, text: &str| {
        let line = |value: &Value| value.as_u64().unwrap() + 1;
        let folds = list(&Editor::open(name, text).at("foldingRange", ""));
        folds.iter().map(|it| (line(&it["startLine"]), line(&it["endLine"]))).collect::<Vec<_>>()
    };
    let llvm = format!("{LLVM}!8 = !{{}}\n");
    let expected = [(5, 16), (6, 8), (9, 14), (15, 16), (19, 22), (20, 22), (26, 27)];
    assert_eq!(folds("a.ll", &llvm), expected);
    assert_eq!(folds("a.mlir", MLIR), [(3, 4), (7, 24), (8, 10), (11, 14), (16, 18), (23, 24)]);
}

#[test]
fn completion_offers_what_the_cursor_sees() {
    let cases = [
        ("a.ll", LLVM, "  %again", "%new = add i32 %n|", "%node %next %new"),
        ("a.ll", LLVM, "  %again", "br label %|", "%2 %loop %4 %\"the end\""),
        ("a.ll", LLVM, "  %again", "call void @|", "@_Z4areai @\"größe\" @other"),
        ("a.ll", LLVM, "  %again", "call void @other() #|", "#3"),
        ("a.ll", LLVM, "  %again", "fence acquire, !note !|", "!7"),
        ("a.mlir", MLIR, "    %y", "arith.addi %|", "%flag %start %end %pair %x %y %total %result"),
        ("a.mlir", MLIR, "    %more", "arith.addi %a|", "%acc"),
        ("a.mlir", MLIR, "  cf.br", "cf.br ^|", "^exit"),
        ("a.mlir", MLIR, "  cf.br", "func.call @inner::@|", "@leaf"),
        ("a.mlir", MLIR, "  cf.br", "ub.poison : !|", "!word"),
    ];
    for (name, text, before, typed, expected) in cases {
        let line = typed.replace('|', "\n");
        let mut editor = Editor::open(name, &text.replacen(before, &format!("{line}{before}"), 1));
        let items = list(&editor.at("completion", &format!("{typed}\n"))["items"]);
        let labels: Vec<_> = items.iter().map(|item| string(&item["label"])).collect();
        assert_eq!(labels.join(" "), expected, "{typed}");
    }
}

#[test]
fn a_long_list_is_cut_and_marked() {
    let globals: String = (0..300).map(|number| format!("@g{number} = global ptr @g\n")).collect();
    let found = Editor::open("a.ll", &globals).at("completion", "ptr @g|");
    assert_eq!((list(&found["items"]).len(), &found["isIncomplete"]), (200, &Value::Bool(true)));
}
