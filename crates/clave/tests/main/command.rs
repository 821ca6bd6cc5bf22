//! One-shot builds: where outputs go, and what is refused.

use std::process::Stdio;

use crate::{Folder, module, text, transcript};

#[test]
fn a_folder_is_mirrored_and_its_outputs_are_not_read_back() {
    let folder = Folder::new();
    folder.write("ir/a.ll", module(1));
    folder.write("ir/déjà vu/b.ll", module(2));
    for _ in 0..2 {
        assert_eq!(transcript(&folder.run("build ir --out-dir ir/out")), "");
    }
    assert!(
        folder.read("ir/out/a.ll").contains("ret i32 1")
            && folder.read("ir/out/déjà vu/b.ll").contains("ret i32 2")
    );
    assert!(!folder.path("ir/out/out").exists());
}

#[test]
fn a_source_in_an_input_folder_is_not_taken_for_an_earlier_output() {
    let folder = Folder::new();
    folder.write("ir/a.ll", module(1));
    folder.write("ir/b.ll", "declare void @b()\n");
    assert!(
        transcript(&folder.run("build ir --link -o ir/a.ll"))
            .contains("`ir/a.ll` is also an input")
    );
    assert_eq!(folder.read("ir/a.ll"), module(1));
}

#[test]
fn a_failed_build_keeps_the_last_output() {
    let folder = Folder::new();
    folder.write("a.ll", module(1).replace("ret void", "ret i8 1"));
    folder.write("out.ll", "earlier");
    assert_eq!(folder.run("build a.ll -o out.ll").status.code(), Some(1));
    assert_eq!(folder.read("out.ll"), "earlier");
}

#[test]
fn standard_input_is_read_in_either_format() {
    let folder = Folder::new();
    for (source, expected) in
        [(&*module(1), "ret i32 1"), ("func.func @empty() {\n  return\n}", "func.func @empty")]
    {
        folder.write("input", source);
        let input = std::fs::File::open(folder.path("input")).unwrap();
        assert!(
            transcript(&folder.command("build -").stdin(input).output().unwrap())
                .contains(expected)
        );
    }
}

#[test]
fn the_way_a_file_is_saved_does_not_change_the_output() {
    let folder = Folder::new();
    let clean = include_str!("../../../../testdata/incremental/program.ll");
    let build = |source: &str| {
        folder.write("a.ll", source);
        transcript(&folder.run("build a.ll"))
    };
    let expected = build(clean);
    let crlf = clean.replace('\n', "\r\n");
    let tabs = clean.replace("  ", "\t").replace(", ", " ,\t");
    for variant in [&crlf, &tabs, &format!("\u{feff}{clean}"), clean.trim_end()] {
        assert_eq!(build(variant), expected);
    }
}

#[test]
fn mistakes_say_what_to_do() {
    let folder = Folder::new();
    for name in ["a.ll", "b.ll", "sub/a.ll"] {
        folder.write(name, module(1));
    }
    folder.write("main.c", "int main(void) { return 0; }");
    folder.write("a.bc", b"BC\xc0\xde\x35\x14\x00\x00");
    folder.write("empty/notes.txt", "");
    let calls = [
        "build a.ll -o a.ll",
        "build a.ll -o sub/../a.ll",
        "build sub --out-dir sub",
        "build a.ll --out-dir .",
        "build a.ll b.ll",
        "build a.ll sub/a.ll --out-dir out",
        "build a.ll --passes mem2rag",
        "build a.ll -o a.ll/out.ll",
        "build a.ll b.ll --link",
        "build a.ll -o out/",
        "build a.ll --emit shared",
        "show cfg a.ll",
        "show cfg a.ll -f answer -o a.png",
        "check missing.ll",
        "check empty",
        "check main.c",
        "check a.bc",
        "watch -",
    ];
    insta::assert_snapshot!(folder.session(&calls));
    assert_eq!(folder.read("a.ll"), module(1));
}

#[test]
fn json_events_end_with_finished() {
    let folder = Folder::new();
    folder.write(
        "a.ll",
        "define i32 @\"é\\22\"() {\n  %\"ü\" = add i32 1, %missing\n  ret i32 0\n}\n",
    );
    let output = text(&folder.run("check a.ll --message-format json").stdout);
    let events: Vec<serde_json::Value> =
        output.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let [diagnostic, finished] = &events[..] else { panic!("{output}") };
    assert_eq!(
        (&diagnostic["file"], &diagnostic["line"], &diagnostic["column"]),
        (&"a.ll".into(), &2.into(), &21.into())
    );
    assert_eq!((&finished["event"], &finished["ok"]), (&"finished".into(), &false.into()));
}

#[test]
fn a_flood_of_errors_on_one_long_line_gives_a_short_report() {
    let folder = Folder::new();
    let function = |index| format!("define void @\"f\x1b[2J{index}\"() {{ ret i32 %missing }} ");
    folder.write("a.ll", (0..5000).map(function).collect::<String>());
    let report = transcript(&folder.run("check a.ll"));
    assert!(
        report.len() < 30_000 && report.contains("and 4950 more") && !report.contains('\x1b'),
        "{report}"
    );
}

#[test]
fn a_closed_pipe_is_no_error() {
    let folder = Folder::new();
    folder.write("a.ll", module(1));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(
        transcript(
            &folder.command("build a.ll").stdout(writer).stderr(Stdio::piped()).output().unwrap()
        ),
        ""
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let folder = Folder::new();
    folder.write("a.ll", module(1));
    let output = folder.run("build a.ll -o /dev/full");
    assert!(output.status.code() == Some(1) && text(&output.stderr).contains("No space left"));
}

#[test]
fn show_draws_each_view() {
    let folder = Folder::new();
    folder.write("a.ll", include_str!("../../../../testdata/show/clamp.ll"));
    let calls = [
        "show cfg a.ll",
        "show dom a.ll --function @clamp",
        "show passes a.ll -O1",
        "show cfg a.ll -f clam",
    ];
    insta::assert_snapshot!(folder.session(&calls));
    assert_eq!(transcript(&folder.run("show passes a.ll -o passes.html")), "");
    assert!(
        folder.read("passes.html").contains("&lt;b&gt;&amp;")
            && !folder.read("passes.html").contains("<b>")
    );
}

#[test]
fn show_names_regions_and_tells_of_a_removed_function() {
    let folder = Folder::new();
    folder.write("a.mlir", include_str!("../../../../testdata/show/regions.mlir"));
    folder.write("b.ll", "define internal void @unused() {\n  ret void\n}\n");
    let calls = ["show cfg a.mlir", "show dom b.ll -O2"];
    insta::assert_snapshot!(folder.session(&calls));
    assert!(transcript(&folder.run("show passes a.mlir")).contains(r#"func.func @"sum <all>"("#));
}

#[test]
fn bisecting_names_the_step_that_makes_a_difference() {
    let folder = Folder::new();
    folder.write("a.ll", module(1) + include_str!("../../../../testdata/show/clamp.ll"));
    let run = |steps: usize| {
        transcript(&folder.run(&format!("build a.ll --passes sccp,mem2reg --bisect {steps}")))
    };
    assert!(run(5).contains("alloca") && run(5).contains("`sccp` on `@clamp`"));
    assert!(!run(6).contains("alloca") && run(6).contains("`mem2reg` on `@clamp`"));
}
