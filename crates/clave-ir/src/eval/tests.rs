//! Compares the evaluator with the host's own arithmetic.

use super::*;
use crate::{Flags, Int, Predicate};

const I128: Type = Type::int(128);

fn run(operator: impl Into<Operator>, operands: &[Constant], result: Type) -> Option<Constant> {
    eval(&operator.into(), &operands.iter().collect::<Vec<_>>(), result, DataLayout::default())
}

fn double(value: f64) -> Constant {
    Constant { ty: Type::F64, kind: ConstantKind::Float(Int::from_u64(64, value.to_bits())) }
}

fn single(value: f32) -> Constant {
    Constant { ty: Type::F32, kind: ConstantKind::Float(Int::from_u64(32, value.to_bits().into())) }
}

macro_rules! integers_match_the_host {
    ($name:ident, $signed:ty, $unsigned:ty) => {
        #[test]
        fn $name() {
            let ty = Type::int(<$signed>::BITS);
            let mut random = fastrand::Rng::with_seed(1);
            let constant =
                |value: $signed| Constant::int(ty, Int::from_u128(<$signed>::BITS, value as u128));
            let mut number = || random.i128(..) as $signed >> random.u32(..<$signed>::BITS);
            for _ in 0..500 {
                let x = number();
                let y = number();
                let a = x as $unsigned;
                let b = y as $unsigned;
                let binary = |opcode, flags| {
                    run(Operator::new(opcode).with_flags(flags), &[constant(x), constant(y)], ty)
                };
                let or_poison =
                    |exact: Option<$signed>| Some(exact.map_or(Constant::poison(ty), constant));
                let none = Flags::empty();
                let signed = Flags::NO_SIGNED_WRAP;
                let unsigned = Flags::NO_UNSIGNED_WRAP;
                assert_eq!(binary(Opcode::Add, signed), or_poison(x.checked_add(y)));
                assert_eq!(
                    binary(Opcode::Sub, unsigned),
                    or_poison(a.checked_sub(b).map(|it| it as $signed))
                );
                assert_eq!(binary(Opcode::Mul, signed), or_poison(x.checked_mul(y)));
                assert_eq!(binary(Opcode::Mul, none), Some(constant(x.wrapping_mul(y))));
                assert_eq!(binary(Opcode::SDiv, none), x.checked_div(y).map(constant));
                assert_eq!(
                    binary(Opcode::URem, none),
                    a.checked_rem(b).map(|it| constant(it as $signed))
                );
                assert_eq!(
                    binary(Opcode::CeilUDiv, none),
                    (b > 0).then(|| constant(a.div_ceil(b) as $signed))
                );
                assert_eq!(
                    binary(Opcode::AShr, none),
                    or_poison(u32::try_from(b).ok().and_then(|by| x.checked_shr(by)))
                );
                assert_eq!(
                    run(Opcode::ByteSwap, &[constant(x)], ty),
                    Some(constant(x.swap_bytes()))
                );
                let rotated = run(Opcode::FunnelLeft, &[constant(x), constant(x), constant(y)], ty);
                assert_eq!(rotated, Some(constant(x.rotate_left(b as u32))));
                assert_eq!(
                    run(Opcode::SignedToFloat, &[constant(x)], Type::F32),
                    Some(single(x as f32))
                );
                assert_eq!(
                    run(Opcode::UnsignedToFloat, &[constant(x)], Type::F64),
                    Some(double(a as f64))
                );
            }
        }
    };
}

integers_match_the_host!(integers_of_32_bits_match_the_host, i32, u32);
integers_match_the_host!(integers_of_64_bits_match_the_host, i64, u64);
integers_match_the_host!(integers_of_128_bits_match_the_host, i128, u128);

#[test]
fn signed_quotients_round_as_their_opcode_says() {
    for (left, right) in (-7..8).flat_map(|left| [-3, -1, 2].map(|right| (left, right))) {
        let divide = |opcode| {
            run(opcode, &[left, right].map(|it| Constant::integer(Type::I8, it)), Type::I8)
        };
        let exact = left as f64 / right as f64;
        assert_eq!(
            divide(Opcode::CeilSDiv),
            Some(Constant::integer(Type::I8, exact.ceil() as i64))
        );
        assert_eq!(
            divide(Opcode::FloorSDiv),
            Some(Constant::integer(Type::I8, exact.floor() as i64))
        );
    }
}

#[test]
fn floats_match_the_host_unless_the_target_has_a_say() {
    let values = [0.0, -0.0, 0.1, -2.5, 3.0, 1e300, -1e-300, 7e20, f64::INFINITY, f64::NAN];
    let portable = |value: f64| (!value.is_nan() && !value.is_subnormal()).then(|| double(value));
    for (x, y) in values.into_iter().flat_map(|x| values.map(|y| (x, y))) {
        let binary = |opcode| run(opcode, &[double(x), double(y)], Type::F64);
        assert_eq!(
            [Opcode::FAdd, Opcode::FSub, Opcode::FMul].map(binary),
            [x + y, x - y, x * y].map(portable)
        );
        assert_eq!(
            [Opcode::FDiv, Opcode::FRem].map(binary),
            [x / y, x % y].map(portable),
            "{x} {y}"
        );
        assert_eq!(binary(Opcode::CopySign), Some(double(x.copysign(y))));
        let compare =
            |predicate| run(Operator::compare(predicate), &[double(x), double(y)], Type::I1);
        assert_eq!(
            [Predicate::Olt, Predicate::Une].map(compare),
            [x < y, x != y].map(|it| Some(Constant::bool(it)))
        );
        let unary = |opcode| run(opcode, &[double(x)], Type::F64);
        assert_eq!([Opcode::Floor, Opcode::Round].map(unary), [x.floor(), x.round()].map(portable));
        assert_eq!(
            run(Opcode::FloatTrunc, &[double(x)], Type::F32),
            (!x.is_nan()).then(|| single(x as f32))
        );
        let whole = if x.abs() < 1e38 {
            Constant::int(I128, Int::from_u128(128, x as i128 as u128))
        } else {
            Constant::poison(I128)
        };
        assert_eq!(run(Opcode::FloatToSigned, &[double(x)], I128), Some(whole));
    }
}

#[test]
fn undefined_operands_give_what_the_opcode_allows() {
    let undef = Constant::undef(Type::I8);
    let poison = Constant::poison(Type::I8);
    let two = Constant::integer(Type::I8, 2);
    let with_two = |opcode, other: &Constant| run(opcode, &[two.clone(), other.clone()], Type::I8);
    assert_eq!(with_two(Opcode::Add, &undef), Some(undef.clone()));
    assert_eq!(with_two(Opcode::Mul, &undef), Some(Constant::zero(Type::I8)));
    assert_eq!(with_two(Opcode::And, &poison), Some(poison.clone()));
    assert_eq!([&undef, &poison].map(|divisor| with_two(Opcode::UDiv, divisor)), [None, None]);
}

#[test]
fn a_symbol_may_be_null() {
    let symbol = Constant::symbol(crate::Symbol::external(crate::Name::new("weak")));
    assert_eq!(
        run(Operator::compare(Predicate::Eq), &[symbol, Constant::zero(Type::PTR)], Type::I1),
        None
    );
}
