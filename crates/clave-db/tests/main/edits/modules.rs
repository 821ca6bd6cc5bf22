//! Random edits of files that two modules share, with plans and with items that passes make.

use clave_db::{
    Boundary, Build, Database, Language, Level, ModuleOptions, Options, Pass, Pipeline,
};
use clave_ir::{
    Builder, Constant, Editor, Fingerprint, Flags, Name, Op, Opcode, Operator, Position, Symbol,
    key,
};
use clave_passes::{Environment, Reach, table};
use fastrand::Rng;

use super::program::Program;
use super::{EDITS, SEEDS};

static POOL: Pass = Pass {
    names: &["pool"],
    summary: "Loads the constants of additions from globals that it makes.",
    reach: Reach::Function,
    run: pool,
};

fn pool(editor: &mut Editor, _: &dyn Environment) {
    let additions: Vec<Op> =
        editor.all_ops().filter(|&op| editor.opcode(op) == Opcode::Add).collect();
    for addition in additions {
        let Some(constant) = editor.as_constant(editor.operands(addition)[1]).cloned() else {
            continue;
        };
        let ty = constant.ty;
        let root = Operator { flags: Flags::CONSTANT, ..Operator::new(Opcode::Global) };
        let root =
            root.with_subject(ty).with_attribute(key::LINKAGE, clave_ir::Attr::text("private"));
        let mut builder = Builder::new(root);
        let initializer = builder.constant(constant);
        builder.set_operands(builder.root(), &[initializer]);
        let global = builder.finish();
        let symbol = Symbol::tagged(Name::new("pooled"), global.fingerprint() as u64);
        editor.add_item(symbol, global);

        let address = editor.constant(Constant::symbol(symbol));
        let load = Operator { align: clave_ir::Align::new(4), ..Operator::new(Opcode::Load) };
        let loaded = editor.compute(Position::Before(addition), load, &[address], ty);
        editor.set_operand(addition, 1, loaded);
    }
}

/// A program with two entry points, and a library of some of its files.
fn modules() -> [(&'static str, usize, ModuleOptions); 2] {
    let mut whole = Pipeline::from(Level::O2);
    whole.passes.insert(0, &POOL);
    let options = |pipeline, names: &[&str]| {
        let exported = Some(names.iter().map(Name::new).collect());
        let boundary = Boundary { exported, ..Boundary::default() };
        ModuleOptions { pipeline, boundary, ..ModuleOptions::default() }
    };
    let planned = [&table::IPSCCP, &table::DEAD_ARGUMENTS, &table::GLOBALOPT];
    let library = Pipeline::new([&[&table::MEM2REG, &POOL], &planned[..], &[&POOL]].concat());
    [
        ("program", 3, options(whole, &["f0", "f1"])),
        ("library", 2, options(library, &["f1", "f2", "f3", "f4"])),
    ]
}

fn build(database: &mut Database, files: &[(String, String)], module: usize) -> Build {
    let (name, count, options) = &modules()[module];
    for (path, text) in files {
        database.set_source(path, text.clone());
    }
    let paths = files.iter().take(*count).map(|file| file.0.clone().into()).collect();
    database.set_module(name, paths, options.clone());
    database.snapshot_of(name).unwrap().build().unwrap()
}

#[test]
fn each_module_equals_a_fresh_one_that_is_alone() {
    let mut made = 0;
    let mut planned = 0;
    for seed in 0..SEEDS {
        let mut random = Rng::with_seed(seed);
        let mut program = Program::new(&mut random);
        let mut database = Database::new(Options::default());
        for step in 0..EDITS / 2 {
            let files = program.files(Language::Llvm);
            for module in 0..2 {
                let incremental = build(&mut database, &files, module);
                let checked = Options { verify_each: true, ..Options::default() };
                let fresh = build(&mut Database::new(checked), &files, module);
                assert_eq!(incremental.reports, fresh.reports, "seed {seed}, edit {step}");
                assert_eq!(incremental.outputs, fresh.outputs, "seed {seed}, edit {step}");
                assert!(program.is_damaged() || fresh.is_ok(), "{:?}", fresh.reports);
                made += usize::from(fresh.text().is_some_and(|text| text.contains("@pooled.")));
                let steps = incremental.activity.iter().flat_map(|activity| &activity.steps);
                planned += steps.filter(|&&step| step == clave_db::Step::Rewrite).count();
            }
            // What is removed must not linger in what takes its place.
            if random.u8(..8) == 0 {
                database.remove_module("library");
                database.remove_source(&files[0].0);
            }
            program.edit(&mut random);
        }
    }
    assert!(made > EDITS / 2 && planned > 10, "{made} outputs with made items, {planned} rewrites");
}
