//! Random types and their constants.

use std::fmt;

use fastrand::Rng;

use super::Machine;

/// A type of LLVM's.
#[derive(Clone, PartialEq)]
pub(super) enum Type {
    Int(u32),
    /// The name and the width.
    Float(&'static str, u32),
    Vector(u32, Box<Type>),
    Aggregate {
        members: Vec<Type>,
        is_array: bool,
    },
}

pub(super) const SINGLE: Type = Type::Float("float", 32);
pub(super) const DOUBLE: Type = Type::Float("double", 64);

impl Type {
    /// An integer, most often of a usual width.
    pub fn integer(rng: &mut Rng, widest: u32) -> Self {
        let usual = 8 << rng.u32(..5);
        let width = match rng.u32(..8) {
            0 => 1,
            1 | 2 => rng.u32(2..=widest),
            _ => usual,
        };
        Self::Int(width.min(widest))
    }

    pub fn float(rng: &mut Rng, machine: Machine) -> Self {
        match rng.u32(..10) {
            0 => Self::Float("half", 16),
            1 => Self::Float("fp128", 128),
            2 if machine == Machine::X86_64 => Self::Float("x86_fp80", 80),
            2..6 => SINGLE,
            _ => DOUBLE,
        }
    }

    pub fn lane(&self) -> &Self {
        if let Self::Vector(_, lane) = self { lane } else { self }
    }

    /// The same shape over another lane.
    pub fn with_lane(&self, lane: Self) -> Self {
        if let Self::Vector(length, _) = self { Self::Vector(*length, lane.into()) } else { lane }
    }

    /// The width of a scalar or of a lane.
    pub fn width(&self) -> u32 {
        match self.lane() {
            Self::Int(width) | Self::Float(_, width) => *width,
            _ => 0,
        }
    }

    /// `text` in each lane.
    pub fn splat(&self, text: impl fmt::Display) -> String {
        if let Self::Vector(_, lane) = self {
            format!("splat ({lane} {text})")
        } else {
            text.to_string()
        }
    }

    /// How an intrinsic's name spells it.
    pub fn suffix(&self) -> String {
        match self {
            Self::Vector(length, lane) => format!("v{length}{}", lane.suffix()),
            Self::Float(_, width) => format!("f{width}"),
            _ => self.to_string(),
        }
    }

    /// A constant, which is often at an edge.
    pub fn constant(&self, rng: &mut Rng) -> String {
        let list = |members: &mut dyn Iterator<Item = &Type>, rng: &mut Rng| {
            let members = members.map(|member| format!("{member} {}", member.constant(rng)));
            members.collect::<Vec<_>>().join(", ")
        };
        match self {
            Self::Int(1) => rng.bool().to_string(),
            Self::Int(width) => format!("u0x{}", hexadecimal(&integer_bits(rng, *width))),
            Self::Float(name, width) => float(rng, name, *width),
            Self::Vector(length, lane) => {
                format!("<{}>", list(&mut std::iter::repeat_n(&**lane, *length as usize), rng))
            }
            Self::Aggregate { members, is_array: true } => {
                format!("[{}]", list(&mut members.iter(), rng))
            }
            Self::Aggregate { members, .. } => format!("{{ {} }}", list(&mut members.iter(), rng)),
        }
    }
}

/// From the highest bit.
fn integer_bits(rng: &mut Rng, width: u32) -> Vec<bool> {
    let sign = rng.bool();
    let fill = rng.bool();
    let random = match rng.u32(..4) {
        0 => 0,
        1 => rng.u32(..width),
        _ => width,
    };
    let mut bits = vec![sign];
    bits.extend((1..width).map(|index| if width - index <= random { rng.bool() } else { fill }));
    bits
}

fn hexadecimal(bits: &[bool]) -> String {
    let digit = |bits: &[bool]| bits.iter().fold(0, |number, &bit| 2 * number + u32::from(bit));
    bits.rchunks(4).rev().filter_map(|bits| char::from_digit(digit(bits), 16)).collect()
}

/// A normal number near 1, a zero, an infinity or a quiet NaN.
fn float(rng: &mut Rng, name: &str, width: u32) -> String {
    let (exponent_bits, fraction_bits): (u32, u32) = match width {
        16 => (5, 10),
        32 | 64 => (11, 52),
        80 => (15, 64),
        _ => (15, 112),
    };
    let bias = (1u128 << (exponent_bits - 1)) - 1;
    let kept = if rng.bool() {
        3
    } else if width == 32 {
        23
    } else {
        fraction_bits
    };
    let (exponent, mut fraction) = match rng.u32(..16) {
        0 => (0, 0),
        1 => (2 * bias + 1, 0),
        2 => (2 * bias + 1, if width == 80 { 1 << 62 } else { 1 << (fraction_bits - 1) }),
        _ => (
            bias - 3 + rng.u128(..if width == 16 { 12 } else { 40 }),
            rng.u128(..1 << kept) << (fraction_bits - kept),
        ),
    };
    if width == 80 && exponent != 0 {
        fraction |= 1 << 63;
    }
    let bits = (u128::from(rng.bool()) << exponent_bits | exponent) << fraction_bits | fraction;
    match name {
        "half" => format!("0xH{bits:04X}"),
        "x86_fp80" => format!("0xK{bits:020X}"),
        "fp128" => format!("0xL{:032X}", bits.rotate_left(64)),
        _ => format!("0x{bits:016X}"),
    }
}

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(width) => write!(formatter, "i{width}"),
            Self::Float(name, _) => formatter.write_str(name),
            Self::Vector(length, lane) => write!(formatter, "<{length} x {lane}>"),
            Self::Aggregate { members, is_array: true } => {
                write!(formatter, "[{} x {}]", members.len(), members[0])
            }
            Self::Aggregate { members, .. } => {
                let members: Vec<_> = members.iter().map(Self::to_string).collect();
                write!(formatter, "{{ {} }}", members.join(", "))
            }
        }
    }
}
