//! Times the first build of so many functions under the JIT, and then edits to one of them.
//!
//! Function `n` has a loop and calls function `n / 2`. So `f2`, which is replaced, has two direct
//! callers, and over a third of all functions reach it. Every time starts before any code is built,
//! and ends once a caller has returned. The level is `-O2`. Each line of the output is a name and
//! its seconds.

#![expect(unsafe_code, reason = "it runs the code that it has built")]

use std::error::Error;
use std::time::{Duration, Instant};

use clave::db::Step;
use clave::{Function, FunctionBuilder, Jit, ModuleBuilder, Options, Predicate, Type};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const EDITS: i64 = 21;
const REMOVALS: i64 = 5;
/// The function that is called. It reaches `f2` and `helper`.
const CALLER: i64 = 5;
const ROUNDS: i64 = 10;

type Outcome<T> = Result<T, Box<dyn Error>>;

fn header(name: &str) -> Function {
    Function::new(name, &[Type::I64], &[Type::I64])
}

/// The function that mixes its parameter with `factor`, and adds what `callee` gives.
fn mixer(function: Function, factor: i64, callee: Option<&str>) -> FunctionBuilder {
    let mut code = function.define();
    let [test, round, done] = [(); 3].map(|()| code.block(&[]));
    let [zero, one, factor] = [0, 1, factor].map(|number| code.int(Type::I64, number));
    let limit = code.parameter(0);
    let (state, counter) = (code.variable(one), code.variable(zero));
    code.jump(test, &[]);
    code.switch_to(test);
    let (count, old) = (code.get(counter), code.get(state));
    let goes_on = code.compare(Predicate::Slt, count, limit);
    code.branch(goes_on, round, done);
    code.switch_to(round);
    let product = code.mul(old, factor);
    let (mixed, next) = (code.xor(product, count), code.add(count, one));
    code.set(state, mixed);
    code.set(counter, next);
    code.jump(test, &[]);
    code.switch_to(done);
    let rest = callee.map_or(zero, |callee| code.call(header(callee), &[limit])[0]);
    let sum = code.add(old, rest);
    code.ret(&[sum]);
    code
}

/// What a [`mixer`] computes by itself.
fn mixed(factor: i64) -> i64 {
    (0..ROUNDS).fold(1, |state, count| state.wrapping_mul(factor) ^ count)
}

/// Times `edit`, the update and a call. It checks that exactly `compiled` functions were compiled,
/// and that the call went through mixers of these `factors`.
fn time(
    jit: &mut Jit,
    compiled: usize,
    factors: [i64; 4],
    edit: impl FnOnce(&mut ModuleBuilder<'_>),
) -> Outcome<Duration> {
    let started = Instant::now();
    edit(&mut ModuleBuilder::new(jit.database(), "main"));
    // SAFETY: the code is ours.
    let build = unsafe { jit.update() }?;
    // SAFETY: this is the function's signature.
    let caller: extern "C" fn(i64) -> i64 = unsafe { jit.function(&format!("f{CALLER}")) }?;
    let result = caller(ROUNDS);
    let elapsed = started.elapsed();
    assert_eq!(result, factors.map(mixed).into_iter().fold(0, i64::wrapping_add));
    let is_compiled = |activity: &&clave::db::Activity| activity.steps.contains(&Step::Compile);
    assert_eq!(build.activity.iter().filter(is_compiled).count(), compiled);
    Ok(elapsed)
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}

fn main() -> Outcome<()> {
    let count: i64 = std::env::args().nth(1).map_or(Ok(10_000), |word| word.parse())?;
    if count <= CALLER {
        return Err(format!("it needs more than {CALLER} functions").into());
    }
    let report = |name, time: Duration| println!("{name} {}", time.as_secs_f64());
    // No two functions have one factor, so none can borrow another's machine code.
    let factor = |index: i64| 1001 + 2 * index;
    let mut unused = (count..).map(factor);
    let mut next_factor = || unused.next().unwrap_or_default();
    let helper = header("helper").private();
    let mut factors = [CALLER, 2, 1, 0].map(factor);

    let mut jit = Jit::new(Options::default())?;
    let first = time(&mut jit, count as usize, factors, |module| {
        module.set(mixer(helper, factor(0), None));
        for index in 1..count {
            let callee = if index == 1 { "helper".to_owned() } else { format!("f{}", index / 2) };
            module.set(mixer(header(&format!("f{index}")), factor(index), Some(&callee)));
        }
    })?;
    report("first", first);

    let [mut public, mut private, mut added, mut removed] = [const { Vec::new() }; 4];
    for _ in 0..EDITS {
        factors[1] = next_factor();
        let edit = |module: &mut ModuleBuilder<'_>| {
            _ = module.set(mixer(header("f2"), factors[1], Some("f1")))
        };
        public.push(time(&mut jit, 1, factors, edit)?);
    }
    for _ in 0..EDITS {
        factors[3] = next_factor();
        let edit = |module: &mut ModuleBuilder<'_>| _ = module.set(mixer(helper, factors[3], None));
        private.push(time(&mut jit, 2, factors, edit)?);
    }
    for index in 0..EDITS {
        let function = header(&format!("added{index}"));
        let edit =
            |module: &mut ModuleBuilder<'_>| _ = module.set(mixer(function, next_factor(), None));
        added.push(time(&mut jit, 1, factors, edit)?);
    }
    for index in 0..REMOVALS {
        let edit = |module: &mut ModuleBuilder<'_>| _ = module.remove(&format!("added{index}"));
        removed.push(time(&mut jit, 0, factors, edit)?);
    }
    report("removed", median(removed));
    report("first-replacement", public[0]);
    report("public", median(public));
    report("private", median(private));
    report("added", median(added));
    Ok(())
}
