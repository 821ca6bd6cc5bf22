//! The language, its dialect, and what an edit reruns.

use std::process::Command;

use clave::db::Step;
use clave::passes::Pass;
use clave::passes::table::CANONICALIZE;
use clave::{Build, Database, Language, Level, Options, Pipeline, PrintOptions};
use clave_calc::{Compiler, dialect, options};

const SAMPLE: &str = include_str!("../../../testdata/examples/calc/fractions.calc");

fn compiler() -> Compiler {
    Compiler::new(Options { verify_each: true, ..options(Level::O2) })
}

fn text(build: &Build) -> &str {
    build.text().unwrap_or_else(|| panic!("{:#?}", build.reports))
}

/// The options that run `passes` and keep the dialect.
fn only(passes: &[&'static Pass]) -> Options {
    let pipeline = Pipeline::new(passes.to_vec());
    Options { pipeline, emit: Some(Language::Mlir), verify_each: true, ..options(Level::O0) }
}

fn build(module: &str, options: Options) -> Build {
    let mut database = Database::new(options);
    database.set_source("test.mlir", module.to_owned());
    database.build().unwrap()
}

/// The user's functions in `source` after `passes`.
fn after(passes: &[&'static Pass], source: &str) -> String {
    let build = Compiler::new(only(passes)).compile(source).unwrap().build;
    text(&build)
        .lines()
        .take_while(|line| !line.contains("llvm.") && !line.contains("//"))
        .collect::<Vec<_>>()
        .join("\n")
}

#[test]
fn an_edit_reruns_one_function_in_both_databases() {
    let mut warm = compiler();
    assert_eq!(warm.compile(SAMPLE).unwrap().translated, SAMPLE.matches("\ndef ").count());

    let edited = SAMPLE.replace("harmonic(10)", "harmonic(11)");
    let compiled = warm.compile(&edited).unwrap();
    assert_eq!(compiled.translated, 1);
    let read: Vec<_> =
        compiled.build.activity.iter().filter(|it| it.steps.contains(&Step::Read)).collect();
    assert_eq!(read.iter().map(|activity| &activity.function).collect::<Vec<_>>(), ["user.main"]);
    assert_eq!(text(&compiled.build), text(&compiler().compile(&edited).unwrap().build));
}

#[test]
fn an_edit_to_a_callee_leaves_callers_that_do_not_inline_it() {
    let mut warm = Compiler::new(options(Level::O1));
    warm.compile(SAMPLE).unwrap();
    let compiled = warm.compile(&SAMPLE.replace("1 / n + harmonic", "2 / n + harmonic")).unwrap();
    assert_eq!((compiled.translated, compiled.build.optimized()), (1, vec!["user.harmonic"]));
}

#[test]
fn moving_functions_reruns_nothing() {
    let mut warm = compiler();
    warm.compile(SAMPLE).unwrap();
    let compiled = warm.compile(&SAMPLE.replace("\ndef ", "\n# A comment.\ndef ")).unwrap();
    assert_eq!((compiled.translated, compiled.build.optimized()), (0, vec![]));
}

#[test]
fn layout_does_not_matter() {
    let other = format!("\u{feff}{}", SAMPLE.trim_end().replace('\n', "\r\n").replace(' ', "\t"));
    assert_eq!(
        text(&compiler().compile(&other).unwrap().build),
        text(&compiler().compile(SAMPLE).unwrap().build)
    );
}

#[test]
fn mistakes_are_located() {
    let deep = format!("def main() = {}", "(".repeat(100_000));
    let mut compiler = compiler();
    for (source, message) in [
        ("", "1:1: a program needs `def main()`"),
        ("def main() = 1 +", "1:17: expected an expression"),
        ("def f(é) = é\ndef main() = f(1, 2)", "2:14: `f` takes 1 argument"),
        ("def main() = f()", "1:14: there is no function `f`"),
        ("def main() = x", "1:14: there is no parameter `x`"),
        ("def f(x, x) = x", "1:10: there is already a parameter `x`"),
        ("def main() = 1 def main() = 2", "1:16: there is already a function `main`"),
        ("def main() = 9223372036854775808", "1:14: expected a number below 2^63"),
        (&deep, "1:142: this expression is nested too deeply"),
    ] {
        assert_eq!(compiler.compile(source).err().expect(message).to_string(), message);
    }
}

#[test]
fn canonicalize_folds_and_rewrites() {
    let source = "def moitié(x) = x * x; (0 + x * 1) / 2
        def main() = print 1/0; if 1/3 < 1/2 then print 1/2 - 2/3 else print 7";
    insta::assert_snapshot!(after(&[&CANONICALIZE], source));
}

#[test]
fn the_pass_prints_results() {
    insta::assert_snapshot!(after(&[&dialect::TRACE], "def main() = 1"));
}

#[test]
fn both_forms_read_back() {
    let custom = Compiler::new(only(&[&CANONICALIZE])).compile(SAMPLE).unwrap().build;
    let print = PrintOptions { generic: true, ..PrintOptions::default() };
    let generic = build(text(&custom), Options { print, ..only(&[]) });
    assert!(text(&generic).contains(r#""calc.constant"() <{value = array<i64: 1, 2>}>"#));
    let read_back = build(text(&generic), only(&[]));
    let dialect_lines =
        |build| text(build).lines().filter(|line| line.contains("!calc.ratio")).collect::<Vec<_>>();
    assert_eq!(dialect_lines(&read_back), dialect_lines(&custom));
}

#[test]
fn the_dialect_refuses_misuse() {
    for (module, message) in [
        ("calc.func private @f() -> i32", "must return one `!calc.ratio`"),
        ("func.func private @f(!calc.ratio<4>)", "a ratio has no parameters"),
        ("func.func @f(%x: i32) { calc.print %x : i32 return }", "needs `!calc.ratio` here"),
        (
            "func.func @f(%x: !calc.ratio) { calc.return %x : !calc.ratio }",
            "must stand directly in a `calc.func`",
        ),
        (
            "func.func @f() { %x = calc.constant [1] : !calc.ratio return }",
            "needs a numerator and a denominator",
        ),
        ("func.func @f() { %x = calc.constant [1, 2] : i32 return }", "gives `!calc.ratio`"),
    ] {
        let reports = build(module, only(&[])).reports;
        assert!(
            reports.iter().any(|report| report.message.contains(message)),
            "{module}: {reports:#?}"
        );
    }
}

/// What the program prints when it is called with `arguments`.
fn calc(arguments: &[&str]) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_clave-calc"));
    let output = command.args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

const SAMPLE_PATH: &str = "../../testdata/examples/calc/fractions.calc";

#[test]
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
fn a_program_runs_by_itself_and_through_the_commands() {
    let expected = include_str!("../../../testdata/examples/calc/fractions.expected");
    for level in ["-O0", "-O1", "-O2"] {
        assert_eq!(calc(&[SAMPLE_PATH, level]), expected, "{level}");
    }
    let folder = tempfile::tempdir().unwrap();
    let module = folder.path().join("fractions.mlir");
    std::fs::write(&module, calc(&[SAMPLE_PATH, "--mlir", "-O0", "-g"])).unwrap();
    let module = module.to_str().unwrap();
    assert_eq!(calc(&["run", module, "--no-cache"]), expected);
    let prints = |text: String| text.matches("calc.print %").count();
    assert_eq!(prints(calc(&["opt", module, "--calc-trace"])), prints(calc(&["opt", module])) + 5);
}

#[test]
fn the_examples_in_the_help_call_this_program() {
    for command in [&["help"][..], &["help", "build"], &["help", "show"]] {
        let help = calc(command);
        assert!(help.contains("\n  clave-calc ") && !help.contains("\n  clave "), "{help}");
    }
}

#[test]
fn positions_reach_the_line_tables() {
    let module = calc(&[SAMPLE_PATH, "--llvm", "-O0", "-g"]);
    assert!(module.contains("fractions.calc\""), "{module}");
    // The sum in `mean`.
    assert!(module.contains("!DILocation(line: 7, column: 21,"), "{module}");
}

#[test]
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
#[expect(unsafe_code, clippy::undocumented_unsafe_blocks, reason = "the program is the test's own")]
fn an_edit_replaces_one_function_in_running_code() {
    #[repr(C)]
    #[derive(PartialEq, Debug)]
    struct Ratio(i64, i64);

    let mut jit = clave::Jit::new(options(Level::O2)).unwrap();
    let mut front_end = clave_calc::FrontEnd::new("running.calc");
    for (divisor, functions, expected) in [(4, 6, Ratio(7, 4)), (6, 1, Ratio(7, 6))] {
        let source = format!(
            "def main() = part(3)\ndef part(x) = next(x + x) / {divisor}\ndef next(x) = x + 1"
        );
        front_end.set(jit.database(), &source).unwrap();
        assert_eq!(unsafe { jit.update() }.unwrap().functions, functions);
        let main: extern "C" fn() -> Ratio = unsafe { jit.function("user.main") }.unwrap();
        assert_eq!(main(), expected);
    }
}
