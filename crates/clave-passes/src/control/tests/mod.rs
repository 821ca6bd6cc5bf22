//! Random graphs, irreducible ones included, do the same after any sequence of these passes.

mod interpreter;
mod programs;

use clave_ir::verify::{Verifier, Vocabulary};
use clave_ir::{Body, Cfg, DominatorTree, Editor};
use fastrand::Rng;
use interpreter::{End, run};

use crate::Pass;
use crate::alone::Alone;
use crate::analysis::edges_agree;
use crate::table::{
    ADCE, CANONICALIZE, CORRELATED_PROPAGATION, DCE, INSTCOMBINE, JUMP_THREADING, LICM,
    LOOP_ROTATE, LOOP_UNROLL, MEM2REG, SCCP, SIMPLIFY_CFG,
};

const SEEDS: u64 = 1000;
const FUEL: usize = 60;

#[test]
fn passes_keep_what_programs_do() {
    let passes: [&Pass; 12] = [
        &MEM2REG,
        &SCCP,
        &SIMPLIFY_CFG,
        &DCE,
        &ADCE,
        &JUMP_THREADING,
        &CORRELATED_PROPAGATION,
        &INSTCOMBINE,
        &CANONICALIZE,
        &LOOP_ROTATE,
        &LOOP_UNROLL,
        &LICM,
    ];
    for seed in 0..SEEDS {
        let mut random = Rng::with_seed(seed);
        let original = programs::generate(&mut random);
        let mut editor = Editor::new(original.clone());
        let sequence: Vec<&Pass> = (0..6).map(|_| passes[random.usize(..passes.len())]).collect();
        for (step, pass) in [&MEM2REG].into_iter().chain(sequence).enumerate() {
            (pass.run)(&mut editor, &module());
            let body = editor.snapshot().0;
            let context = format!("seed {seed}, step {step}, {pass:?}");
            assert_valid(&body, &context);
            for _ in 0..4 {
                let arguments = [random.i64(0..4), random.i64(0..4)];
                let expected = run(&original, arguments, FUEL);
                let actual = run(&body, arguments, 2 * FUEL);
                match expected.end {
                    End::Undefined => {}
                    End::OutOfFuel
                        if run(&original, arguments, 20 * FUEL).end == End::Undefined => {}
                    End::OutOfFuel => {
                        assert!(actual.calls.starts_with(&expected.calls), "{context}")
                    }
                    End::Returned(_) => assert_eq!(expected, actual, "{context}"),
                }
            }
        }
    }
}

fn assert_valid(body: &Body, context: &str) {
    let dominators = DominatorTree::new(Cfg::new(body));
    assert_eq!(Verifier::new(body, &dominators, &module(), &module()).run(|_| {}), [], "{context}");
    for edges in body.all_ops().map(|op| body.edges(op)) {
        for (first, second) in
            edges.iter().flat_map(|first| edges.iter().map(move |second| (first, second)))
        {
            assert!(
                body.edge_target(first) != body.edge_target(second)
                    || edges_agree(body, first, second),
                "{context}"
            );
        }
    }
}

fn module() -> Alone {
    Alone { callee: Some(programs::signature()), ..Alone::default() }
}

impl Vocabulary for Alone {}
