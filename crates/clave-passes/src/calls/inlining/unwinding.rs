//! Makes the exceptions of an inlined callee land where those of the `invoke` did.

use clave_ir::{Block, ConstantKind, Editor, Flags, Op, Opcode, Operator, Value};
use smallvec::SmallVec;

use crate::Environment;
use crate::analysis::{Behavior, Facts};

/// The intrinsics that an `invoke` may call. No exception can be caught from any other.
const INVOCABLE: [&str; 7] = [
    "experimental.gc.statepoint",
    "experimental.patchpoint",
    "coro.resume",
    "coro.destroy",
    "coro.await.suspend",
    "wasm.throw",
    "wasm.rethrow",
];

/// Turns the calls in `blocks` into invokes, and lets their landing pads catch and pass on what
/// `invoke` catches.
pub(super) fn redirect(
    editor: &mut Editor,
    invoke: Op,
    blocks: &[Block],
    environment: &dyn Environment,
) {
    let edge = editor.edges(invoke).get(1);
    let handler = editor.edge_target(edge);
    let outer_pad = editor.first_op(handler).expect("an unwind edge leads to a pad");
    let resumes = blocks
        .iter()
        .filter_map(|&block| editor.terminator(block))
        .any(|last| editor.opcode(last) == Opcode::Resume);
    let behind_pad = if resumes { split_after_pad(editor, handler, outer_pad) } else { handler };
    let arguments = editor.edge_arguments(edge).to_vec();
    for &block in blocks {
        let mut cursor = editor.terminator(block);
        while let Some(op) = cursor {
            cursor = editor.previous_op(op);
            match editor.opcode(op) {
                Opcode::Call if may_unwind(editor, op, environment) => {
                    turn_into_invoke(editor, op, handler, &arguments)
                }
                Opcode::LandingPad => append_clauses(editor, op, outer_pad),
                Opcode::Resume => {
                    let values = [&arguments, editor.operands(op)].concat();
                    editor.jump(block, behind_pad, &values);
                    editor.discard(op);
                }
                _ => {}
            }
        }
    }
}

fn may_unwind(editor: &Editor, call: Op, environment: &dyn Environment) -> bool {
    if let Some(ConstantKind::Other(callee)) =
        editor.as_constant(editor.operands(call)[0]).map(|callee| &callee.kind)
        && let [code, _, flags @ ..] = callee.items()
        && code.as_name().is_some()
    {
        return flags
            .iter()
            .filter_map(|flag| flag.as_name())
            .any(|flag| flag.bytes() == b"unwind");
    }
    let name = editor.as_call(call).and_then(|call| call.symbol?.external_name());
    let can_be_invoked = match name.and_then(|name| name.strip_prefix(b"llvm.")) {
        Some(intrinsic) => INVOCABLE.iter().any(|stem| intrinsic.starts_with(stem.as_bytes())),
        None => true,
    };
    can_be_invoked && !Behavior::of_call(editor, call, environment).facts.contains(Facts::NO_UNWIND)
}

fn turn_into_invoke(editor: &mut Editor, call: Op, handler: Block, arguments: &[Value]) {
    let rest = editor.split_block(editor.next_op(call).expect("a block ends in a terminator"));
    let operator = *editor.operator(call);
    editor.set_operator(
        call,
        Operator { opcode: Opcode::Invoke, flags: operator.flags & Flags::BUNDLES, ..operator },
    );
    editor.set_successors(call, &[(rest, &[]), (handler, arguments)]);
}

fn append_clauses(editor: &mut Editor, pad: Op, outer_pad: Op) {
    let mut clauses: SmallVec<[Value; 4]> = editor.operands(pad).into();
    clauses.extend(
        editor
            .operands(outer_pad)
            .iter()
            .copied()
            .filter(|clause| !editor.operands(pad).contains(clause)),
    );
    editor.set_operands(pad, &clauses);
    editor.set_operator(pad, editor.operator(pad).with_flags(editor.operator(outer_pad).flags));
}

/// Moves what follows `pad` to a block that takes the arguments of `handler` and then the
/// exception.
fn split_after_pad(editor: &mut Editor, handler: Block, pad: Op) -> Block {
    let rest = editor.split_block(editor.next_op(pad).expect("a block ends in a terminator"));
    let values = [editor.arguments(handler), &[editor.result(pad)]].concat();
    for &value in &values {
        let argument = editor.add_bare_argument(rest, editor.type_of(value));
        editor.replace_all_uses(value, argument);
    }
    editor.jump(handler, rest, &values);
    rest
}
