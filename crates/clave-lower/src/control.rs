//! Lowers parallel loops, scopes and assertions to the structured operations that have an opcode.

use clave_ir::lower::{Emitter, Parts};
use clave_ir::{
    Block, BlockPosition, Constant, ConstantKind, Op, Opcode, Position, Region, Type, Value,
};

use crate::table::{get, mixed};

/// Loops inside each other, with nothing in the innermost yet.
pub(crate) struct Nest {
    /// The counter of each loop.
    pub counters: Parts,
    /// The values that an iteration starts with.
    pub carried: Parts,
    /// The `Yield` of the innermost loop, which hands them on unchanged. With no loops, the
    /// operation itself.
    pub end: Op,
    /// The results of the outermost loop.
    pub results: Parts,
}

/// Emits one loop for each of `bounds`, which are the lower bound, the upper bound and the step.
pub(crate) fn nest(
    emitter: &mut Emitter<'_>,
    bounds: impl Iterator<Item = [Value; 3]>,
    initial: &[Value],
) -> Nest {
    let types: Vec<Type> = initial.iter().map(|&value| emitter.type_of(value)).collect();
    let mut nest = Nest {
        counters: Parts::new(),
        carried: initial.into(),
        end: emitter.op,
        results: initial.into(),
    };
    for bounds in bounds {
        let inner = emitter.create(
            Position::Before(nest.end),
            Opcode::For,
            &[&bounds, &nest.carried[..]].concat(),
            &types,
        );
        let results: Parts = emitter.results(inner).iter().collect();
        if nest.end == emitter.op {
            nest.results = results
        } else {
            emitter.set_operands(nest.end, &results)
        }
        let region = emitter.add_regions(inner, 1).get(0);
        let block = emitter.create_block(BlockPosition::End(region));
        nest.counters.push(emitter.add_bare_argument(block, Type::INDEX));
        nest.carried = types.iter().map(|&ty| emitter.add_bare_argument(block, ty)).collect();
        nest.end =
            emitter.create_like(inner, Position::End(block), Opcode::Yield, &nest.carried, &[]);
    }
    nest
}

/// Moves all of the one block of `region` but its terminator before `end`, with `values` for its
/// arguments. Gives that terminator.
pub(crate) fn splice(
    emitter: &mut Emitter<'_>,
    region: Region,
    values: &[Value],
    end: Op,
) -> Option<Op> {
    let block = emitter.first_block(region)?;
    let terminator = emitter.terminator(block)?;
    for (argument, &value) in Parts::from(emitter.arguments(block)).into_iter().zip(values) {
        if emitter.defining_op(value).is_none() {
            emitter.name_like(value, argument);
        }
        emitter.replace_all_uses(argument, value);
    }
    while let Some(op) = emitter.first_op(block).filter(|&op| op != terminator) {
        emitter.place(op, Position::Before(end));
    }
    Some(terminator)
}

fn body(emitter: &Emitter<'_>) -> Option<(Region, Block)> {
    let region = emitter.regions(emitter.op).first()?;
    Some((region, emitter.first_block(region)?))
}

/// Runs the iterations in order, and reduces as it goes.
pub(crate) fn parallel(emitter: &mut Emitter<'_>) -> Option<()> {
    let (region, block) = body(emitter)?;
    let inputs = emitter.inputs();
    let rank = emitter.arguments(block).len();
    let initial = inputs
        .get(3 * rank..)
        .filter(|initial| rank > 0 && initial.len() == emitter.results(emitter.op).len())?;
    let nest = nest(
        emitter,
        (0..rank).map(|at| [inputs[at], inputs[rank + at], inputs[2 * rank + at]]),
        initial,
    );
    let reduce = splice(emitter, region, &nest.counters, nest.end)?;
    for (index, (region, &carried)) in emitter.regions(reduce).iter().zip(&nest.carried).enumerate()
    {
        let pair = [carried, emitter.operands(reduce)[index]];
        let result = splice(emitter, region, &pair, nest.end)?;
        let result = emitter.operands(result)[0];
        emitter.set_operand(nest.end, index, result);
    }
    emitter.replace(&nest.results);
    Some(())
}

/// Runs the iterations in order. A loop with shared outputs works on tensors, and stays.
pub(crate) fn for_all(emitter: &mut Emitter<'_>) -> Option<()> {
    let (region, _) = body(emitter).filter(|_| emitter.results(emitter.op).is_empty())?;
    let mut dynamic = emitter.inputs().into_iter();
    let [lower, upper, step] = ["staticLowerBound", "staticUpperBound", "staticStep"]
        .map(|name| mixed(emitter, name, &mut dynamic));
    let bounds = lower?
        .into_iter()
        .zip(upper?)
        .zip(step?)
        .map(|((lower, upper), step)| [lower, upper, step]);
    let nest = nest(emitter, bounds, &[]);
    splice(emitter, region, &nest.counters, nest.end)?;
    emitter.replace(&[]);
    Some(())
}

pub(crate) fn stack_scope(emitter: &mut Emitter<'_>) -> Option<()> {
    let op = emitter.op;
    let (_, block) = body(emitter)?;
    let end = emitter.terminator(block)?;
    let saved = emitter.call("llvm.stacksave.p0", &[], &[Type::PTR]);
    let saved = emitter.result(saved);
    let declarations = emitter.declarations;
    Emitter::new(emitter, end, declarations).call("llvm.stackrestore.p0", &[saved], &[]);
    emitter.set_operator(end, Opcode::Yield.into());
    emitter.set_operator(op, Opcode::ExecuteRegion.into());
    Some(())
}

/// Prints the message and aborts, unless the condition holds.
pub(crate) fn assertion(emitter: &mut Emitter<'_>) -> Option<()> {
    let message = [get(emitter, "msg")?.as_name()?.bytes(), b"\0"].concat();
    let message = Constant {
        ty: Type::array(Type::I8, message.len() as u64),
        kind: ConstantKind::Bytes(message.into()),
    };
    let holds = emitter.inputs()[0];
    let always = emitter.constant(Constant::bool(true));
    let fails = emitter.binary(Opcode::Xor, holds, always);
    let check = emitter.emit_op(Opcode::If, &[fails], &[]);
    let declarations = emitter.declarations;
    let region = emitter.add_regions(check, 2).get(0);
    let block = emitter.create_block(BlockPosition::End(region));
    let end = emitter.create_like(check, Position::End(block), Opcode::Yield, &[], &[]);
    let mut failure = Emitter::new(emitter, end, declarations);
    let message = failure.constant(message);
    let message = failure.spill(message);
    failure.call("puts", &[message], &[Type::I32]);
    failure.call("abort", &[], &[]);
    emitter.replace(&[]);
    Some(())
}
