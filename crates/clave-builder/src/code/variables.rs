//! Variables that become SSA values. Each is a stack slot until the function is finished, and
//! `mem2reg` then places the block arguments. So no block has to be sealed.

use clave_ir::lower::SourcePosition;
use clave_ir::verify::{Verifier, Vocabulary};
use clave_ir::{self as ir, Body, Cfg, DominatorTree, Editor, Op, Type};
use clave_mlir::type_name;
use clave_passes::Alone;
use clave_passes::mem2reg::promote_slots;

use super::{FunctionBuilder, Value};

/// A local that can be assigned any number of times, in any block.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Variable {
    slot: Value,
    ty: Type,
}

impl FunctionBuilder {
    /// A new variable, which is assigned `initial` here. On a path that has not come by any
    /// assignment, its value is undefined.
    pub fn variable(&mut self, initial: Value) -> Variable {
        let ty = self.type_of(initial);
        let slot = self.stack_slot(ty);
        self.variables.push(slot.1);
        self.store(initial, slot);
        Variable { slot, ty }
    }

    /// The value that `variable` has here.
    pub fn get(&mut self, variable: Variable) -> Value {
        self.owns(variable.slot.0, "variable");
        self.load(variable.ty, variable.slot)
    }

    /// Assigns `value`, which must have the type of the variable.
    pub fn set(&mut self, variable: Variable, value: Value) {
        self.owns(variable.slot.0, "variable");
        let given = self.type_of(value);
        if given != variable.ty && self.faults.is_empty() {
            let [held, given] = [variable.ty, given].map(type_name);
            self.require(Err(format!("this variable holds `{held}`, but is given `{given}`")));
        }
        self.store(value, variable.slot);
    }
}

/// `body` without the `slots`, and with `positions` to match. A malformed body stays as it is, for
/// the next build to report.
pub(super) fn promote(
    body: Body,
    slots: &[ir::Value],
    positions: &mut Vec<Option<SourcePosition>>,
) -> Body {
    struct Unnamed;
    impl Vocabulary for Unnamed {}

    let dominators = DominatorTree::new(Cfg::new(&body));
    if !Verifier::new(&body, &dominators, &Alone::default(), &Unnamed).run(|_| {}).is_empty() {
        return body;
    }
    let mut editor = Editor::with_dominators(body, dominators.into());
    promote_slots(&mut editor, slots);
    let (body, trace) = editor.finish();
    let position = |index: u32| {
        let origin: Op = trace.ops[Op::from_u32(index)].handle()?;
        positions[origin.as_u32() as usize]
    };
    *positions = (0..body.op_count() as u32).map(position).collect();
    body
}
