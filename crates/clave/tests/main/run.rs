//! `clave run` and `--backend cranelift`, none of which needs LLVM.

#![cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]

use std::path::{Path, PathBuf};

use crate::{Folder, clave, text, transcript};

const ARGUMENTS: &str = "declare i32 @puts(ptr)
define i32 @main(i32 %count, ptr %words) {
  %second = getelementptr ptr, ptr %words, i64 2
  %word = load ptr, ptr %second
  call i32 @puts(ptr %word)
  ret i32 %count
}
define double @half() {
  ret double 0.5
}
define void @odd(double %x) {
  ret void
}
";

const ASSEMBLY: &str = "define i32 @main() {
  call void asm sideeffect \"syscall\", \"\"()
  ret i32 0
}
";

fn files(folder: &str, extension: &str) -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../testdata").join(folder);
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let paths: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|found| found == extension)).collect();
    assert!(!paths.is_empty());
    paths
}

/// Runs `program` unoptimized and optimized. It must print what the file beside it holds, or
/// nothing.
fn check(program: &Path) {
    let expected = std::fs::read_to_string(program.with_extension("expected")).unwrap_or_default();
    for level in ["-O0", "-O2"] {
        let output = clave().args(["run", "--no-cache", level]).arg(program).output().unwrap();
        let context = format!("{} {level}: {}", program.display(), text(&output.stderr));
        assert_eq!(text(&output.stdout), expected, "{context}");
        assert!(output.status.success(), "{}, {context}", output.status);
    }
}

#[test]
#[cfg(target_arch = "x86_64")]
fn the_traps_exit_with_zero() {
    for trap in files("traps", "ll") {
        check(&trap);
    }
}

#[test]
fn the_programs_print_what_is_expected() {
    for program in [files("programs", "ll"), files("examples/ownership", "mlir")].concat() {
        check(&program);
    }
}

#[test]
fn the_programs_on_tensors_print_what_is_expected() {
    for program in files("tensors/results", "mlir") {
        check(&program);
    }
}

#[test]
fn each_tensor_is_freed_once() {
    let folder = Folder::new();
    folder.write("frees.mlir", include_str!("../../../../testdata/tensors/frees.mlir"));
    let lowered = text(&folder.run("build frees.mlir -O0 --emit llvm").stdout).to_string();
    let count_calls = |line: &str| {
        if line.starts_with("declare") {
            return format!("{line}\n");
        }
        line.replace("@malloc(", "@counted_malloc(").replace("@free(", "@counted_free(") + "\n"
    };
    let counted: String = lowered.lines().map(count_calls).collect();
    assert!(counted.contains("call void @counted_free("));
    folder.write("counted.ll", counted);
    let output = folder.run("run counted.ll -O0");
    let expected = "( 2, 1, 2, 1 )\n( 5, 5, 5, 5 )\n10\n0\n";
    assert_eq!(text(&output.stdout), expected, "{}", text(&output.stderr));
}

#[test]
fn a_function_from_elsewhere_may_return_any_buffer() {
    let folder = Folder::new();
    let mut run = clave();
    run.args(["run", "--no-cache"]);
    // Each is lowered alone, so the caller sees only declarations.
    for source in files("tensors/external", "mlir") {
        let lowered =
            folder.path(source.file_stem().unwrap().to_str().unwrap()).with_extension("ll");
        let mut build = clave();
        build.args(["build", "--no-cache", "--emit", "llvm", "-o"]).arg(&lowered).arg(source);
        assert!(build.status().unwrap().success());
        run.arg(lowered);
    }
    let output = run.output().unwrap();
    let expected = "( 1, 2 )\n( 9, 2 )\n( 4, 8 )\n( 5, 6 )\n( 14, 14 )\n( 7, 7 )\n";
    assert_eq!(text(&output.stdout), expected, "{}", text(&output.stderr));
    assert!(output.status.success());
}

#[test]
fn a_program_gets_its_arguments_and_gives_its_status() {
    let folder = Folder::new();
    folder.write("main.ll", ARGUMENTS);
    insta::assert_snapshot!(folder.session(&[
        "run main.ll -- one two --three",
        "run main.ll --entry half",
        "run main.ll --entry odd",
        "run main.ll --entry absent",
        "run absent.ll",
    ]));
}

#[test]
fn what_cannot_run_is_named() {
    let folder = Folder::new();
    folder.write("assembly.ll", ASSEMBLY);
    folder.write("missing.ll", ARGUMENTS.replace("puts", "put_it"));
    folder.write("web.ll", format!("target triple = \"wasm32\"\n{ARGUMENTS}"));
    insta::assert_snapshot!(folder.session(&[
        "run assembly.ll",
        "run missing.ll",
        "run web.ll",
        "build missing.ll --backend cranelift -o missing.s",
        "build missing.ll --backend gcc -o missing.o",
    ]));
}

#[test]
fn without_llvm_objects_come_from_cranelift() {
    let folder = Folder::new();
    folder.write("main.ll", ARGUMENTS);
    folder.write("assembly.ll", ASSEMBLY);
    let without_llvm =
        |call| folder.command(call).env("PATH", folder.path("nothing")).output().unwrap();
    let built = without_llvm("build main.ll -o main.o");
    assert!(folder.read("main.o").starts_with("\x7fELF"));
    let refused = without_llvm("build assembly.ll --backend cranelift -o assembly.o");
    insta::assert_snapshot!(transcript(&built) + &transcript(&refused));
}

#[test]
fn the_disk_cache_has_machine_code_whatever_its_constants_hold() {
    let folder = Folder::new();
    let compiled = |greeting: &str| {
        let source = format!(
            "@text = private unnamed_addr constant [3 x i8] c\"{greeting}\\00\"\n\
             declare i32 @puts(ptr)\n\
             define void @main() {{\n  call i32 @puts(ptr @text)\n  ret void\n}}\n"
        );
        folder.write("main.ll", source);
        let output = folder.run("run main.ll --explain --cache-dir cache");
        assert_eq!(text(&output.stdout), format!("{greeting}\n"));
        text(&output.stderr).contains("compile")
    };
    assert_eq!(["hi", "hi", "ho"].map(compiled), [true, false, false]);
}

/// A file with a constructor and a destructor of the usual priority, and two of `priority`.
fn with_hooks(file: &str, priority: u32) -> String {
    let mut source = String::from("declare i32 @puts(ptr)\n");
    for (list, word) in [("ctors", "init"), ("dtors", "fini")] {
        for (name, text) in [("usual", format!("{file}--")), ("ranked", priority.to_string())] {
            source += &format!(
                "@{word}.{name}.text = private constant [9 x i8] c\"{word} {text}\\00\"\n\
                 define internal void @{word}.{name}() {{\n\
                   call i32 @puts(ptr @{word}.{name}.text)\n  ret void\n}}\n"
            );
        }
        source += &format!(
            "@llvm.global_{list} = appending global [2 x {{i32, ptr, ptr}}] [\
               {{i32, ptr, ptr}} {{i32 65535, ptr @{word}.usual, ptr null}}, \
               {{i32, ptr, ptr}} {{i32 {priority}, ptr @{word}.ranked, ptr null}}]\n"
        );
    }
    source
}

#[test]
fn the_constructors_and_destructors_of_all_files_run_in_order() {
    let folder = Folder::new();
    folder.write("a.ll", with_hooks("a", 300) + "define void @main() {\n  ret void\n}\n");
    folder.write("b.ll", with_hooks("b", 200));
    for call in ["run a.ll b.ll -O0", "run a.ll b.ll -O2"] {
        assert_eq!(
            text(&folder.run(call).stdout),
            "init 200\ninit 300\ninit a--\ninit b--\nfini b--\nfini a--\nfini 300\nfini 200\n"
        );
    }
}

#[test]
fn an_appending_array_has_the_members_of_all_files() {
    let folder = Folder::new();
    folder.write(
        "a.ll",
        "@one = global i32 1\n@all = appending global [2 x ptr] [ptr @one, ptr null]\n\
         define i32 @main() {\n  %third = getelementptr ptr, ptr @all, i64 2\n\
           %address = load ptr, ptr %third\n  %value = load i32, ptr %address\n  ret i32 %value\n}\n",
    );
    folder.write("b.ll", "@seven = global i32 7\n@all = appending global [1 x ptr] [ptr @seven]\n");
    assert_eq!(folder.run("run a.ll b.ll -O0").status.code(), Some(7));
}

#[test]
fn an_allocator_that_a_library_would_bypass_is_refused() {
    let folder = Folder::new();
    let run = |allocator: &str, callee: &str| {
        let source = format!(
            "@room = global [64 x i8] zeroinitializer\n\
             define {allocator}(i64 %size) {{\n  ret ptr @room\n}}\n\
             declare void @{callee}()\n\
             define i32 @main() {{\n  call void @{callee}()\n  ret i32 7\n}}\n"
        );
        folder.write("main.ll", source);
        folder.run("run main.ll -O2")
    };
    let in_cxx_library = "_ZSt15get_new_handlerv";
    for (allocator, callee, title) in
        [("ptr @malloc", "getpid", "`malloc`"), ("ptr @_Znwm", in_cxx_library, "`operator new`")]
    {
        let refused = run(allocator, callee);
        assert!(text(&refused.stderr).contains(&format!("replaces {title}")));
        assert_eq!(refused.status.code(), Some(1));
    }
    for allocator in ["internal ptr @malloc", "ptr @_Znwm"] {
        assert_eq!(run(allocator, "getpid").status.code(), Some(7));
    }
}

#[test]
fn a_nested_module_runs_and_calls_the_outer_one() {
    let folder = Folder::new();
    let source = "module @inner {
          func.func private @outer() -> index
          func.func @main() -> i32 {
            %table = arith.constant dense<[3, 42]> : tensor<2xi32>
            %index = call @outer() : () -> index
            %found = tensor.extract %table[%index] : tensor<2xi32>
            return %found : i32
          }
        }
        func.func @outer() -> index {
          %one = arith.constant 1 : index
          return %one : index
        }";
    folder.write("nested.mlir", source);
    for passes in ["-O0", "-O2", "--passes one-shot-bufferize"] {
        let output = folder.run(&format!("run nested.mlir {passes}"));
        assert_eq!(output.status.code(), Some(42), "{passes}: {}", transcript(&output));
    }
}
