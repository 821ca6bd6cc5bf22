//! Replacing functions under the JIT.

#![expect(
    unsafe_code,
    clippy::undocumented_unsafe_blocks,
    reason = "the programs are the tests' own"
)]

use clave_builder::{Function, FunctionBuilder, Global, ModuleBuilder, constants};
use clave_db::{Level, Options};
use clave_ir::Type;
use clave_native::Jit;
use fastrand::Rng;

use crate::edits::{EDITS, Program, SEEDS};

type Getter = extern "C" fn() -> i32;

fn getter(name: &str) -> Function {
    Function::new(name, &[], &[Type::I32])
}

/// The function that gives `number` plus the results of `callees`.
fn sum(function: Function, number: i64, callees: &[&str]) -> FunctionBuilder {
    let mut code = function.define();
    let mut total = code.int(Type::I32, number);
    for callee in callees {
        let result = code.call(getter(callee), &[])[0];
        total = code.add(total, result);
    }
    code.ret(&[total]);
    code
}

/// Sets `code`, and gives the functions that the update has so much as looked at.
fn replace(jit: &mut Jit, code: FunctionBuilder) -> usize {
    ModuleBuilder::new(jit.database(), "main").set(code);
    unsafe { jit.update() }.unwrap().functions
}

#[test]
fn an_update_looks_only_at_what_may_have_changed() {
    extern "C" fn from_host() -> i32 {
        100
    }
    let mut jit = Jit::new(Options::default()).unwrap();
    jit.define("host", from_host as _);
    let mut module = ModuleBuilder::new(jit.database(), "main");
    for number in 0..200 {
        module.set(sum(getter(&format!("caller{number}")), number, &["leaf"]));
    }
    module.set(getter("host")).set(sum(getter("hidden").private(), 1, &[]));
    assert_eq!(replace(&mut jit, sum(getter("leaf"), 0, &["hidden"])), 202);
    let caller: Getter = unsafe { jit.function("caller7") }.unwrap();
    assert_eq!(caller(), 8);

    assert_eq!(replace(&mut jit, sum(getter("leaf"), 10, &["host"])), 1);
    assert_eq!(caller(), 117);
    assert_eq!(replace(&mut jit, sum(getter("leaf"), 10, &["hidden"])), 2);
    assert_eq!(replace(&mut jit, sum(getter("hidden").private(), 20, &[])), 2);
    assert_eq!(caller(), 37);
    assert_eq!(replace(&mut jit, sum(getter("leaf").at("moved.toy", 9, 9), 10, &["hidden"])), 0);

    ModuleBuilder::new(jit.database(), "main").set(sum(getter("leaf"), 0, &["lost"]));
    assert_eq!(unsafe { jit.update() }.unwrap_err().reports[0].code, "clave::undefined");
    assert_eq!(caller(), 37);
    assert_eq!(replace(&mut jit, sum(getter("lost").private(), 5, &[])), 2);
    assert_eq!(caller(), 12);
}

#[test]
fn a_new_item_is_patched_in_unless_another_source_has_its_name() {
    extern "C" fn from_host() -> i32 {
        100
    }
    let mut jit = Jit::new(Options::default()).unwrap();
    jit.define("host", from_host as _);
    jit.define("late", from_host as _);
    let text =
        "declare i32 @late()\ndefine i32 @early() {\n  %x = call i32 @late()\n  ret i32 %x\n}";
    jit.database().set_source("early.ll", text);
    assert_eq!(replace(&mut jit, sum(getter("first"), 1, &[])), 2);
    let call = |jit: &mut Jit, name| unsafe { jit.function::<Getter>(name) }.unwrap()();

    ModuleBuilder::new(jit.database(), "main").set(getter("host"));
    assert_eq!(replace(&mut jit, sum(getter("second"), 2, &["first", "host"])), 1);
    assert_eq!(replace(&mut jit, sum(getter("third"), 3, &["second"])), 1);
    assert_eq!(replace(&mut jit, sum(getter("second"), 20, &["first", "host"])), 1);
    assert_eq!([call(&mut jit, "third"), call(&mut jit, "early")], [124, 100]);

    assert_eq!(replace(&mut jit, sum(getter("late"), 7, &[])), 5);
    assert_eq!(call(&mut jit, "early"), 7);
    ModuleBuilder::new(jit.database(), "main").set(sum(getter("early"), 0, &[]));
    assert_eq!(unsafe { jit.update() }.unwrap_err().reports[0].code, "clave::duplicate_symbol");
}

#[test]
fn patches_share_a_variable_that_nothing_wrote_at_first() {
    for global in [Global::private, Global::thread_local, |it| Global::private(it).thread_local()] {
        let counter = |name, step| {
            let mut code = getter(name).define();
            let address = code.address_of("count");
            let old = code.load(Type::I32, address);
            if step != 0 {
                let step = code.int(Type::I32, step);
                let new = code.add(old, step);
                code.store(new, address);
            }
            code.ret(&[old]);
            code
        };
        let mut jit = Jit::new(Options::default()).unwrap();
        let count = global(Global::new("count", constants::int(Type::I32, 5)));
        ModuleBuilder::new(jit.database(), "main").set(count).set(counter("read", 0));
        replace(&mut jit, counter("write", 0));
        let [read, write] =
            ["read", "write"].map(|name| unsafe { jit.function::<Getter>(name) }.unwrap());
        assert_eq!(replace(&mut jit, counter("write", 10)), 1);
        assert_eq!([write(), write(), read()], [5, 15, 25]);
    }
}

#[test]
fn a_definition_that_has_lost_to_another_stays_out() {
    let mut jit = Jit::new(Options::default()).unwrap();
    let architecture = std::env::consts::ARCH;
    let targeted = format!(
        "func.func @answer() -> i32 {{\n  %one = arith.constant 1 : i32\n  return %one : i32\n\
         }} decorated [deco.target(\"{architecture}\")]"
    );
    jit.database().set_source("targeted.mlir", targeted);
    for number in [2, 3] {
        replace(&mut jit, sum(getter("answer"), number, &[]));
        assert_eq!(unsafe { jit.function::<Getter>("answer") }.unwrap()(), 1);
    }
}

#[test]
fn random_edits_run_as_the_program_says() {
    for (seed, level) in (0..2 * SEEDS).zip([Level::O2, Level::O2, Level::O0].into_iter().cycle()) {
        let mut random = Rng::with_seed(seed);
        let mut program = Program::new(&mut random);
        let mut jit = Jit::new(Options { pipeline: level.into(), ..Options::default() }).unwrap();
        program.set_all(jit.database());
        let outer: extern "C" fn(i32) -> i32 = unsafe { jit.function("outer") }.unwrap();
        let mut loaded = program.clone();
        let mut count = 0;
        let mut patches = 0;
        for step in 0..EDITS {
            for _ in 0..random.u8(1..3) {
                let edited = program.edit(&mut random);
                program.set(jit.database(), edited);
            }
            let update = unsafe { jit.update() };
            assert_eq!(update.is_ok(), program.is_sound(), "seed {seed}, edit {step}");
            if let Ok(build) = update {
                loaded = program.clone();
                patches += usize::from(build.functions < 8);
            }
            assert_eq!(outer(5), loaded.outer(5, &mut count), "seed {seed}, edit {step}");
        }
        assert!(patches > EDITS / 4, "{patches} patches");
    }
}
