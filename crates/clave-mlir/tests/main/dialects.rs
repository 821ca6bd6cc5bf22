//! A dialect that another crate adds.

use std::any::Any;

use clave_db::{Level, Options};
use clave_ir::{Dialect, Dialects, Effects, OpDefinition, OpInfo, Traits};
use clave_mlir::{Property, Syntax, Takes, TypeSyntax};

use crate::{build, options, outcome};

struct Definition(OpInfo, [&'static (dyn Any + Sync); 1]);

impl OpDefinition for Definition {
    fn info(&self) -> &OpInfo {
        &self.0
    }

    fn interfaces(&self) -> &[&(dyn Any + Sync)] {
        &self.1
    }
}

const fn info(mlir: &'static str, traits: Traits) -> OpInfo {
    OpInfo { mlir, traits, effects: Effects::WORST, ..OpInfo::PURE }
}

static FUNCTION: Definition =
    Definition(info("toy.func", Traits::FUNCTION.union(Traits::ISOLATED)), [&Syntax::FUNCTION]);
static WRAP: Definition = Definition(
    info("toy.wrap", Traits::empty()),
    [&Syntax::new("value: T, extra*: index -> B where T: int")
        .properties(&[Property::optional("by", Takes::Symbol)])
        .format("%value{[%extra]}{ by $by} attr-dict : T into B")],
);
static STOP: Definition =
    Definition(info("toy.stop", Traits::TERMINATOR), [&Syntax::new("").format("attr-dict")]);
static TOY: Dialect = Dialect {
    name: "toy",
    ops: &[&FUNCTION, &WRAP, &STOP],
    interfaces: &[&TypeSyntax {
        name: "toy.box",
        check: |parameters| {
            if parameters.is_empty() { Err("a box needs a content".into()) } else { Ok(()) }
        },
    }],
};

fn run(source: &str) -> Result<String, String> {
    outcome(&build(
        Options { dialects: Dialects::default().with(&TOY), ..options(Level::O0) },
        &[source.as_bytes()],
    ))
}

#[test]
fn its_operations_and_types_have_their_own_syntax() {
    let output = run("!box = !toy.box< i32,size:4 >
        toy.func private @f(%x: i32, %i: index, %b: !box) {
          %0 = toy.wrap %x [%i,%i] by @f : i32 into !toy.box<i32, size: 4>
          %1 = \"toy.wrap\"(%x) : (i32) -> !toy.box<[shared,  1 : i8]>
          toy.stop
        }");
    let expected = "!box = !toy.box< i32,size:4 >
module {
  toy.func private @f(%x: i32, %i: index, %b: !box) {
    %0 = toy.wrap %x[%i, %i] by @f : i32 into !box
    %1 = toy.wrap %x : i32 into !toy.box<[shared, 1 : i8]>
    toy.stop
  }
}
";
    assert_eq!(output.unwrap(), expected);
}

#[test]
fn its_signatures_and_types_are_checked() {
    let in_function =
        |op: &str| run(&format!("toy.func @f(%x: f32) {{ {op} toy.stop }}")).unwrap_err();
    assert_eq!(
        in_function("toy.wrap %x : f32 into i1"),
        "`toy.wrap` needs a signless integer or `index`, not `f32`"
    );
    assert_eq!(
        in_function("\"toy.wrap\"() : () -> i1"),
        "`toy.wrap` needs at least 1 operand, but has 0"
    );
    assert_eq!(
        in_function("\"toy.warp\"() : () -> ()"),
        "`toy.warp` is no operation of its dialect"
    );
    assert_eq!(in_function("ub.poison : !toy.box"), "a box needs a content");
    assert_eq!(in_function("ub.poison : !toy.bag"), "there is no type `!toy.bag`");
}
