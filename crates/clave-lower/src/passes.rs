//! The lowering passes, and their place in a pipeline.

use clave_passes::{Pass, Pipeline, Reach, table};

use crate::memref::expand;
use crate::{
    arith, c_interface, casts, convert, locations, math, modules, narrow_index, translate,
};

/// The pass that applies a function to each operation.
macro_rules! each {
    ($rewrite:path) => {
        |editor, environment| convert::rewrite_each(editor, environment, $rewrite)
    };
}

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
    CONVERT_SCF_TO_CF: "convert-scf-to-cf", convert::convert_scf_to_cf,
        "Turns structured control flow into branches.";
    ARITH_EXPAND: "arith-expand", each!(arith::expand_division),
        "Expands the divisions that round up or down.";
    MEMREF_EXPAND: "memref-expand", each!(expand::expand_reshape),
        "Turns `memref.reshape` into `memref.reinterpret_cast`.";
    EXPAND_STRIDED_METADATA: "expand-strided-metadata", each!(expand::expand_view),
        "Turns subviews and reshaping views into `memref.reinterpret_cast`.";
    CONVERT_MATH_TO_LIBM: "convert-math-to-libm", each!(math::convert_to_library),
        "Turns `math` operations into calls of the C library.";
    REQUEST_C_WRAPPERS: "llvm-request-c-wrappers", c_interface::request_everywhere,
        "Gives each `func.func` the attribute `llvm.emit_c_interface`.";
    CONVERT_TO_LLVM:
        "convert-to-llvm" | "convert-arith-to-llvm" | "convert-cf-to-llvm" | "convert-func-to-llvm"
            | "convert-index-to-llvm" | "convert-math-to-llvm" | "convert-ub-to-llvm"
            | "convert-vector-to-llvm" | "finalize-memref-to-llvm",
        convert::convert_to_llvm,
        "Lowers the operations and types of all dialects at once to LLVM's.";
    RECONCILE_CASTS: "reconcile-unrealized-casts", casts::reconcile_casts,
        "Removes the conversion casts that cancel out.";
    STRIP_DEBUG_INFO: "strip-debuginfo", locations::strip, "Removes MLIR's locations.";
}

// These cannot be asked for by name: they are right only where `with_lowering` puts them.

static NARROW_INDEX: Pass = Pass {
    names: &["narrow-index"],
    summary: "Computes with `index` at the target's width.",
    reach: Reach::Item,
    run: narrow_index::narrow_index,
};

static DISSOLVE_MODULES: Pass = Pass {
    names: &["dissolve-modules"],
    summary: "Turns the operations of a nested module into items.",
    reach: Reach::Item,
    run: modules::dissolve,
};

static TRANSLATE: Pass = Pass {
    names: &["translate-to-llvm"],
    summary: "Turns the `llvm` dialect into what LLVM IR can express.",
    reach: Reach::Item,
    run: translate::translate,
};

/// `pipeline` for MLIR that is written as LLVM IR or machine code.
pub fn with_lowering(pipeline: &Pipeline) -> Pipeline {
    let (early, late) = split_at_conversion(pipeline);
    let mut early = with_narrow_index(&early);
    let conversion = early.iter().position(|&pass| pass == &CONVERT_TO_LLVM).unwrap_or(0);
    early.insert(conversion, &DISSOLVE_MODULES);
    early.push(&TRANSLATE);
    Pipeline { passes: [early, late].concat(), ..pipeline.clone() }
}

/// `pipeline` in a form that can run.
///
/// Each conversion lowers all dialects, so only the last is kept, and the passes before it still
/// find what they work on. A bottom-up pass needs callers and callees with one calling convention,
/// so a conversion after such a pass runs before it.
pub fn settled(pipeline: Pipeline) -> Pipeline {
    let Some(last) = pipeline.passes.iter().rposition(|&pass| pass == &CONVERT_TO_LLVM) else {
        return pipeline;
    };
    let mut passes = pipeline.passes[..last].to_vec();
    passes.retain(|&pass| pass != &CONVERT_TO_LLVM);
    passes.extend(&pipeline.passes[last..]);
    let anchor = pipeline.anchor_at(last);
    let differs =
        |at: usize| pipeline.passes[at] == &CONVERT_TO_LLVM && pipeline.anchor_at(at) != anchor;
    let has_other_anchors = (0..last).any(differs);
    let mut pipeline = Pipeline { passes, ..pipeline };
    // The one that is kept stands for all.
    if has_other_anchors {
        pipeline.anchors.retain(|anchor| anchor.pass != &CONVERT_TO_LLVM);
    }
    if pipeline.split_at_calls().1.contains(&&CONVERT_TO_LLVM) {
        let (early, late) = split_at_conversion(&pipeline);
        pipeline.passes = [early, late].concat();
    }
    Pipeline { passes: with_narrow_index(&pipeline.passes), ..pipeline }
}

/// The passes up to a conversion at the end of the first stage, and the rest. Those that need the
/// dialects as they were read move before it: `always-inline`, which copies callees in that form,
/// and the lowerings.
fn split_at_conversion(pipeline: &Pipeline) -> (Vec<&'static Pass>, Vec<&'static Pass>) {
    let (local, rest) = pipeline.split_at_calls();
    let mut early = local.to_vec();
    let mut late = Vec::new();
    for &pass in rest.iter().filter(|&&pass| pass != &CONVERT_TO_LLVM) {
        let is_early = pass == &table::ALWAYS_INLINE || pass.reach == Reach::Item;
        if is_early && pass != &RECONCILE_CASTS {
            early.push(pass);
        } else {
            late.push(pass);
        }
    }
    if early.last() != Some(&&CONVERT_TO_LLVM) {
        early.push(&CONVERT_TO_LLVM);
    }
    (early, late)
}

/// `passes` with `narrow-index` before each optimization that would meet code as it was read.
fn with_narrow_index(passes: &[&'static Pass]) -> Vec<&'static Pass> {
    let conversion = passes.iter().rposition(|&pass| pass == &CONVERT_TO_LLVM).unwrap_or(0);
    let mut narrowed = Vec::new();
    let mut is_as_read = true;
    for (index, &pass) in passes.iter().enumerate() {
        if pass == &table::ALWAYS_INLINE || pass == &NARROW_INDEX {
            is_as_read = pass == &table::ALWAYS_INLINE;
        } else if is_as_read && index < conversion && pass.reach != Reach::Item {
            narrowed.push(&NARROW_INDEX);
            is_as_read = false;
        }
        narrowed.push(pass);
    }
    narrowed
}

/// The position of the pass that ends the lowering to LLVM's operations, if `pipeline` has one.
pub fn end_of_lowering(pipeline: &Pipeline) -> Option<usize> {
    pipeline.passes.iter().rposition(|&pass| pass == &CONVERT_TO_LLVM || pass == &TRANSLATE)
}
