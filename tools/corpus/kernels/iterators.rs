//! Loops over ranges, slices and vectors, as Rust programs write them.

use std::ffi::{CStr, c_char};
use std::hint::black_box;

unsafe extern "C" {
    safe fn begin(name: *const c_char);
    safe fn again() -> i32;
    safe fn record(result: u64);
}

fn measure(name: &CStr, kernel: &mut dyn FnMut() -> u64) {
    begin(name.as_ptr());
    while again() != 0 {
        record(black_box(&mut *kernel)());
    }
}

#[inline(never)]
fn resize(values: &mut Vec<u32>, length: usize) {
    values.clear();
    values.resize(length, 0);
}

#[inline(never)]
fn fill(values: &mut [u32], value: u32) {
    values.fill(value);
}

#[inline(never)]
fn sum(values: &[u32]) -> u64 {
    values.iter().map(|&value| u64::from(value)).sum()
}

#[inline(never)]
fn dot(left: &[u32], right: &[u32]) -> u32 {
    left.iter().zip(right).fold(0, |sum, (a, b)| sum.wrapping_add(a.wrapping_mul(*b)))
}

#[inline(never)]
fn axpy(out: &mut [f32], input: &[f32], factor: f32) {
    for (out, input) in out.iter_mut().zip(input) {
        *out += factor * input;
    }
}

#[inline(never)]
fn indexed(out: &mut [u32], left: &[u32], right: &[u32]) {
    for i in 0..out.len() {
        out[i] = left[i] ^ right[i];
    }
}

#[inline(never)]
fn indexed_copy(out: &mut [u8], input: &[u8]) {
    let input = &input[..out.len()];
    for i in 0..out.len() {
        out[i] = input[i];
    }
}

#[inline(never)]
fn count_spaces(text: &[u8]) -> usize {
    text.iter().filter(|&&byte| byte == b' ').count()
}

#[inline(never)]
fn largest(values: &[u32]) -> u32 {
    values.iter().copied().max().unwrap_or(0)
}

#[inline(never)]
fn collect(values: &[u32]) -> Vec<u16> {
    values.iter().map(|&value| (value >> 3) as u16).collect()
}

#[inline(never)]
fn extend(out: &mut Vec<u32>, length: u32) {
    out.clear();
    out.extend((0..length).map(|i| i * 7));
}

#[inline(never)]
fn enumerate(values: &mut [u32]) {
    for (index, value) in values.iter_mut().enumerate() {
        *value ^= index as u32;
    }
}

#[inline(never)]
fn saturate(out: &mut [u8], input: &[u8]) {
    for (out, &input) in out.iter_mut().zip(input) {
        *out = input.saturating_add(40);
    }
}

#[inline(never)]
fn words(bytes: &[u8]) -> u32 {
    let word = |chunk: &[u8]| u32::from_le_bytes(chunk.try_into().unwrap());
    bytes.chunks_exact(4).map(word).fold(0, u32::wrapping_add)
}

#[inline(never)]
fn ascents(values: &[u32]) -> usize {
    values.windows(2).filter(|pair| pair[0] < pair[1]).count()
}

#[inline(never)]
fn reversed(out: &mut [u32], input: &[u32]) {
    for (out, input) in out.iter_mut().zip(input.iter().rev()) {
        *out = *input;
    }
}

#[inline(never)]
fn uppercase(text: &mut [u8]) {
    text.make_ascii_uppercase();
}

#[inline(never)]
fn inclusive(last: u64) -> u64 {
    let mut sum = 0_u64;
    for i in 1..=last {
        sum = sum.wrapping_add(i ^ (i >> 3));
    }
    sum
}

#[inline(never)]
fn stepped(values: &[u32]) -> u32 {
    values.iter().step_by(3).fold(0, |sum, &value| sum.wrapping_add(value))
}

#[inline(never)]
fn position(values: &[u32], wanted: u32) -> Option<usize> {
    values.iter().position(|&value| value == wanted)
}

#[inline(never)]
fn matmul(side: usize, out: &mut [f32], left: &[f32], right: &[f32]) {
    for i in 0..side {
        for k in 0..side {
            for j in 0..side {
                out[i * side + j] += left[i * side + k] * right[k * side + j];
            }
        }
    }
}

#[inline(never)]
fn insertion_sort(values: &mut [u32]) {
    for i in 1..values.len() {
        let mut j = i;
        while j > 0 && values[j - 1] > values[j] {
            values.swap(j - 1, j);
            j -= 1;
        }
    }
}

#[inline(never)]
fn mix(state: &mut [u32; 16], blocks: &[u32]) {
    for block in blocks.chunks_exact(16) {
        for i in 0..16 {
            state[i] = state[i].wrapping_add(block[i]).rotate_left(7);
        }
    }
}

#[inline(never)]
fn characters(text: &str) -> u32 {
    text.chars().fold(0, |hash: u32, character| hash.wrapping_mul(31) ^ u32::from(character))
}

fn main() {
    let length = black_box(4001_usize);
    let side = black_box(61);
    let scramble = |i: usize| (i as u32).wrapping_mul(0x9e37_79b1) >> 12;
    let ints: Vec<u32> = (0..length).map(scramble).collect();
    let floats: Vec<f32> = ints.iter().map(|&value| (value % 8) as f32).collect();
    let bytes: Vec<u8> = ints.iter().map(|&value| b' ' + (value % 90) as u8).collect();
    let text = String::from_utf8(bytes.clone()).unwrap();

    // Each kernel with an output gets a fresh one, and the last element stands for it.
    let into_ints = |name, kernel: &dyn Fn(&mut Vec<u32>)| {
        let mut out = ints.clone();
        measure(name, &mut || {
            kernel(&mut out);
            u64::from(out[15]) << 32 | u64::from(out[out.len() - 1])
        });
    };
    let into_bytes = |name, kernel: &dyn Fn(&mut [u8])| {
        let mut out = bytes.clone();
        measure(name, &mut || {
            kernel(&mut out);
            u64::from(out[15]) << 32 | u64::from(out[length - 1])
        });
    };
    let into_floats = |name, kernel: &dyn Fn(&mut [f32])| {
        let mut out = floats.clone();
        measure(name, &mut || {
            kernel(&mut out);
            (out[15] + out[length - 1]) as u64
        });
    };
    into_ints(c"vec-resize", &|out| resize(out, length));
    into_ints(c"slice-fill", &|out| fill(out, side as u32));
    measure(c"iter-sum", &mut || sum(&ints));
    measure(c"zip-dot", &mut || dot(&ints, black_box(&ints)).into());
    into_floats(c"zip-axpy", &|out| axpy(out, &floats, side as f32));
    into_ints(c"indexed", &|out| indexed(out, &ints, black_box(&ints)));
    into_bytes(c"indexed-copy", &|out| indexed_copy(out, &bytes));
    measure(c"filter-count", &mut || count_spaces(&bytes) as u64);
    measure(c"iter-max", &mut || largest(&ints).into());
    measure(c"map-collect", &mut || collect(&ints)[length - 1].into());
    into_ints(c"range-extend", &|out| extend(out, length as u32));
    into_ints(c"enumerate", &|out| enumerate(out));
    into_bytes(c"saturate", &|out| saturate(out, &bytes));
    measure(c"chunks", &mut || words(&bytes).into());
    measure(c"windows", &mut || ascents(&ints) as u64);
    into_ints(c"zip-rev", &|out| reversed(out, &ints));
    into_bytes(c"ascii-uppercase", &uppercase);
    measure(c"inclusive", &mut || inclusive(length as u64));
    measure(c"step-by", &mut || stepped(&ints).into());
    measure(c"position", &mut || position(&ints, black_box(u32::MAX)).unwrap_or(0) as u64);
    into_floats(c"indexed-matmul", &|out| matmul(side, out, &floats, black_box(&floats)));
    into_ints(c"insertion-sort", &|out| {
        out[..2 * side].copy_from_slice(&ints[..2 * side]);
        insertion_sort(&mut out[..2 * side]);
    });
    into_ints(c"array-mix", &|out| mix((&mut out[..16]).try_into().unwrap(), &ints));
    measure(c"chars", &mut || characters(&text).into());
}
