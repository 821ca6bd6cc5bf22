//! Random C programs of small loops, which are free of undefined behaviour.
//!
//! Each loop works on three arrays that may overlap, and is called with lengths around the widths
//! of vectors. Arithmetic that could overflow is unsigned, and subscripts stay within a margin. The
//! program prints a checksum for each loop.

mod expressions;
mod statements;

use std::fmt::Write;

use fastrand::Rng;

/// How many loops a program has.
const LOOPS: usize = 16;
const RUNTIME: &str = include_str!("runtime.c");

/// A type of elements.
#[derive(Clone, Copy, PartialEq)]
struct Element {
    /// C's name for it.
    name: &'static str,
    /// The runtime's array of it.
    pool: &'static str,
}

#[rustfmt::skip]
const ELEMENTS: [Element; 9] = [
    Element { name: "uint8_t", pool: "u8" },   Element { name: "int8_t", pool: "i8" },
    Element { name: "uint16_t", pool: "u16" }, Element { name: "int16_t", pool: "i16" },
    Element { name: "uint32_t", pool: "u32" }, Element { name: "int32_t", pool: "i32" },
    Element { name: "uint64_t", pool: "u64" }, Element { name: "float", pool: "f32" },
    Element { name: "double", pool: "f64" },
];

impl Element {
    fn is_float(self) -> bool {
        self.pool.starts_with('f')
    }
}

/// The heads of loops whose counter `i` stays from 0 to 255. `T` is its type, and `N` the length.
const HEADS: [&str; 18] = [
    "for (T i = 0; i < N; i++)",
    "for (T i = 0; i < N; i++)",
    "for (T i = 0; i < N; i++)",
    "for (T i = 0; i != N; i++)",
    "for (T i = 1; i <= N; i++)",
    "for (T i = k; i < N; i++)",
    "for (T i = 0; i < N; i += 2)",
    "for (T i = 1; i + 3 <= N; i += 3)",
    "for (T i = 0; i < N && i < m; i++)",
    "for (int i = N - 1; i >= 0; i--)",
    "for (T i = N; i-- > 0;)",
    "for (T i = N; i > k; i--)",
    "for (T i = N; i > 3; i -= 4)",
    "for (T i = 0, j = N; i < j; i++, j--)",
    "for (uint8_t i = 200 + k, end = i + N; i != end; i++)",
    "for (unsigned j = -7u - k, i = 0; j != N - 7u - k; j++, i++)",
    "size_t i = 0; for (const void *end = b + N, *p = b; p != end; p = b + ++i)",
    "T i = 0; for (__typeof__(b) p = b, end = b + N; p < end; p++, i++)",
];
const COUNTERS: [&str; 7] = ["int", "int", "unsigned", "long", "size_t", "size_t", "uint8_t"];
const PRAGMAS: [&str; 7] = [
    "unroll 2",
    "unroll 3",
    "unroll",
    "nounroll",
    "clang loop vectorize(enable)",
    "clang loop vectorize_width(4)",
    "clang loop vectorize_width(8) interleave_count(2)",
];

/// The program of `seed`.
pub fn program(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let mut functions = String::new();
    let mut calls = String::new();
    for number in 0..LOOPS {
        let mut writer = Writer::new(random.fork());
        functions += &writer.function(number);
        calls += &writer.calls(number);
    }
    format!("{RUNTIME}{functions}\nint main(void) {{\n  prepare();\n{calls}}}\n")
}

/// Writes one loop.
struct Writer {
    random: Rng,
    /// The elements of the arrays `a`, `b` and `c`. Only `a` is written.
    arrays: [Element; 3],
    /// Whether `a` lies apart from the others, and says so.
    is_restricted: bool,
    /// The declarations of the variables that the loop carries.
    variables: String,
    /// What the function returns, as the terms of a sum.
    results: Vec<String>,
}

impl Writer {
    fn new(mut random: Rng) -> Self {
        let first = ELEMENTS[random.usize(..ELEMENTS.len())];
        let mut other =
            || if random.bool() { first } else { ELEMENTS[random.usize(..ELEMENTS.len())] };
        let arrays = [first, other(), other()];
        let is_restricted = random.u32(..4) == 0;
        Self { random, arrays, is_restricted, variables: String::new(), results: Vec::new() }
    }

    fn choose<Choice: Copy>(&mut self, choices: &[Choice]) -> Choice {
        choices[self.random.usize(..choices.len())]
    }

    fn one_in(&mut self, times: u32) -> bool {
        self.random.u32(..times) == 0
    }

    fn function(&mut self, number: usize) -> String {
        let length = self.choose(&["n", "n", "n", "n", "n", "n", "4", "16", "37", "64"]);
        let head = self.choose(&HEADS).replace('T', self.choose(&COUNTERS)).replace('N', length);
        let (setup, head) = head.split_at(head.find("for").unwrap_or(0));
        let mut pragma = String::new();
        if self.one_in(6) {
            pragma = format!("#pragma {}\n", self.choose(&PRAGMAS));
        }
        let mut body = String::new();
        for _ in 0..self.choose(&[1, 1, 1, 2, 2, 3, 4]) {
            _ = writeln!(body, "    {}", self.statement());
        }
        let [a, b, c] = self.arrays.map(|element| element.name);
        let restrict = if self.is_restricted { "restrict " } else { "" };
        let results: String =
            self.results.iter().map(|it| format!("  sum = sum * 31 + {it};\n")).collect();
        format!(
            "
__attribute__((noinline)) uint64_t loop{number}({a} *{restrict}a, {b} *b, {c} *c, int n, int m, int k) {{
  uint64_t sum = 0;
{}  {setup}
{pragma}  {head} {{
{body}  }}
{results}  return sum;
}}\n",
            self.variables
        )
    }

    fn calls(&self, number: usize) -> String {
        let [a, b, c] = self.arrays.map(|element| element.pool);
        let places = if self.is_restricted {
            ["MARGIN", "MARGIN + APART + draw(9)", "MARGIN + APART"]
        } else {
            ["place()"; 3]
        };
        let mixer = if self.arrays[0].is_float() { "MIX_FLOATS" } else { "MIX_INTEGERS" };
        format!(
            "  checksum = 0;
  for (int call = 0; call < 42; call++) {{
    int a = {}, b = {}, c = {}, m = draw(250), k = draw(draw(2) ? 3 : 40);
    memcpy(pools.{a}, pristine.{a}, sizeof pools.{a});
    if (call == 0)
      pools = pristine;
    mix(loop{number}(pools.{a} + a, pools.{b} + b, pools.{c} + c, lengths[call / 2], m, k));
    {mixer}({a});
  }}
  printf(\"loop{number} %llx\\n\", (unsigned long long)checksum);\n",
            places[0], places[1], places[2]
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_seed_alone_decides_the_program() {
        assert_eq!(program(1), program(1));
        assert_ne!(program(1), program(2));
    }
}
