//! The flags of `clang -cc1` that clave can honour. A command with any other is left to clang.
//!
//! Most act in the front end alone: whatever they ask of later stages, they say in the IR.

use crate::service::{LOOP_VECTORIZER, SLP_VECTORIZER};

/// The flags of the front end that have no value.
#[rustfmt::skip]
pub const SWITCHES: &[&str] = &[
    // The driver's own.
    "--mrelax-relocations", "-Qn", "-Qy", "-cc1", "-clear-ast-before-backend", "-disable-free",
    "-disable-llvm-verifier", "-discard-value-names", "-fdwarf2-cfi-asm", "-fno-verbose-asm",
    "-fskip-odr-check-in-gmf", "-no-opaque-pointers", "-v",
    // Preprocessing.
    "-C", "-CC", "-H", "-MG", "-MP", "-MV", "-fdefine-target-os-macros", "-fdeprecated-macro",
    "-ffile-reproducible", "-fno-implicit-modules", "-fno-pch-timestamp",
    "-fpch-instantiate-templates", "-module-file-deps", "-nobuiltininc", "-nostdinc++",
    "-nostdsysteminc", "-pthread", "-static-define", "-sys-header-deps", "-undef",
    // Diagnostics.
    "-fansi-escape-codes", "-fcolor-diagnostics", "-fno-caret-diagnostics", "-fno-elide-type",
    "-fno-show-column", "-fno-spell-checking", "-pedantic", "-pedantic-errors", "-w",
    // The language.
    "-faligned-allocation", "-fblocks", "-fchar8_t", "-fcheck-new", "-fconst-strings",
    "-fcoroutines", "-fcxx-exceptions", "-fdeclspec", "-fdelayed-template-parsing",
    "-fdollars-in-identifiers", "-fenable-matrix", "-fexceptions", "-ffreestanding",
    "-fgnu-keywords", "-fgnu89-inline", "-fms-compatibility", "-fms-extensions", "-fnew-infallible",
    "-fno-access-control", "-fno-aligned-allocation", "-fno-char8_t", "-fno-const-strings",
    "-fno-deprecated-macro", "-fno-digraphs", "-fno-dollars-in-identifiers",
    "-fno-elide-constructors", "-fno-gnu-keywords", "-fno-knr-functions", "-fno-operator-names",
    "-fno-rtti", "-fno-signed-char", "-fno-signed-wchar", "-fno-sized-deallocation",
    "-fno-threadsafe-statics", "-fno-trigraphs", "-fno-use-cxa-atexit", "-fopenmp", "-fopenmp-simd",
    "-fshort-enums", "-fsized-deallocation", "-ftrigraphs", "-fwritable-strings",
    // What may be assumed.
    "-ffinite-loops", "-fno-assume-sane-operator-new", "-fno-delete-null-pointer-checks",
    "-fno-finite-loops", "-fno-math-builtin", "-fno-strict-float-cast-overflow",
    "-fno-strict-return", "-fstrict-enums", "-ftrapv", "-fwrapv", "-fwrapv-pointer",
    "-no-pointer-tbaa", "-no-struct-path-tbaa", "-relaxed-aliasing",
    // Floating point.
    "-fapprox-func", "-fcx-limited-range", "-ffast-math", "-ffinite-math-only", "-fmath-errno",
    "-fno-rounding-math", "-fno-signed-zeros", "-freciprocal-math", "-frounding-math",
    "-funsafe-math-optimizations", "-menable-no-infs", "-menable-no-nans", "-mreassociate",
    // Attributes of functions, loops and symbols.
    "-disable-red-zone", "-fcommon", "-fdirect-access-external-data",
    "-fhalf-no-semantic-interposition", "-finline-functions", "-finline-hint-functions",
    "-fkeep-static-consts", "-fmerge-all-constants", "-fno-common",
    "-fno-direct-access-external-data", "-fno-inline", "-fno-inline-functions", "-fno-jump-tables",
    "-fno-optimize-sibling-calls", "-fno-plt", "-fno-unroll-loops", "-fsemantic-interposition",
    "-fstack-clash-protection", "-funroll-loops", "-fvisibility-inlines-hidden",
    "-mbranch-target-enforce", "-mconstructor-aliases", "-mguarded-control-stack", "-mnoexecstack",
    "-mstackrealign", "-no-implicit-float", "-pic-is-pie",
    // Debug information.
    "-debug-info-macro", "-fno-eliminate-unused-debug-types", "-gcall-site-info", "-gdwarf32",
    "-ggnu-pubnames", "-gkey-instructions", "-gno-column-info", "-gno-inline-line-tables",
    "-gpubnames",
    // A request for LLVM's LTO, which clave's takes the place of.
    "-flto-unit",
];

/// The flags of the front end whose value is the next word.
#[rustfmt::skip]
pub const WITH_VALUE: &[&str] = &[
    "-D", "-I", "-MT", "-U", "-c-isystem", "-cxx-isystem", "-dependency-file", "-dumpdir",
    "-fbracket-depth", "-fdiagnostics-format", "-fdiagnostics-show-category", "-ferror-limit",
    "-ftabstop", "-function-alignment", "-idirafter", "-imacros", "-include", "-include-pch",
    "-internal-externc-isystem", "-internal-isystem", "-iprefix", "-iquote", "-isysroot",
    "-isystem", "-ivfsoverlay", "-iwithprefix", "-iwithprefixbefore", "-main-file-name", "-mfpmath",
    "-pic-level", "-resource-dir", "-serialize-diagnostic-file", "-source-date-epoch",
    "-stack-protector", "-stack-protector-buffer-size", "-triple", "-tune-cpu",
];

/// The starts of the flags of the front end whose value follows at once.
#[rustfmt::skip]
pub const JOINED: &[&str] = &[
    "--embed-dir=", "--no-system-header-prefix=", "--system-header-prefix=", "-D", "-I", "-U", "-W",
    "-complex-range=", "-dwarf-version=", "-fbfloat16-excess-precision=", "-fbracket-depth=",
    "-fcf-protection=", "-fclang-abi-compat=", "-fcomplex-arithmetic=", "-fconstexpr-",
    "-fcoverage-compilation-dir=", "-fcoverage-prefix-map=", "-fdebug-compilation-dir=",
    "-fdebug-prefix-map=", "-fdenormal-fp-math", "-fdiagnostics-", "-ffloat16-excess-precision=",
    "-ffp-contract=", "-ffp-eval-method=", "-ffp-exception-behavior=", "-fgnuc-version=",
    "-finput-charset=", "-flax-vector-conversions=", "-flto-jobs=", "-fmacro-backtrace-limit=",
    "-fmacro-prefix-map=", "-fmax-type-align=", "-fmessage-length=", "-fnew-alignment=",
    "-fno-builtin", "-fno-diagnostics-", "-fopenmp-version=", "-fpack-struct=",
    "-fstrict-flex-arrays=", "-ftemplate-", "-ftls-model=", "-ftrivial-auto-var-init=",
    "-funwind-tables=", "-fvisibility=", "-fwarn-stack-size=", "-fwchar-type=",
    "-fzero-call-used-regs=", "-mframe-pointer=", "-mprefer-vector-width=", "-msign-return-address",
    "-mstack-alignment=", "-std=", "-stdlib=",
];

/// The flags that are for the code generator, each with `llc`'s for it. A value follows both.
#[rustfmt::skip]
pub const FOR_LLC: &[(&str, &str)] = &[
    ("-debugger-tuning=", "-debugger-tune="),
    ("-enable-tlsdesc", "-enable-tlsdesc"),
    ("-femulated-tls", "-emulated-tls"),
    ("-fforce-dwarf-frame", "-force-dwarf-frame-section"),
    ("-fno-use-init-array", "-use-ctors"),
    ("-fno-zero-initialized-in-bss", "-nozero-initialized-in-bss"),
    ("-fstack-size-section", "-stack-size-section"),
    ("-gstrict-dwarf", "-strict-dwarf"),
    ("-mlarge-data-threshold=", "-large-data-threshold="),
];

/// The flags that ask for one of clave's passes, which is left out without them.
pub const FOR_PASSES: [(&str, &str); 2] =
    [("-vectorize-loops", LOOP_VECTORIZER), ("-vectorize-slp", SLP_VECTORIZER)];

pub const LANGUAGES: [&str; 4] = ["c", "c++", "cpp-output", "c++-cpp-output"];
