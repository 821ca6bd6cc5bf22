//! The JIT: what an edit compiles, and what stays as it was.

#![cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
#![expect(
    unsafe_code,
    clippy::undocumented_unsafe_blocks,
    reason = "the sources are the tests' own"
)]

use clave_db::{Options, Step};
use clave_native::Jit;

type Getter = extern "C" fn() -> i32;

const COUNTER: &str = "@count = global i32 0
define i32 @step() noinline {
  %value = load volatile i32, ptr @count
  ret i32 1
}
define i32 @next() {
  %old = load i32, ptr @count
  %step = call i32 @step()
  %new = add i32 %old, %step
  store i32 %new, ptr @count
  ret i32 %new
}
define i32 @other() {
  ret i32 7
}
";

fn unoptimized() -> Jit {
    Jit::new(Options { pipeline: clave_db::Level::O0.into(), ..Options::default() }).unwrap()
}

/// Sets the one source, and gives the functions that this compiles.
fn edit(jit: &mut Jit, source: impl Into<String>) -> Vec<String> {
    jit.database().set_source("main.ll", source.into());
    let activity = unsafe { jit.update() }.unwrap().activity.into_iter();
    activity
        .filter(|activity| activity.steps.contains(&Step::Compile))
        .map(|activity| activity.function)
        .collect()
}

fn getter(jit: &mut Jit, name: &str) -> Getter {
    unsafe { jit.function(name) }.unwrap()
}

#[test]
fn an_edit_compiles_one_function_and_keeps_the_variables() {
    let mut jit = unoptimized();
    assert_eq!(edit(&mut jit, COUNTER), ["step", "next", "other"]);
    let next = getter(&mut jit, "next");
    assert_eq!([next(), next()], [1, 2]);

    let source = COUNTER.replace("ret i32 1", "ret i32 10");
    assert_eq!(edit(&mut jit, &source), ["step"]);
    assert_eq!(next(), 12);

    assert_eq!(edit(&mut jit, source.replace("global i32 0", "global i32 100")), [""; 0]);
    assert_eq!(next(), 110);
}

#[test]
fn a_variable_that_grows_takes_its_pointers_along() {
    let source = |numbers: &str| {
        format!(
            "@numbers = global {numbers}\n@pointer = global ptr @numbers\n\
             define i32 @first() {{\n  %address = load ptr, ptr @pointer\n  \
             %value = load i32, ptr %address\n  ret i32 %value\n}}\n"
        )
    };
    let mut jit = unoptimized();
    edit(&mut jit, source("[1 x i32] [i32 1]"));
    let first = getter(&mut jit, "first");
    assert_eq!(first(), 1);
    edit(&mut jit, source("[3 x i32] [i32 2, i32 3, i32 4]"));
    assert_eq!(first(), 2);
}

#[test]
fn a_definition_wins_over_the_host_for_as_long_as_it_is_there() {
    extern "C" fn from_host() -> i32 {
        1
    }
    let caller = "define i32 @ask() {\n  %answer = call i32 @answer()\n  ret i32 %answer\n}\n";
    let declared = format!("{caller}declare i32 @answer()");
    let mut jit = unoptimized();
    jit.define("answer", from_host as _);
    edit(&mut jit, &declared);
    let ask = getter(&mut jit, "ask");
    assert_eq!(ask(), 1);
    edit(&mut jit, format!("{caller}define i32 @answer() {{\n  ret i32 2\n}}"));
    assert_eq!(ask(), 2);
    edit(&mut jit, &declared);
    assert_eq!(ask(), 1);
}

#[test]
fn an_error_leaves_the_old_code_running() {
    let mut jit = unoptimized();
    edit(&mut jit, COUNTER);
    let other = getter(&mut jit, "other");
    let mut error_of = |source: String, name| {
        jit.database().set_source("main.ll", source);
        unsafe { jit.function::<Getter>(name) }.unwrap_err().to_string()
    };
    let undefined = COUNTER.replace("ret i32 7", "ret i32 %seven");
    assert!(error_of(undefined, "other").starts_with("main.ll:14:11: "));
    let missing =
        COUNTER.replace("ret i32 7", "%x = call i32 @lost()\nret i32 %x") + "declare i32 @lost()";
    assert_eq!(error_of(missing, "other"), "nothing defines `lost`");
    assert_eq!(error_of(COUNTER.into(), "count"), "there is no function `@count`");
    assert_eq!(other(), 7);
}

#[test]
fn machine_code_has_the_lines_of_mlir_text_on_request() {
    let mut options = Options::default();
    options.print.line_tables = true;
    let mut jit = Jit::new(options).unwrap();
    let source = "\nfunc.func @square(%x: i32) -> i32 {\n  %y = arith.muli %x, %x : i32\n  return %y : i32\n}";
    jit.database().set_source("square.mlir", source);
    let found = std::sync::Mutex::new(Vec::new());
    let build = jit.database().load_with(clave_db::Fallback::Refuse(""), |program, _| {
        let places = program.items.iter().filter_map(|item| item.lines).flat_map(|it| &it.places);
        found.lock().unwrap().extend(places.flatten().map(|place| (place.line, place.column)));
        Ok(())
    });
    assert!(build.unwrap().is_ok());
    let mut found = found.into_inner().unwrap();
    found.dedup();
    assert_eq!(found, [(3, 3), (4, 3)]);
}
