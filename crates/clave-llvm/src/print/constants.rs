//! Constants.

use clave_ir::format::Hole;
use clave_ir::{
    Attr, AttrKind, Constant, ConstantKind, Expression, Flags, FloatKind, Int, Name, Opcode, Shape,
    Symbol, Type, TypeKind, name,
};

use super::{Text, name_bytes};
use crate::keys;
use crate::parse::numbers::widen;
use crate::syntax::words::{self, FLAGS};
use crate::version::Feature;

/// The hole for the label of a numbered block of `function`. Whether the number lasts is known only
/// to the function.
pub(crate) fn label_hole(function: Symbol, label: Name) -> Hole {
    Hole::Attr(Attr::new(AttrKind::Tagged(
        name!("label"),
        &[function.into(), Attr::text(label.bytes())],
    )))
}

/// The hole, filled with nothing, that starts a function whose numbered labels are spelled as
/// [`named_label`].
pub(crate) const RENUMBERED: Hole = Hole::Attr(Attr::UNIT);

/// The name of a block whose address is taken under a number, once its function has been
/// renumbered.
pub(crate) fn named_label(number: &[u8]) -> Vec<u8> {
    [b"\"label ", number, b"\""].concat()
}

pub(crate) fn is_numbered(label: Name) -> bool {
    label.bytes().first().is_some_and(u8::is_ascii_digit)
}

impl Text {
    #[inline]
    pub fn typed_constant(&mut self, constant: &Constant) {
        self.ty(constant.ty);
        self.byte(b' ');
        self.constant(constant);
    }

    #[inline]
    pub fn constant(&mut self, constant: &Constant) {
        match &constant.kind {
            ConstantKind::Int(value) if value.width() == 1 => {
                self.push(if value.is_zero() { "false" } else { "true" })
            }
            ConstantKind::Int(value) => self.integer(value),
            ConstantKind::Symbol(symbol) => self.hole(Hole::Symbol(*symbol)),
            _ => self.uncommon_constant(constant),
        }
    }

    #[inline]
    pub fn integer(&mut self, value: &Int) {
        match value.to_i64() {
            Some(number) => self.number(number),
            None => self.push(&value.to_string()),
        }
    }

    fn uncommon_constant(&mut self, constant: &Constant) {
        let ty = constant.ty;
        match &constant.kind {
            ConstantKind::Int(_) | ConstantKind::Symbol(_) => self.constant(constant),
            ConstantKind::Float(bits) => match ty.float_kind().zip(bits.to_u128()) {
                Some((kind, bits)) => self.float(kind, bits),
                None => self.refuse("this floating-point format".to_owned()),
            },
            ConstantKind::Zero if ty.is_pointer() => self.push("null"),
            ConstantKind::Zero if ty == Type::TOKEN => self.push("none"),
            ConstantKind::Zero => self.push("zeroinitializer"),
            ConstantKind::Undef => self.push("undef"),
            ConstantKind::Poison => self.push("poison"),
            &ConstantKind::BlockAddress(function, label) => {
                self.push("blockaddress(");
                self.hole(Hole::Symbol(function));
                self.push(", ");
                self.label(function, label);
                self.byte(b')');
            }
            ConstantKind::Aggregate(members) => self.aggregate(ty, members),
            ConstantKind::Bytes(bytes) => {
                self.byte(b'c');
                self.string(bytes);
            }
            ConstantKind::Splat(lane) if !self.version.has(Feature::Splat) => self.lanes(ty, lane),
            ConstantKind::Splat(lane) => {
                self.push("splat (");
                self.typed_constant(lane);
                self.byte(b')');
            }
            ConstantKind::Expression(expression) => self.expression(expression, ty),
            &ConstantKind::Other(attr) if ty == Type::METADATA => self.metadata(attr),
            &ConstantKind::Other(attr) => self.tagged_constant(attr),
        }
    }

    pub fn label(&mut self, function: Symbol, label: Name) {
        self.byte(b'%');
        if is_numbered(label) {
            self.hole(label_hole(function, label))
        } else {
            self.raw(label.bytes())
        }
    }

    fn aggregate(&mut self, ty: Type, members: &[Constant]) {
        let [open, close] = match ty.structural_kind() {
            TypeKind::Struct { packed, .. } => {
                return self.braced(packed, members.iter(), Self::typed_constant);
            }
            TypeKind::Array { .. } => *b"[]",
            _ => *b"<>",
        };
        self.byte(open);
        self.list(members, Self::typed_constant);
        self.byte(close);
    }

    /// A splat, for a version that has no word for it.
    fn lanes(&mut self, ty: Type, lane: &Constant) {
        if let Some(count) = ty.member_count() {
            self.byte(b'<');
            self.list(std::iter::repeat_n(lane, count as usize), Self::typed_constant);
            return self.byte(b'>');
        }
        let poison = Constant::poison(ty);
        let expression = |opcode: Opcode, operands: [Constant; 3]| Expression {
            operator: opcode.into(),
            operands: operands.into(),
        };
        let first = expression(
            Opcode::InsertElement,
            [poison.clone(), lane.clone(), Constant::zero(Type::I64)],
        );
        let first = Constant { ty, kind: ConstantKind::Expression(first.into()) };
        let mask = Constant::zero(ty.with_scalar(Type::I32));
        self.expression(&expression(Opcode::ShuffleVector, [first, poison, mask]), ty);
    }

    fn float(&mut self, kind: FloatKind, bits: u128) {
        let low = bits as u64;
        let high = (bits >> 64) as u64;
        self.push(&match kind {
            FloatKind::Half => format!("0xH{low:04X}"),
            FloatKind::BFloat => format!("0xR{low:04X}"),
            FloatKind::Single => double(widen(low as u32)),
            FloatKind::Double => double(low),
            FloatKind::X87 => format!("0xK{bits:020X}"),
            FloatKind::Quad => format!("0xL{low:016X}{high:016X}"),
            FloatKind::DoubleDouble => format!("0xM{low:016X}{high:016X}"),
        });
    }

    /// The flags that follow `opcode`, each after a space.
    #[inline]
    pub fn flags(&mut self, opcode: Opcode, flags: Flags) {
        if flags.intersects(Flags::PROMISES) {
            self.some_flags(opcode, flags);
        }
    }

    fn some_flags(&mut self, opcode: Opcode, mut flags: Flags) {
        if opcode == Opcode::GetElementPtr {
            let signed = if flags.contains(Flags::NO_SIGNED_WRAP) { " nusw" } else { "" };
            self.push(if flags.contains(Flags::IN_BOUNDS) { " inbounds" } else { signed });
            return self.push(if flags.contains(Flags::NO_UNSIGNED_WRAP) { " nuw" } else { "" });
        }
        for (flag, word) in FLAGS {
            if flags.contains(flag) {
                flags.remove(flag);
                self.byte(b' ');
                self.push(word);
            }
        }
    }

    fn expression(&mut self, Expression { operator, operands }: &Expression, ty: Type) {
        let opcode = operator.opcode;
        if !words::is_constant_opcode(opcode) {
            return self.refuse(format!("a constant `{}`", opcode.name()));
        }
        self.push(opcode.info().llvm);
        if opcode != Opcode::Trunc {
            self.flags(opcode, self.version.known_flags(opcode, operator.flags));
        }
        if let Some(range) = operator.attributes.get(keys::in_range()) {
            self.push(" inrange(");
            self.list(range.items().iter().filter_map(|bound| bound.as_int()), Self::number);
            self.byte(b')');
        }
        self.push(" (");
        if opcode == Opcode::GetElementPtr {
            self.ty(operator.subject);
            self.push(", ");
        }
        self.list(operands, Self::typed_constant);
        if opcode.info().shape == Shape::Cast {
            self.push(" to ");
            self.ty(ty);
        }
        self.byte(b')');
    }

    fn tagged_constant(&mut self, attr: Attr) {
        let tag = if let AttrKind::Tagged(tag, _) = attr.kind() { tag.bytes() } else { &[] };
        self.raw(tag);
        match (tag, attr.items()) {
            (b"asm", [code, constraints, flags @ ..]) => {
                for &flag in flags {
                    self.byte(b' ');
                    self.word(flag);
                }
                self.byte(b' ');
                self.list([code, constraints], |text, &part| text.string(name_bytes(part)));
            }
            (b"ptrauth", parts) => {
                self.push(" (");
                self.list(parts.iter().filter_map(|part| part.as_constant()), Self::typed_constant);
                self.byte(b')');
            }
            (b"dso_local_equivalent" | b"no_cfi", [symbol])
                if let Some(symbol) = symbol.as_constant() =>
            {
                self.byte(b' ');
                self.constant(symbol);
            }
            _ => self.refuse("a constant of another dialect".to_owned()),
        }
    }
}

/// A double in seven digits if that is exact, and else by its bits.
fn double(bits: u64) -> String {
    let short = format!("{:.6e}", f64::from_bits(bits));
    match short
        .split_once('e')
        .and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?)))
    {
        Some((digits, exponent)) if short.parse().map(f64::to_bits) == Ok(bits) => {
            format!("{digits}e{exponent:+03}")
        }
        _ => format!("0x{bits:016X}"),
    }
}
