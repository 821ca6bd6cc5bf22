//! Every built-in pass, and the levels.

use crate::{Pass, Reach};

macro_rules! passes {
    ($($constant:ident: $reach:ident, $($name:literal)|+, $run:expr, $summary:literal;)*) => {
        $(
            #[doc = $summary]
            pub static $constant: Pass =
                Pass { names: &[$($name),+], summary: $summary, reach: Reach::$reach, run: $run };
        )*

        /// Every built-in pass.
        pub static ALL: &[&Pass] = &[$(&$constant),*];
    };
}

passes! {
    // Control flow and dead code

    // Values

    // Memory
    MEM2REG: Function, "mem2reg", crate::mem2reg::mem2reg, "Promotes stack slots to SSA values.";

    // Loops

    // Calls

    // Modules and lowering
    GLOBAL_DCE: Module, "globaldce" | "symbol-dce", |_, _| {}, "Drops the private symbols that nothing needs.";
}

/// The passes that turn MLIR into what LLVM can spell.
pub static LOWERING: &[&Pass] = &[];

/// The passes of `-O1`.
pub static O1: &[&Pass] = &[];

/// The passes of `-O2`.
pub static O2: &[&Pass] = &[&GLOBAL_DCE];
