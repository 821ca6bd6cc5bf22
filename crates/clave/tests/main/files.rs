//! File tests. A file under `testdata` whose first line is a comment such as `; clave: build
//! --passes sccp` is given to that command, and what it prints is compared with the snapshot beside
//! it.

use std::path::Path;

use crate::{clave, transcript};

#[test]
fn each_file_prints_its_snapshot() {
    insta::glob!("../../../../testdata", "**/*.{ll,mlir}", |path| {
        let source = std::fs::read(path).unwrap();
        let first_line = crate::text(source.split(|&byte| byte == b'\n').next().unwrap());
        if let Some(arguments) =
            first_line.trim_start_matches([';', '/', ' ']).strip_prefix("clave:")
        {
            check(path, arguments);
        }
    });
}

fn check(path: &Path, arguments: &str) {
    let folder = path.parent().unwrap();
    let name = path.file_name().unwrap().to_str().unwrap();
    let mut arguments = arguments.split_whitespace();
    let command = arguments.next().unwrap();
    let checks = if command == "build" { &["--verify-each", "--no-cache"][..] } else { &[] };
    let arguments = arguments.filter(|argument| !checks.contains(argument));
    let output = clave()
        .current_dir(folder)
        .args([command, name])
        .args(checks)
        .args(arguments)
        .output()
        .unwrap();
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path(folder);
    settings.set_prepend_module_to_snapshot(false);
    settings.remove_snapshot_suffix();
    settings.remove_input_file();
    settings.set_omit_expression(true);
    settings.bind(|| insta::assert_snapshot!(name, transcript(&output)));
}
