//! Turns the region that computes the value of a global or an alias into one constant.

use clave_ir::lower::Emitter;
use clave_ir::{Attr, Constant, ConstantKind, Expression, Op, Opcode, Operator, Value, eval, key};
use rustc_hash::FxHashMap;

use crate::query::Outcome;

const NOT_CONSTANT: &str = "the linker cannot compute its initial value";

/// Gives the symbol at the root its value as an operand.
pub(super) fn fold(emitter: &mut Emitter<'_>) -> Outcome {
    let Some(block) = emitter.entry() else { return Ok(()) };
    let exit = emitter.terminator(block).ok_or(NOT_CONSTANT)?;
    if emitter.opcode(exit) != Opcode::Return {
        return Err(NOT_CONSTANT.into());
    }
    let mut values = Values::default();
    for op in emitter.ops(block).take_while(|&op| op != exit) {
        let value = values.compute(emitter, op).ok_or(NOT_CONSTANT)?;
        values.0.insert(emitter.result(op), value);
    }
    let returned = emitter.operands(exit).first().and_then(|&value| values.get(emitter, value));
    let initializer = emitter.constant(returned.ok_or(NOT_CONSTANT)?);
    let root = emitter.root();
    emitter.discard_block(block);
    emitter.set_operands(root, &[initializer]);
    Ok(())
}

/// A value, or the members of an aggregate that insertions are still changing. Those stay in one
/// vector, so that filling an array takes linear time.
enum Known {
    Whole(Constant),
    Members(Vec<Constant>),
}

#[derive(Default)]
struct Values(FxHashMap<Value, Known>);

impl Values {
    fn get(&self, emitter: &Emitter<'_>, value: Value) -> Option<Constant> {
        Some(match self.0.get(&value) {
            None => emitter.as_constant(value)?.clone(),
            Some(Known::Whole(constant)) => constant.clone(),
            Some(Known::Members(members)) => Constant {
                ty: emitter.type_of(value),
                kind: ConstantKind::Aggregate(members[..].into()),
            },
        })
    }

    fn compute(&mut self, emitter: &Emitter<'_>, op: Op) -> Option<Known> {
        let written = emitter.operator(op);
        if written.opcode == Opcode::InsertValue {
            return self.insert(emitter, op);
        }
        let ty = emitter.type_of(emitter.results(op).first()?);
        let operands = emitter.operands(op).iter().map(|&operand| self.get(emitter, operand));
        let operands: Box<[Constant]> = operands.collect::<Option<_>>()?;
        let borrowed: Vec<&Constant> = operands.iter().collect();
        if let Some(folded) = eval(written, &borrowed, ty, emitter.declarations.layout()) {
            return Some(Known::Whole(folded));
        }
        if !is_relocation(written.opcode) {
            return None;
        }
        let operator =
            Operator::new(written.opcode).with_flags(written.flags).with_subject(written.subject);
        let kind = ConstantKind::Expression(Expression { operator, operands }.into());
        Some(Known::Whole(Constant { ty, kind }))
    }

    fn insert(&mut self, emitter: &Emitter<'_>, op: Op) -> Option<Known> {
        let &[aggregate, member] = emitter.operands(op) else { return None };
        let member = self.get(emitter, member)?;
        let mut members = match self.0.get_mut(&aggregate) {
            Some(Known::Members(members)) if emitter.single_use(aggregate).is_some() => {
                std::mem::take(members)
            }
            _ => members_of(&self.get(emitter, aggregate)?)?,
        };
        let path = emitter.operator(op).attributes.get(key::INDICES)?.items();
        put(&mut members, path, member)?;
        Some(Known::Members(members))
    }
}

fn members_of(aggregate: &Constant) -> Option<Vec<Constant>> {
    /// A few lines of text must not fill the memory.
    const MOST_MEMBERS: u64 = 1 << 24;
    let count = aggregate.ty.member_count().filter(|&count| count <= MOST_MEMBERS)?;
    (0..count).map(|index| aggregate.member(index)).collect()
}

fn put(members: &mut [Constant], path: &[Attr], value: Constant) -> Option<()> {
    let (first, rest) = path.split_first()?;
    let member = members.get_mut(first.as_int()? as usize)?;
    if rest.is_empty() {
        *member = value;
    } else {
        let mut inner = members_of(member)?;
        put(&mut inner, rest, value)?;
        member.kind = ConstantKind::Aggregate(inner.into());
    }
    Some(())
}

fn is_relocation(opcode: Opcode) -> bool {
    use Opcode::{
        Add, AddressSpaceCast, Bitcast, GetElementPtr, IntToPointer, PointerToInt, Sub, Trunc,
    };
    [GetElementPtr, PointerToInt, IntToPointer, AddressSpaceCast, Bitcast, Trunc, Add, Sub]
        .contains(&opcode)
}
