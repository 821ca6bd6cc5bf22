//! Turns the region that computes a global's initial value into one constant.

use clave_ir::{Constant, ConstantKind, Editor, Expression, Op, Opcode, Operator, Value, eval};
use rustc_hash::FxHashMap;

use clave_passes::Environment;

/// Gives the global at the root its initializer as an operand. It stays as it is unless the linker
/// can compute that.
pub(crate) fn fold_initializer(editor: &mut Editor, environment: &dyn Environment) -> Option<()> {
    let root = editor.root();
    let block = editor.entry().filter(|&block| editor.next_block(block).is_none())?;
    let mut known: FxHashMap<Value, Constant> = FxHashMap::default();
    for op in editor.ops(block).collect::<Vec<_>>() {
        let value_of = |value| editor.as_constant(value).or_else(|| known.get(&value));
        let operands: Vec<&Constant> =
            editor.operands(op).iter().map(|&operand| value_of(operand)).collect::<Option<_>>()?;
        if editor.opcode(op) == Opcode::Return {
            let initializer = Constant::clone(operands.first()?);
            let initializer = editor.constant(initializer);
            editor.discard_block(block);
            editor.set_operands(root, &[initializer]);
            break;
        }
        let result = compute(editor, op, &operands, environment)?;
        known.insert(editor.result(op), result);
    }
    Some(())
}

fn compute(
    editor: &Editor,
    op: Op,
    operands: &[&Constant],
    environment: &dyn Environment,
) -> Option<Constant> {
    use Opcode::{
        Add, AddressSpaceCast, Bitcast, GetElementPtr, IntToPointer, PointerToInt, Sub, Trunc,
    };
    let written = editor.operator(op);
    let ty = editor.type_of(editor.results(op).first()?);
    eval(written, operands, ty, environment.layout()).or_else(|| {
        let is_relocation = matches!(
            written.opcode,
            GetElementPtr
                | PointerToInt
                | IntToPointer
                | AddressSpaceCast
                | Bitcast
                | Trunc
                | Add
                | Sub
        );
        let operator =
            Operator::new(written.opcode).with_flags(written.flags).with_subject(written.subject);
        let expression =
            Expression { operator, operands: operands.iter().copied().cloned().collect() };
        is_relocation.then(|| Constant { ty, kind: ConstantKind::Expression(expression.into()) })
    })
}
