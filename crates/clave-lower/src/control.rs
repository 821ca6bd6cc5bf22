//! Lowers parallel loops, scopes and assertions to the structured operations that have an opcode.

use clave_ir::lower::Emitter;
use clave_ir::{Block, Constant, ObjectFormat, Opcode, Region, Type};

use crate::query::{Outcome, Query};

fn body(emitter: &Emitter<'_>) -> Outcome<(Region, Block)> {
    let region = emitter.regions(emitter.op).first().ok_or("it has no region")?;
    Ok((region, emitter.first_block(region).ok_or("its region is empty")?))
}

/// Runs the iterations in order, and reduces as it goes.
pub(crate) fn parallel(emitter: &mut Emitter<'_>) -> Outcome {
    let (region, block) = body(emitter)?;
    let inputs = emitter.inputs();
    let rank = emitter.arguments(block).len();
    if rank == 0 || inputs.len() != 3 * rank + emitter.results(emitter.op).len() {
        return Err("its bounds do not fit its counters".into());
    }
    let bounds = (0..rank).map(|at| [inputs[at], inputs[rank + at], inputs[2 * rank + at]]);
    let nest = emitter.nest(bounds, &inputs[3 * rank..]);
    let reduce = emitter.inline(region, &nest.counters, nest.end)?;
    for (index, region) in emitter.regions(reduce).iter().enumerate() {
        let pair = [nest.carried[index], emitter.operands(reduce)[index]];
        let end = emitter.inline(region, &pair, nest.end)?;
        let reduced = emitter.operands(end)[0];
        emitter.set_operand(nest.end, index, reduced);
    }
    emitter.replace(&nest.results);
    Ok(())
}

/// Runs the iterations in order.
pub(crate) fn for_all(emitter: &mut Emitter<'_>) -> Outcome {
    if !emitter.results(emitter.op).is_empty() {
        return Err("its shared outputs must be bufferized first".into());
    }
    let (region, _) = body(emitter)?;
    let dynamic = &mut emitter.inputs().into_iter();
    let lower = emitter.mixed("staticLowerBound", dynamic)?;
    let upper = emitter.mixed("staticUpperBound", dynamic)?;
    let steps = emitter.mixed("staticStep", dynamic)?;
    let bounds = lower.into_iter().zip(upper).zip(steps);
    let nest = emitter.nest(bounds.map(|((lower, upper), step)| [lower, upper, step]), &[]);
    emitter.inline(region, &nest.counters, nest.end)?;
    emitter.replace(&[]);
    Ok(())
}

pub(crate) fn stack_scope(emitter: &mut Emitter<'_>) -> Outcome {
    let op = emitter.op;
    let (_, block) = body(emitter)?;
    let end = emitter.terminator(block).ok_or("its region is empty")?;
    let save = emitter.intrinsic("stacksave", &[Type::PTR], &[], &[Type::PTR]);
    let saved = emitter.result(save);
    emitter.at(end).intrinsic("stackrestore", &[Type::PTR], &[saved], &[]);
    emitter.set_operator(end, Opcode::Yield.into());
    emitter.set_operator(op, Opcode::ExecuteRegion.into());
    Ok(())
}

/// Prints the message and aborts, unless the condition holds.
pub(crate) fn assertion(emitter: &mut Emitter<'_>) -> Outcome {
    let [holds] = emitter.exactly()?;
    let message = emitter.required("msg")?.as_name().ok_or("its message is no string")?;
    let always = emitter.constant(Constant::bool(true));
    let fails = emitter.binary(Opcode::Xor, holds, always);
    emitter.when(fails, |failure| {
        let message = failure.string(message.bytes());
        failure.call("puts", &[message], &[Type::I32]);
        // Aborting would lose what is still buffered, the message too. A WebAssembly host would
        // have to supply one more function.
        if failure.declarations.target().object_format() != ObjectFormat::Wasm {
            let all_streams = failure.constant(Constant::zero(Type::PTR));
            failure.call("fflush", &[all_streams], &[Type::I32]);
        }
        failure.call("abort", &[], &[]);
    });
    emitter.replace(&[]);
    Ok(())
}
