//! The lowering passes, and their place in a pipeline.

use clave_ir::Stage;
use clave_passes::{Pass, Pipeline, Reach, table};

macro_rules! passes {
    ($($constant:ident: $($name:literal)|+, $run:expr, $summary:literal;)*) => {
        $(
            #[doc = $summary]
            pub static $constant: Pass =
                Pass { names: &[$($name),+], summary: $summary, reach: Reach::Item, run: $run };
        )*

        /// Every lowering pass.
        pub static ALL: &[&Pass] = &[$(&$constant),*];
    };
}

passes! {
    CONVERT_SCF_TO_CF: "convert-scf-to-cf", crate::convert::convert_scf_to_cf,
        "Turns structured control flow into branches.";
    ARITH_EXPAND: "arith-expand", crate::arith::expand_arithmetic,
        "Expands the divisions that round up or down.";
    CONVERT_TO_LLVM:
        "convert-to-llvm" | "convert-arith-to-llvm" | "convert-cf-to-llvm" | "convert-func-to-llvm"
            | "convert-index-to-llvm" | "convert-math-to-llvm" | "convert-ub-to-llvm"
            | "finalize-memref-to-llvm",
        crate::convert::convert_to_llvm,
        "Lowers the operations and types of all dialects at once to LLVM's.";
    RECONCILE_CASTS: "reconcile-unrealized-casts", crate::casts::reconcile_casts,
        "Removes the conversion casts that cancel out.";
}

/// `pipeline` with the lowering to LLVM's operations at the end of its first stage.
///
/// `always-inline` moves before the lowering, since it copies callees as they were read.
pub fn with_lowering(pipeline: &Pipeline) -> Pipeline {
    let mut passes = pipeline.stage(Stage::Simplified).to_vec();
    let (hoisted, later): (Vec<&Pass>, Vec<&Pass>) =
        pipeline.stage(Stage::Optimized).iter().partition(|&&pass| pass == &table::ALWAYS_INLINE);
    passes.extend(hoisted);
    if passes.last() != Some(&&CONVERT_TO_LLVM) {
        passes.push(&CONVERT_TO_LLVM);
    }
    passes.extend(later);
    Pipeline { passes }
}

/// `pipeline` in a form that can run. A bottom-up pass needs callers and callees with one calling
/// convention, so a lowering after such a pass also runs before it.
pub fn settled(pipeline: Pipeline) -> Pipeline {
    if pipeline.stage(Stage::Optimized).contains(&&CONVERT_TO_LLVM) {
        with_lowering(&pipeline)
    } else {
        pipeline
    }
}

/// Whether `pipeline` lowers to LLVM's operations.
pub fn lowers(pipeline: &Pipeline) -> bool {
    pipeline.passes.contains(&&CONVERT_TO_LLVM)
}
