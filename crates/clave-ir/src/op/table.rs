//! The table that declares every built-in operation.

use super::{Effects, Flags, OpInfo, Shape, Traits};
use crate::DialectOp;

macro_rules! opcodes {
    ($($(#[$doc:meta])* $name:ident { $($column:ident: $($value:tt $(($arity:literal))?)|+),* })*) => {
        /// The meaning of an operation. A format only spells it: `add` and `arith.addi` are one
        /// opcode.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub enum Opcode {
            $($(#[$doc])* $name,)*
            /// An operation that a dialect defines, or that nothing does.
            Dialect(DialectOp),
        }

        impl Opcode {
            /// Every opcode but those of dialects.
            pub const BUILT_IN: &[Opcode] = &[$(Opcode::$name),*];

            /// The opcode's place in [`BUILT_IN`](Self::BUILT_IN). Those of dialects share the one
            /// after its end.
            #[inline]
            pub const fn index(self) -> usize {
                enum Row { $($name,)* Dialect }
                match self {
                    $(Opcode::$name => Row::$name as usize,)*
                    Opcode::Dialect(_) => Row::Dialect as usize,
                }
            }

            /// The opcode's row.
            #[inline]
            pub fn info(self) -> &'static OpInfo {
                // Indexing compiles to one load, where a match over the rows would be a jump that
                // is hard to predict.
                enum Row { $($name),* }
                static ROWS: [OpInfo; Opcode::BUILT_IN.len()] =
                    [$(OpInfo { $($column: cell!($column: $($value $(($arity))?)|+),)* ..OpInfo::PURE }),*];
                if let Opcode::Dialect(op) = self {
                    return op.info();
                }
                &ROWS[match self {
                    $(Opcode::$name => Row::$name as usize,)*
                    Opcode::Dialect(_) => Opcode::BUILT_IN.len(),
                }]
            }
        }
    };
}

macro_rules! cell {
    (shape: $($shape:tt)+) => { Shape::$($shape)+ };
    (flags: $($name:ident)|+) => { Flags::empty()$(.union(Flags::$name))+ };
    (effects: $($name:ident)|+) => { Effects::empty()$(.union(Effects::$name))+ };
    (traits: $($name:ident)|+) => { Traits::empty()$(.union(Traits::$name))+ };
    ($column:ident: $text:literal) => { $text };
}

impl Opcode {
    /// Whether the opcode has any of these traits.
    #[inline]
    pub fn is(self, traits: Traits) -> bool {
        self.info().traits.intersects(traits)
    }
}

opcodes! {
    // Symbols

    /// A function. Its one region is empty if it is only declared.
    Function { llvm: "define", mlir: "func.func", effects: WRITE, traits: FUNCTION | ISOLATED }
    /// A variable of the subject type. Its operand, if any, is the initializer.
    Global { llvm: "global", flags: CONSTANT, effects: WRITE, traits: ISOLATED }
    /// Another name for its operand.
    Alias { llvm: "alias", effects: WRITE }
    /// A function that its operand picks at load time.
    IndirectFunction { llvm: "ifunc", effects: WRITE }
    /// A table of symbols in one region.
    Module { mlir: "builtin.module", effects: WRITE, traits: ISOLATED | GRAPH }

    // Integers

    /// The wrapping sum.
    Add { llvm: "add", mlir: "arith.addi", shape: Int(2), flags: NO_WRAP, traits: COMMUTATIVE | ASSOCIATIVE }
    /// The wrapping difference.
    Sub { llvm: "sub", mlir: "arith.subi", shape: Int(2), flags: NO_WRAP }
    /// The wrapping product.
    Mul { llvm: "mul", mlir: "arith.muli", shape: Int(2), flags: NO_WRAP, traits: COMMUTATIVE | ASSOCIATIVE }
    /// The unsigned quotient.
    UDiv { llvm: "udiv", mlir: "arith.divui", shape: Int(2), flags: EXACT, effects: UNDEFINED }
    /// The signed quotient, rounded to zero.
    SDiv { llvm: "sdiv", mlir: "arith.divsi", shape: Int(2), flags: EXACT, effects: UNDEFINED }
    /// The unsigned remainder.
    URem { llvm: "urem", mlir: "arith.remui", shape: Int(2), effects: UNDEFINED }
    /// The remainder with the sign of the dividend.
    SRem { llvm: "srem", mlir: "arith.remsi", shape: Int(2), effects: UNDEFINED }
    /// The unsigned quotient, rounded up.
    CeilUDiv { mlir: "arith.ceildivui", shape: Int(2), effects: UNDEFINED }
    /// The signed quotient, rounded up.
    CeilSDiv { mlir: "arith.ceildivsi", shape: Int(2), effects: UNDEFINED }
    /// The signed quotient, rounded down.
    FloorSDiv { mlir: "arith.floordivsi", shape: Int(2), effects: UNDEFINED }
    /// A shift to the left. Like the other shifts, it is poison from the width on.
    Shl { llvm: "shl", mlir: "arith.shli", shape: Int(2), flags: NO_WRAP }
    /// A shift to the right that fills with zeros.
    LShr { llvm: "lshr", mlir: "arith.shrui", shape: Int(2), flags: EXACT }
    /// A shift to the right that fills with the sign.
    AShr { llvm: "ashr", mlir: "arith.shrsi", shape: Int(2), flags: EXACT }
    /// Bitwise and.
    And { llvm: "and", mlir: "arith.andi", shape: Int(2), traits: COMMUTATIVE | ASSOCIATIVE | IDEMPOTENT }
    /// Bitwise or.
    Or { llvm: "or", mlir: "arith.ori", shape: Int(2), flags: DISJOINT, traits: COMMUTATIVE | ASSOCIATIVE | IDEMPOTENT }
    /// Bitwise exclusive or.
    Xor { llvm: "xor", mlir: "arith.xori", shape: Int(2), traits: COMMUTATIVE | ASSOCIATIVE }
    /// The signed minimum.
    SMin { llvm: "llvm.smin", mlir: "arith.minsi", shape: Int(2), traits: COMMUTATIVE | ASSOCIATIVE | IDEMPOTENT }
    /// The signed maximum.
    SMax { llvm: "llvm.smax", mlir: "arith.maxsi", shape: Int(2), traits: COMMUTATIVE | ASSOCIATIVE | IDEMPOTENT }
    /// The unsigned minimum.
    UMin { llvm: "llvm.umin", mlir: "arith.minui", shape: Int(2), traits: COMMUTATIVE | ASSOCIATIVE | IDEMPOTENT }
    /// The unsigned maximum.
    UMax { llvm: "llvm.umax", mlir: "arith.maxui", shape: Int(2), traits: COMMUTATIVE | ASSOCIATIVE | IDEMPOTENT }
    /// The absolute value.
    Abs { llvm: "llvm.abs", mlir: "math.absi", shape: Int(1), flags: POISON_AT_EDGE }
    /// The number of set bits.
    CountOnes { llvm: "llvm.ctpop", mlir: "math.ctpop", shape: Int(1) }
    /// The number of leading zeros.
    LeadingZeros { llvm: "llvm.ctlz", mlir: "math.ctlz", shape: Int(1), flags: POISON_AT_EDGE }
    /// The number of trailing zeros.
    TrailingZeros { llvm: "llvm.cttz", mlir: "math.cttz", shape: Int(1), flags: POISON_AT_EDGE }
    /// The bytes in reverse order.
    ByteSwap { llvm: "llvm.bswap", shape: Int(1) }
    /// The high half of two concatenated values, shifted left.
    FunnelLeft { llvm: "llvm.fshl", shape: Int(3) }
    /// The low half of two concatenated values, shifted right.
    FunnelRight { llvm: "llvm.fshr", shape: Int(3) }
    /// Compares integers or pointers.
    IntCompare { llvm: "icmp", mlir: "arith.cmpi", shape: Compare, flags: SAME_SIGN }

    // Floats

    /// The operand with its sign flipped.
    FNeg { llvm: "fneg", mlir: "arith.negf", shape: Float(1), flags: FAST }
    /// The sum.
    FAdd { llvm: "fadd", mlir: "arith.addf", shape: Float(2), flags: FAST, traits: COMMUTATIVE }
    /// The difference.
    FSub { llvm: "fsub", mlir: "arith.subf", shape: Float(2), flags: FAST }
    /// The product.
    FMul { llvm: "fmul", mlir: "arith.mulf", shape: Float(2), flags: FAST, traits: COMMUTATIVE }
    /// The quotient.
    FDiv { llvm: "fdiv", mlir: "arith.divf", shape: Float(2), flags: FAST }
    /// The remainder with the sign of the dividend.
    FRem { llvm: "frem", mlir: "arith.remf", shape: Float(2), flags: FAST }
    /// The minimum, or NaN if either is.
    Minimum { llvm: "llvm.minimum", mlir: "arith.minimumf", shape: Float(2), flags: FAST, traits: COMMUTATIVE }
    /// The maximum, or NaN if either is.
    Maximum { llvm: "llvm.maximum", mlir: "arith.maximumf", shape: Float(2), flags: FAST, traits: COMMUTATIVE }
    /// The minimum, ignoring a NaN.
    MinNum { llvm: "llvm.minnum", mlir: "arith.minnumf", shape: Float(2), flags: FAST, traits: COMMUTATIVE }
    /// The maximum, ignoring a NaN.
    MaxNum { llvm: "llvm.maxnum", mlir: "arith.maxnumf", shape: Float(2), flags: FAST, traits: COMMUTATIVE }
    /// The operand with its sign cleared.
    FAbs { llvm: "llvm.fabs", mlir: "math.absf", shape: Float(1), flags: FAST }
    /// The first operand with the sign of the second.
    CopySign { llvm: "llvm.copysign", mlir: "math.copysign", shape: Float(2), flags: FAST }
    /// A product and a sum, rounded once.
    Fma { llvm: "llvm.fma", mlir: "math.fma", shape: Float(3), flags: FAST }
    /// The square root.
    Sqrt { llvm: "llvm.sqrt", mlir: "math.sqrt", shape: Float(1), flags: FAST }
    /// Rounded down.
    Floor { llvm: "llvm.floor", mlir: "math.floor", shape: Float(1), flags: FAST }
    /// Rounded up.
    Ceil { llvm: "llvm.ceil", mlir: "math.ceil", shape: Float(1), flags: FAST }
    /// Rounded towards zero.
    RoundToZero { llvm: "llvm.trunc", mlir: "math.trunc", shape: Float(1), flags: FAST }
    /// Rounded to the nearest, ties away from zero.
    Round { llvm: "llvm.round", mlir: "math.round", shape: Float(1), flags: FAST }
    /// Rounded to the nearest, ties to even.
    RoundEven { llvm: "llvm.roundeven", mlir: "math.roundeven", shape: Float(1), flags: FAST }
    /// Compares floats.
    FloatCompare { llvm: "fcmp", mlir: "arith.cmpf", shape: Compare, flags: FAST }

    // Casts

    /// To a narrower integer.
    Trunc { llvm: "trunc", mlir: "arith.trunci", shape: Cast, flags: NO_WRAP }
    /// To a wider integer, filling with zeros.
    ZExt { llvm: "zext", mlir: "arith.extui", shape: Cast, flags: NON_NEGATIVE }
    /// To a wider integer, filling with the sign.
    SExt { llvm: "sext", mlir: "arith.extsi", shape: Cast }
    /// To a narrower float.
    FloatTrunc { llvm: "fptrunc", mlir: "arith.truncf", shape: Cast, flags: FAST }
    /// To a wider float.
    FloatExt { llvm: "fpext", mlir: "arith.extf", shape: Cast, flags: FAST }
    /// From a float to an unsigned integer.
    FloatToUnsigned { llvm: "fptoui", mlir: "arith.fptoui", shape: Cast }
    /// From a float to a signed integer.
    FloatToSigned { llvm: "fptosi", mlir: "arith.fptosi", shape: Cast }
    /// From an unsigned integer to a float.
    UnsignedToFloat { llvm: "uitofp", mlir: "arith.uitofp", shape: Cast, flags: NON_NEGATIVE | FAST }
    /// From a signed integer to a float.
    SignedToFloat { llvm: "sitofp", mlir: "arith.sitofp", shape: Cast, flags: FAST }
    /// The bits of a pointer, which escapes.
    PointerToInt { llvm: "ptrtoint", shape: Cast }
    /// The address of a pointer, without its provenance.
    PointerToAddress { llvm: "ptrtoaddr", shape: Cast }
    /// A pointer from its bits.
    IntToPointer { llvm: "inttoptr", shape: Cast }
    /// The same bits as another type.
    Bitcast { llvm: "bitcast", mlir: "arith.bitcast", shape: Cast }
    /// To a pointer into another address space.
    AddressSpaceCast { llvm: "addrspacecast", shape: Cast }
    /// To or from `index`, filling with the sign.
    IndexCast { mlir: "arith.index_cast", shape: Cast }
    /// To or from `index`, filling with zeros.
    IndexCastUnsigned { mlir: "arith.index_castui", shape: Cast }

    // Other values

    /// A constant that has a place in a block, as MLIR writes it.
    Constant { mlir: "arith.constant", traits: CONSTANT }
    /// `condition, if true, if false`.
    Select { llvm: "select", mlir: "arith.select", flags: FAST }
    /// The operand, or one fixed value if it is undefined.
    Freeze { llvm: "freeze", traits: UNIQUE }
    /// `aggregate`, at `key::INDICES`.
    ExtractValue { llvm: "extractvalue" }
    /// `aggregate, member`, at `key::INDICES`.
    InsertValue { llvm: "insertvalue" }
    /// `vector, index`.
    ExtractElement { llvm: "extractelement" }
    /// `vector, lane, index`.
    InsertElement { llvm: "insertelement" }
    /// `vector, vector, constant mask`.
    ShuffleVector { llvm: "shufflevector" }

    // Memory

    /// A stack slot for `count` values of the subject type. The count is always there.
    Alloca { llvm: "alloca", flags: IN_ALLOCA | SWIFT_ERROR, effects: ALLOCATE }
    /// `address`.
    Load { llvm: "load", flags: VOLATILE, effects: READ | UNDEFINED }
    /// `value, address`.
    Store { llvm: "store", flags: VOLATILE, effects: WRITE | UNDEFINED }
    /// `base, indices..` into the subject type.
    GetElementPtr { llvm: "getelementptr", flags: NO_WRAP | IN_BOUNDS }
    /// Orders memory accesses.
    Fence { llvm: "fence", effects: READ | WRITE }
    /// `address, expected, new`.
    CompareExchange { llvm: "cmpxchg", flags: VOLATILE | WEAK, effects: READ | WRITE | UNDEFINED }
    /// `address, value`, combined by `key::OPERATION`.
    AtomicRmw { llvm: "atomicrmw", flags: VOLATILE, effects: READ | WRITE | UNDEFINED }
    /// The next argument of the `list`.
    VaArg { llvm: "va_arg", effects: READ | WRITE | UNDEFINED }
    /// A buffer on the stack, from its dynamic sizes.
    MemRefAlloca { mlir: "memref.alloca", effects: ALLOCATE }
    /// A buffer on the heap, from its dynamic sizes.
    MemRefAlloc { mlir: "memref.alloc", effects: ALLOCATE }
    /// Frees a `buffer`.
    MemRefDealloc { mlir: "memref.dealloc", effects: WRITE | UNDEFINED }
    /// `buffer, indices..`.
    MemRefLoad { mlir: "memref.load", effects: READ | UNDEFINED }
    /// `value, buffer, indices..`.
    MemRefStore { mlir: "memref.store", effects: WRITE | UNDEFINED }

    // Calls and exceptions

    /// `callee, arguments.., bundle operands..`.
    Call {
        llvm: "call", mlir: "func.call", flags: FAST | TAIL | MUST_TAIL | NO_TAIL | BUNDLES,
        effects: WORST, traits: CALL
    }
    /// A call with a normal and an unwind edge. Its result exists on the normal edge only.
    Invoke { llvm: "invoke", flags: BUNDLES, effects: WORST, traits: CALL | TERMINATOR }
    /// A call of inline assembly with a default edge, then indirect ones.
    CallBranch { llvm: "callbr", flags: BUNDLES, effects: WORST, traits: CALL | TERMINATOR | UNIQUE }
    /// Its operands are the clauses. One of array type is a filter.
    LandingPad { llvm: "landingpad", flags: CLEANUP, effects: WRITE | ALLOCATE, traits: PAD }
    /// Goes on unwinding with its operand.
    Resume { llvm: "resume", effects: UNWIND, traits: TERMINATOR }
    /// `parent pad`, with an edge per handler.
    CatchSwitch { llvm: "catchswitch", flags: UNWIND_EDGE, effects: WORST, traits: PAD | TERMINATOR | UNIQUE }
    /// `catch switch, arguments..`.
    CatchPad { llvm: "catchpad", effects: WORST, traits: PAD | UNIQUE }
    /// `parent pad, arguments..`.
    CleanupPad { llvm: "cleanuppad", effects: WORST, traits: PAD | UNIQUE }
    /// Leaves the `pad` along its edge.
    CatchReturn { llvm: "catchret", effects: WORST, traits: TERMINATOR | UNIQUE }
    /// Leaves the `pad` along its edge, or to the caller if it has none.
    CleanupReturn { llvm: "cleanupret", effects: WORST, traits: TERMINATOR | UNIQUE }

    // Control flow

    /// Returns its operands from the function.
    Return { llvm: "ret", mlir: "func.return", traits: TERMINATOR }
    /// Takes its one edge.
    Jump { llvm: "br", mlir: "cf.br", traits: TERMINATOR | BRANCH }
    /// Takes the first edge if the `condition` holds, and else the second.
    Branch { llvm: "br", mlir: "cf.cond_br", traits: TERMINATOR | BRANCH }
    /// `value, case constants..`. Edge 0 is the default, and edge n belongs to operand n.
    Switch { llvm: "switch", mlir: "cf.switch", traits: TERMINATOR | BRANCH }
    /// Takes the edge to the block at `address`.
    IndirectBranch { llvm: "indirectbr", traits: TERMINATOR }
    /// Is never reached.
    Unreachable { llvm: "unreachable", mlir: "ub.unreachable", effects: UNDEFINED, traits: TERMINATOR }
    /// `condition`, with a region for each outcome. The second may be empty.
    If { mlir: "scf.if", traits: STRUCTURED }
    /// `lower, upper, step, initial values..`. Its block takes the counter, then the carried
    /// values.
    For { mlir: "scf.for", flags: UNSIGNED, effects: UNDEFINED, traits: STRUCTURED | LOOP }
    /// `initial values..`, with a region that ends in `Condition` and one that yields back to it.
    While { mlir: "scf.while", effects: DIVERGE, traits: STRUCTURED | LOOP }
    /// Runs its region, which may have many blocks, once.
    ExecuteRegion { mlir: "scf.execute_region", traits: STRUCTURED }
    /// `value, case constants..`. Region 0 is the default, and region n belongs to operand n.
    IndexSwitch { mlir: "scf.index_switch", traits: STRUCTURED }
    /// Hands its operands to the enclosing operation.
    Yield { mlir: "scf.yield", traits: TERMINATOR }
    /// `condition, values..`: on to the second region of a `While`, or out of it.
    Condition { mlir: "scf.condition", traits: TERMINATOR }

    // Debug records

    /// From here on, `key::VARIABLE` is `key::EXPRESSION` of the operands.
    DebugValue { llvm: "#dbg_value", flags: ARGUMENT_LIST, traits: DECORATION | WEAK | POSITIONAL }
    /// The variable lives at `address`.
    DebugDeclare { llvm: "#dbg_declare", flags: ARGUMENT_LIST, traits: DECORATION | WEAK | POSITIONAL }
    /// The variable is `value` throughout.
    DebugDeclareValue { llvm: "#dbg_declare_value", flags: ARGUMENT_LIST, traits: DECORATION | WEAK | POSITIONAL }
    /// `values.., address`: a `DebugValue` that is tied to a store.
    DebugAssign { llvm: "#dbg_assign", flags: ARGUMENT_LIST, traits: DECORATION | WEAK | POSITIONAL }
    /// A label of the source program.
    DebugLabel { llvm: "#dbg_label", traits: DECORATION | WEAK | POSITIONAL }
}
