//! Keeping variables visible in a debugger when the operations that computed them go.

use clave_ir::{Attr, AttrKind, Body, Editor, Flags, Op, Opcode, Value, key, name};
use smallvec::{SmallVec, smallvec};

use crate::Environment;
use crate::analysis::pointer::constant_offset;

/// The longest expression that salvaging may build, in words.
const LONGEST_EXPRESSION: usize = 32;

type Steps = SmallVec<[Attr; 8]>;

/// Makes the debug records that use the result of `op` compute it from its first operand, if that
/// takes only a cast or a constant offset. The other records are left to become `poison` when `op`
/// goes.
#[inline]
pub fn salvage_debug_values(editor: &mut Editor, op: Op, environment: &dyn Environment) {
    if let Some(result) = editor.results(op).first()
        && editor.weak_uses(result).next().is_some()
        && let Some(steps) = steps_of(editor, op, environment)
    {
        redirect_records(editor, result, editor.operands(op)[0], &steps);
    }
}

/// The DWARF operators that lead from the first operand of `op` to its result.
fn steps_of(body: &Body, op: Op, environment: &dyn Environment) -> Option<Steps> {
    let (&source, rest) = body.operands(op).split_first()?;
    let from = body.type_of(source);
    let to = body.type_of(body.result(op));
    let addend = || body.as_int(*rest.first()?)?.to_i64();
    let conversion = |encoding| {
        let convert = |width: u32| {
            [Attr::text("DW_OP_LLVM_convert"), Attr::int(width.into()), Attr::text(encoding)]
        };
        Some(convert(from.int_width()?).into_iter().chain(convert(to.int_width()?)).collect())
    };
    let layout = environment.layout();
    match body.opcode(op) {
        _ if to.is_vector() || from.is_vector() => None,
        Opcode::Bitcast | Opcode::PointerToInt | Opcode::IntToPointer => {
            (layout.bit_size(from) == layout.bit_size(to)).then(Steps::new)
        }
        Opcode::ZExt | Opcode::Trunc => conversion("DW_ATE_unsigned"),
        Opcode::SExt => conversion("DW_ATE_signed"),
        Opcode::Add => offset_steps(addend()?),
        Opcode::Sub => offset_steps(addend()?.checked_neg()?),
        Opcode::GetElementPtr => {
            let indices = rest.iter().map(|&index| body.as_int(index));
            offset_steps(constant_offset(body.operator(op).subject, indices, layout)?)
        }
        _ => None,
    }
}

fn offset_steps(offset: i64) -> Option<Steps> {
    Some(match offset {
        0 => Steps::new(),
        1.. => smallvec![Attr::text("DW_OP_plus_uconst"), Attr::int(offset)],
        _ => smallvec![
            Attr::text("DW_OP_constu"),
            Attr::int(offset.checked_neg()?),
            Attr::text("DW_OP_minus")
        ],
    })
}

fn redirect_records(editor: &mut Editor, old: Value, new: Value, steps: &[Attr]) {
    for slot in editor.weak_uses(old).collect::<SmallVec<[_; 8]>>() {
        let record = editor.user_op(slot);
        let operator = *editor.operator(record);
        if steps.is_empty() {
            editor.set_use(slot, new);
        } else if matches!(operator.opcode, Opcode::DebugValue | Opcode::DebugDeclare)
            && !operator.flags.contains(Flags::ARGUMENT_LIST)
            && let Some(expression) = operator.attributes.get(key::EXPRESSION)
            && let Some(expression) =
                prepend(steps, expression.items(), operator.opcode == Opcode::DebugValue)
        {
            editor.set_operator(record, operator.with_attribute(key::EXPRESSION, expression));
            editor.set_use(slot, new);
        }
    }
}

/// The expression that takes `steps` and then `words`. One that `is_value` ends as a value, and not
/// as an address.
fn prepend(steps: &[Attr], words: &[Attr], is_value: bool) -> Option<Attr> {
    let position = |text| words.iter().position(|word| word.as_name() == Some(text));
    let is_special =
        position(name!("DW_OP_LLVM_entry_value")).or(position(name!("DW_OP_LLVM_arg"))).is_some();
    if is_special || steps.len() + words.len() >= LONGEST_EXPRESSION {
        return None;
    }
    let (computation, fragment) =
        words.split_at(position(name!("DW_OP_LLVM_fragment")).unwrap_or(words.len()));
    let marker = (is_value && position(name!("DW_OP_stack_value")).is_none())
        .then(|| Attr::text("DW_OP_stack_value"));
    let words = [steps, computation, marker.as_slice(), fragment].concat();
    Some(Attr::new(AttrKind::Tagged(name!("DIExpression"), &words)))
}
