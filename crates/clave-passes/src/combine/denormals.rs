//! Leaves to the processor the arithmetic on constants that may flush subnormal numbers.
//!
//! A function can ask for subnormal numbers to count as zero. Passes never fold an operation that
//! has one, but LLVM's code generator does, and by IEEE's rules. A fence around one operand hides
//! the constant from it.

use clave_ir::{Body, Editor, Name, Op, Opcode, Position, Shape};

use crate::Environment;
use crate::rewrite::{create_call, mangled};

/// Runs the pass.
pub fn fence_denormals(editor: &mut Editor, environment: &dyn Environment) {
    if !may_flush(editor) || !environment.writes_llvm() {
        return;
    }
    let unfolded: Vec<Op> = editor.all_ops().filter(|&op| is_on_constants(editor, op)).collect();
    for op in unfolded {
        let constant = editor.operands(op)[0];
        let ty = editor.type_of(constant);
        let name = Name::new(format!("llvm.arithmetic.fence.{}", mangled(ty)));
        let fence = create_call(editor, Position::Before(op), name, &[constant], &[ty]);
        editor.locate_like(fence, op);
        editor.set_operand(op, 0, editor.result(fence));
    }
}

fn may_flush(body: &Body) -> bool {
    let attributes = body.operator(body.root()).attributes.of_function();
    attributes.entries().iter().any(|&(key, modes)| match key.bytes() {
        b"\"denormal-fp-math" | b"\"denormal-fp-math-f32" => {
            modes.as_name().is_none_or(|modes| !matches!(modes.bytes(), b"ieee" | b"ieee,ieee"))
        }
        key => key == b"denormal_fpenv",
    })
}

fn is_on_constants(body: &Body, op: Op) -> bool {
    let opcode = body.opcode(op);
    let computes = matches!(opcode.info().shape, Shape::Float(_))
        || matches!(opcode, Opcode::FloatCompare | Opcode::FloatExt | Opcode::FloatTrunc);
    computes && body.operands(op).iter().all(|&operand| body.as_constant(operand).is_some())
}
