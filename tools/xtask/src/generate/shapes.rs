//! LLVM modules on which simple algorithms are quadratic or overflow the stack.
//!
//! Each is valid and depends on arguments or on unknown functions, so that an optimizer cannot make
//! it vanish. Each holds [`Shape::MARKER`] in its hard part, so that a benchmark can edit that
//! part.

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use clap::ValueEnum;

use crate::files;

const MARKER: &str = Shape::MARKER;
/// How many elements of the large initializer make about 1,000 bytes of text.
const ELEMENTS_PER_KILOBYTE: u32 = 63;

/// A hard shape.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Shape {
    /// 100,000 functions
    Functions,
    /// 100,000 blocks in a chain
    Blocks,
    /// 2,000 nested loops
    Loops,
    /// A switch of 50,000 cases
    Switch,
    /// 20,000 stack slots in one function
    Slots,
    /// A value with 500,000 uses
    Uses,
    /// A call chain 20,000 deep
    Calls,
    /// One component of 5,000 mutually recursive functions
    Component,
    /// A chain of 100,000 metadata nodes
    Metadata,
    /// An initializer of 50,000 kB
    Initializer,
    /// 5,000 files
    Files,
}

impl Shape {
    /// A number that occurs once in each shape, and that any other `i32` may replace.
    pub const MARKER: &str = "1000000007";

    /// The size that clave is meant to handle with ease.
    pub fn full_size(self) -> u32 {
        match self {
            Self::Functions | Self::Blocks | Self::Metadata => 100_000,
            Self::Loops => 2_000,
            Self::Switch | Self::Initializer => 50_000,
            Self::Slots | Self::Calls => 20_000,
            Self::Uses => 500_000,
            Self::Component | Self::Files => 5_000,
        }
    }

    /// Writes the shape into `folder`, and returns the file with the marker.
    pub fn write(self, size: u32, folder: &Utf8Path) -> Result<Utf8PathBuf> {
        if self == Self::Files {
            for index in 1..size {
                let text = format!("declare i32 @f{}(i32)\n\n{}", index - 1, caller(index, ""));
                files::write(&folder.join(format!("file{index}.ll")), text)?;
            }
        }
        let marked = folder.join(format!("{self}.ll"));
        files::write(&marked, self.text(size))?;
        Ok(marked)
    }

    /// The text of the file with the marker.
    pub fn text(self, size: u32) -> String {
        let body = match self {
            Self::Functions => leaf(0, MARKER) + &each(1..size, |index| leaf(index, index)),
            Self::Blocks => blocks(size),
            Self::Loops => loops(size),
            Self::Switch => switch(size),
            Self::Slots => slots(size),
            Self::Uses => uses(size),
            Self::Calls => calls(size),
            Self::Component => component(size),
            Self::Metadata => metadata(size),
            Self::Initializer => initializer(size),
            Self::Files => leaf(0, MARKER),
        };
        format!("declare i32 @unknown(i32)\n\n{body}")
    }
}

/// The texts of `part` for all `indices`, one after the other.
fn each(indices: impl IntoIterator<Item = u32>, part: impl Fn(u32) -> String) -> String {
    indices.into_iter().map(part).collect()
}

fn leaf(index: u32, addend: impl std::fmt::Display) -> String {
    format!(
        "define i32 @f{index}(i32 %x) {{
  %y = call i32 @unknown(i32 %x)
  %sum = add i32 %y, {addend}
  ret i32 %sum
}}\n\n"
    )
}

fn caller(index: u32, linkage: &str) -> String {
    let callee = index - 1;
    format!(
        "define {linkage}i32 @f{index}(i32 %x) {{
  %y = call i32 @f{callee}(i32 %x)
  %product = mul i32 %y, %x
  %sum = add i32 %product, {index}
  ret i32 %sum
}}\n\n"
    )
}

/// The function `@run`, in which `%seed` is the sum of the argument and the marker.
fn function(body: &str) -> String {
    format!("define i32 @run(i32 %x) {{\nentry:\n  %seed = add i32 %x, {MARKER}\n{body}}}\n")
}

/// Every fourth block may also leave the chain, so that it cannot be merged into one.
fn blocks(size: u32) -> String {
    let chain = each(0..size, |index| {
        let next = index + 1;
        let leave = if index % 4 == 0 {
            format!(
                "%stop{index} = icmp eq i32 %v{next}, {index}\n  br i1 %stop{index}, label %exit, label %b{next}"
            )
        } else {
            format!("br label %b{next}")
        };
        format!("b{index}:\n  %v{next} = call i32 @unknown(i32 %v{index})\n  {leave}\n")
    });
    let start = "  %v0 = mul i32 %seed, 3\n  br label %b0\n";
    function(&format!("{start}{chain}b{size}:\n  ret i32 %v{size}\nexit:\n  ret i32 0\n"))
}

/// Each loop has its own counter, and all share one sum in a slot.
fn loops(size: u32) -> String {
    let counters = each(0..size, |depth| format!("  %counter{depth} = alloca i32\n"));
    let headers = each(0..size, |depth| {
        let inner = depth + 1;
        format!(
            "enter{depth}:
  store i32 0, ptr %counter{depth}
  br label %header{depth}
header{depth}:
  %i{depth} = load i32, ptr %counter{depth}
  %more{depth} = icmp slt i32 %i{depth}, %x
  br i1 %more{depth}, label %enter{inner}, label %exit{depth}\n"
        )
    });
    let latches = each((0..size).rev(), |depth| {
        let inner = depth + 1;
        format!(
            "exit{inner}:
  %old{depth} = load i32, ptr %sum
  %new{depth} = call i32 @unknown(i32 %old{depth})
  store i32 %new{depth}, ptr %sum
  %next{depth} = add i32 %i{depth}, 1
  store i32 %next{depth}, ptr %counter{depth}
  br label %header{depth}\n"
        )
    });
    function(&format!(
        "  %sum = alloca i32
{counters}  store i32 %seed, ptr %sum
  br label %enter0
{headers}enter{size}:
  br label %exit{size}
{latches}exit0:
  %result = load i32, ptr %sum
  ret i32 %result\n"
    ))
}

/// Half of the cases have an effect; the others are empty blocks that only select a value.
fn switch(size: u32) -> String {
    let targets = each(0..size, |index| format!("    i32 {}, label %case{index}\n", index * 3));
    let cases = each(0..size, |index| {
        let effect = if index % 2 == 0 {
            format!("  call i32 @unknown(i32 {index})\n")
        } else {
            String::new()
        };
        format!("case{index}:\n{effect}  br label %join\n")
    });
    let entries = each(0..size, |index| format!(", [ {}, %case{index} ]", scrambled(index)));
    function(&format!(
        "  switch i32 %seed, label %join [
{targets}  ]
{cases}join:
  %result = phi i32 [ 0, %entry ]{entries}
  ret i32 %result\n"
    ))
}

/// Each slot is set at the entry, changed under a condition of its own, and read at the end.
fn slots(size: u32) -> String {
    let slots = each(0..size, |index| {
        format!("  %slot{index} = alloca i32\n  store i32 {index}, ptr %slot{index}\n")
    });
    let updates = each(0..size, |index| {
        let next = index + 1;
        format!(
            "test{index}:
  %value{index} = call i32 @unknown(i32 %seed)
  %large{index} = icmp sgt i32 %value{index}, {index}
  br i1 %large{index}, label %update{index}, label %test{next}
update{index}:
  store i32 %value{index}, ptr %slot{index}
  br label %test{next}\n"
        )
    });
    let sums = each(0..size, |index| {
        let next = index + 1;
        format!(
            "  %read{index} = load i32, ptr %slot{index}\n  %sum{next} = add i32 %sum{index}, %read{index}\n"
        )
    });
    function(&format!(
        "{slots}  br label %test0\n{updates}test{size}:\n  %sum0 = add i32 %x, 1\n{sums}  ret i32 %sum{size}\n"
    ))
}

/// The value is itself redundant, so all its uses get replaced.
fn uses(size: u32) -> String {
    let chain = each(0..size, |index| {
        let opcode = ["add", "mul", "xor"][index as usize % 3];
        format!("  %v{} = {opcode} i32 %v{index}, %shared\n", index + 1)
    });
    function(&format!(
        "  %shared = add i32 %seed, 0\n  %v0 = call i32 @unknown(i32 %x)\n{chain}  ret i32 %v{size}\n"
    ))
}

/// Each function is internal and has one caller, which tempts an inliner to copy the whole chain at
/// each link.
fn calls(size: u32) -> String {
    let chain = each(1..size, |index| caller(index, "internal "));
    leaf(0, MARKER) + &chain + &function_calling(size - 1)
}

fn function_calling(callee: u32) -> String {
    format!("define i32 @run(i32 %x) {{\n  %y = call i32 @f{callee}(i32 %x)\n  ret i32 %y\n}}\n")
}

/// Each function calls the next one in a ring, and another one far away.
fn component(size: u32) -> String {
    each(0..size, |index| {
        let next = (index + 1) % size;
        let far = scrambled(index) % size;
        let base = if index == 0 { MARKER.to_owned() } else { index.to_string() };
        format!(
            "define i32 @f{index}(i32 %x) {{
entry:
  %done = icmp slt i32 %x, 1
  br i1 %done, label %stop, label %recurse
stop:
  ret i32 {base}
recurse:
  %less = sub i32 %x, 1
  %near = call i32 @f{next}(i32 %less)
  %far = call i32 @f{far}(i32 %less)
  %sum = add i32 %near, %far
  ret i32 %sum
}}\n\n"
        )
    })
}

fn metadata(size: u32) -> String {
    let chain = each(0..size, |index| format!("!{index} = !{{i32 {index}, !{}}}\n", index + 1));
    format!(
        "define i32 @run(i32 %x) {{
  %y = call i32 @unknown(i32 %x), !chain !0
  ret i32 %y
}}

{chain}!{size} = !{{i32 {MARKER}}}\n"
    )
}

fn initializer(kilobytes: u32) -> String {
    let count = kilobytes.saturating_mul(ELEMENTS_PER_KILOBYTE);
    let elements = each(1..count, |index| format!(", i32 {}", scrambled(index) | 1 << 30));
    format!(
        "@table = constant [{count} x i32] [i32 {MARKER}{elements}]

define i32 @run(i64 %index) {{
  %address = getelementptr [{count} x i32], ptr @table, i64 0, i64 %index
  %element = load i32, ptr %address
  %first = load i32, ptr @table
  %sum = add i32 %element, %first
  ret i32 %sum
}}\n"
    )
}

/// A number below 2^31 that has no simple relation to `index`.
fn scrambled(index: u32) -> u32 {
    index.wrapping_mul(0x9e37_79b1).rotate_left(13) >> 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_shape_has_one_marker() {
        for shape in Shape::value_variants() {
            assert_eq!(shape.text(20).matches(MARKER).count(), 1, "{shape}");
        }
    }
}
