//! Native outputs, with shell scripts in place of the tools.
#![cfg(unix)]

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use crate::{Folder, module, transcript};

pub fn script(folder: &Folder, name: &str, commands: &str) {
    folder.write(name, format!("#!/bin/sh\n{commands}\n"));
    fs::set_permissions(folder.path(name), fs::Permissions::from_mode(0o755)).unwrap();
}

/// A folder with `a.ll`, and an `llc` whose object is whatever the file `blob` holds.
fn folder_with_compiler() -> Folder {
    let folder = Folder::new();
    folder.write("a.ll", module(1));
    folder.write("blob", "first");
    script(
        &folder,
        "llc",
        "if [ $1 = --version ]; then echo 'LLVM version 22.1.0'; else cat blob; fi",
    );
    folder
}

#[test]
fn a_missing_or_old_back_end_says_what_to_install() {
    let folder = Folder::new();
    folder.write("a.ll", module(1));
    let build = || {
        transcript(
            &folder
                .command("build a.ll -o a.o --backend llvm")
                .env("PATH", folder.path("bin"))
                .output()
                .unwrap(),
        )
    };
    assert!(build().contains("need LLVM's code generator") && build().contains("apt install"));
    script(&folder, "bin/llc", "echo 'LLVM version 14.0.6'");
    assert!(build().contains("LLVM 14, which is too old") && build().contains("apt install"));
}

#[test]
fn a_unit_is_cached_unless_its_assembly_takes_in_a_file() {
    for (assembly, expected) in [
        ("nop", "first"),
        (".incbin \\22blob\\22", "second"),
        (".macro m k\\0A.inc\\5Ck\\0A.endm", "second"),
    ] {
        let folder = folder_with_compiler();
        folder.write("a.ll", format!("module asm \"{assembly}\"\n{}", module(1)));
        for blob in ["first", "second"] {
            folder.write("blob", blob);
            assert_eq!(
                transcript(&folder.run("build a.ll -o a.o --llc ./llc --cache-dir cache")),
                ""
            );
        }
        assert_eq!(folder.read("a.o"), expected);
    }
}

#[test]
fn a_failed_link_for_another_processor_asks_for_its_linker() {
    let folder = folder_with_compiler();
    script(&folder, "bin/cc", "exit 1");
    let mut build =
        folder.command("build a.ll --emit exe -o a --target avr --llc ./llc --no-cache");
    let path = format!("{}:{}", folder.path("bin").display(), env!("PATH"));
    assert!(
        transcript(&build.env("PATH", path).output().unwrap()).contains("for `avr` with --linker")
    );
}

#[test]
fn the_daemon_tells_when_its_program_fails() {
    let folder = folder_with_compiler();
    script(&folder, "program", "exit 3");
    script(&folder, "cc", "for output; do :; done; cp program $output");
    let mut watch =
        folder.command("watch a.ll --emit exe -o a --run --llc ./llc --linker ./cc --no-cache");
    let mut daemon = watch.stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(daemon.stderr.take().unwrap()).lines().map(Result::unwrap);
    let news = lines.find(|line| !line.starts_with("optimized"));
    daemon.kill().unwrap();
    daemon.wait().unwrap();
    assert_eq!(news.unwrap(), "the program ended with exit status: 3");
}

#[test]
fn what_the_program_has_started_ends_with_it() {
    let folder = folder_with_compiler();
    script(&folder, "program", "sleep 600 &\necho started");
    script(&folder, "cc", "for output; do :; done; cp program $output");
    let mut watch =
        folder.command("watch a.ll --emit exe -o a --run --llc ./llc --linker ./cc --no-cache");
    let mut daemon = watch.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut lines = BufReader::new(daemon.stdout.take().unwrap()).lines();
    assert_eq!(lines.next().unwrap().unwrap(), "started");
    let id = rustix::process::Pid::from_child(&daemon);
    rustix::process::kill_process(id, rustix::process::Signal::TERM).unwrap();
    daemon.wait().unwrap();
    // The pipe ends when the last process that holds it has.
    assert!(lines.next().is_none());
}

#[test]
fn a_crash_dump_is_not_the_message() {
    let folder = folder_with_compiler();
    let crash =
        "echo 'LLVM ERROR: cannot select\nPLEASE submit a bug report\n#0 0x1234' >&2; exit 9";
    script(
        &folder,
        "llc",
        &format!("[ $1 = --version ] && echo 'LLVM version 22.1' && exit\n{crash}"),
    );
    let said = transcript(&folder.run("build a.ll -o a.o --llc ./llc --no-cache"));
    assert!(
        said.contains("cannot select") && !said.contains("PLEASE") && !said.contains("#0"),
        "{said}"
    );
}

#[test]
fn the_name_of_an_output_says_what_it_is() {
    let folder = folder_with_compiler();
    script(&folder, "llc", "echo LLVM version 22.1 $*");
    script(&folder, "cc", "for output; do :; done; echo linked $* > $output");
    let kinds = [
        ("a.s", "-filetype=asm"),
        ("a.o", "-filetype=obj"),
        ("liba.a", "!<arch>"),
        ("liba.so", "linked -shared"),
        ("liba.so.1.2", "linked -shared"),
    ];
    for (name, sign) in kinds {
        let build = format!("build a.ll -o {name} --llc ./llc --linker ./cc --no-cache");
        assert_eq!(transcript(&folder.run(&build)), "");
        assert!(folder.read(name).contains(sign), "{name}");
    }
}

#[test]
fn instrumentation_runs_once_before_the_code_generator() {
    let folder = folder_with_compiler();
    script(&folder, "llc", "[ $1 = --version ] && echo LLVM version 22.1 || head -c 100");
    script(&folder, "opt", "echo $*");
    let checked =
        "define void @f() sanitize_address {\n  call void @__asan_init()\n  ret void\n}\n";
    for (source, is_instrumented) in [
        (checked.replace("call void @__asan_init()", ""), true),
        (format!("{checked}declare void @__asan_init()"), false),
    ] {
        folder.write("a.ll", source);
        assert_eq!(transcript(&folder.run("build a.ll -o a.o --llc ./llc --no-cache")), "");
        assert_eq!(folder.read("a.o").starts_with("-passes=asan"), is_instrumented);
    }
    folder.write("b.ll", "define void @g() sanitize_address {\n  ret void\n}\n");
    let said = transcript(&folder.run("build a.ll b.ll --link -o a.o --llc ./llc --no-cache"));
    assert!(said.contains("has run on some of the files"), "{said}");
}

#[test]
fn what_only_llvm_s_optimizer_can_do_is_refused_by_name() {
    let folder = folder_with_compiler();
    let checked = "define i1 @f(ptr %p) {\n  %is = call i1 @llvm.type.test(ptr %p, metadata !\"T\")\n  ret i1 %is\n}\n\
                   declare i1 @llvm.type.test(ptr, metadata)";
    for (source, words) in
        [(checked, "`@llvm.type.test`"), ("!llvm.gcov = !{!0}\n!0 = !{}", "gcov")]
    {
        folder.write("a.ll", source);
        let said = transcript(&folder.run("build a.ll -o a.o --llc ./llc --no-cache"));
        assert!(said.contains("clave::unsupported") && said.contains(words), "{said}");
    }
}

#[test]
fn a_type_that_llvm_would_lay_out_otherwise_is_refused() {
    let folder = folder_with_compiler();
    let before_llvm_18 = "target datalayout = \"e-m:e-i64:64-f80:128-n8:16:32:64-S128\"\n\
                          target triple = \"x86_64-unknown-linux-gnu\"\n";
    let build = |fields: &str| {
        folder.write("a.ll", format!("{before_llvm_18}@pair = global {fields} zeroinitializer"));
        transcript(&folder.run("build a.ll -o a.o --llc ./llc --no-cache"))
    };
    assert_eq!(build("{ i64, i64, i128 }"), "");
    let said = build("{ i32, i128 }");
    assert!(said.contains("`{ i32, i128 }` lies otherwise in this file"), "{said}");
}
