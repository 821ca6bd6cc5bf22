//! The numbers that stand for operations, flags and keywords within records. Each table serves both
//! directions, through [`meaning`] and [`number`].

use clave_ir::{Align, AtomicOrdering, Flags, FloatKind, Int, Linkage, Opcode, Predicate, Type};
use num_bigint::{BigInt, BigUint};

use super::codes::{function, ty};
use super::stream::{from_signed, to_signed};

/// What `number` stands for in `table`.
#[inline]
pub(crate) fn meaning<T: Copy>(table: &[(u64, T)], number: u64) -> Option<T> {
    table.iter().find(|row| row.0 == number).map(|row| row.1)
}

/// The first number that stands for `meaning` in `table`.
#[inline]
pub(crate) fn number<T: PartialEq>(table: &[(u64, T)], meaning: T) -> Option<u64> {
    table.iter().find(|row| row.1 == meaning).map(|row| row.0)
}

#[rustfmt::skip]
pub(crate) const CASTS: [(u64, Opcode); 14] = {
    use Opcode::*;
    [
        (0, Trunc), (1, ZExt), (2, SExt), (3, FloatToUnsigned), (4, FloatToSigned),
        (5, UnsignedToFloat), (6, SignedToFloat), (7, FloatTrunc), (8, FloatExt), (9, PointerToInt),
        (10, IntToPointer), (11, Bitcast), (12, AddressSpaceCast), (13, PointerToAddress),
    ]
};

#[rustfmt::skip]
pub(crate) const INTEGER_OPERATIONS: [(u64, Opcode); 13] = {
    use Opcode::*;
    [
        (0, Add), (1, Sub), (2, Mul), (3, UDiv), (4, SDiv), (5, URem), (6, SRem), (7, Shl),
        (8, LShr), (9, AShr), (10, And), (11, Or), (12, Xor),
    ]
};

pub(crate) const FLOAT_OPERATIONS: [(u64, Opcode); 5] = {
    use Opcode::*;
    [(0, FAdd), (1, FSub), (2, FMul), (4, FDiv), (6, FRem)]
};

#[rustfmt::skip]
pub(crate) const PREDICATES: [(u64, Predicate); 26] = {
    use Predicate::*;
    [
        (32, Eq), (33, Ne), (34, Ugt), (35, Uge), (36, Ult), (37, Ule), (38, Sgt), (39, Sge),
        (40, Slt), (41, Sle),
        (0, False), (1, Oeq), (2, Ogt), (3, Oge), (4, Olt), (5, Ole), (6, One), (7, Ord), (8, Uno),
        (9, Ueq), (10, FloatUgt), (11, FloatUge), (12, FloatUlt), (13, FloatUle), (14, Une),
        (15, True),
    ]
};

#[rustfmt::skip]
pub(crate) const ORDERINGS: [(u64, AtomicOrdering); 6] = {
    use AtomicOrdering::*;
    [
        (1, Unordered), (2, Monotonic), (3, Acquire), (4, Release), (5, AcquireRelease),
        (6, SequentiallyConsistent),
    ]
};

#[rustfmt::skip]
pub(crate) const LINKAGES: [(u64, Linkage); 11] = {
    use Linkage::*;
    [
        (0, External), (2, Appending), (3, Internal), (7, ExternWeak), (8, Common), (9, Private),
        (12, AvailableExternally), (16, Weak), (17, WeakOdr), (18, LinkOnce), (19, LinkOnceOdr),
    ]
};

/// The types whose records have no operands.
pub(crate) const PLAIN_TYPES: [(u64, Type); 11] = [
    (ty::VOID as u64, Type::VOID),
    (ty::LABEL as u64, Type::LABEL),
    (ty::METADATA as u64, Type::METADATA),
    (ty::TOKEN as u64, Type::TOKEN),
    (ty::HALF as u64, Type::float(FloatKind::Half)),
    (ty::BFLOAT as u64, Type::float(FloatKind::BFloat)),
    (ty::FLOAT as u64, Type::F32),
    (ty::DOUBLE as u64, Type::F64),
    (ty::X87 as u64, Type::float(FloatKind::X87)),
    (ty::QUAD as u64, Type::float(FloatKind::Quad)),
    (ty::DOUBLE_DOUBLE as u64, Type::float(FloatKind::DoubleDouble)),
];

pub(crate) const DEBUG_RECORDS: [(u64, Opcode); 6] = [
    (function::DEBUG_VALUE as u64, Opcode::DebugValue),
    (function::DEBUG_DECLARE as u64, Opcode::DebugDeclare),
    (function::DEBUG_ASSIGN as u64, Opcode::DebugAssign),
    (function::DEBUG_PLAIN_VALUE as u64, Opcode::DebugValue),
    (function::DEBUG_LABEL as u64, Opcode::DebugLabel),
    (function::DEBUG_DECLARE_VALUE as u64, Opcode::DebugDeclareValue),
];

// In the tables of words, zero stands for the absence of any.
pub(crate) const VISIBILITIES: [(u64, &str); 2] = [(1, "hidden"), (2, "protected")];
pub(crate) const STORAGE_CLASSES: [(u64, &str); 2] = [(1, "dllimport"), (2, "dllexport")];
pub(crate) const UNNAMED_ADDRESSES: [(u64, &str); 2] =
    [(1, "unnamed_addr"), (2, "local_unnamed_addr")];
/// The general model, which has no word.
pub(crate) const THREAD_LOCAL: u64 = 1;
pub(crate) const THREAD_MODELS: [(u64, &str); 3] =
    [(2, "localdynamic"), (3, "initialexec"), (4, "localexec")];
pub(crate) const CODE_MODELS: [(u64, &str); 5] =
    [(1, "tiny"), (2, "small"), (3, "kernel"), (4, "medium"), (5, "large")];
pub(crate) const SELECTIONS: [(u64, &str); 5] =
    [(1, "any"), (2, "exactmatch"), (3, "largest"), (4, "nodeduplicate"), (5, "samesize")];

// In these two, each word has a bit.
pub(crate) const SANITIZERS: [(u64, &str); 4] = [
    (1, "no_sanitize_address"),
    (2, "no_sanitize_hwaddress"),
    (4, "sanitize_memtag"),
    (8, "sanitize_address_dyninit"),
];
pub(crate) const ASSEMBLY_FLAGS: [(u64, &str); 4] =
    [(1, "sideeffect"), (2, "alignstack"), (4, "inteldialect"), (8, "unwind")];

/// The bits of a call's marks, whose convention starts at the second.
pub(crate) const CALL_MARKS: [(u64, Flags); 3] =
    [(1 << 14, Flags::MUST_TAIL), (1, Flags::TAIL), (1 << 16, Flags::NO_TAIL)];
pub(crate) const CALL_HAS_SIGNATURE: u64 = 1 << 15;
pub(crate) const CALL_HAS_FLAGS: u64 = 1 << 17;
pub(crate) const INVOKE_HAS_SIGNATURE: u64 = 1 << 13;

/// Stands before an operand of a bundle that is metadata.
pub(crate) const BUNDLED_METADATA: u64 = 0x8000_0000;

/// The bits of an alloca's packed alignment. Its low five are followed by these, then by the rest.
pub(crate) const ALLOCA_MARKS: [(u64, Flags); 2] =
    [(1 << 5, Flags::IN_ALLOCA), (1 << 7, Flags::SWIFT_ERROR)];
pub(crate) const ALLOCA_HAS_SUBJECT: u64 = 1 << 6;

/// Joins the operation of an `atomicrmw` that works on each lane alone.
pub(crate) const ELEMENTWISE: u64 = 1 << 5;

/// The flags that the bits of `opcode`'s record stand for, from the lowest. A phi's are a select's.
#[inline]
fn flag_bits(opcode: Opcode) -> &'static [Flags] {
    const FAST: [Flags; 8] = [
        Flags::empty(),
        Flags::NO_NANS,
        Flags::NO_INFINITIES,
        Flags::NO_SIGNED_ZEROS,
        Flags::RECIPROCAL,
        Flags::CONTRACT,
        Flags::APPROXIMATE,
        Flags::REASSOCIATE,
    ];
    const NON_NEGATIVE_THEN_FAST: [Flags; 9] = {
        let mut bits = [Flags::NON_NEGATIVE; 9];
        bits.split_at_mut(1).1.copy_from_slice(&FAST);
        bits
    };
    use Opcode::*;
    match opcode {
        Add | Sub | Mul | Shl | Trunc => &[Flags::NO_UNSIGNED_WRAP, Flags::NO_SIGNED_WRAP],
        UDiv | SDiv | LShr | AShr => &[Flags::EXACT],
        Or => &[Flags::DISJOINT],
        ZExt => &[Flags::NON_NEGATIVE],
        UnsignedToFloat => &NON_NEGATIVE_THEN_FAST,
        IntCompare => &[Flags::SAME_SIGN],
        GetElementPtr => &[Flags::IN_BOUNDS, Flags::NO_SIGNED_WRAP, Flags::NO_UNSIGNED_WRAP],
        _ => &FAST,
    }
}

/// The flags of `opcode` that `bits` stand for.
#[inline]
pub(crate) fn decode_flags(opcode: Opcode, bits: u64) -> Flags {
    let mut flags = Flags::empty();
    if bits == 0 {
        return flags;
    }
    for (index, &flag) in flag_bits(opcode).iter().enumerate() {
        if bits >> index & 1 == 1 {
            flags |= flag;
        }
    }
    // `inbounds` implies `nusw`, which text leaves out.
    if flags.contains(Flags::IN_BOUNDS) {
        flags.remove(Flags::NO_SIGNED_WRAP);
    }
    flags & opcode.info().flags
}

/// The bits for the promises among `flags`, which must be [known](crate::Version::known_flags) to
/// the version that is written.
#[inline]
pub(crate) fn encode_flags(opcode: Opcode, flags: Flags) -> u64 {
    let bits = flag_bits(opcode).iter().enumerate();
    bits.map(|(index, &flag)| u64::from(flags.intersects(flag)) << index).sum()
}

/// The alignment that `number` stands for, which may be none.
#[inline]
pub(crate) fn decode_alignment(number: u64) -> Option<Option<Align>> {
    match number {
        0 => Some(None),
        1..=33 => Some(Align::new(1 << (number - 1))),
        _ => None,
    }
}

#[inline]
pub(crate) fn encode_alignment(align: Option<Align>) -> u64 {
    align.map_or(0, |align| u64::from(align.bytes().trailing_zeros()) + 1)
}

/// The integer that signed `words` stand for, from the lowest.
pub(crate) fn decode_wide(width: u32, words: &[u64]) -> Int {
    if let &[word] = words {
        return Int::from_u64(width, to_signed(word) as u64);
    }
    let bytes: Vec<u8> = words.iter().flat_map(|&word| to_signed(word).to_le_bytes()).collect();
    Int::from_big(width, &BigInt::from(BigUint::from_bytes_le(&bytes)))
}

/// Appends the words of `value`, and gives their number.
pub(crate) fn encode_wide(value: &Int, operands: &mut Vec<u64>) -> u64 {
    let mut words = value.unsigned().to_u64_digits().1;
    if words.is_empty() {
        words.push(0);
    }
    operands.extend(words.iter().map(|&word| from_signed(word as i64)));
    words.len() as u64
}

/// The bits of the float that `operands` stand for.
pub(crate) fn decode_float(kind: FloatKind, operands: &[u64]) -> Option<Int> {
    let bits = match (kind.width(), operands) {
        (..=64, &[bits]) => bits.into(),
        (80, &[high, low]) => u128::from(high) << 16 | u128::from(low & 0xffff),
        (128, &[low, high]) => u128::from(high) << 64 | u128::from(low),
        _ => return None,
    };
    Some(Int::from_u128(kind.width(), bits))
}

pub(crate) fn encode_float(kind: FloatKind, bits: u128, operands: &mut Vec<u64>) {
    match kind.width() {
        ..=64 => operands.push(bits as u64),
        80 => operands.extend([(bits >> 16) as u64, bits as u64 & 0xffff]),
        _ => operands.extend([bits as u64, (bits >> 64) as u64]),
    }
}
