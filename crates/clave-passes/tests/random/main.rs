//! Random programs do the same after any passes.
//!
//! Each program is optimized by a level, or by a random sequence from the table of passes. An
//! interpreter runs it before and after, and the result must refine the original: wherever that was
//! not poison, it is the same.
//!
//! `CLAVE_RANDOM_PROGRAMS` is the number of programs, and `CLAVE_RANDOM_SEED` the first one's seed.

mod generator;
mod interpreter;
mod listing;
mod module;

use std::sync::atomic::{AtomicU64, Ordering};

use clave_passes::{Pass, table};
use fastrand::Rng;
use interpreter::{Reading, Stop, run};
use module::Module;

const QUICK_SAMPLE: u64 = 300;
/// How many inputs each program gets.
const RUNS: u64 = 3;

#[test]
fn passes_refine_what_programs_do() {
    let first = number("CLAVE_RANDOM_SEED", 0);
    let count = number("CLAVE_RANDOM_PROGRAMS", QUICK_SAMPLE);
    let next = AtomicU64::new(first);
    let defined = AtomicU64::new(0);
    let work = || loop {
        let seed = next.fetch_add(1, Ordering::Relaxed);
        if seed >= first + count {
            break;
        }
        // The thread's name tells which program a pass has panicked on.
        let thread = std::thread::Builder::new().name(format!("seed {seed}"));
        let Ok(compared) = thread.spawn(move || check(seed)).unwrap().join() else {
            next.store(first + count, Ordering::Relaxed);
            panic!("seed {seed} fails");
        };
        defined.fetch_add(compared, Ordering::Relaxed);
    };
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(work);
        }
    });
    let defined = defined.into_inner();
    println!("{defined} of {} runs were defined", count * RUNS);
    assert!(count < 100 || 2 * defined > count * RUNS, "too few runs prove anything");
}

fn number(variable: &str, default: u64) -> u64 {
    std::env::var(variable).map_or(default, |text| text.parse().expect("a number"))
}

/// Checks one program. Returns on how many inputs its behaviour was defined.
fn check(seed: u64) -> u64 {
    let mut random = Rng::with_seed(seed);
    let original = generator::generate(&mut random);
    let passes = choose_passes(&mut random);
    let optimized = original.optimized(&passes);
    let mut compared = 0;
    for _ in 0..RUNS {
        let input = random.u64(..);
        let expected = run(&original, input, Reading::Loose);
        if matches!(expected.stop, Stop::Undefined(_) | Stop::OutOfFuel) {
            continue;
        }
        compared += 1;
        let fault =
            |module: &Module| run(module, input, Reading::Concrete).departure_from(&expected);
        if fault(&optimized).is_some() {
            let is_wrong =
                |&length: &usize| fault(&original.optimized(&passes[..length])).is_some();
            let length = (1..=passes.len()).find(is_wrong).unwrap();
            let wrong = original.optimized(&passes[..length]);
            panic!(
                "BEFORE\n{}\nAFTER\n{wrong}\nthe last of {:?} is wrong: {}",
                original.optimized(&passes[..length - 1]),
                &passes[..length],
                fault(&wrong).unwrap(),
            );
        }
    }
    compared
}

/// A level, or the start of one and then any passes, which so meet code at every stage.
fn choose_passes(random: &mut Rng) -> Vec<&'static Pass> {
    let level = random.choice([table::O1, table::O2, table::O2, table::O2]).unwrap();
    let kept = match random.u8(..6) {
        0 | 1 => return level.to_vec(),
        2 | 3 => random.usize(..level.len()),
        _ => 0,
    };
    let mut passes = level[..kept].to_vec();
    if kept == 0 && random.bool() {
        passes.push(&table::MEM2REG);
    }
    for _ in 0..6 {
        passes.push(random.choice(table::ALL).unwrap());
    }
    passes
}
