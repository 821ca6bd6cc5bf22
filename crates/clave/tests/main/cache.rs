//! The disk cache makes one-shot builds incremental, and whatever happens to it, the output is
//! right.

use std::fs;
use std::process::{Command, Stdio};
use std::time::Duration;

use fastrand::Rng;

use crate::{Folder, text, transcript};

const FUNCTIONS: usize = 150;

/// A module in which each function calls the next two, and one has `edit` in it.
fn program(edit: usize) -> String {
    let function = |index: usize| {
        let first = (index + 1) % FUNCTIONS;
        let second = (index + 2) % FUNCTIONS;
        let factor = if index == edit % FUNCTIONS { edit + 3 } else { 2 };
        format!(
            "define i32 @f{index}(i32 %x) noinline {{\n  %slot = alloca i32\n  store i32 %x, ptr %slot\n  \
             %a = call i32 @f{first}(i32 %x)\n  %b = call i32 @f{second}(i32 %a)\n  %c = call i32 @small(i32 %b)\n  \
             %d = mul i32 %c, {factor}\n  ret i32 %d\n}}\n"
        )
    };
    (0..FUNCTIONS).map(function).collect::<String>()
        + "define i32 @small(i32 %x) {\n  %y = add i32 %x, 1\n  ret i32 %y\n}\n"
}

fn cached(folder: &Folder, output: &str) -> Command {
    folder.command(&format!("build a.ll -o {output} --cache-dir cache --message-format json"))
}

/// Builds with the cache, checks the output against a build without, and gives the number of
/// optimized functions.
fn build(folder: &Folder) -> usize {
    let event: serde_json::Value =
        serde_json::from_slice(&cached(folder, "out.ll").output().unwrap().stdout).unwrap();
    assert_eq!(folder.read("out.ll"), transcript(&folder.run("build a.ll --no-cache")));
    event["optimized"].as_array().unwrap().len()
}

#[test]
fn a_second_build_runs_passes_only_on_what_changed() {
    let folder = Folder::new();
    folder.write("a.ll", program(0));
    assert_eq!((build(&folder), build(&folder)), (FUNCTIONS + 1, 0));
    folder.write("a.ll", program(FUNCTIONS));
    assert_eq!(build(&folder), 1);
    folder.write("a.ll", program(FUNCTIONS).replace("add i32 %x, 1", "add i32 %x, 5"));
    assert_eq!(build(&folder), FUNCTIONS + 1);
    let entries = walkdir::WalkDir::new(folder.path("cache")).into_iter().flatten();
    let files = entries.filter(|entry| entry.file_type().is_file()).count();
    let usage = format!("cache: {files} files");
    assert!(files > 0 && text(&folder.run("cache --cache-dir cache").stdout).starts_with(&usage));
    assert!(
        text(&folder.run("cache clear --cache-dir cache").stdout).starts_with("cache: 0 files")
    );
    assert_eq!(build(&folder), FUNCTIONS + 1);
}

#[test]
fn damage_costs_only_time() {
    let folder = Folder::new();
    let mut random = Rng::with_seed(1);
    for edit in 0..4 {
        folder.write("a.ll", program(edit));
        assert_eq!(build(&folder), FUNCTIONS + 1);
        for path in fs::read_dir(folder.path("cache")).unwrap().map(|entry| entry.unwrap().path()) {
            let mut bytes = fs::read(&path).unwrap();
            let at = random.usize(..bytes.len());
            if edit % 2 == 0 {
                bytes[at] ^= 1
            } else {
                bytes.truncate(at)
            }
            fs::write(path, bytes).unwrap();
        }
    }
    fs::remove_dir_all(folder.path("cache")).unwrap();
    folder.write("cache", "a file where the folder should be");
    assert_eq!(build(&folder), FUNCTIONS + 1);
}

#[test]
fn builds_may_be_killed_and_may_overlap() {
    let folder = Folder::new();
    let mut random = Rng::with_seed(2);
    for edit in 0..8 {
        folder.write("a.ll", program(edit));
        let [mut killed, mut other] = ["one.ll", "two.ll"]
            .map(|name| cached(&folder, name).stdout(Stdio::null()).spawn().unwrap());
        std::thread::sleep(Duration::from_millis(random.u64(..120)));
        killed.kill().unwrap();
        killed.wait().unwrap();
        assert!(other.wait().unwrap().success());
        assert_eq!(build(&folder), 0);
        assert_eq!(folder.read("two.ll"), folder.read("out.ll"));
        assert!(
            folder.read("one.ll").is_empty() || folder.read("one.ll").contains("define i32 @small")
        );
    }
}
