//! Pointers that cannot be null.

use clave_ir::{
    Body, Constant, ConstantKind, Definition, Editor, Flags, Int, Linkage, Op, Opcode, Operator,
    Type, Value, name,
};
use smallvec::{SmallVec, smallvec};

use super::promise;
use crate::Environment;
use crate::analysis::has_opaque_edges;

/// How many values are visited.
const BUDGET: usize = 12;

/// Whether `pointer` is certain not to be null: nothing that it may come from is.
pub fn is_non_null(editor: &Editor, pointer: Value, environment: &dyn Environment) -> bool {
    if editor.type_of(pointer) != Type::PTR {
        return false;
    }
    let mut seen: SmallVec<[Value; BUDGET]> = smallvec![pointer];
    let mut done = 0;
    while let Some(&value) = seen.get(done) {
        done += 1;
        let mut follow = |input: Value| {
            if !seen.contains(&input) {
                seen.push(input);
            }
            seen.len() < BUDGET
        };
        let holds = match editor.definition(value) {
            Definition::Constant(_) => {
                editor.as_constant(value).is_some_and(|constant| is_fixed(constant, environment))
            }
            _ if is_promised(editor, value) => true,
            Definition::Result(op) => match editor.opcode(op) {
                Opcode::Alloca => true,
                Opcode::Select => editor.operands(op)[1..].iter().all(|&arm| follow(arm)),
                _ => {
                    stays_in_object(editor.operator(op))
                        && (has_constant_step(editor, op) || follow(editor.operands(op)[0]))
                }
            },
            Definition::Argument(block, index) if !editor.is_entry(block) => {
                editor.incoming(block).enumerate().all(|(nth, edge)| {
                    nth < BUDGET
                        && !has_opaque_edges(editor, editor.edge_source(edge))
                        && editor
                            .edge_arguments(edge)
                            .get(index as usize)
                            .is_some_and(|&input| follow(input))
                })
            }
            _ => false,
        };
        if !holds {
            return false;
        }
    }
    !editor.operator(editor.root()).attributes.of_function().has(name!("null_pointer_is_valid"))
}

fn is_promised(body: &Body, pointer: Value) -> bool {
    promise(body, pointer, name!("nonnull"), name!("!nonnull")).is_some()
        || promise(body, pointer, name!("dereferenceable"), name!("!dereferenceable"))
            .is_some_and(|bytes| bytes.as_int() != Some(0))
}

/// Whether the `GetElementPtr` `op` adds a number of bytes that is not zero at any index width.
fn has_constant_step(body: &Body, op: Op) -> bool {
    let &[_, offset] = body.operands(op) else { return false };
    let bytes =
        body.as_int(offset).and_then(Int::to_i64).and_then(|bytes| i16::try_from(bytes).ok());
    body.operator(op).subject == Type::I8 && bytes.is_some_and(|bytes| bytes != 0)
}

/// Whether `constant` points into a symbol, or is a small number, as Rust's dangling pointers are.
fn is_fixed(constant: &Constant, environment: &dyn Environment) -> bool {
    match &constant.kind {
        ConstantKind::Symbol(symbol) => {
            environment.declaration(*symbol).is_some_and(|declaration| {
                matches!(declaration.operator.opcode, Opcode::Function | Opcode::Global)
                    && declaration.linkage() != Linkage::ExternWeak
            })
        }
        ConstantKind::Expression(cast) if cast.operator.opcode == Opcode::IntToPointer => {
            matches!(cast.operands[0].as_int().and_then(Int::to_u64), Some(1..=0xff))
        }
        ConstantKind::Expression(step) => {
            stays_in_object(&step.operator) && is_fixed(&step.operands[0], environment)
        }
        _ => false,
    }
}

fn stays_in_object(operator: &Operator) -> bool {
    operator.opcode == Opcode::GetElementPtr
        && operator.flags.intersects(Flags::IN_BOUNDS | Flags::NO_UNSIGNED_WRAP)
}
