//! No output takes the place of a file that is the user's, and odd files do no harm.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use crate::{Folder, module, transcript};

#[test]
fn an_output_folder_that_holds_a_source_is_refused() {
    let folder = Folder::new();
    folder.write("ir/a.ll", module(1));
    folder.write("ir/lib/a.ll", module(2));
    assert!(transcript(&folder.run("build ir --out-dir ir/lib")).contains("a.ll` is an input"));
    assert_eq!(folder.read("ir/lib/a.ll"), module(2));
}

#[test]
fn an_output_that_has_been_edited_is_a_source() {
    let folder = Folder::new();
    folder.write("ir/a.ll", module(1));
    assert_eq!(transcript(&folder.run("build ir --link -o ir/all.ll")), "");
    folder.write("ir/all.ll", "declare void @mine()\n");
    assert_eq!(folder.run("build ir --link -o ir/all.ll").status.code(), Some(2));
    assert_eq!(folder.read("ir/all.ll"), "declare void @mine()\n");
}

#[test]
fn inputs_whose_names_hide_their_format_never_share_an_output() {
    let folder = Folder::new();
    folder.write("k.ir", "func.func @one() { return }");
    folder.write("k.mlir", "func.func @two() { return }");
    let said = transcript(&folder.run("build k.ir k.mlir --out-dir out"));
    assert!(said.contains("would both be written to `out/k.mlir`"), "{said}");
    assert!(!folder.path("out").exists());
}

#[test]
fn a_link_stays_a_link_even_if_it_leads_nowhere() {
    let folder = Folder::new();
    folder.write("a.ll", module(1));
    symlink("build/out.ll", folder.path("out.ll")).unwrap();
    symlink("loop.ll", folder.path("loop.ll")).unwrap();
    assert_eq!(transcript(&folder.run("build a.ll -o out.ll")), "");
    assert!(folder.read("build/out.ll").contains("ret i32 1"));
    assert_eq!(folder.run("build a.ll -o loop.ll").status.code(), Some(1));
    assert!(folder.path("out.ll").is_symlink() && folder.path("loop.ll").is_symlink());
}

#[test]
fn the_file_behind_standard_output_is_written_in_place() {
    let folder = Folder::new();
    folder.write("a.ll", module(1));
    let mut log = fs::File::create(folder.path("log")).unwrap();
    std::io::Write::write_all(&mut log, b"before\n").unwrap();
    let mut build = folder.command("build a.ll -o /dev/stdout");
    assert!(build.stdout(log.try_clone().unwrap()).status().unwrap().success());
    std::io::Write::write_all(&mut log, b"after\n").unwrap();
    let output = transcript(&folder.run("build a.ll"));
    assert_eq!(folder.read("log"), format!("before\n{output}after\n"));
}

#[test]
fn a_pipe_in_a_folder_is_not_an_input() {
    let folder = Folder::new();
    folder.write("ir/a.ll", module(1));
    assert!(Command::new("mkfifo").arg(folder.path("ir/pipe.ll")).status().unwrap().success());
    assert_eq!(transcript(&folder.run("check ir")), "");
}

#[test]
fn an_empty_variable_counts_as_not_set() {
    let folder = Folder::new();
    folder.write("work/a.ll", module(1));
    let mut build = folder.command("build a.ll -o out.ll");
    build.current_dir(folder.path("work"));
    build.env("HOME", folder.path("home")).env("XDG_CACHE_HOME", "");
    build.env("CLAVE_CACHE_DIR", "").env("CLAVE_CACHE_SIZE", "");
    assert_eq!(transcript(&build.output().unwrap()), "");
    assert_eq!(fs::read_dir(folder.path("work")).unwrap().count(), 2);
    assert!(folder.path("home").exists());
}

#[test]
fn a_binary_file_is_not_quoted() {
    let folder = Folder::new();
    folder.write("noise.ll", (0..5000).map(|index| (index * 37) as u8).collect::<Vec<_>>());
    let said = transcript(&folder.run("check noise.ll"));
    assert!(said.contains("`noise.ll` is binary") && said.len() < 300, "{said}");
}

#[test]
fn a_source_in_another_language_is_not_replaced() {
    let folder = Folder::new();
    folder.write("ir/a.ll", module(1));
    folder.write("thin.a", format!("!<thin>\n{:<48}{:<10}`\n", "member.ll/", 0));
    let commands = [
        ("ir/start.s", "build ir -o ir/start.s"),
        ("ir/out/a.s", "build ir --out-dir ir/out --emit asm"),
        ("member.ll", "build thin.a -o member.ll"),
        ("main.c", "build ir --emit exe -o main.c -- ./main.c"),
    ];
    for (source, command) in commands {
        folder.write(source, "/* mine */");
        assert_eq!(folder.run(command).status.code(), Some(2), "{command}");
        assert_eq!(folder.read(source), "/* mine */");
    }
}
