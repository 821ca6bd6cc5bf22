//! The passes that lower one dialect at a time, and what the conversion to LLVM does by itself.

use clave_ir::lower::{Emitter, Preparation};
use clave_ir::{Declarations, Editor, Op, Opcode};
use clave_passes::{DialectPasses, Pass, Reach};

use crate::bufferization::{self, Boundaries};
use crate::emit::Outcome;
use crate::linalg::{self, Loops, Structured};
use crate::{affine, tensor, vector};

/// The pass that applies a function to each operation.
macro_rules! each {
    ($rewrite:expr) => {
        |editor, environment| rewrite_each(editor, environment, $rewrite)
    };
}

macro_rules! bufferizing {
    ($boundaries:ident) => {
        |editor, environment| bufferization::bufferize(editor, environment, Boundaries::$boundaries)
    };
}

macro_rules! passes {
    ($($name:literal: $run:expr, $summary:literal;)*) => {
        pub(crate) static PASSES: DialectPasses = DialectPasses {
            named: &[$({
                static PASS: Pass = Pass { names: &[$name], summary: $summary, reach: Reach::Item, run: $run };
                &PASS
            }),*],
            simplifying: &[],
        };
    };
}

passes! {
    "lower-affine": each!(affine::lower), "Turns `affine` into `scf`, `memref` and `arith`.";
    "affine-expand-index-ops": each!(affine::expand_index), "Turns linearizing and its opposite into `arith`.";
    "convert-elementwise-to-linalg": each!(tensor::expand_elementwise),
        "Turns `arith` and `math` on tensors into `linalg.generic`.";
    "empty-tensor-to-alloc-tensor": each!(tensor::allocate_empty),
        "Turns `tensor.empty` into `bufferization.alloc_tensor`.";
    "one-shot-bufferize": bufferizing!(Kept), "Turns the tensors inside functions into buffers.";
    "one-shot-bufferize=bufferize-function-boundaries": bufferizing!(Strided),
        "The same, for parameters and results too.";
    "one-shot-bufferize=bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map":
        bufferizing!(Dense), "The same, with parameters that have no layout.";
    "convert-bufferization-to-memref": each!(bufferization::lower),
        "Turns clones and conditional deallocations into `memref`.";
    "linalg-generalize-named-ops": each!(linalg::generalize), "Turns named operations into `linalg.generic`.";
    "convert-linalg-to-loops": each!(|emitter| linalg::lower(emitter, Loops::Plain)),
        "Turns `linalg` on buffers into `scf.for`.";
    "convert-linalg-to-affine-loops": each!(|emitter| linalg::lower(emitter, Loops::Affine)),
        "Turns `linalg` on buffers into `affine.for`.";
    "lower-vector-mask": each!(vector::unmask), "Moves the mask of a `vector.mask` into its operation.";
    "convert-vector-to-scf": each!(vector::unroll),
        "Reduces transfers to one dimension, and printing to single numbers.";
}

/// Applies `rewrite` to each operation. One that it leaves alone stays, with nothing said.
pub(crate) fn rewrite_each(
    editor: &mut Editor,
    declarations: &dyn Declarations,
    mut rewrite: impl FnMut(&mut Emitter<'_>) -> Outcome,
) {
    for op in editor.all_ops().collect::<Vec<_>>() {
        if !editor.is_erased(op) {
            let _ = rewrite(&mut Emitter::new(editor, op, declarations));
        }
    }
}

/// The steps that need a whole function: bufferization, and telling which buffers are distinct.
pub(crate) static PREPARATION: Preparation = Preparation(|editor, declarations| {
    bufferization::bufferize(editor, declarations, Boundaries::Final);
    let is_nest = |&op: &Op| {
        let opcode = editor.opcode(op);
        matches!(opcode, Opcode::Dialect(_)) && Structured::describes(opcode)
    };
    for op in editor.all_ops().filter(is_nest).collect::<Vec<_>>() {
        // One that stays is reported when its own turn comes.
        let _ = linalg::lower(&mut Emitter::new(editor, op, declarations), Loops::Tiled);
    }
});

/// Lowers an operation of any of the dialects, in the conversion to LLVM.
pub(crate) fn lower(emitter: &mut Emitter<'_>) -> Outcome {
    let name = emitter.opcode(emitter.op).info().mlir;
    match name.split_once('.').map(|(dialect, _)| dialect) {
        Some("affine") => affine::lower(emitter),
        Some("bufferization") => bufferization::lower(emitter),
        Some("linalg") => linalg::lower(emitter, Loops::Plain),
        Some("vector") => vector::lower(emitter),
        _ => Err(bufferization::NOT_BUFFERIZED),
    }
}
