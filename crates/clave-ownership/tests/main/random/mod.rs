//! Seeded properties of the verifier and the optimizer, on random functions with any control flow.

mod control;
mod generator;
mod interpreter;
mod paths;
mod statements;

use std::collections::BTreeSet;

use clave_ir::{Body, Editor, Op, Position, Traits, Value};
use clave_ownership::{OPTIMIZE, verify};
use clave_passes::{Pass, Reach, table};
use fastrand::Rng;
use generator::{Aliasing, generate};

use crate::module::{check, listing, surroundings};

#[test]
fn the_verifier_agrees_with_walking_every_path() {
    let mut verdicts = [0; 2];
    let mut codes = BTreeSet::new();
    let mut irreducible = 0;
    for seed in 0..1500 {
        let original = generate(seed, Aliasing::Reckless);
        irreducible += usize::from(is_irreducible(&original));
        let mut random = Rng::with_seed(seed);
        for body in [mutate(&original, &mut random), mutate(&original, &mut random), original] {
            let Ok(faults) = check(&body, verify) else { continue };
            let expected = paths::check(&body);
            assert_eq!(
                faults.is_empty(),
                expected.is_ok(),
                "seed {seed}: {expected:?} {faults:#?}\n{}",
                listing(&body)
            );
            assert!(faults.iter().all(|fault| !fault.labels.is_empty()));
            verdicts[usize::from(faults.is_empty())] += 1;
            codes.extend(faults.iter().filter_map(|fault| fault.code.strip_prefix("clave::own::")));
        }
    }
    assert!(
        verdicts.iter().all(|&count| count > 700) && irreducible > 50,
        "{verdicts:?} {irreducible}"
    );
    let expected = [
        "address_outlives_borrow",
        "borrow_ended_twice",
        "borrow_not_ended",
        "consumed_parameter",
        "consumed_while_borrowed",
        "double_consume",
        "ended_projection",
        "leak",
        "use_after_consume",
        "use_outside_scope",
        "write_while_borrowed",
    ];
    assert_eq!(Vec::from_iter(codes), expected);
}

#[test]
fn optimized_programs_stay_valid_and_print_the_same() {
    let mut before = 0;
    let mut after = 0;
    for seed in 0..1500 {
        let original = generate(seed, Aliasing::Careful);
        assert_eq!(check(&original, verify), Ok(Vec::new()), "seed {seed}\n{}", listing(&original));
        let optimized = run_verified(&OPTIMIZE, &original, seed);
        for choices in 0..3 {
            let expected = interpreter::run(&original, choices);
            let found = interpreter::run(&optimized, choices);
            assert_eq!(
                found.output,
                expected.output,
                "seed {seed}\n{}\n{}",
                listing(&original),
                listing(&optimized)
            );
            (before, after) = (before + expected.retains, after + found.retains);
        }
    }
    assert!(after * 4 < before * 3, "{after} of {before} retains are left");
}

#[test]
fn every_general_pass_keeps_ownership_valid() {
    let is_general = |pass: &&Pass| pass.reach != Reach::Item;
    let passes: Vec<&Pass> =
        table::ALL.iter().copied().filter(is_general).chain([&OPTIMIZE]).collect();
    for seed in 0..300 {
        let mut body = generate(seed, Aliasing::Careful);
        let expected = interpreter::run(&body, seed).output;
        let mut order = passes.clone();
        Rng::with_seed(seed).shuffle(&mut order);
        for pass in order {
            body = run_verified(pass, &body, seed);
        }
        assert_eq!(
            interpreter::run(&body, seed).output,
            expected,
            "seed {seed}\n{}",
            listing(&body)
        );
    }
}

fn run_verified(pass: &Pass, body: &Body, seed: u64) -> Body {
    let mut editor = Editor::new(body.clone());
    (pass.run)(&mut editor, &surroundings());
    let result = editor.finish().0;
    assert_eq!(
        check(&result, verify),
        Ok(Vec::new()),
        "seed {seed}, {pass:?}\n{}\n{}",
        listing(body),
        listing(&result)
    );
    result
}

/// `body` with one operation dropped, repeated, moved, or given another value of the same type.
fn mutate(body: &Body, random: &mut Rng) -> Body {
    let mut editor = Editor::new(body.clone());
    let takes_lifetimes = |&op: &Op| body.inputs(op).any(|value| body.type_of(value).is_linear());
    let users: Vec<Op> = body.all_ops().filter(takes_lifetimes).collect();
    let Some(&op) = random.choice(&users) else { return body.clone() };
    let is_statement = body.results(op).is_empty() && !body.opcode(op).is(Traits::TERMINATOR);
    let block: Vec<Op> = body.block_of(op).into_iter().flat_map(|block| body.ops(block)).collect();
    let places = if random.u8(..4) == 0 { &users } else { &block };
    let elsewhere = Position::Before(*random.choice(places).unwrap());
    match random.u8(..5) {
        0 if is_statement => editor.discard(op),
        1 if is_statement => {
            _ = editor.create(elsewhere, *body.operator(op), body.operands(op), &[])
        }
        2 | 3 if !body.opcode(op).is(Traits::TERMINATOR | Traits::STRUCTURED) => {
            editor.place(op, elsewhere)
        }
        _ => {
            let slots: Vec<_> = body
                .input_uses(op)
                .filter(|&slot| body.type_of(body.used_value(slot)).is_linear())
                .collect();
            let slot = *random.choice(&slots).unwrap();
            let fits = |&value: &Value| body.type_of(value) == body.type_of(body.used_value(slot));
            let values: Vec<Value> =
                block.iter().flat_map(|&op| body.inputs(op)).filter(fits).collect();
            editor.set_use(slot, *random.choice(&values).unwrap());
        }
    }
    editor.finish().0
}

/// Whether some loop can be entered other than through its header.
fn is_irreducible(body: &Body) -> bool {
    let tree = Editor::new(body.clone()).dominators();
    let order = tree.reverse_postorder();
    order.iter().enumerate().any(|(position, &block)| {
        body.successors(block)
            .any(|target| order[..=position].contains(&target) && !tree.dominates(target, block))
    })
}
