//! `Int` and `Predicate` against the machine's own arithmetic.

use clave_ir::{Int, Predicate};
use fastrand::Rng;

const WIDTHS: [u32; 12] = [1, 2, 7, 8, 31, 32, 63, 64, 65, 100, 127, 128];

fn truncate(bits: u128, width: u32) -> u128 {
    bits << (128 - width) >> (128 - width)
}

fn signed(bits: u128, width: u32) -> i128 {
    (bits << (128 - width)) as i128 >> (128 - width)
}

/// Bits that are often at or next to an edge of the width's range.
fn sample(rng: &mut Rng, width: u32) -> u128 {
    let base = [0, 1 << (width - 1), 1 << rng.u32(..width), rng.u128(..)][rng.usize(..4)];
    truncate(base.wrapping_add_signed(rng.i128(-2..=2)), width)
}

fn for_samples(mut check: impl FnMut(u32, u128, u128, &mut Rng)) {
    let mut rng = Rng::with_seed(1);
    for width in WIDTHS.into_iter().cycle().take(12_000) {
        check(width, sample(&mut rng, width), sample(&mut rng, width), &mut rng);
    }
}

#[test]
fn binary_methods_match_native_arithmetic() {
    for_samples(|width, a, b, _| {
        let int = |bits| Int::from_u128(width, bits);
        let left = int(a);
        let right = int(b);
        let signed_a = signed(a, width);
        let signed_b = signed(b, width);
        assert_eq!(left.wrapping_add(&right), int(a.wrapping_add(b)));
        assert_eq!(left.wrapping_sub(&right), int(a.wrapping_sub(b)));
        assert_eq!(left.wrapping_mul(&right), int(a.wrapping_mul(b)));
        assert_eq!(
            [left.and(&right), left.or(&right), left.xor(&right)],
            [a & b, a | b, a ^ b].map(int)
        );
        assert_eq!(left.compare_unsigned(&right), a.cmp(&b));
        assert_eq!(left.compare_signed(&right), signed_a.cmp(&signed_b));
        assert_eq!(
            left.divide_unsigned(&right),
            a.checked_div(b).map(|quotient| (int(quotient), int(a % b)))
        );
        let quotient = signed_a
            .checked_div(signed_b)
            .filter(|&quotient| signed(quotient as u128, width) == quotient);
        let expected =
            quotient.map(|quotient| (int(quotient as u128), int((signed_a % signed_b) as u128)));
        assert_eq!(left.divide_signed(&right), expected);
    });
}

#[test]
fn unary_methods_match_native_arithmetic() {
    for_samples(|width, bits, _, rng| {
        let int = |bits| Int::from_u128(width, bits);
        let value = int(bits);
        let as_signed = signed(bits, width);
        let amount = rng.u32(..width + 70);
        assert_eq!((value.to_u128(), value.to_u64()), (Some(bits), bits.try_into().ok()));
        assert_eq!(
            (value.to_i64(), value.to_string()),
            (as_signed.try_into().ok(), as_signed.to_string())
        );
        assert_eq!(
            (value.is_zero(), value.is_one(), value.is_ones()),
            (bits == 0, bits == 1, as_signed == -1)
        );
        assert_eq!((value.is_negative(), value.count_ones()), (as_signed < 0, bits.count_ones()));
        assert_eq!(value.leading_zeros(), bits.leading_zeros() - (128 - width));
        assert_eq!(value.trailing_zeros(), bits.trailing_zeros().min(width));
        assert_eq!(
            (value.complement(), value.wrapping_neg()),
            (int(!bits), int(bits.wrapping_neg()))
        );
        assert_eq!(value.shift_left(amount), int(bits.unbounded_shl(amount)));
        assert_eq!(value.shift_right_unsigned(amount), int(bits.unbounded_shr(amount)));
        assert_eq!(value.shift_right_signed(amount), int(as_signed.unbounded_shr(amount) as u128));
        let other = WIDTHS[rng.usize(..WIDTHS.len())];
        assert_eq!(value.resize_unsigned(other), Int::from_u128(other, bits));
        assert_eq!(value.resize_signed(other), Int::from_u128(other, as_signed as u128));
        assert_eq!(Int::from_big(width, &value.signed()), value);
        assert_eq!(Int::signed_max(width).wrapping_add(&int(1)), int(1 << (width - 1)));
    });
}

/// Checks a predicate, its inverse and its mirror image on a pair for which it should be
/// `expected`.
fn check_predicate(predicate: Predicate, order: Option<std::cmp::Ordering>, expected: bool) {
    assert_eq!(predicate.holds(order), expected, "{predicate:?} on {order:?}");
    assert_eq!(predicate.inverse().holds(order), !expected, "the inverse of {predicate:?}");
    assert_eq!(
        predicate.swapped().holds(order.map(|order| order.reverse())),
        expected,
        "{predicate:?} swapped"
    );
    assert_eq!(predicate.inverse().is_signed(), predicate.is_signed());
    assert_eq!(predicate.swapped().is_signed(), predicate.is_signed());
}

fn compare<T: PartialOrd>(word: &str, left: T, right: T) -> bool {
    match &word[word.len() - 2..] {
        "eq" => left == right,
        "ne" => left != right,
        "lt" => left < right,
        "le" => left <= right,
        "gt" => left > right,
        _ => left >= right,
    }
}

#[test]
fn integer_predicates_mean_what_their_words_say() {
    for (predicate, word) in Predicate::INT {
        assert_eq!((predicate.word(), predicate.is_signed()), (word, word.starts_with('s')));
        for (left, right) in [(0, 1), (1, 1), (1, 0)] {
            check_predicate(predicate, left.partial_cmp(&right), compare(word, left, right));
        }
    }
}

#[test]
fn float_predicates_mean_what_their_words_say() {
    for (predicate, word) in Predicate::FLOAT {
        for left in [0.0, 1.0, 2.0, f64::NAN] {
            let expected = match word {
                "true" | "false" => word == "true",
                _ if left.is_nan() => word.starts_with('u'),
                "ord" | "uno" => word == "ord",
                _ => compare(word, left, 1.0),
            };
            check_predicate(predicate, left.partial_cmp(&1.0), expected);
        }
    }
}
