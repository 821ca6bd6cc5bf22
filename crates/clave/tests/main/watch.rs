//! Drives the real daemon through each way of saving.
#![cfg(unix)]

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::{MetadataExt, symlink};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::Value;

use crate::{Folder, module};

/// How long a test waits before it calls the daemon stuck.
const PATIENCE: Duration = Duration::from_secs(60);

struct Daemon<'a> {
    folder: &'a Folder,
    child: Child,
    finished: Receiver<Value>,
}

impl<'a> Daemon<'a> {
    /// Starts `clave watch`, and waits for its first build.
    fn start(folder: &'a Folder, arguments: &str) -> Self {
        let mut command = folder.command(&format!("watch -O1 --message-format json {arguments}"));
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let (sender, finished) = channel();
        std::thread::spawn(move || {
            let events = lines.map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
            for event in events.filter(|event| event["event"] == "finished") {
                _ = sender.send(event);
            }
        });
        let daemon = Self { folder, child, finished };
        daemon.next_build();
        daemon
    }

    fn next_build(&self) -> Value {
        self.finished.recv_timeout(PATIENCE).expect("the daemon builds")
    }

    fn build_until(&self, done: impl Fn(&Value) -> bool) -> Value {
        std::iter::repeat_with(|| self.next_build()).find(done).unwrap()
    }

    /// Waits for a build after which `output` is that of [`module`] with this answer.
    fn expect(&self, output: &str, answer: u32) -> Value {
        self.build_until(|event| {
            event["ok"] == true && self.folder.read(output).contains(&format!("ret i32 {answer}\n"))
        })
    }
}

impl Drop for Daemon<'_> {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

fn folder_with(name: &str) -> Folder {
    let folder = Folder::new();
    folder.write(name, module(0));
    folder
}

#[test]
fn saving_in_place_optimizes_the_edited_function_alone() {
    let folder = folder_with("a.ll");
    let daemon = Daemon::start(&folder, "a.ll -o out.ll");
    for answer in 1..4 {
        folder.write("a.ll", module(answer));
        assert_eq!(daemon.expect("out.ll", answer)["optimized"], serde_json::json!(["answer"]));
        assert_eq!(folder.read("out.ll").as_bytes(), folder.run("build -O1 a.ll").stdout);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn constants_that_are_gone_do_not_pile_up() {
    const SIZE: usize = 500_000;
    const EDITS: u32 = 60;
    let version = |answer: u32| {
        let text = format!("{answer:05}").repeat(SIZE / 5);
        format!("{}declare void @noted() \"note\"=\"{text}\"\n", module(answer))
    };
    let folder = Folder::new();
    folder.write("a.ll", version(0));
    let daemon = Daemon::start(&folder, "a.ll -o out.ll");
    let mut sizes = Vec::new();
    for answer in 1..=EDITS {
        folder.write("a.ll", version(answer));
        daemon.expect("out.ll", answer);
        let status = fs::read_to_string(format!("/proc/{}/status", daemon.child.id())).unwrap();
        let line = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap();
        sizes.push(1024 * line.trim_end_matches("kB").trim().parse::<usize>().unwrap());
    }
    let [early, late] = [&sizes[..20], &sizes[40..]].map(|sizes| *sizes.iter().max().unwrap());
    assert!(late < early + 20 * SIZE, "{sizes:?}");
}

#[test]
fn saving_by_rename_works_again_and_again() {
    let folder = folder_with("a.ll");
    let daemon = Daemon::start(&folder, "a.ll -o out.ll");
    for answer in 1..4 {
        folder.write("a.ll.tmp", module(answer));
        fs::rename(folder.path("a.ll.tmp"), folder.path("a.ll")).unwrap();
        daemon.expect("out.ll", answer);
    }
}

#[test]
fn a_file_that_is_deleted_and_written_anew_keeps_its_memos() {
    let folder = folder_with("a.ll");
    let daemon = Daemon::start(&folder, "a.ll -o out.ll");
    fs::remove_file(folder.path("a.ll")).unwrap();
    folder.write("a.ll", module(1));
    daemon.expect("out.ll", 1);
    fs::remove_file(folder.path("a.ll")).unwrap();
    daemon.build_until(|event| event["ok"] == false);
    assert!(folder.read("out.ll").contains("ret i32 1"));
    folder.write("a.ll", module(2));
    assert_eq!(daemon.expect("out.ll", 2)["optimized"], serde_json::json!(["answer"]));
}

#[test]
#[cfg(target_os = "linux")]
fn a_slow_writer_is_not_read_halfway() {
    let folder = folder_with("a.ll");
    let daemon = Daemon::start(&folder, "a.ll -o out.ll");
    let mut file = fs::File::create(folder.path("a.ll")).unwrap();
    for line in module(1).split_inclusive('\n') {
        std::thread::sleep(Duration::from_millis(60));
        file.write_all(line.as_bytes()).unwrap();
    }
    drop(file);
    let build = daemon.next_build();
    assert_eq!((&build["ok"], &build["functions"]), (&true.into(), &2.into()));
}

#[test]
fn the_last_of_a_burst_wins() {
    let folder = folder_with("ir/0.ll");
    let daemon = Daemon::start(&folder, "ir --out-dir out");
    for (answer, file) in (1..=20).flat_map(|answer| (0..10).map(move |file| (answer, file))) {
        folder.write(&format!("ir/{file}.ll"), module(answer));
    }
    daemon.build_until(|_| {
        (0..10).all(|file| folder.read(&format!("out/{file}.ll")).contains("ret i32 20"))
    });
}

#[test]
fn a_broken_file_keeps_the_last_good_output() {
    let folder = folder_with("a.ll");
    let daemon = Daemon::start(&folder, "a.ll -o out.ll");
    folder.write("a.ll", module(1).replace("ret i32", "rot i32"));
    daemon.build_until(|event| event["ok"] == false);
    assert!(folder.read("out.ll").contains("ret i32 0"));
    folder.write("a.ll", module(2));
    assert_eq!(daemon.expect("out.ll", 2)["optimized"], serde_json::json!(["answer"]));
}

#[test]
fn files_and_folders_appear_and_vanish() {
    let folder = folder_with("ir/a.ll");
    let daemon = Daemon::start(&folder, "ir --out-dir ir/out");
    folder.write("ir/new/deep/b.ll", module(1));
    daemon.expect("ir/out/new/deep/b.ll", 1);
    folder.write("ir/new/deep/b.ll", module(2));
    daemon.expect("ir/out/new/deep/b.ll", 2);
    fs::rename(folder.path("ir/new"), folder.path("away")).unwrap();
    daemon.build_until(|event| event["functions"] == 2);
    assert!(!folder.path("ir/out/new").exists());
    fs::remove_dir_all(folder.path("ir")).unwrap();
    daemon.build_until(|event| event["ok"] == false);
    folder.write("ir/a.ll", module(3));
    daemon.expect("ir/out/a.ll", 3);
}

#[test]
fn a_file_may_take_the_place_of_a_folder() {
    let folder = folder_with("ir/a.ll");
    folder.write("ir/b.ll/inner.ll", module(1));
    let daemon = Daemon::start(&folder, "ir --out-dir out");
    fs::remove_dir_all(folder.path("ir/b.ll")).unwrap();
    folder.write("ir/b.ll", module(2));
    daemon.expect("out/b.ll", 2);
}

#[test]
fn links_are_followed_and_may_be_pointed_elsewhere() {
    let folder = folder_with("first/a.ll");
    folder.write("second/a.ll", module(2));
    symlink("first", folder.path("current")).unwrap();
    symlink("current/a.ll", folder.path("link.ll")).unwrap();
    let daemon = Daemon::start(&folder, "link.ll -o out.ll");
    folder.write("first/a.ll", module(1));
    daemon.expect("out.ll", 1);
    symlink("second", folder.path("next")).unwrap();
    fs::rename(folder.path("next"), folder.path("current")).unwrap();
    daemon.expect("out.ll", 2);
    folder.write("second/a.ll", module(3));
    daemon.expect("out.ll", 3);
}

#[test]
fn an_unchanged_output_is_not_written_again() {
    let folder = folder_with("a.ll");
    let daemon = Daemon::start(&folder, "a.ll -o out.ll");
    let identity = || {
        folder.path("out.ll").metadata().map(|file| (file.ino(), file.modified().unwrap())).unwrap()
    };
    let before = identity();
    folder.write("a.ll", module(0) + "; a comment\n");
    assert_eq!(daemon.next_build()["optimized"], serde_json::json!([]));
    assert_eq!(identity(), before);
    fs::remove_file(folder.path("out.ll")).unwrap();
    folder.write("a.ll", module(0));
    daemon.expect("out.ll", 0);
}

#[test]
fn inline_assembly_that_moves_in_its_source_is_not_optimized_again() {
    let function =
        "define void @pause() {\n  call void asm \"nop\", \"\"(), !srcloc !0\n  ret void\n}\n";
    let folder = Folder::new();
    folder.write("a.ll", format!("{function}!0 = !{{i64 100}}"));
    let daemon = Daemon::start(&folder, "a.ll -o out.ll");
    folder.write("a.ll", format!("{function}!0 = !{{i64 200}}"));
    assert_eq!(daemon.next_build()["optimized"], serde_json::json!([]));
    assert!(
        folder.read("out.ll").contains("!srcloc !0")
            && folder.read("out.ll").contains("!0 = !{i64 200}")
    );
}

#[test]
fn an_explanation_starts_with_what_was_optimized_and_counts_the_rest() {
    let functions = |local: &str| -> String {
        (0..25)
            .map(|index| format!("define i32 @f{index}(i32 %{local}) {{\n  ret i32 %{local}\n}}\n"))
            .collect()
    };
    let folder = Folder::new();
    folder.write("a.ll", functions("old") + &module(0));
    let mut child = folder
        .command("watch -O1 --explain a.ll -o out.ll")
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    let _daemon = Daemon { folder: &folder, child, finished: channel().1 };
    lines.find(|line| line.starts_with("optimized"));
    folder.write("a.ll", functions("new") + &module(1));
    let explanation: Vec<_> = lines.take_while(|line| !line.starts_with("optimized")).collect();
    assert!(explanation[0].starts_with("answer: "), "{explanation:?}");
    assert!(explanation.last().unwrap().starts_with("and 15 more "), "{explanation:?}");
}

#[test]
fn an_interrupt_leaves_only_whole_files() {
    let folder = folder_with("a.ll");
    let mut daemon = Daemon::start(&folder, "a.ll -o out.ll");
    folder.write("a.ll", module(1));
    assert!(
        Command::new("sh")
            .args(["-c", "kill -INT $0", &daemon.child.id().to_string()])
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(daemon.child.wait().unwrap().code(), Some(130));
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 2);
    assert!(folder.read("out.ll").contains("ret void\n}"));
}

#[test]
fn the_members_of_a_thin_archive_are_followed() {
    let archive = |member: &str| format!("!<thin>\n{:<48}{:<10}`\n", format!("{member}/"), 0);
    let folder = folder_with("lib/a.ll");
    folder.write("lib/thin.a", archive("a.ll"));
    let daemon = Daemon::start(&folder, "lib/thin.a -o out.ll");
    folder.write("lib/a.ll", module(1));
    daemon.expect("out.ll", 1);
    folder.write("lib/thin.a", archive("b.ll"));
    daemon.build_until(|event| event["ok"] == false);
    for answer in 2..4 {
        folder.write("lib/b.ll", module(answer));
        daemon.expect("out.ll", answer);
    }
}
