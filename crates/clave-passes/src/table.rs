//! Every built-in pass, and the levels.

use crate::plan::no_rewrite;
use crate::{Pass, Reach, control, program};

macro_rules! passes {
    ($($constant:ident: $reach:ident $(($planner:expr))?, $($name:literal)|+, $run:expr, $summary:literal;)*) => {
        $(
            #[doc = $summary]
            pub static $constant: Pass =
                Pass { names: &[$($name),+], summary: $summary, reach: Reach::$reach $((&$planner))?, run: $run };
        )*

        /// Every built-in pass.
        pub static ALL: &[&Pass] = &[$(&$constant),*];
    };
}

passes! {
    // Control flow and dead code
    SCCP: Function, "sccp", control::sccp, "Propagates constants along the paths that can run.";
    SIMPLIFY_CFG: Function, "simplifycfg", control::simplify_cfg, "Removes and merges blocks and branches.";
    DCE: Function, "dce", control::dce, "Erases unused operations that have no effect.";
    ADCE: Function, "adce", control::adce, "Erases all values and branches that no effect depends on.";
    JUMP_THREADING: Function, "jump-threading", control::thread_jumps, "Leads edges past branches that they decide.";
    CORRELATED_PROPAGATION: Function, "correlated-propagation", control::propagate_conditions,
        "Uses what the dominating branches have tested.";

    MERGE_COMMON_CODE: Function, "mldst-motion" | "gvn-hoist" | "gvn-sink", control::merge_common_code,
        "Merges what the ways of a branch start with, and what the ways into a join end with.";
    SWITCH_TO_LOOKUP: Function, "switch-to-lookup", control::switches_to_lookups,
        "Replaces the switches that pick constants with arithmetic or tables.";

    // Values
    INSTSIMPLIFY: Function, "instsimplify", crate::combine::instsimplify,
        "Folds operations to constants and to values that exist.";
    INSTCOMBINE: Function, "instcombine", crate::combine::instcombine,
        "Rewrites operations into cheaper and canonical forms.";
    CANONICALIZE: Function, "canonicalize", crate::combine::canonicalize,
        "Folds operations, branches and structured control flow, and erases dead code.";
    REASSOCIATE: Function, "reassociate", crate::combine::reassociate,
        "Groups the constants and the loop invariants of sums and products.";
    LOWER_EXPECT: Function, "lower-expect", crate::combine::lower_expect, "Turns `llvm.expect` into branch weights.";

    LOWER_CONSTANT_INTRINSICS: Function, "lower-constant-intrinsics", crate::combine::lower_constant_intrinsics,
        "Answers no to each `llvm.is.constant` that is left.";

    FENCE_DENORMALS: Function, "fence-denormals", crate::combine::fence_denormals,
        "Keeps code generators from folding what the processor would flush to zero.";

    // Memory
    MEM2REG: Function, "mem2reg", crate::mem2reg::mem2reg, "Promotes stack slots to SSA values.";
    SROA: Function, "sroa", crate::memory::sroa, "Splits stack slots into their fields, and promotes those.";
    EARLY_CSE: Function, "early-cse" | "cse", crate::memory::early_cse, "Reuses what has already been computed.";
    GVN: Function, "gvn", crate::memory::gvn, "Reuses values and loads, across stores, calls and joins.";
    DSE: Function, "dse", crate::memory::dse, "Removes the stores that nothing can observe.";
    MEMCPYOPT: Function, "memcpyopt", crate::memory::memcpyopt, "Shortens and removes copies through temporaries.";

    // Loops
    LOOP_SIMPLIFY: Function, "loop-simplify", crate::loops::simplify_loops, "Gives loops preheaders and exit blocks.";
    LOOP_ROTATE: Function, "loop-rotate", crate::loops::rotate_loops, "Moves the test of a loop to its end.";
    LICM: Function, "licm" | "loop-invariant-code-motion", crate::loops::licm,
        "Moves out of loops what is the same in each round, and keeps memory in registers.";
    INDVARS: Function, "indvars", crate::loops::simplify_counters,
        "Decides the comparisons of loop counters, such as bounds checks, and widens the counters.";
    LOOP_IDIOM: Function, "loop-idiom", crate::loops::replace_idioms, "Turns loops that fill or copy memory into calls.";
    LOOP_DELETION: Function, "loop-deletion", crate::loops::delete_loops,
        "Removes loops that have no effects, and computes their results directly.";
    LOOP_UNSWITCH: Function, "simple-loop-unswitch", crate::loops::unswitch_loops, "Moves branches on invariants out of loops.";
    LOOP_PEEL: Function, "loop-peel", crate::loops::peel_loops, "Runs a first round that is unlike the others before its loop.";
    LOOP_LOAD_ELIM: Function, "loop-load-elim", crate::loops::forward_across_rounds, "Hands stored values to the next round.";
    LOOP_UNROLL_FULL: Function, "loop-unroll-full", crate::loops::unroll_loops_fully,
        "Replaces short loops with copies of their bodies.";
    LOOP_UNROLL: Function, "loop-unroll", crate::loops::unroll_loops, "Unrolls loops in full, or else in part.";
    LOOP_VECTORIZE: Function, "loop-vectorize", crate::loops::vectorize_loops, "Lets loops take several rounds at a time in vectors.";
    SLP_VECTORIZER: Function, "slp-vectorizer", crate::vectorize::vectorize_straight_code,
        "Joins alike operations on neighbouring memory into vectors.";
    OPTIMIZE_LOOPS: Function, "optimize-loops", crate::loops::optimize_loops,
        "Runs the loop passes that come before a function is inlined, on one analysis.";
    FINISH_LOOPS: Function, "finish-loops", crate::loops::finish_loops,
        "Runs the loop passes that come last, on one analysis.";

    // Calls
    ALWAYS_INLINE: Mandatory, "always-inline", crate::calls::always_inline, "Inlines the calls that must be inlined.";
    INLINE: BottomUp, "inline", crate::calls::inline, "Inlines the calls of small functions.";
    SIMPLIFY_LIBRARY_CALLS: Function, "simplify-libcalls", crate::calls::simplify_library_calls,
        "Replaces calls of the C library with cheaper code.";
    TAIL_RECURSION: Function, "tail-recursion", crate::calls::eliminate_tail_recursion,
        "Turns a function's last calls of itself into a loop.";
    TAIL_CALLS: Function, "tailcallelim", crate::calls::eliminate_tail_calls,
        "Does the same, and marks the other calls that may become jumps.";
    FUNCTION_ATTRS: BottomUp, "function-attrs", crate::calls::function_attrs, "Writes down what a function may do.";

    // Modules
    SIMPLIFY_DIALECTS: Function, "simplify-dialects", crate::pipeline::simplify_dialects,
        "Runs the passes that dialects bring for their own operations.";
    GLOBAL_DCE: Module(program::GLOBAL_DCE), "globaldce" | "symbol-dce", no_rewrite,
        "Drops the private symbols that nothing needs.";
    GLOBALOPT: Module(program::UNWRITTEN_GLOBALS), "globalopt", program::apply_decisions,
        "Makes constants of the variables that are never written.";
    IPSCCP: Module(program::CONSTANT_ARGUMENTS), "ipsccp", program::apply_decisions,
        "Replaces the parameters that get one constant in all calls.";
    DEAD_ARGUMENTS: Module(program::DEAD_ARGUMENTS), "deadargelim", program::apply_decisions,
        "Drops the parameters that are not used.";
    ARGUMENT_PROMOTION: Module(program::ARGUMENT_PROMOTION), "argpromotion", program::apply_decisions,
        "Passes scalars in place of a pointer that is only loaded from.";
    INTERPROCEDURAL: Module(program::INTERPROCEDURAL), "interprocedural", program::apply_decisions,
        "Does what `globalopt`, `ipsccp`, `deadargelim` and `argpromotion` do, with one plan.";
    MERGE_FUNCTIONS: Module(program::MERGE_FUNCTIONS), "mergefunc", program::use_representatives,
        "Keeps one of the functions that are equal.";
}

/// The passes of `-O1`.
pub static O1: &[&Pass] =
    &[&ALWAYS_INLINE, &MEM2REG, &SCCP, &SIMPLIFY_CFG, &ADCE, &SIMPLIFY_DIALECTS, &FENCE_DENORMALS];

/// The passes of `-O2`.
#[rustfmt::skip]
pub static O2: &[&Pass] = &[
    // Each function by itself.
    &LOWER_EXPECT, &SROA, &EARLY_CSE, &INSTCOMBINE, &SIMPLIFY_CFG, &SIMPLIFY_DIALECTS,
    // The module as a whole.
    &GLOBAL_DCE, &INTERPROCEDURAL,
    // Callees first. What `inline` leaves to `always-inline` are the calls in `optnone` functions.
    &INLINE, &ALWAYS_INLINE, &SROA, &EARLY_CSE, &JUMP_THREADING, &CORRELATED_PROPAGATION, &INSTCOMBINE,
    &SIMPLIFY_LIBRARY_CALLS, &MERGE_COMMON_CODE, &SIMPLIFY_CFG, &TAIL_RECURSION, &REASSOCIATE, &MEMCPYOPT,
    &OPTIMIZE_LOOPS,
    &SROA, &GVN, &SCCP, &INSTCOMBINE, &JUMP_THREADING, &DSE, &ADCE, &SIMPLIFY_CFG,
    &TAIL_CALLS, &FUNCTION_ATTRS, &GLOBAL_DCE, &MERGE_FUNCTIONS,
    // What callers are better off without.
    &LOWER_CONSTANT_INTRINSICS, &SWITCH_TO_LOOKUP, &FINISH_LOOPS, &SLP_VECTORIZER, &FENCE_DENORMALS,
];
