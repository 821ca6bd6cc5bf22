//! What the vector unit of a function's processor can do, and at what cost.
//!
//! The unit of cost is one simple instruction. A vector that is wider than a register costs as much
//! as the registers that the back end splits it into.

use clave_ir::{Architecture, Attr, Editor, Name, Opcode, Type, name};

use crate::Environment;
use crate::analysis::Intrinsic;

/// A family of vector units. Each is a column of [`COSTS`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Machine {
    Sse2,
    Sse4,
    Avx2,
    /// Used at 256 bits, which costs no clock speed.
    Avx512,
    Neon,
}

/// A kind of work on each lane.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Work {
    Simple,
    Multiply,
    /// A product of lanes that fit half their width.
    MultiplyHalves,
    DivideByConstant,
    Extremum,
    Absolute,
    Saturate,
    Compare,
    Select,
    ShiftAll,
    ShiftEach,
    Rotate,
    CountOnes,
    CountZeros,
    ByteSwap,
    FloatDivide,
    FloatExtremum,
    FusedMultiply,
    MultiplyAdd,
    Round,
    ConvertSigned,
    ConvertUnsigned,
    Shuffle,
    MaskedAccess,
}

/// In place of a cost: the lanes would have to be taken apart.
const NO: u8 = 0;
/// In place of a width: any that no earlier row has.
const ANY: u32 = 0;

/// The work, the width of a lane, the cost for one scalar, and the cost for one register of each
/// [`Machine`].
#[rustfmt::skip]
const COSTS: &[(Work, u32, u8, [u8; 5])] = &[
    (Work::Simple,           ANY,  1, [ 1,  1,  1,  1,  1]),
    (Work::Multiply,           8,  1, [ 6,  6,  6,  4,  1]),
    (Work::Multiply,          16,  1, [ 1,  1,  1,  1,  1]),
    (Work::Multiply,          32,  1, [ 6,  2,  2,  2,  1]),
    (Work::Multiply,          64,  1, [ 8,  8,  8,  2,  8]),
    (Work::MultiplyHalves,   ANY,  1, [ 1,  1,  1,  1,  1]),
    (Work::DivideByConstant,  16,  4, [ 4,  4,  4,  4,  5]),
    (Work::DivideByConstant,  64,  4, [NO, NO, NO, NO, NO]),
    (Work::DivideByConstant, ANY,  4, [12,  8,  8,  8,  5]),
    (Work::Extremum,          64,  2, [ 9,  4,  3,  1,  2]),
    (Work::Extremum,          32,  2, [ 4,  1,  1,  1,  1]),
    (Work::Extremum,         ANY,  2, [ 2,  1,  1,  1,  1]),
    (Work::Absolute,          64,  2, [ 4,  3,  3,  1,  1]),
    (Work::Absolute,         ANY,  2, [ 2,  1,  1,  1,  1]),
    (Work::Saturate,           8,  3, [ 1,  1,  1,  1,  1]),
    (Work::Saturate,          16,  3, [ 1,  1,  1,  1,  1]),
    (Work::Saturate,         ANY,  3, [ 7,  4,  4,  3,  1]),
    (Work::Compare,           64,  1, [ 5,  1,  1,  1,  1]),
    (Work::Compare,          ANY,  1, [ 1,  1,  1,  1,  1]),
    (Work::Select,           ANY,  1, [ 3,  1,  1,  1,  1]),
    (Work::ShiftAll,           8,  1, [ 2,  2,  2,  2,  1]),
    (Work::ShiftAll,         ANY,  1, [ 1,  1,  1,  1,  1]),
    (Work::ShiftEach,         64,  1, [ 4,  4,  1,  1,  1]),
    (Work::ShiftEach,         32,  1, [10,  8,  1,  1,  1]),
    (Work::ShiftEach,        ANY,  1, [16, 12,  8,  3,  1]),
    (Work::Rotate,           ANY,  1, [ 3,  3,  3,  1,  2]),
    (Work::CountOnes,        ANY,  2, [ 3,  8,  8,  8,  3]),
    (Work::CountZeros,       ANY,  2, [20, 16, 16,  2,  3]),
    (Work::ByteSwap,         ANY,  1, [ 6,  1,  1,  1,  1]),
    (Work::FloatDivide,      ANY,  4, [ 4,  4,  5,  5,  6]),
    (Work::FloatExtremum,    ANY,  4, [ 5,  4,  3,  3,  1]),
    (Work::FusedMultiply,    ANY,  1, [NO, NO,  1,  1,  1]),
    (Work::MultiplyAdd,      ANY,  2, [ 2,  2,  1,  1,  1]),
    (Work::Round,            ANY,  1, [NO,  1,  1,  1,  1]),
    (Work::ConvertSigned,     64,  1, [ 6,  6, 12,  1,  1]),
    (Work::ConvertSigned,    ANY,  1, [ 1,  1,  1,  1,  1]),
    (Work::ConvertUnsigned,   64,  4, [10, 10, 20,  1,  1]),
    (Work::ConvertUnsigned,  ANY,  1, [ 6,  5,  5,  1,  1]),
    (Work::Shuffle,            8,  1, [ 6,  1,  2,  2,  1]),
    (Work::Shuffle,           16,  1, [ 3,  1,  2,  1,  1]),
    (Work::Shuffle,          ANY,  1, [ 1,  1,  1,  1,  1]),
    (Work::MaskedAccess,       8,  1, [NO, NO, NO,  1, NO]),
    (Work::MaskedAccess,      16,  1, [NO, NO, NO,  1, NO]),
    (Work::MaskedAccess,     ANY,  1, [NO, NO,  5,  1, NO]),
];

/// The x86 processors that have more than SSE2, by how their names start. The first match counts.
#[rustfmt::skip]
const PROCESSORS: &[(Machine, &[&str])] = &[
    (Machine::Avx512, &[
        "x86-64-v4", "skylake-avx512", "cascadelake", "cooperlake", "icelake", "tigerlake",
        "rocketlake", "sapphirerapids", "emeraldrapids", "graniterapids", "znver4", "znver5",
    ]),
    (Machine::Avx2, &[
        "x86-64-v3", "haswell", "broadwell", "skylake", "alderlake", "raptorlake", "meteorlake",
        "arrowlake", "lunarlake", "znver",
    ]),
    (Machine::Sse4, &["x86-64-v2", "penryn", "nehalem", "westmere", "sandybridge", "ivybridge"]),
];

/// The x86 features that tell the machines apart, each with the best machine that lacks it.
const FEATURES: [(&str, Machine, Option<Machine>); 7] = [
    ("sse", Machine::Sse2, None),
    ("sse2", Machine::Sse2, None),
    ("sse4.1", Machine::Sse4, Some(Machine::Sse2)),
    ("avx", Machine::Sse4, Some(Machine::Sse4)),
    ("avx2", Machine::Avx2, Some(Machine::Sse4)),
    ("avx512f", Machine::Avx2, Some(Machine::Avx2)),
    ("avx512vl", Machine::Avx512, Some(Machine::Avx2)),
];

impl Machine {
    /// The vector unit that the function may use, if it has one and its code should use it.
    pub fn of(editor: &Editor, environment: &dyn Environment) -> Option<Self> {
        let attributes = editor.operator(editor.root()).attributes.of_function();
        let text =
            |key| attributes.get(key).and_then(Attr::as_name).map_or(&[][..], |it| it.bytes());
        // A sanitizer would report the bytes that a vector reads in vain.
        let is_barred = |&(key, _): &(Name, Attr)| {
            key == name!("noimplicitfloat") || key.bytes().starts_with(b"sanitize_")
        };
        if !environment.writes_llvm()
            || attributes.entries().iter().any(is_barred)
            || text(name!("\"use-soft-float")) == b"true"
        {
            return None;
        }
        let features: Vec<&[u8]> =
            text(name!("\"target-features")).split(|&byte| byte == b',').collect();
        match environment.target().architecture() {
            _ if features.contains(&&b"+soft-float"[..]) => None,
            Architecture::X86_64 | Architecture::X86_64h => {
                Self::of_x86(text(name!("\"target-cpu")), &features)
            }
            Architecture::Aarch64(_) => {
                let lacks = |feature: &&[u8]| matches!(*feature, b"-neon" | b"-fp-armv8");
                let is_usual = !features.iter().any(lacks) && !environment.layout().is_big_endian();
                is_usual.then_some(Self::Neon)
            }
            _ => None,
        }
    }

    fn of_x86(processor: &[u8], features: &[&[u8]]) -> Option<Self> {
        let is_named = |names: &[&str]| names.iter().any(|it| processor.starts_with(it.as_bytes()));
        let mut machine =
            PROCESSORS.iter().find(|row| is_named(row.1)).map_or(Self::Sse2, |row| row.0);
        for feature in features {
            let Some((sign, name)) = feature.split_first() else { continue };
            let Some(&(_, with, without)) = FEATURES.iter().find(|row| row.0.as_bytes() == name)
            else {
                continue;
            };
            machine = if *sign == b'+' { machine.max(with) } else { machine.min(without?) };
        }
        Some(machine)
    }

    /// The width of a register.
    pub fn register_bits(self) -> u32 {
        if matches!(self, Self::Avx2 | Self::Avx512) { 256 } else { 128 }
    }

    /// How many registers' worth of independent work keep it busy.
    pub fn interleave(self) -> u32 {
        if matches!(self, Self::Avx2 | Self::Avx512) { 4 } else { 2 }
    }

    /// The cost of counting the bits of a scalar.
    pub fn tally_cost(self) -> u32 {
        if self == Self::Sse2 { 12 } else { 2 }
    }

    /// How many registers hold `lanes` of `bits` each.
    pub fn registers(self, bits: u32, lanes: u32) -> u32 {
        (bits * lanes).div_ceil(self.register_bits())
    }

    /// The cost of `work` on `lanes` of `bits` each, unless the machine cannot do it.
    pub fn cost(self, work: Work, bits: u32, lanes: u32) -> Option<u32> {
        let cost = row(work, bits)?.3[self as usize];
        (cost != NO).then(|| u32::from(cost) * self.registers(bits, lanes))
    }

    /// The cost of changing the width of `lanes`. Each halving or doubling is a step.
    pub fn resizing_cost(self, from: u32, to: u32, lanes: u32) -> u32 {
        let widest = from.max(to);
        let steps = widest.ilog2() - from.min(to).ilog2();
        if to > from && self != Self::Sse2 && self != Self::Neon {
            return self.registers(to, lanes);
        }
        (0..steps).map(|step| self.registers(widest >> step, lanes)).sum()
    }
}

fn row(work: Work, bits: u32) -> Option<&'static (Work, u32, u8, [u8; 5])> {
    COSTS.iter().find(|row| row.0 == work && (row.1 == bits || row.1 == ANY))
}

/// What the second operand of an operation is, across the lanes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Spread {
    Varying,
    Uniform,
    Constant,
    PowerOfTwo,
}

impl Work {
    /// The work of `opcode`, whose lanes keep their width. Its last operand is spread as `last`
    /// says.
    pub fn of(opcode: Opcode, last: Spread) -> Option<Self> {
        use Opcode::*;
        let is_constant = matches!(last, Spread::Constant | Spread::PowerOfTwo);
        Some(match opcode {
            Add | Sub | And | Or | Xor | FAdd | FSub | FMul | FNeg | FAbs | FloatCompare => {
                Self::Simple
            }
            Mul | UDiv | URem if last == Spread::PowerOfTwo => Self::ShiftAll,
            SDiv | SRem if last == Spread::PowerOfTwo => Self::Rotate,
            Mul => Self::Multiply,
            UDiv | URem | SDiv | SRem if is_constant => Self::DivideByConstant,
            Shl | LShr | AShr if last == Spread::Varying => Self::ShiftEach,
            Shl | LShr | AShr => Self::ShiftAll,
            FunnelLeft | FunnelRight if is_constant => Self::Rotate,
            SMin | SMax | UMin | UMax => Self::Extremum,
            Abs => Self::Absolute,
            CountOnes => Self::CountOnes,
            LeadingZeros | TrailingZeros => Self::CountZeros,
            ByteSwap => Self::ByteSwap,
            IntCompare => Self::Compare,
            Select | CopySign => Self::Select,
            FDiv | Sqrt => Self::FloatDivide,
            Minimum | Maximum | MinNum | MaxNum => Self::FloatExtremum,
            Fma => Self::FusedMultiply,
            Floor | Ceil | RoundToZero | RoundEven => Self::Round,
            SignedToFloat | FloatToSigned => Self::ConvertSigned,
            UnsignedToFloat | FloatToUnsigned => Self::ConvertUnsigned,
            _ => return None,
        })
    }

    /// The work of an intrinsic that applies lane by lane, with its name.
    pub fn of_intrinsic(intrinsic: Intrinsic) -> Option<(Self, &'static str)> {
        Some(match intrinsic {
            Intrinsic::MultiplyAdd => (Self::MultiplyAdd, "fmuladd"),
            Intrinsic::SignedAddSaturating => (Self::Saturate, "sadd.sat"),
            Intrinsic::UnsignedAddSaturating => (Self::Saturate, "uadd.sat"),
            Intrinsic::SignedSubSaturating => (Self::Saturate, "ssub.sat"),
            Intrinsic::UnsignedSubSaturating => (Self::Saturate, "usub.sat"),
            _ => return None,
        })
    }

    /// The cost for one scalar.
    pub fn scalar_cost(self, bits: u32) -> u32 {
        row(self, bits).map_or(1, |row| row.2.into())
    }
}

/// The width of a lane of type `ty`, if vectors can have such lanes. A boolean has none of its own.
pub(super) fn lane_bits(ty: Type, environment: &dyn Environment) -> Option<u32> {
    match ty {
        Type::I8 | Type::I16 | Type::I32 | Type::I64 => ty.int_width(),
        Type::F32 => Some(32),
        Type::F64 => Some(64),
        Type::PTR if environment.layout().is_integral(0) => {
            Some(environment.layout().pointer_width(0))
        }
        _ => None,
    }
}
